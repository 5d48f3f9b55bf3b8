"""Whether the models fit in this machine's free memory."""

import psutil

from surefoot.course.checks.findings import Shortfall
from surefoot.models.downloads import size_text
from surefoot.models.ollama.describe import OllamaFacts
from surefoot.models.ollama.sizes import RECOMMENDED
from surefoot.models.ollama.versions import can_load

WORKING_BYTES = 10**9
"""What a loaded model takes beyond its weights, roughly: its context and its server's buffers."""


def free_memory() -> int:
    return psutil.virtual_memory().available


def memory(facts: OllamaFacts, free: int) -> str:
    """`free` was measured along with `facts`, whose sizes must all be known."""
    waiting = {name: size or 0 for name, size in facts.sizes.items() if name not in facts.loaded}
    if not waiting:
        return f"The model is loaded already, and {size_text(free)} is still free."
    needed = sum(waiting.values()) + WORKING_BYTES
    needs = "needs" if len(waiting) == 1 else "need"
    found = f"{' and '.join(waiting)} {needs} about {size_text(needed)}"
    if needed <= free:
        return f"{found}, and {size_text(free)} is free."
    fitting = (
        f"--model {name}, which needs about {size_text(size + WORKING_BYTES)}"
        for name, size in RECOMMENDED.items()
        if size + WORKING_BYTES <= free and can_load(facts.version_in_use, name)
    )
    other = next(fitting, "a model on another server")
    raise Shortfall(
        f"{found}, but only {size_text(free)} is free. Unless a GPU holds the rest, it will be very"
        f" slow or fail to load. Close other programs, or use {other}."
    )
