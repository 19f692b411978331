"""Whether today's run can be compared with the served model, and can start from its weights."""

from textmill.evaluation.ledger import Ledger
from textmill.schemas.card import ModelCard
from textmill.schemas.errors import RejectedError
from textmill.schemas.settings import Settings

_LEAST_IN_COMMON = 0.05  # of the smaller test split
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


def check_overlap(today: Ledger, earlier: Ledger, served: ModelCard) -> None:
    smaller = min(len(today.test), len(earlier.test))
    if len(today.unseen_by(earlier)) < max(2, _LEAST_IN_COMMON * smaller):
        raise RejectedError(
            f"This is another corpus than that of version {served.version}: almost no test "
            f"records are held out from both, so they cannot be compared. {WAYS_OUT}"
        )


def cold_reason(
    settings: Settings, served: ModelCard, today: Ledger, earlier: Ledger | None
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
    if earlier is None:
        return "the served model's ledger is missing"
    if not today.only_adds_to(earlier):
        return "text was removed or edited, and must leave the model"
    if len(today.train) == len(earlier.train):
        return "there is no new training text"
    return None
