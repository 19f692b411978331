import json
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pytest
import tensorflow as tf

from tests import corpora
from tests.export.exports import mixed_texts, write
from tests.in_process import textmill_json
from tests.tasks.next_word import mixing
from textmill.models.export import as_module
from textmill.runtime.portable import textmill_lite
from textmill.schemas.registry import TOKENIZERS
from textmill.schemas.settings import Settings
from textmill.tasks.exporting import export_files, model_files
from textmill.tasks.task import load_task
from textmill.text.portable import PortableText
from textmill.text.tokenization import tokenize

TEXTS = ["See you on Monday at the café.", "The darn credit card, credit limit.", "我们明天见"] * 8
OPTIONS = {"completion.never": ["darn", "Credit Card"], "model.network": "gru"}

TEXT_SETTINGS = [
    *({"tokenizer": name} for name in TOKENIZERS),
    {"lowercase": True, "replace": [["colou?r", r"\0s\\"], ["(q)|z*", r"\1~"]]},
]


class Exported(NamedTuple):
    folder: Any
    saved: Any
    settings: Any = None

    def load(self):
        return textmill_lite.load(self.folder)


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    return tmp_path_factory.mktemp("site")


@pytest.fixture(scope="session")
def guarded(site):
    """A GRU with a never-offer list, and enough rare words for its tables to become int8."""
    rare = " ".join(map("".join, product("bdfgklm", "aeiou", "nprstvz", "aeiou")))
    network, data = mixing.model_of([*TEXTS, *corpora.sentences(9), rare], OPTIONS)
    counts = 1e6 / np.arange(1, len(data.counts) + 1) ** 1.5
    data, task = replace(data, listed=["Quuxifier"], counts=counts), load_task("next-word")
    saved = as_module(network, data, task.signatures(network, data, None))
    return Exported(write(export_files(task, saved), site / "guarded"), saved, network.settings)


def _by_command(trained, folder):
    done = textmill_json("export", folder, "--workspace", trained.workspace)
    assert done == {"path": str(folder), "bytes": sum(f.stat().st_size for f in folder.iterdir())}
    return Exported(folder, trained)


@pytest.fixture(scope="session")
def completer(writer, site):
    return _by_command(writer, site / "completer")


@pytest.fixture(scope="session")
def classifier(critic, site):
    return _by_command(critic, site / "classifier")


@pytest.fixture(params=TEXT_SETTINGS, ids=str)
def tokenizing(request, classifier, site):
    """An export with these rules, some texts, and their tokens in TensorFlow."""
    settings = Settings.model_validate({"text": request.param})
    rules = json.loads(
        PortableText(
            settings, labels=["a", "b"], opening=[], max_tokens=None, keep="first"
        ).json.numpy()
    )
    files = model_files((classifier.folder / "model.tflite").read_bytes(), rules)
    texts = list(mixed_texts(10_000 if settings == Settings() else 600, ["colour", "zz"]))
    rows = tokenize(tf.constant(texts), settings).to_list()
    tokens = [[token.decode() for token in row] for row in rows]
    return write(files, site / f"rules-{request.param_index}"), texts, tokens
