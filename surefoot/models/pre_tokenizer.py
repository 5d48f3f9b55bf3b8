"""Makes Ollama split text as an imported model was trained to see it."""

import json
from pathlib import Path

_DIGITS_APART = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
"""Ollama knows this pattern, Qwen2's, by its digest, so it must stay exactly as it is."""


def as_ollama_knows_it(file: Path, scratch: Path) -> Path:
    """`file`, or a copy in `scratch` whose pre-tokenizer Ollama recognises.

    Ollama does not know SmolLM's "digits apart, then GPT-2's rules". Its default cuts `"` from
    the space before it and `'s` in two, which leaves the model unable to write JSON or SQL well.
    """
    if file.name != "tokenizer.json":
        return file
    tokenizer = json.loads(file.read_bytes())
    steps = (tokenizer.get("pre_tokenizer") or {}).get("pretokenizers", [])
    if [step.get("type") for step in steps] != ["Digits", "ByteLevel"]:
        return file
    split = {"type": "Split", "pattern": {"Regex": _DIGITS_APART}, "behavior": "Isolated"}
    steps[:] = [split | {"invert": False}, steps[1] | {"use_regex": False}]
    copy = scratch / file.name
    copy.write_text(json.dumps(tokenizer), encoding="utf-8")
    return copy
