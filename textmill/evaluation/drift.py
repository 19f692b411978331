"""Compares today's statistics with the served model's, to catch a broken feed before training."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from textmill.corpus.keys import digest
from textmill.corpus.reading import EMPTY_FILE
from textmill.evaluation.ledger import Ledger
from textmill.schemas.corpus import Corpus
from textmill.text.redaction import redact_name
from textmill.workspace.ledger_files import read_profile

_FILE = "profile.json"
_SMALLEST_SHARE = 0.5  # of the served model's training text
_MOSTLY_EMPTY, _RISE_IN_EMPTY = 0.5, 0.25
_MANY_COPIES, _RISE_IN_COPIES = 100, 0.1
_COMMON_WORDS = 30
_LEAST_FAMILIAR = 0.4  # of the share that the common words had


class Profile(BaseModel):
    """What matters of StatisticsGen's output on the training split."""

    characters: float
    shares: dict[int, float]  # of a sample, for the hashes of its commonest words
    sampled_words: int

    @classmethod
    def load(cls, folder: Path) -> "Profile | None":
        """None if it is missing or damaged."""
        try:
            return cls.model_validate(read_profile(folder / _FILE))
        except (FileNotFoundError, ValueError):
            return None

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_text(self.model_dump_json(), encoding="utf-8")


def _empty_share(corpus: Corpus) -> float:
    rows = sum(corpus.records.values()) + sum(corpus.skipped.values())
    return sum(corpus.skipped.get(reason, 0) for reason in ("empty", EMPTY_FILE)) / rows


def drifts(today: Corpus, now: Profile, served: Corpus, then: Profile) -> Iterator[str]:
    """Each way in which today's corpus is not the served one, grown or rolled forward."""
    empty, was_empty = _empty_share(today), _empty_share(served)
    if empty > max(_MOSTLY_EMPTY, was_empty + _RISE_IN_EMPTY):
        yield f"{empty:.0%} of its records are empty, up from {was_empty:.0%}"

    if now.characters < _SMALLEST_SHARE * then.characters:
        yield f"it is far smaller, with {now.characters / then.characters:.0%} as much text"

    # Words seen only a few times in the sample are common by luck.
    common = [word for word, share in then.shares.items() if share * then.sampled_words >= 5]
    common = common[:_COMMON_WORDS]
    was, is_now = (sum(p.shares.get(word, 0) for word in common) for p in (then, now))
    if was > 0.03 and is_now < _LEAST_FAMILIAR * was:
        yield (
            f"it seems to be in another language: the commonest words made up {was:.0%} of the "
            f"text and now make up {is_now:.0%}"
        )


def flooded(today: Ledger, earlier: Ledger, sources: Iterable[str]) -> Iterator[str]:
    """A job that is stuck writes one record again and again. The gate's splits never hold it."""
    rows, before = today.rows_in("train"), earlier.ids[earlier.rows_in("train")]
    ids, firsts, counts = np.unique(today.ids[rows], return_index=True, return_counts=True)
    top = counts.argmax()
    share, was = counts[top] / rows.sum(), (before == ids[top]).mean()
    if counts[top] >= _MANY_COPIES and share > was + _RISE_IN_COPIES:
        names = {digest(name): redact_name(name) for name in sources}
        source = names[today.sources[rows][firsts[top]]]
        yield f"{share:.0%} of its training records are copies of one, which is in {source}"
