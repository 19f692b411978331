"""Whether today's run can be compared with the served model, and can start from its weights."""

from collections.abc import Iterable

import numpy as np

from textmill.evaluation.drift import Profile, drifts, flooded
from textmill.evaluation.label_drift import class_shift, lost_classes, relabelled
from textmill.evaluation.ledger import Ledger
from textmill.schemas.card import ModelCard
from textmill.schemas.corpus import Corpus
from textmill.schemas.errors import RejectedError
from textmill.schemas.settings import Settings
from textmill.text.redaction import redact_name

_LEAST_IN_COMMON = 0.05  # of the smaller corpus, or of the test split
_NAMED = 3
_LARGEST_WARM_SHIFT = 0.02
WAYS_OUT = "Use another --workspace, or run with --accept to replace the served model."
_WITHOUT_EFFECT_ON_WEIGHTS = ("max_minutes", "device", "gpus")


def check_settings(today: Settings, served: ModelCard) -> None:
    if today.task != served.task:
        raise RejectedError(
            f"Version {served.version} was trained with --task {served.task}, and cannot "
            f"be compared with a model for another task. {WAYS_OUT}"
        )
    if today.cleaning != served.cleaning:
        raise RejectedError(
            f"Version {served.version} cleans its text in another way, so the two models cannot "
            f"be compared. {WAYS_OUT}"
        )


def check_feed(corpus: Corpus, now: Profile, served: ModelCard, then: Profile | None) -> None:
    _refuse_unlike(served, drifts(corpus, now, served.corpus, then or now))


def check_records(
    settings: Settings,
    corpus: Corpus,
    sources: Iterable[str],
    today: Ledger,
    served: ModelCard,
    earlier: Ledger | None,
) -> None:
    if earlier:
        _check_overlap(settings, today, earlier, served)
        labels = [*corpus.labels["train"], *served.corpus.labels["train"]]
        _refuse_unlike(served, relabelled(today, earlier, labels))
        _refuse_unlike(served, flooded(today, earlier, sources))
    elif served.corpus.folds and corpus.fingerprint != served.corpus.fingerprint:
        raise RejectedError(
            f"The ledger of version {served.version} is missing or damaged, and without it no "
            f"record can compare that version with another. {WAYS_OUT}"
        )
    _refuse_unlike(served, lost_classes(corpus, served.corpus))


def _refuse_unlike(served: ModelCard, differences: Iterable[str]) -> None:
    if found := list(differences):
        more = f"; and {len(found) - _NAMED:,} more" if len(found) > _NAMED else ""
        raise RejectedError(
            f"Today's corpus is unlike that of version {served.version} "
            f"({'; '.join(found[:_NAMED])}{more}): check the input, or run with --accept if the "
            "change is meant."
        )


def _check_overlap(settings: Settings, today: Ledger, earlier: Ledger, served: ModelCard) -> None:
    test = today.keys_in("test")
    shared = len(np.intersect1d(today.ids, earlier.ids))
    same_test = np.isin(test, earlier.keys_in("test")).sum() >= max(2, _LEAST_IN_COMMON * len(test))
    if shared < _LEAST_IN_COMMON * min(len(today.ids), len(earlier.ids)) and not same_test:
        raise RejectedError(
            f"This is another corpus than that of version {served.version}: the two have almost "
            f"no records in common, so the models cannot be compared. {WAYS_OUT}"
        )
    unseen = np.setdiff1d(test, earlier.keys_in("train"))
    if (
        settings.data.test
        and not served.corpus.folds
        and len(unseen) < _LEAST_IN_COMMON * len(test)
    ):
        raise RejectedError(
            f"Version {served.version} trained on nearly all the records of the test input "
            f"{', '.join(map(redact_name, settings.data.test))}, so they cannot compare it with "
            "another model: give --test records that it has not seen, or run with --accept."
        )


def cold_reason(
    settings: Settings, served: ModelCard, corpus: Corpus, today: Ledger, earlier: Ledger | None
) -> str | None:
    if settings.task != served.task:
        return "the task settings changed"
    now, defaults = settings.model_dump(mode="json"), Settings().model_dump(mode="json")
    for section in ("text", "model", "training"):
        # A setting that came after the served model counts as having had its default.
        then = defaults[section] | served.settings.get(section, {})
        keys = now[section].keys() - _WITHOUT_EFFECT_ON_WEIGHTS
        if any(now[section][key] != then[key] for key in keys):
            return f"the {section} settings changed"
    if served.masks_otherwise and corpus.masked_secrets:
        return "the served model may have learned what is now masked"
    if earlier is None:
        return "the served model's ledger is missing"
    if not today.only_adds_to(earlier):
        return "text was removed or edited, and must leave the model"
    if corpus.folds:
        return "cross-validation needs models that have not seen their folds"
    if len(today.taught) == len(earlier.taught):
        return "there is no new training text"
    if class_shift(corpus, served.corpus) > _LARGEST_WARM_SHIFT:
        return "the new records change the classes' proportions"
    return None
