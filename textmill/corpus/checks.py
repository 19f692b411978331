"""Whether a model can be trained on what was read."""

from textmill.schemas import limits
from textmill.schemas.corpus import Corpus
from textmill.schemas.errors import InputError
from textmill.schemas.records import SPLITS, Split
from textmill.schemas.settings import Settings

_FEWEST: dict[Split, int] = {"train": 1, "validation": 1, "test": 2}  # noise needs two scores


def check_corpus(corpus: Corpus, settings: Settings) -> None:
    _check_size(corpus, settings)
    if settings.task_spec.labelled:
        _check_labels(corpus)


def _check_size(corpus: Corpus, settings: Settings) -> None:
    data = settings.data
    wanted = {
        "train": True,
        "validation": data.validation or data.validation_share,
        "test": data.test or data.test_share,
    }
    if all(corpus.records[split] >= _FEWEST[split] for split in SPLITS if wanted[split]):
        return
    found = ", ".join(f"{count:,} {split}" for split, count in corpus.records.items())
    skips = "".join(f"; {count:,} skipped: {why}" for why, count in corpus.skipped.items())
    advice = "Add text (a few hundred distinct records at least)"
    if data.unit in ("paragraph", "file") and not settings.task_spec.labelled:
        advice += ", try --unit line"
    raise InputError(
        f"Too few records to split ({found}{skips}). {advice}, "
        "or give separate files with --validation and --test."
    )


def _check_labels(corpus: Corpus) -> None:
    known = corpus.labels["train"]
    if len(known) > limits.CLASSES:
        raise InputError(
            f"There are {len(known):,} different labels, and the limit is {limits.CLASSES:,}. "
            "Check that --label-column names the right column."
        )
    if len(known) < 2:
        raise InputError(
            f"Every training record has the label {next(iter(known))!r}. A classifier needs "
            "two classes or more: add some, or name another column with --label-column."
        )
    for split in SPLITS:
        if unseen := sorted(set(corpus.labels[split]) - set(known)):
            raise InputError(
                f"The {split} split has labels that no training record has: "
                f"{', '.join(map(repr, unseen[:5]))}. Correct their spelling, add more "
                "records with them, or remove those records."
            )
