"""Three small models that rank, extract and double-check in well under a second on a CPU."""

import threading
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

from surefoot.console import say
from surefoot.errors import ModelUnavailable, PromptTooLong, UsageError
from surefoot.models.downloads import agree_to
from surefoot.models.unknown_characters import BLANK, spelt_out
from surefoot.network import share_with_libraries
from surefoot.settings import READER, Settings

RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
EXTRACTOR = "deepset/tinyroberta-squad2"
CHECKER = "google/flan-t5-base"
_BYTES = {RERANKER: 92_000_000, EXTRACTOR: 329_000_000, CHECKER: 994_000_000}
WINDOW = 512
MAX_ANSWER_TOKENS = 24
_WITHOUT = "To do without them, use a chat model and set SUREFOOT_SPECIALISTS=false."
_FILES = ["*.json", "model.safetensors", "merges.txt", "vocab.txt", "spiece.model"]


def in_use(settings: Settings) -> bool:
    installed = bool(find_spec("torch") and find_spec("transformers"))
    if settings.model.name == READER and not installed:
        raise UsageError(
            "`--model reader` needs the `reader` extra. In a clone: uv run --extra reader runner.py"
        )
    return settings.model.name == READER or (installed and settings.specialists)


@dataclass(frozen=True)
class Extract:
    start: int
    end: int
    confidence: float
    """Of this span among all spans."""
    answerable: float
    """Of this span against there being no answer."""


class Specialists:
    """Safe to call from many threads: one call runs at a time, on all cores."""

    def __init__(self, *, yes: bool) -> None:
        if missing := sum(size for name, size in _BYTES.items() if not _is_cached(name)):
            agree_to("The `reader` extra's set of models", missing, yes, _WITHOUT, named=False)
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self._lock = threading.Lock()
        self._reranker = _load(RERANKER, transformers.AutoModelForSequenceClassification)
        self._extractor = _load(EXTRACTOR, transformers.AutoModelForQuestionAnswering)
        self._checker = _load(CHECKER, transformers.AutoModelForSeq2SeqLM)

    def relevance(self, question: str, texts: Sequence[str]) -> list[float]:
        tokenizer, model = self._reranker
        scores: dict[int, float] = {}
        # Texts of like length go together, so that little is spent on padding.
        order = sorted(range(len(texts)), key=lambda n: len(texts[n]))
        with self._lock:
            for start in range(0, len(order), 6):
                batch = order[start : start + 6]
                pairs = _encode(tokenizer, [question] * len(batch), [texts[n] for n in batch])
                scores.update(zip(batch, model(**pairs).logits[:, 0].tolist(), strict=True))
        return [scores[n] for n in range(len(texts))]

    def extract(self, question: str, text: str, lines: Mapping[int, int]) -> Extract:
        """`lines` gives the offset and length of each stretch that a span may lie within."""
        import torch

        tokenizer, model = self._extractor
        with self._lock:
            encoded = _encode(tokenizer, [question], [text], return_offsets_mapping=True)
            offsets = encoded.pop("offset_mapping")[0].tolist()
            output = model(**encoded)
        starts, ends = output.start_logits[0], output.end_logits[0]
        line_of = torch.tensor(
            [
                next((at for at, size in lines.items() if part and at <= a < b <= at + size), -1)
                for part, (a, b) in zip(encoded.sequence_ids(0), offsets, strict=True)
            ]
        )
        together = (line_of[:, None] == line_of[None, :]) & (line_of >= 0)
        allowed = together.triu().tril(MAX_ANSWER_TOKENS)
        spans = (starts[:, None] + ends[None, :]).masked_fill(~allowed, float("-inf")).flatten()
        best = int(spans.argmax())
        first, last = divmod(best, len(starts))
        return Extract(
            offsets[first][0],
            offsets[last][1],
            float(spans.softmax(0)[best]),
            float((spans[best] - starts[0] - ends[0]).sigmoid()),
        )

    def answer(self, question: str, text: str) -> tuple[str, float]:
        """The checker's own answer and its probability. It is of another family than the
        extractor, and is never told what that found."""
        tokenizer, _ = self._checker
        prompt = f"{text}\n\nAnswer this question from the text above: {question}"
        # As the tokenizer does, so that the reply's letters are the prompt's.
        prompt = unicodedata.normalize("NFKC", prompt)
        with self._lock:
            encoded = tokenizer(prompt, return_offsets_mapping=True)
            tokens = zip(encoded["input_ids"], encoded["offset_mapping"], strict=True)
            unknown = {prompt[a:b] for token, (a, b) in tokens if token == tokenizer.unk_token_id}
            return spelt_out(self._generate, prompt, unknown)

    def _generate(self, prompt: str) -> tuple[str, float]:
        tokenizer, model = self._checker
        output = model.generate(
            **_encode(tokenizer, [prompt]),
            max_new_tokens=MAX_ANSWER_TOKENS,
            output_scores=True,
            return_dict_in_generate=True,
        )
        steps = model.compute_transition_scores(
            output.sequences, output.scores, normalize_logits=True
        )
        # `skip_special_tokens` would also drop the token for an unknown character.
        markers = set(tokenizer.all_special_ids) - {tokenizer.unk_token_id}
        reply = tokenizer.decode([n for n in output.sequences[0].tolist() if n not in markers])
        return str(reply).replace(tokenizer.unk_token, BLANK).strip(), float(steps.sum().exp())


def _encode(tokenizer: Any, *texts: list[str], **options: Any) -> Any:
    encoded = tokenizer(*texts, padding=True, return_tensors="pt", **options)
    if encoded["input_ids"].shape[1] > WINDOW:
        raise PromptTooLong(f"The small models read at most {WINDOW} tokens. Use a chat model.")
    return encoded


def _is_cached(name: str) -> bool:
    from huggingface_hub import try_to_load_from_cache

    return all(try_to_load_from_cache(name, f) for f in ("model.safetensors", "tokenizer.json"))


def _load(name: str, kind: Any) -> tuple[Any, Any]:
    from huggingface_hub import snapshot_download
    from transformers import AutoTokenizer

    cached = _is_cached(name)
    try:
        if not cached:
            share_with_libraries()
            say(f"Downloading {name} from Hugging Face, once.")
        folder = snapshot_download(name, allow_patterns=_FILES, local_files_only=cached)
        model = kind.from_pretrained(folder).requires_grad_(False)
        return AutoTokenizer.from_pretrained(folder), model
    except OSError as error:
        raise ModelUnavailable(
            f"Cannot load {name}: {error} Check the connection, or set SUREFOOT_SPECIALISTS=false."
        ) from error
