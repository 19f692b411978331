"""The serving directory. TensorFlow Serving loads the highest number in it and skips other names.

So each change of what is served is one rename, and a reader sees whole versions only. A bucket
has no rename: there a version is whole once it has its graph, which comes last and goes first.
"""

import contextlib
import re
import uuid
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from textmill.schemas.card import (
    CARD_PATH,
    EXPORT_FILES,
    EXPORT_PATH,
    EXPORT_STARTERS,
    GRAPH_PATH,
    ModelCard,
)
from textmill.schemas.errors import InputError
from textmill.storage.filesystem import BucketError
from textmill.storage.paths import (
    copy_tree,
    flush,
    move_model,
    remove_tree,
    subfolders,
    write_atomically,
)
from textmill.workspace.formats import read_card
from textmill.workspace.layout import Workspace
from textmill.workspace.lock import changing

_LIVE, _WITHDRAWN, _DAMAGED = "", "withdrawn-", "damaged-"
_STAGING, _PRUNED = "staging-", "pruned-"
# A move that was killed in a bucket can leave a version under two names. The earlier here counts.
_STATES = (_LIVE, _WITHDRAWN, _DAMAGED)
# Pruning removes these and no others, in case someone keeps a file of their own in a version.
_OWN_FILES = (
    GRAPH_PATH,
    CARD_PATH,
    "assets.extra/tf_serving_warmup_requests",
    "variables/variables.*",
    "fingerprint.pb",
    *(f"{EXPORT_PATH}/{name}" for name in EXPORT_FILES + EXPORT_STARTERS),
)
_OWN_FOLDERS = (EXPORT_PATH, "assets.extra", "assets", "variables", ".")


class _Listing:
    """One look at a folder's numbered subfolders, so that all that is read from it agrees."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._whole = folder, subfolders(folder)

    def numbered(self, prefix: str = "") -> dict[int, Path]:
        found = {
            int(match[1]): self._folder / name
            for name in self._whole
            if (match := re.fullmatch(f"{prefix}([0-9]+)", name))
        }
        return dict(sorted(found.items()))

    def versions(self, *states: str) -> dict[int, Path]:
        """The whole versions that are in one of these states."""
        found = {
            number: (state, path)
            for state in reversed(_STATES)
            for number, path in self.numbered(state).items()
            if self._whole[path.name]
        }
        return {n: path for n, (state, path) in sorted(found.items()) if state in states}


def _erase(folder: Path) -> None:
    remove_tree(folder)
    if folder.exists():
        raise InputError(f"{folder} cannot be deleted. Check your access to it, then try again.")


class Versions:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

    def _listing(self) -> _Listing:
        return _Listing(self.workspace.serving)

    def _ledgers(self) -> dict[int, Path]:
        return _Listing(self.workspace.ledgers).numbered()

    def live(self) -> dict[int, Path]:
        return self._listing().versions(_LIVE)

    def withdrawn(self) -> dict[int, Path]:
        return self._listing().versions(_WITHDRAWN)

    def damaged(self) -> dict[int, Path]:
        return self._listing().versions(_DAMAGED)

    def all(self) -> dict[int, Path]:
        """Those that can be served: the live and the withdrawn."""
        return self._listing().versions(_LIVE, _WITHDRAWN)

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
        listing = self._listing()
        serving = max(listing.versions(_LIVE), default=0)
        return [number for number in listing.versions(_WITHDRAWN) if number > serving]

    def _last_number(self) -> int:
        try:
            return int(self.workspace.last_version.read_bytes())
        except FileNotFoundError:
            return 0
        except ValueError:  # empty or garbled; a ledger is written before its version
            return max(self._ledgers(), default=0)

    def next_number(self) -> int:
        return 1 + max([self._last_number(), *self._listing().versions(*_STATES)])

    def _record_numbers(self) -> None:
        """Before a removal, since a folder's name may be the only sign that its number is spent."""
        write_atomically(self.workspace.last_version, str(self.next_number() - 1))
        flush(self.workspace.path)

    def leftovers(self) -> list[Path]:
        """What a killed push, rollback or pruning left in a bucket.

        A folder is one only if a complete listing shows it with no graph, or shows its version
        whole under another name. A number that was never given out is someone else's.
        """
        if not self.workspace.in_bucket:
            return []
        listing, last = self._listing(), self._last_number()
        whole = listing.versions(*_STATES)
        return [
            path
            for prefix in (*_STATES, _STAGING)
            for number, path in listing.numbered(prefix).items()
            if 0 < number <= last and path != whole.get(number)
        ] + [path for n, path in self._ledgers().items() if 0 < n <= last and n not in whole]

    @contextlib.contextmanager
    def exclusively(self) -> Iterator[None]:
        """Keep other writers out, and start by clearing up after one that was killed."""
        with changing(self.workspace):
            if leftovers := self.leftovers():
                self._record_numbers()
            for path in leftovers:
                remove_tree(path)
            yield

    def claim_number(self) -> int:
        """In a bucket a number is spent before it is used, since a server may have tried it."""
        number = self.next_number()
        if self.workspace.in_bucket:
            from textmill.storage.bucket import create

            number = max([number, *(taken + 1 for taken in self._ledgers())])
            create(self.workspace.ledger(number) / "claim", uuid.uuid4().bytes)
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
        with contextlib.suppress(OSError, BucketError):
            write_atomically(self.workspace.last_version, str(card.version))
        return live

    def roll_back(
        self, target: int | None = None, check: Callable[[Path], object] = lambda path: None
    ) -> int:
        """Serve `target`, or else the version before the served one. Nothing is deleted."""
        self.served_path()
        live, withdrawn = self.live(), self.withdrawn()
        if target is None:
            if len(live) < 2:
                raise InputError(f"There is no version before {max(live)} to roll back to.")
            target = list(live)[-2]
        if target in self.damaged():
            raise InputError(f"Version {target} is damaged, so it cannot be served.")
        if target not in self.all():
            known = ", ".join(map(str, self.all()))
            raise InputError(f"There is no version {target}. The versions are {known}.")
        check(self.all()[target])
        if target in withdrawn:
            move_model(withdrawn[target], self.workspace.serving / str(target))
        for number, path in live.items():  # oldest first, so none between is served on the way
            if number > target:
                move_model(path, path.with_name(f"{_WITHDRAWN}{number}"))
        flush(self.workspace.serving)
        return target

    def set_aside(self, number: int) -> None:
        """Take a damaged version out of use. The caller holds `exclusively`."""
        found = self._listing().versions(*_STATES)
        if number not in found:
            raise InputError(f"There is no version {number} in {self.workspace.path}.")
        target = self.workspace.serving / f"{_DAMAGED}{number}"
        if found[number] != target:
            remove_tree(target)  # from an earlier time, if the version was restored since
            move_model(found[number], target)
            flush(self.workspace.serving)

    def delete(self, numbers: Iterable[int]) -> None:
        """Remove these versions whole, and all that is left of any version that is gone.

        The served one is refused, and one that is gone already is passed over, so a call that was
        killed can be repeated. The caller holds `exclusively`.
        """
        doomed, listing = set(numbers), self._listing()
        if (served := self.serving()) in doomed:
            raise InputError(f"Version {served} is served, so it cannot be deleted.")
        self._record_numbers()
        for path in listing.numbered(_STAGING).values():
            _erase(path)
        for state in reversed(_STATES):
            for number, path in listing.numbered(state).items():
                if number in doomed:
                    self._discard(number, path)
        self._finish_pruning()
        kept = self._listing().versions(*_STATES)
        for number, path in self._ledgers().items():
            if number not in kept:
                _erase(path)

    def _discard(self, number: int, path: Path) -> None:
        if not self.workspace.in_bucket:  # there it is enough that the graph goes first
            path = path.rename(path.with_name(f"{_STAGING}{number}"))
            flush(self.workspace.serving)
        _erase(path)

    def prune(self, keep: int) -> None:
        """Keep the newest `keep` versions, and always the served one and its predecessor.

        A damaged version stays while it is among the newest, but takes no sound one's place.
        """
        listing = self._listing()
        stored, sound = listing.versions(*_STATES), listing.versions(_LIVE, _WITHDRAWN)
        live = listing.versions(_LIVE)
        kept = {*list(stored)[-keep:], *list(sound)[-keep:], *list(live)[-2:]}
        for number, path in stored.items():
            if number not in kept and (number not in sound or (path / CARD_PATH).is_file()):
                move_model(path, path.with_name(f"{_PRUNED}{number}"))
        self._finish_pruning()

    def _finish_pruning(self) -> None:
        listing = self._listing()
        stored = listing.versions(*_STATES)
        for number, path in listing.numbered(_PRUNED).items():
            if number not in stored:
                remove_tree(self.workspace.ledger(number))
            for file in [file for pattern in _OWN_FILES for file in path.glob(pattern)]:
                file.unlink()
            for folder in _OWN_FOLDERS:
                with contextlib.suppress(OSError):
                    (path / folder).rmdir()
