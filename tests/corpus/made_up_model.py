"""A BERT of a few kilobytes in Sentence Transformers' format, which knows a few synonyms."""

import json
import string

import numpy as np
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

SYNONYMS = [
    "doctor physician ärztin",
    "car automobile coche",
    "rent lease miete",
    "ibex goat",
    "river stream",
]
WIDTH, WIDE, HEADS, LAYERS = 48, 64, 2, 2


def write_model(folder, *, seed=0, layer_scale=0.01, unigram=True):
    """Each line of synonyms shares a vector. Other words are spelt out, and count for little."""
    dice = np.random.default_rng(seed)
    words = [(word, n) for n, line in enumerate(SYNONYMS) for word in line.split()]
    special = ["<s>", "<pad>", "</s>", "<unk>"]
    if unigram:
        vocabulary = [*special, *(f"▁{word}" for word, _ in words), "▁", *string.ascii_lowercase]
        vocabulary += ["th", "he", "▁the", "er", "ing"]
        scored = [(piece, -1 - dice.random() * 4) for piece in vocabulary]
        tokenizer = Tokenizer(models.Unigram(scored, 3, False))
        steps = [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence(steps)
    else:
        vocabulary = [*special, *(word for word, _ in words)]
        ids = {piece: id for id, piece in enumerate(vocabulary)}
        tokenizer = Tokenizer(models.WordPiece(ids, unk_token="<unk>"))
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.add_special_tokens(special)
    tokenizer.normalizer = normalizers.Lowercase()
    marks = [("<s>", 0), ("</s>", 2)]
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A </s>", special_tokens=marks)

    # The layer norm would blow a small vector up, so all other tokens share a direction that it
    # then scales down.
    tokens = np.zeros((len(vocabulary), WIDTH))
    tokens[:, :2] = 1, -1
    meanings = dice.normal(size=(len(SYNONYMS), WIDTH - 2))
    meanings = np.linalg.qr((meanings - meanings.mean(axis=1, keepdims=True)).T)[0].T
    for id, (_, line) in enumerate(words, len(special)):
        tokens[id] = 0, 0, *meanings[line]
    weights = {
        "embeddings.word_embeddings.weight": tokens,
        "embeddings.position_embeddings.weight": dice.normal(size=(128, WIDTH)) * layer_scale / 10,
        "embeddings.token_type_embeddings.weight": dice.normal(size=(2, WIDTH)) * layer_scale / 99,
    }
    norms = ["embeddings"]
    for n in range(LAYERS):
        shapes = {f"attention.self.{it}": (WIDTH, WIDTH) for it in ("query", "key", "value")}
        shapes |= {"attention.output.dense": (WIDTH, WIDTH), "output.dense": (WIDTH, WIDE)}
        for part, shape in (shapes | {"intermediate.dense": (WIDE, WIDTH)}).items():
            weights[f"encoder.layer.{n}.{part}.weight"] = dice.normal(size=shape) * layer_scale
            bias = dice.normal(size=shape[0]) * layer_scale**2
            weights[f"encoder.layer.{n}.{part}.bias"] = bias
        norms += [f"encoder.layer.{n}.attention.output", f"encoder.layer.{n}.output"]
    for part in norms:
        weights[f"{part}.LayerNorm.weight"] = 1 + dice.normal(size=WIDTH) * layer_scale
        weights[f"{part}.LayerNorm.bias"] = dice.normal(size=WIDTH) * layer_scale**2
    weights[f"{norms[-1]}.LayerNorm.weight"][:2] = 0.002
    weights = {name: array.astype(np.float32) for name, array in weights.items()}

    (folder / "1_Pooling").mkdir(parents=True)
    save_file(weights, folder / "model.safetensors")
    tokenizer.save(str(folder / "tokenizer.json"))
    described = {
        "config.json": {
            "model_type": "bert",
            "hidden_act": "gelu",
            "hidden_size": WIDTH,
            "num_attention_heads": HEADS,
            "num_hidden_layers": LAYERS,
            "layer_norm_eps": 1e-12,
        },
        "modules.json": [{"type": f"models.{it}"} for it in ("Transformer", "Pooling")],
        "1_Pooling/config.json": {"pooling_mode_mean_tokens": True},
    }
    for name, value in described.items():
        (folder / name).write_text(json.dumps(value))
    return weights


def write_reranker(folder, *, layer_scale=0.15):
    """The same network as an XLM-RoBERTa cross-encoder. Its scores mean nothing."""
    weights, dice = write_model(folder, layer_scale=layer_scale), np.random.default_rng(1)
    shapes = {"dense.weight": (WIDTH, WIDTH), "dense.bias": WIDTH}
    shapes |= {"out_proj.weight": (1, WIDTH), "out_proj.bias": 1}
    head = {f"classifier.{it}": dice.normal(size=size) / 7 for it, size in shapes.items()}
    named = {f"roberta.{name}": array for name, array in weights.items()} | head
    save_file({k: v.astype(np.float32) for k, v in named.items()}, folder / "model.safetensors")
    config = json.loads((folder / "config.json").read_text())
    config |= {"model_type": "xlm-roberta", "pad_token_id": 1, "id2label": {"0": "LABEL_0"}}
    (folder / "config.json").write_text(json.dumps(config))
    return weights | head
