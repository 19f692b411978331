from types import SimpleNamespace

import numpy as np
import pytest

from textmill.evaluation.comparability import check_settings, cold_reason
from textmill.evaluation.ledger import Ledger
from textmill.pipeline.config import load_settings
from textmill.schemas.corpus import Corpus
from textmill.schemas.errors import RejectedError
from textmill.schemas.settings import Settings

CORPUS = Corpus(records={"train": 3})
SERVED = SimpleNamespace(
    corpus=CORPUS,
    version=1,
    masks_otherwise=False,
    task="next-word",
    cleaning=Settings().cleaning,
    settings=Settings().model_dump(mode="json"),
)


def settings(options):
    return load_settings(None, None, options)


def ledger(*train):
    return Ledger(*[np.array(train)] * len(Ledger._fields))


@pytest.mark.parametrize(
    "options", [{"task": "classify"}, {"text.lowercase": True}, {"text.replace": [["a", "b"]]}]
)
def test_another_task_or_cleaning_cannot_be_compared(options):
    with pytest.raises(RejectedError, match=r"--workspace.*--accept"):
        check_settings(settings(options), SERVED)


@pytest.mark.parametrize(
    ("options", "today", "reason"),
    [
        ({}, ledger(1, 2, 3), None),
        ({"training.max_minutes": 5, "keep.versions": 9}, ledger(1, 2, 3), None),
        ({}, ledger(1, 3, 4), "text was removed or edited, and must leave the model"),
        ({}, ledger(1, 2), "there is no new training text"),
        ({"model.dropout": 0.1}, ledger(1, 2, 3), "the model settings changed"),
        ({"text.min_count": 1}, ledger(1, 2, 3), "the text settings changed"),
    ],
)
def test_only_added_text_starts_warm(options, today, reason):
    assert cold_reason(settings(options), SERVED, CORPUS, today, ledger(1, 2)) == reason


def test_a_setting_that_the_served_model_predates_counts_as_its_default():
    older = SimpleNamespace(**vars(SERVED) | {"settings": {"training": {"since_renamed": 3}}})
    assert cold_reason(settings({}), older, CORPUS, ledger(1, 2, 3), ledger(1, 2)) is None
    changed = settings({"training.patience": 9})
    assert "training settings" in cold_reason(changed, older, CORPUS, ledger(1, 2, 3), ledger(1, 2))
