"""A tiny sentence encoder with random weights, in sentence-transformers' layout."""

import json
import string

import numpy as np
from safetensors.numpy import save_file

from tests import corpora

WIDTH, MOST_TOKENS = 16, 24
PIECES = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *".,", *string.ascii_lowercase]
PIECES += [f"##{letter}" for letter in string.ascii_lowercase]
PIECES += [word for words in corpora.MOODS.values() for word in words]


def write_encoder(folder, seed=0, **model):
    chance, layer = np.random.default_rng(seed), "encoder.layer.0"
    shapes = {
        "embeddings.word_embeddings.weight": (len(PIECES), WIDTH),
        "embeddings.position_embeddings.weight": (32, WIDTH),
        "embeddings.token_type_embeddings.weight": (2, WIDTH),
    }
    dense = [f"attention.self.{part}" for part in ("query", "key", "value")]
    for name in [*dense, "attention.output.dense", "intermediate.dense", "output.dense"]:
        shapes |= {f"{layer}.{name}.weight": (WIDTH, WIDTH), f"{layer}.{name}.bias": WIDTH}
    for name in ("embeddings", f"{layer}.attention.output", f"{layer}.output"):
        shapes |= {f"{name}.LayerNorm.{part}": WIDTH for part in ("weight", "bias")}
    configs = {
        "config.json": {
            "model_type": "bert",
            "hidden_act": "gelu",
            "hidden_size": WIDTH,
            "num_attention_heads": 2,
            "num_hidden_layers": 1,
            "layer_norm_eps": 1e-12,
            "max_position_embeddings": 32,
        }
        | model,
        "tokenizer_config.json": {"do_lower_case": True},
        "sentence_bert_config.json": {"max_seq_length": MOST_TOKENS},
        "1_Pooling/config.json": {"pooling_mode_mean_tokens": True},
        "modules.json": [{"type": "models.Transformer"}, {"type": "models.Pooling"}],
    }
    (folder / "1_Pooling").mkdir(parents=True)
    for name, content in configs.items():
        (folder / name).write_text(json.dumps(content))
    corpora.write_lines(folder / "vocab.txt", PIECES)
    weights = {name: chance.normal(0, 0.5, shape).astype("f4") for name, shape in shapes.items()}
    save_file(weights, folder / "model.safetensors")
    return folder
