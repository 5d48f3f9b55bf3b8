"""A cross-encoder: it reads a query together with a text, and scores how well they fit."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from surefoot.models.embedding.encoder import Encoder
from surefoot.models.embedding.pieces import Pieces


class Reranker:
    """Safe to call from many threads at once."""

    def __init__(self, folder: Path) -> None:
        self._encoder, self._pieces = Encoder(folder), Pieces(folder)
        with np.load(folder / "head.npz") as stored:
            self._head = dict(stored)

    def scores(self, query: str, texts: Sequence[str]) -> list[float]:
        """Log-odds that each text answers the query."""
        room, head = self._encoder.most_tokens, self._head
        [asked] = self._pieces.ids([query], room // 4)
        # XLM-RoBERTa joins a pair as: start, query, end, end, text, end.
        end = asked[-1]
        pairs = [[*asked, end, *ids[1:]] for ids in self._pieces.ids(texts, room - len(asked))]
        hidden = np.tanh(self._encoder.encode(pairs) @ head["dense.weight"].T + head["dense.bias"])
        return list(map(float, hidden @ head["out_proj.weight"][0] + head["out_proj.bias"][0]))
