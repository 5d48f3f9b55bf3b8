"""Imports `hf:ORG/NAME`: safetensors from Hugging Face, converted to GGUF."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from surefoot.console import one_line, say
from surefoot.errors import ModelUnavailable, UsageError
from surefoot.models.downloads import agree_to
from surefoot.models.ollama.api import OllamaApi, Refused
from surefoot.models.ollama.chat_template import ChatFormat, Unmappable, chat_format
from surefoot.network import share_with_libraries

if TYPE_CHECKING:
    from surefoot.models.ollama.gguf_file import Checkpoint

PREFIX = "hf:"
IMPORT_VERSION = "v3"
"""This ends each imported model's tag, so raising it makes every user import afresh."""
_DESCRIPTIONS = [
    "added_tokens.json",
    "chat_template.jinja",
    "config.json",
    "generation_config.json",
    "model.safetensors.index.json",
    "special_tokens_map.json",
    "tokenizer.json",
    "tokenizer_config.json",
]
_INSTEAD = (
    "Use the model from Ollama's library instead, or a GGUF copy: --model hf.co/ORG/NAME-GGUF."
)


def ollama_tag(name: str) -> str:
    """What Ollama calls the model that settings call `name`."""
    if not name.startswith(PREFIX):
        return name
    repository = re.fullmatch(r"hf:(\w[\w.-]*)/(\w[\w.-]*)", name, re.ASCII)
    if not repository:
        raise UsageError(f'"{name}" is not a Hugging Face model. Write it as hf:ORG/NAME.')
    # The Hub allows no double dash in a name, so two models never share a tag.
    flat = "--".join(repository.groups()).lower()
    if len(flat) > 80:
        flat = f"{flat[:67]}-{hashlib.sha256(flat.encode()).hexdigest()[:12]}"
    return f"surefoot/{flat}:{IMPORT_VERSION}"


def import_model(api: OllamaApi, name: str, token: str | None, yes: bool, cache: Path) -> None:
    """Downloads, converts and imports a model. The caller holds the download lock."""
    from surefoot.models.ollama.gguf_file import Unconvertible

    say(f"Fetching {name} from Hugging Face.")
    # This file's name is fixed, so that the next import overwrites what a killed one left.
    converted = cache / "importing.gguf"
    try:
        checkpoint, shards, chat = _download(name, token, yes)
        say(f"Importing {name} into Ollama. This happens once, and can take some minutes.")
        checkpoint.write(shards, converted)
        with converted.open("rb") as file:
            digest = f"sha256:{hashlib.file_digest(file, 'sha256').hexdigest()}"
        api.upload(converted, digest)
        api.create(
            {
                "model": ollama_tag(name),
                "files": {"model.gguf": digest},
                "template": chat.go_template(),
                "parameters": {"stop": chat.stop},
            }
        )
    except (Refused, Unconvertible, Unmappable) as error:
        cause = one_line(str(error), 300)
        raise ModelUnavailable(f"Cannot import {name}: {cause}. {_INSTEAD}") from error
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise ModelUnavailable(f"The files of {name} are malformed. {_INSTEAD}") from error
    except OSError as error:
        raise ModelUnavailable(f"Cannot convert {name} in {cache}: {error}.") from error
    finally:
        converted.unlink(missing_ok=True)


def _download(
    name: str, token: str | None, yes: bool
) -> tuple["Checkpoint", list[Path], ChatFormat]:
    """The small files come first, so that a model which cannot work costs no large download."""
    from huggingface_hub import hf_hub_download, snapshot_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    from surefoot.models.ollama.gguf_file import Checkpoint

    share_with_libraries()
    repository = name.removeprefix(PREFIX)
    with hub_failures(name), disable_progress_bars():
        folder = Path(snapshot_download(repository, allow_patterns=_DESCRIPTIONS, token=token))
    chat, weights, checkpoint = _chat_format(folder), _weight_files(folder), Checkpoint(folder)
    if missing := [file for file in weights if not (folder / file).is_file()]:
        where: dict[str, Any] = {"repo_id": repository, "revision": folder.name, "token": token}
        with hub_failures(name):
            planned = [hf_hub_download(filename=it, dry_run=True, **where) for it in missing]
            agree_to(name, sum(file.file_size or 0 for file in planned), yes)
            for file in missing:
                hf_hub_download(filename=file, **where)
    return checkpoint, [folder / file for file in weights], chat


def _chat_format(folder: Path) -> ChatFormat:
    config = _read_json(folder / "tokenizer_config.json")
    source = config.get("chat_template")
    if (folder / "chat_template.jinja").is_file():
        source = (folder / "chat_template.jinja").read_text("utf-8")
    if isinstance(source, list):
        source = {it["name"]: it["template"] for it in source}.get("default")
    if not source:
        raise Unmappable(
            "it has no chat template, so it is not a chat model in Transformers' format"
        )
    eos = config.get("eos_token") or ""
    added = _read_json(folder / "tokenizer.json").get("added_tokens", [])
    added += config.get("added_tokens_decoder", {}).values()
    special = {token["content"] for token in added if token.get("special")}
    return chat_format(source, eos if isinstance(eos, str) else eos["content"], special)


def _weight_files(folder: Path) -> list[str]:
    index = _read_json(folder / "model.safetensors.index.json")
    names = sorted(set(index["weight_map"].values())) if index else ["model.safetensors"]
    if not all(re.fullmatch(r"[\w.-]+\.safetensors", name) for name in names):
        raise ValueError("The index names a file that is not a shard beside it.")
    return names


def _read_json(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes())) if path.is_file() else {}


@contextmanager
def hub_failures(name: str) -> Iterator[None]:
    import httpx2
    from huggingface_hub import errors

    page = f"https://huggingface.co/{name.removeprefix(PREFIX)}"
    try:
        yield
    except (OSError, httpx2.HTTPError, errors.HFValidationError) as error:
        cause = error.__cause__ if isinstance(error.__cause__, errors.HfHubHTTPError) else error
        match cause:
            case errors.GatedRepoError():
                advice = f"It is gated. Accept its terms at {page}, and set HF_TOKEN."
            case errors.RepositoryNotFoundError() | errors.HFValidationError():
                advice = "There is no such model. Check the name; a private one needs HF_TOKEN."
            case errors.RemoteEntryNotFoundError():
                advice = f"It has no safetensors weights. {_INSTEAD}"
            case errors.HfHubHTTPError():
                advice = (
                    f"Hugging Face answered HTTP {cause.response.status_code}."
                    " Check the name and HF_TOKEN, or run again later."
                )
            case _:
                problem = one_line(str(error.__cause__ or error), 200).rstrip(".")
                advice = f"{problem}. Check the connection and the disk, then run again."
        raise ModelUnavailable(f"Cannot download {name}. {advice}") from error
