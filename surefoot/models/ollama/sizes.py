"""The sizes of models that users are likely to choose, known before they are downloaded."""

from surefoot.settings import ALIASES

RECOMMENDED = {
    "gemma4:e4b-it-qat": 6_100_000_000,
    "gemma4:e2b-it-qat": 4_300_000_000,
    "qwen3:4b-instruct": 2_500_000_000,
}
"""The bytes of each in Ollama's store, from the largest down."""
KNOWN = RECOMMENDED | {
    "hf:HuggingFaceTB/SmolLM3-3B": 3_300_000_000,
    ALIASES["tiny"]: 387_000_000,
}
