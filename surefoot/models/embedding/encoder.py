"""Runs a converted model on token ids."""

import json
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil
from numpy.typing import NDArray

from surefoot.network import silence_onnx_runtime

BATCH_TOKENS = 512
"""Larger batches fall out of the processor's cache, and are no faster."""


class Encoder:
    """Safe to call from many threads at once."""

    def __init__(self, folder: Path) -> None:
        silence_onnx_runtime()
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        about = json.loads((folder / "about.json").read_bytes())
        self.identity: str = about["identity"]
        self._pooled = slice(1 if about["pooling"] == "first" else None)
        self._tokens, self._scales, self._places = (
            np.load(folder / f"{name}.npy", mmap_mode="r")
            for name in ("tokens", "scales", "places")
        )
        self.most_tokens = len(self._places)
        options = onnxruntime.SessionOptions()
        # One batch on each core is faster than all cores on one batch, and leaves no thread
        # spinning between queries.
        options.intra_op_num_threads = 1
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(
            str(folder / "encoder.onnx"), options, providers=["CPUExecutionProvider"]
        )

    def encode(self, ids: Sequence[Sequence[int]]) -> NDArray[np.float32]:
        """A vector for each list of tokens. Lists of one length run together, with no padding."""
        by_length = defaultdict(list)
        for place, tokens in enumerate(ids):
            by_length[len(tokens)].append(place)
        batches = []
        for length, places in by_length.items():
            size = max(1, BATCH_TOKENS // length)
            batches += [places[start : start + size] for start in range(0, len(places), size)]
        vectors = np.empty((len(ids), self._tokens.shape[1]), np.float32)

        def run(batch: list[int]) -> None:
            tokens = np.array([ids[place] for place in batch])
            embedded = self._tokens[tokens] * self._scales[tokens][..., None]
            embedded += self._places[: tokens.shape[1]]
            [encoded] = self._session.run(None, {"embedded": embedded})
            vectors[batch] = encoded[:, self._pooled].mean(axis=1)

        with ThreadPoolExecutor(psutil.cpu_count(logical=False) or 1) as pool:
            list(pool.map(run, batches))
        return vectors
