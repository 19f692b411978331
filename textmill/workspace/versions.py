"""The serving directory. TensorFlow Serving loads the highest number in it and skips other names.

So each change of what is served is one rename, and a reader sees whole versions only. A bucket
has no rename: there a version is whole once it has its graph, which comes last and goes first.
"""

import contextlib
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from textmill.schemas.card import CARD_PATH, GRAPH_PATH, ModelCard
from textmill.schemas.errors import InputError
from textmill.storage.paths import copy_tree, flush, move_model, remove_tree, write_atomically
from textmill.workspace.formats import read_card
from textmill.workspace.layout import Workspace
from textmill.workspace.lock import changing

_WITHDRAWN, _STAGING, _PRUNED = "withdrawn-", "staging-", "pruned-"
# Pruning removes these and no others, in case someone keeps a file of their own in a version.
_OWN_FILES = (
    GRAPH_PATH,
    CARD_PATH,
    "assets.extra/tf_serving_warmup_requests",
    "variables/variables.*",
    "fingerprint.pb",
)
_OWN_FOLDERS = ("assets.extra", "assets", "variables", ".")


def _numbered(folder: Path, prefix: str = "") -> dict[int, Path]:
    found = {
        int(match[1]): path
        for path in folder.glob(f"{prefix}*")
        if (match := re.fullmatch(f"{prefix}([0-9]+)", path.name)) and path.is_dir()
    }
    return dict(sorted(found.items()))


class Versions:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

    def _whole(self, prefix: str) -> dict[int, Path]:
        found = _numbered(self.workspace.serving, prefix)
        if self.workspace.in_bucket:
            return {number: path for number, path in found.items() if (path / GRAPH_PATH).exists()}
        return found

    def live(self) -> dict[int, Path]:
        return self._whole("")

    def withdrawn(self) -> dict[int, Path]:
        live = self.live()  # a move that was killed in a bucket can leave both names
        return {
            number: path for number, path in self._whole(_WITHDRAWN).items() if number not in live
        }

    def all(self) -> dict[int, Path]:
        return dict(sorted((self.live() | self.withdrawn()).items()))

    def serving(self) -> int | None:
        return max(self.live(), default=None)

    def served_path(self) -> Path:
        if not (live := self.live()):
            raise InputError(
                f"There is no model in {self.workspace.path}. Train one with "
                "`textmill run INPUT`, or name its workspace with --workspace."
            )
        return live[max(live)]

    def served_card(self) -> ModelCard | None:
        return read_card(self.served_path()) if self.live() else None

    def held_back(self) -> list[int]:
        """Versions newer than the served one that a rollback withdrew. A later push ends that."""
        serving = self.serving() or 0
        return [number for number in self.withdrawn() if number > serving]

    def _last_number(self) -> int:
        counter = self.workspace.last_version
        return int(counter.read_text()) if counter.exists() else 0

    def next_number(self) -> int:
        return 1 + max([self._last_number(), *self.all()])

    def leftovers(self) -> list[Path]:
        """What a killed push, rollback or pruning left in a bucket."""
        if not self.workspace.in_bucket:
            return []
        serving, whole, last = self.workspace.serving, self.all(), self._last_number()
        ledgers = _numbered(self.workspace.ledgers)
        return [
            path
            for prefix in ("", _WITHDRAWN, _STAGING)
            for number, path in _numbered(serving, prefix).items()
            if number <= last and path != whole.get(number)
        ] + [path for number, path in ledgers.items() if number <= last and number not in whole]

    @contextlib.contextmanager
    def exclusively(self) -> Iterator[None]:
        """Keep other writers out, and start by clearing up after one that was killed."""
        with changing(self.workspace):
            for path in self.leftovers():
                remove_tree(path)
            yield

    def claim_number(self) -> int:
        """In a bucket a number is spent before it is used, since a server may have tried it."""
        number = self.next_number()
        if self.workspace.in_bucket:
            from textmill.storage.bucket import create

            number = max([number, *(taken + 1 for taken in _numbered(self.workspace.ledgers))])
            create(self.workspace.ledger(number) / "claim", b"")
            write_atomically(self.workspace.last_version, str(number))
        return number

    def push(self, model: Path, card: ModelCard, check: Callable[[Path], object]) -> Path:
        """Stage the model with its card, have `check` try it there, then make it live."""
        staging = self.workspace.serving / f"{_STAGING}{card.version}"
        live = self.workspace.serving / str(card.version)
        remove_tree(staging)  # from a push that was killed
        try:
            copy_tree(model, staging)
            (staging / CARD_PATH).write_text(card.model_dump_json(indent=2), encoding="utf-8")
            for path in [*staging.rglob("*"), staging]:
                flush(path)
            check(staging)
            move_model(staging, live)
        finally:
            remove_tree(staging)
        flush(self.workspace.serving)
        # The push has happened, and the folder's own name keeps the number from being reused.
        with contextlib.suppress(OSError):
            write_atomically(self.workspace.last_version, str(card.version))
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
            move_model(withdrawn[target], self.workspace.serving / str(target))
        for number, path in live.items():  # oldest first, so none between is served on the way
            if number > target:
                move_model(path, path.with_name(f"{_WITHDRAWN}{number}"))
        flush(self.workspace.serving)
        return target

    def prune(self, keep: int) -> None:
        """Keep the newest `keep` versions, and always the served one and its predecessor."""
        kept = {*list(self.all())[-keep:], *list(self.live())[-2:]}
        for number, path in self.all().items():
            if number not in kept and (path / CARD_PATH).exists():
                move_model(path, path.with_name(f"{_PRUNED}{number}"))
        for number, path in _numbered(self.workspace.serving, _PRUNED).items():
            if number not in kept:
                remove_tree(self.workspace.ledger(number))
            for file in [file for pattern in _OWN_FILES for file in path.glob(pattern)]:
                file.unlink()
            for folder in _OWN_FOLDERS:
                with contextlib.suppress(OSError):
                    (path / folder).rmdir()
