"""From a model's published files to those that `Embedder` and `Reranker` load."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open

from surefoot.models.embedding import pieces
from surefoot.models.embedding.network import Floats, encoder, quantized

WEIGHTS = "model.safetensors"
_POOLINGS = {"pooling_mode_mean_tokens": "mean", "pooling_mode_cls_token": "first"}
_HEAD = ("dense.weight", "dense.bias", "out_proj.weight", "out_proj.bias")
_ROWS_AT_ONCE = 20_000
Description = dict[str, Any]
"""A model's configuration, with what `convert` needs beyond it: `pooling`, the `prefix` of the
encoder's weights, the `first_place` in its table of positions, and the weights of its `head`."""


def describe_embedder(source: Path) -> Description:
    """Raises `ValueError` if the model is not one that can run here."""
    config = _config(source, "bert", "BERT")
    modules, pooling = (
        json.loads((source / name).read_bytes())
        for name in ("modules.json", "1_Pooling/config.json")
    )
    steps = {module["type"].rpartition(".")[2] for module in modules} - {"Normalize"}
    modes = [name for name, on in pooling.items() if name.startswith("pooling_mode_") and on]
    if steps != {"Transformer", "Pooling"} or len(modes) != 1 or modes[0] not in _POOLINGS:
        raise ValueError("its vector is neither the mean of its tokens nor the first token")
    return config | {"pooling": _POOLINGS[modes[0]], "prefix": "", "first_place": 0, "head": ()}


def describe_reranker(source: Path) -> Description:
    """Raises `ValueError` if the model is not one that can run here."""
    config = _config(source, "xlm-roberta", "XLM-RoBERTa")
    if len(config.get("id2label", ())) != 1:
        raise ValueError("it does not give one score for a pair of texts")
    # RoBERTa counts positions from just after the id of its padding token.
    first = config["pad_token_id"] + 1
    return config | {"pooling": "first", "prefix": "roberta.", "first_place": first, "head": _HEAD}


def _config(source: Path, model_type: str, family: str) -> dict[str, Any]:
    config = dict(json.loads((source / "config.json").read_bytes()))
    kind = config["model_type"], config["hidden_act"], config.get("position_embedding_type")
    if kind not in ((model_type, "gelu", "absolute"), (model_type, "gelu", None)):
        raise ValueError(f"it is not a plain {family}, but {' with '.join(filter(None, kind))}")
    return config


def convert(source: Path, folder: Path, config: Description) -> None:
    prefix = config["prefix"]
    with safe_open(source / WEIGHTS, "np") as stored:

        def weight(name: str) -> Floats:
            return np.asarray(stored.get_tensor(prefix + name), np.float32)

        graph = encoder(weight, config)
        places = weight("embeddings.position_embeddings.weight")[config["first_place"] :]
        places = places + weight("embeddings.token_type_embeddings.weight")[0]
        table = stored.get_slice(f"{prefix}embeddings.word_embeddings.weight")
        count = table.get_shape()[0]
        parts = [
            quantized(table[start : min(count, start + _ROWS_AT_ONCE)].astype(np.float32))
            for start in range(0, count, _ROWS_AT_ONCE)
        ]
        if head := {it: stored.get_tensor(f"classifier.{it}") for it in config["head"]}:
            np.savez(folder / "head.npz", **head)
    tokens, scales = map(np.concatenate, zip(*parts, strict=True))
    for name, array in {"tokens": tokens, "scales": scales, "places": places}.items():
        np.save(folder / f"{name}.npy", array)
    (folder / "encoder.onnx").write_bytes(graph)
    pieces.save(source / "tokenizer.json", folder)
    identity = hashlib.sha256(graph + scales.tobytes() + config["pooling"].encode()).hexdigest()
    about = {"pooling": config["pooling"], "identity": identity[:20]}
    (folder / "about.json").write_text(json.dumps(about), encoding="utf-8")
