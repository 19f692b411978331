"""The files behind one input: a file, a folder or a glob."""

import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from textmill.corpus.exports import HIDDEN_OR_BACKUP, File, sift
from textmill.corpus.reading import HIDDEN_FILE, WORKSPACE_FILE
from textmill.schemas.errors import InputError
from textmill.storage.filesystem import GCS, explained, filesystem

WORKSPACE_MARKER = "textmill-workspace.json"

_WILDCARD = re.compile(r"[*?[]")
_ARCHIVE = r"\.(?:zip|tgz|tbz2?|txz|tzst|tar(?:\.(?:gz|bz2|xz|zst))?)"
_IS_ARCHIVE = re.compile(rf"{_ARCHIVE}$", re.IGNORECASE)
_IN_AN_ARCHIVE = re.compile(rf"(.*{_ARCHIVE})/([^*?]+)", re.IGNORECASE)


def list_files(given: str, workspace: str | None) -> list[File]:
    if "://" in given and not given.startswith(GCS):
        raise InputError(f"{given}: only local and gs:// paths can be read. Download it first.")
    if not given.strip():
        raise InputError("An input path is empty. Name a file, a folder or a glob.")
    with explained(given):
        return list(_Lister(_absolute(given), workspace).files())


def is_archive(path: str) -> bool:
    return bool(_IS_ARCHIVE.search(path[-10:]))


def printable(name: str) -> str:
    """A file name may hold bytes that are not UTF-8, and macOS decomposes its accents."""
    encoded = name.encode(errors="surrogateescape")
    return unicodedata.normalize("NFC", encoded.decode(errors="backslashreplace"))


def identity(path: str) -> str:
    """The same string for every way to spell a path."""
    return path if path.startswith(GCS) else os.path.realpath(path)


def _absolute(path: str) -> str:
    if path.startswith(GCS):
        return path.rstrip("/")
    # Not resolve(): the name of a link says its format and its class.
    return os.path.normpath(Path(path).expanduser().absolute())


class _Lister:
    def __init__(self, path: str, workspace: str | None) -> None:
        self.path = path
        self.store = filesystem(path)
        self.scheme = GCS if path.startswith(GCS) else ""
        self.is_workspace = {identity(_absolute(workspace)): True} if workspace else {}
        self.walked: set[str] = set()

    def files(self) -> Iterator[File]:
        # What exists is not a glob, even with brackets in its name.
        if _WILDCARD.search(self.path) and not self.store.exists(self.path):
            yield from sift(list(self._glob()))
            return
        if (inner := _IN_AN_ARCHIVE.fullmatch(self.path)) and self.store.isfile(inner[1]):
            self.path = inner[1]
            yield from (file._replace(inside=inner[2]) for file in self.files())
            return
        info = self.store.info(self.path)
        name = PurePosixPath(PurePosixPath(self.path).name)
        # A shell's `*` names workspaces and backups too, so they are counted and not refused.
        if self._in_workspace(self.path):
            yield File(self.path, name, named=True, skipped=WORKSPACE_FILE)
        elif info["type"] == "directory":
            yield from sift(list(self._visit(info, PurePosixPath())))
        elif HIDDEN_OR_BACKUP.fullmatch(name.name):
            yield File(self.path, name, named=True, skipped=HIDDEN_FILE)
        elif info["type"] == "file":
            yield from (file._replace(named=True) for file in self._visit(info, name))
        else:
            raise InputError(f"{self.path}: is not a regular file. Save it to a file first.")

    def _glob(self) -> Iterator[File]:
        base = self.path
        while _WILDCARD.search(base) and not self.store.exists(base):
            base = base.rpartition("/")[0]
        pattern = self.path.removeprefix(base + "/")
        try:
            if self.scheme:
                matches = [self.scheme + match for match in self.store.glob(self.path)]
            else:
                matches = [str(match) for match in Path(base or "/").glob(pattern)]
        except ValueError as error:
            raise InputError(f"{self.path}: {error}. Write it like 'data/**/*.txt'.") from None
        for match in sorted(matches):
            relative = PurePosixPath(match.removeprefix(base).lstrip("/"))
            hidden = any(map(HIDDEN_OR_BACKUP.fullmatch, relative.parts))
            if not hidden and not self._in_workspace(match):
                yield from self._visit(self.store.info(match), relative)

    def _visit(self, info: dict[str, Any], relative: PurePosixPath) -> Iterator[File]:
        path = self.scheme + info["name"].rstrip("/")
        if info.get("islink"):
            if self._in_workspace(path):
                return
            with explained(f"{path}, a link"):
                info = self.store.info(identity(path))
        if info["type"] == "file":
            yield File(path, relative, int(info["size"]), info.get("crc32c") or info.get("md5Hash"))
        elif info["type"] == "directory":
            yield from self._walk(path, relative)

    def _walk(self, folder: str, relative: PurePosixPath) -> Iterator[File]:
        real = identity(folder)
        if real in self.walked or self.is_workspace.get(real):
            return
        self.walked.add(real)  # links can form a loop
        with explained(folder):
            children = {
                info["name"].rstrip("/").rpartition("/")[2]: info
                for info in self.store.ls(folder, detail=True)
                # An object store may list a placeholder for the folder itself.
                if self.scheme + info["name"].rstrip("/") != folder
            }
        if WORKSPACE_MARKER not in children:
            for name in sorted(children):
                may_hold_mail = "cur" in children and children[name]["type"] == "directory"
                if may_hold_mail or not HIDDEN_OR_BACKUP.fullmatch(name):
                    yield from self._visit(children[name], relative / name)

    def _in_workspace(self, path: str) -> bool:
        path = identity(path)
        while path.removeprefix(self.scheme):
            if path not in self.is_workspace:
                self.is_workspace[path] = self.store.isfile(f"{path}/{WORKSPACE_MARKER}")
            if self.is_workspace[path]:
                return True
            path = self.scheme + path.removeprefix(self.scheme).rpartition("/")[0]
        return False
