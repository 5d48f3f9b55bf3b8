"""Pydantic models as schemas that Ollama's grammar compiler follows."""

from functools import lru_cache
from typing import Any

from pydantic import BaseModel

_DROPPED = {"$defs", "title", "description", "default", "discriminator"}


@lru_cache(maxsize=256)
def flat_schema(model: type[BaseModel]) -> dict[str, Any]:
    """No `$ref`, which breaks when nested, and every property required, which fixes their order."""
    schema = model.model_json_schema()

    def flatten(node: Any) -> Any:
        if isinstance(node, list):
            return [flatten(item) for item in node]
        if not isinstance(node, dict):
            return node
        if "$ref" in node:
            return flatten(schema["$defs"][node["$ref"].rpartition("/")[2]])
        flat = {
            "anyOf" if key == "oneOf" else key: flatten(value)
            for key, value in node.items()
            if key not in _DROPPED and key != "properties"
        }
        if "properties" in node:
            flat["properties"] = {name: flatten(it) for name, it in node["properties"].items()}
            flat |= {"required": list(node["properties"]), "additionalProperties": False}
        return flat

    # The title is the name that OpenAI-compatible servers ask for.
    return {"title": model.__name__, **flatten(schema)}
