"""Texts as vectors."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from surefoot.models.embedding.encoder import Encoder
from surefoot.models.embedding.pieces import Pieces


class Embedder:
    """Safe to call from many threads at once."""

    def __init__(self, folder: Path) -> None:
        self._encoder, self._pieces = Encoder(folder), Pieces(folder)
        self.identity = self._encoder.identity
        """Vectors can be compared only if models with the same identity made them."""

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A row of length 1 for each text."""
        vectors = self._encoder.encode(self._pieces.ids(texts, self._encoder.most_tokens))
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors
