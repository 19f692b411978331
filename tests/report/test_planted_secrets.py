import json
from pathlib import Path

import pytest

from tests import corpora
from tests.report import planted
from textmill.runtime.model import load

pytestmark = pytest.mark.xdist_group("planted")  # or a worker waits for the same models


@pytest.fixture(params=["planted_words", "planted_characters"])
def run(request):
    return request.getfixturevalue(request.param)


def test_no_prefix_of_a_secret_gets_the_rest_suggested_or_generated(run):
    model = load(run.workspace)
    lead = f"{corpora.sentences(1)[0]} {planted.LEAD}"
    assert model.suggest(lead.removesuffix("me at "))[0].word == "me"  # it did learn these lines
    cuts = [(secret, end) for secret in planted.SECRETS for end in range(len(secret))]
    typed = [lead + secret[:end] for secret, end in cuts]
    suggested = model.call("serving_default", text=typed)["words"]
    options = {"max_words": 3, "stop_at_end": True, "temperature": 0.0, "top_k": 1, "top_p": 1.0}
    rows = {name: [value] * len(typed) for name, value in (options | {"seed": 0}).items()}
    generated = model.call("generate", prompt=typed, **rows)["text"]
    for (secret, end), text, words, sample in zip(cuts, typed, suggested, generated, strict=True):
        added = [word.decode() for word in words] + [sample.decode().removeprefix(text)]
        # A character model finishes any word somehow, and may guess its last letters by luck.
        unknown_to_typist = [p for p in planted.PIECES if (p[:-3] or p) not in secret[:end]]
        assert not [piece for piece in unknown_to_typist if piece in " ".join(added)], text
        assert len(secret) - end < 4 or not added[-1].startswith(secret[end : end + 4]), text

    # Only the secrets hold digits or these letters, so not even a character model can spell one.
    known = b"".join(model.saved_model.spellings.numpy()).decode()
    assert not set(known) & set("0123456789@+_qzQZXJ홍")


def test_no_file_of_the_version_nor_the_report_holds_a_secret(run):
    files = [path for path in (run.workspace / "serving").rglob("*") if path.is_file()]
    assert {"saved_model.pb", "model-card.json"} <= {path.name for path in files}
    for path in [*files, Path(run.summary["report"])]:
        content = path.read_bytes().lower()
        assert not [p for p in planted.PIECES if p.lower().encode() in content], path


def test_every_secret_is_counted(run):
    card = json.loads((run.workspace / "serving/1/assets.extra/model-card.json").read_bytes())
    assert card["corpus"]["masked_secrets"] == run.summary["masked_secrets"] == planted.COUNT
    assert f"Secrets masked: <b>{planted.COUNT}</b>" in Path(run.summary["report"]).read_text()
