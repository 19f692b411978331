"""The serving directory. TensorFlow Serving loads the highest number in it and skips other names.

So each change of what is served is one rename, and a reader sees whole versions only.
"""

import contextlib
import re
import shutil
from collections.abc import Callable
from pathlib import Path

from textmill.schemas.card import CARD_PATH, ModelCard
from textmill.schemas.errors import InputError
from textmill.serving.workspace import Workspace, flush, read_versioned, write_atomically

_WITHDRAWN, _STAGING, _PRUNED = "withdrawn-", "staging-", "pruned-"
# Pruning removes these and no others, in case someone keeps a file of their own in a version.
_OWN_FILES = (
    CARD_PATH,
    "assets.extra/tf_serving_warmup_requests",
    "variables/variables.*",
    "saved_model.pb",
    "fingerprint.pb",
)
_OWN_FOLDERS = ("assets.extra", "assets", "variables", ".")


def read_card(version: Path) -> ModelCard:
    if not (version / CARD_PATH).is_file():
        raise InputError(
            f"{version} is not a textmill model: it has no {CARD_PATH}. "
            "Move it out of the serving directory."
        )
    return ModelCard.model_validate(read_versioned(version / CARD_PATH))


class Versions:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def _named(self, prefix: str) -> dict[int, Path]:
        found = {
            int(match[1]): path
            for path in self._workspace.serving.glob(f"{prefix}*")
            if (match := re.fullmatch(f"{prefix}([0-9]+)", path.name)) and path.is_dir()
        }
        return dict(sorted(found.items()))

    def live(self) -> dict[int, Path]:
        return self._named("")

    def withdrawn(self) -> dict[int, Path]:
        return self._named(_WITHDRAWN)

    def all(self) -> dict[int, Path]:
        return dict(sorted((self.live() | self.withdrawn()).items()))

    def serving(self) -> int | None:
        return max(self.live(), default=None)

    def served_path(self) -> Path:
        if not (live := self.live()):
            raise InputError(
                f"There is no model in {self._workspace.path}. Train one with "
                "`textmill run INPUT`, or name its workspace with --workspace."
            )
        return live[max(live)]

    def served_card(self) -> ModelCard | None:
        return read_card(self.served_path()) if self.live() else None

    def held_back(self) -> list[int]:
        """Versions newer than the served one that a rollback withdrew. A later push ends that."""
        return [number for number in self.withdrawn() if number > (self.serving() or 0)]

    def next_number(self) -> int:
        counter = self._workspace.last_version
        return 1 + max([int(counter.read_text()) if counter.exists() else 0, *self.all()])

    def push(self, model: Path, card: ModelCard, check: Callable[[Path], object]) -> Path:
        """Stage the model with its card, have `check` try it there, then make it live."""
        staging = self._workspace.serving / f"{_STAGING}{card.version}"
        shutil.rmtree(staging, ignore_errors=True)  # from a push that was killed
        try:
            shutil.copytree(model, staging)
            (staging / CARD_PATH).write_text(card.model_dump_json(indent=2), encoding="utf-8")
            for path in [*staging.rglob("*"), staging]:
                flush(path)
            check(staging)
            live = staging.rename(self._workspace.serving / str(card.version))
        finally:
            shutil.rmtree(staging, ignore_errors=True)
        flush(self._workspace.serving)
        # The push has happened, and the folder's own name keeps the number from being reused.
        with contextlib.suppress(OSError):
            write_atomically(self._workspace.last_version, str(card.version))
        return live

    def roll_back(self, target: int | None = None) -> int:
        """Serve `target`, or else the version before the served one. Nothing is deleted."""
        self.served_path()
        live, withdrawn = self.live(), self.withdrawn()
        if target is None:
            if len(live) < 2:
                raise InputError(f"There is no version before {max(live)} to roll back to.")
            target = list(live)[-2]
        if target not in self.all():
            known = ", ".join(map(str, self.all()))
            raise InputError(f"There is no version {target}. The versions are {known}.")
        if target in withdrawn:
            withdrawn[target].rename(self._workspace.serving / str(target))
        for number, path in live.items():  # oldest first, so none between is served on the way
            if number > target:
                path.rename(path.with_name(f"{_WITHDRAWN}{number}"))
        flush(self._workspace.serving)
        return target

    def prune(self, keep: int) -> None:
        """Keep the newest `keep` versions, and always the served one and its predecessor."""
        kept = {*list(self.all())[-keep:], *list(self.live())[-2:]}
        for number, path in self.all().items():
            if number not in kept and (path / CARD_PATH).exists():
                path.rename(path.with_name(f"{_PRUNED}{number}"))
        for number, path in self._named(_PRUNED).items():
            shutil.rmtree(self._workspace.ledgers / str(number), ignore_errors=True)
            for file in [file for pattern in _OWN_FILES for file in path.glob(pattern)]:
                file.unlink()
            for folder in _OWN_FOLDERS:
                with contextlib.suppress(OSError):
                    (path / folder).rmdir()
