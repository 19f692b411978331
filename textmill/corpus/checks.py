"""Whether a model can be trained on what was read."""

from textmill.corpus.labels import label_key, refuse_joined_labels
from textmill.schemas import limits
from textmill.schemas.corpus import Corpus
from textmill.schemas.errors import InputError
from textmill.schemas.records import SPLITS, Split
from textmill.schemas.settings import Settings

_FEWEST: dict[Split, int] = {"train": 1, "validation": 1, "test": 2}  # noise needs two scores
_FLAGS = ({"0", "1"}, {"false", "true"}, {"no", "yes"})
_FEWEST_FOLDED = 10
_MOST_STRAYS, _MOST_STRAY_SHARE = 3, 0.1  # more than both are no typing errors


def check_corpus(corpus: Corpus, settings: Settings) -> None:
    if settings.task_spec.labelled and any([*corpus.labels.values(), corpus.strays]):
        _check_labels(corpus, settings)
    _check_size(corpus, settings)


def _check_size(corpus: Corpus, settings: Settings) -> None:
    data = settings.data
    wanted = {
        "train": True,
        "validation": data.validation or (data.validation_share and not corpus.folds),
        "test": data.test or (data.test_share and not corpus.folds),
    }
    enough = all(corpus.records[split] >= _FEWEST[split] for split in SPLITS if wanted[split])
    if enough and (not corpus.folds or corpus.folded >= _FEWEST_FOLDED):
        return
    found = ", ".join(f"{count:,} {split}" for split, count in corpus.records.items())
    skips = "".join(f"; {count:,} skipped: {why}" for why, count in corpus.skipped.items())
    advice = "Add text (a few hundred records at least, differing in more than their numbers)"
    if data.unit in ("paragraph", "file") and not settings.task_spec.labelled:
        advice += ", try --unit line"
    raise InputError(
        f"Too few records to split ({found}{skips}). {advice}, "
        "or give separate files with --validation and --test."
    )


def _check_labels(corpus: Corpus, settings: Settings) -> None:
    known = corpus.labels["train"]
    if (count := len(known) + len(corpus.stray_labels["train"])) > limits.CLASSES:
        raise InputError(
            f"There are {count:,} different labels, and the limit is {limits.CLASSES:,}. "
            "Check that --label-column names the right column."
        )
    if not settings.task_spec.several_labels:
        refuse_joined_labels([*known, *corpus.stray_labels["train"]])
    elif {*map(label_key, known)} in _FLAGS:
        raise InputError(
            f"The only labels are {' and '.join(known)}. For one such column use --task classify, "
            "and for several repeat --label-column."
        )
    if len(known) < 2:
        found = f"Only the label {next(iter(known))!r} is" if known else "No label is"
        raise InputError(
            f"{found} on two training records or more. A classifier needs two classes or more: "
            "add records, or name another column with --label-column."
        )
    for split in SPLITS[1:]:
        strays = corpus.stray_labels[split]
        if sum(strays.values()) > max(_MOST_STRAYS, _MOST_STRAY_SHARE * corpus.records[split]):
            raise InputError(
                f"The {split} input has labels that the training input lacks: "
                f"{', '.join(map(repr, sorted(strays)[:5]))}. Correct their spelling, add "
                "training records with them, or remove those records."
            )
