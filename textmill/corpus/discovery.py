"""From the user's inputs to the sources that a run reads."""

import os
from collections.abc import Sequence

from textmill.corpus import in_memory
from textmill.corpus.archives import ARCHIVE
from textmill.corpus.class_folders import folder_labels
from textmill.corpus.exports import File
from textmill.corpus.listing import identity, is_archive, list_files, printable
from textmill.corpus.readers import format_of, tfds
from textmill.corpus.source import Source
from textmill.schemas.errors import InputError
from textmill.schemas.records import SPLITS, Split
from textmill.schemas.settings import Settings


def find_sources(
    inputs: Sequence[str],
    settings: Settings,
    workspace: str | None = None,
    table: bytes | None = None,
) -> list[Source]:
    """Every source of the inputs and of the given held-out splits, by split and then by name.

    `table` is the content of in-memory input.
    """
    if not inputs:
        raise InputError("There is no input. Name a file, a folder, a glob or tfds:NAME.")
    given: dict[Split, Sequence[str]] = {
        # Held-out splits come first, so that they claim the files that an input also holds.
        "test": settings.data.test,
        "validation": settings.data.validation,
        "train": inputs,
    }
    not_given = [split for split in SPLITS if not given[split]]
    claimed: dict[str, Split] = {}
    sources: list[Source] = []
    for split, paths in given.items():
        files = {}
        for path in sorted(set(paths)):
            if path.startswith(tfds.PREFIX):
                sources += tfds.find(path, split, also=not_given if split == "train" else [])
            elif path == in_memory.INPUT and workspace:
                sources.append(in_memory.find(workspace, table))
            else:
                files[path] = _claim(_list(path, workspace), split, claimed)
        sources += _as_sources(files, split, settings)
        if paths and not any(source.split == split and not source.skipped for source in sources):
            raise _nothing_left(paths, [file for found in files.values() for file in found])
    return sorted(set(sources), key=lambda s: (SPLITS.index(s.split), s.full_name, s.path))


def _list(path: str, workspace: str | None) -> list[File]:
    files = list_files(path, workspace)
    if not files:
        raise InputError(
            f"{path}: no files found. Check the path; hidden files, backups and workspaces are "
            "never read."
        )
    for file in files:
        if file.named and not file.size and not file.skipped:
            raise InputError(f"{path}: the file is empty. Leave it out, or name its folder.")
    return files


def _claim(files: list[File], split: Split, claimed: dict[str, Split]) -> list[File]:
    unclaimed = []
    for file in files:
        key = file.path if file.skipped else f"{identity(file.path)}/{file.inside}"
        if key not in claimed:
            claimed[key] = split
            unclaimed.append(file)
        elif (claimed[key], split) == ("test", "validation"):
            raise InputError(
                f"{file.path}: is given as both --validation and --test. Give it as one of them."
            )
    return unclaimed


def _as_sources(inputs: dict[str, list[File]], split: Split, settings: Settings) -> list[Source]:
    labels = folder_labels(inputs, settings.task_spec.labelled)
    files = [file for found in inputs.values() for file in found]
    return [
        Source(
            path=file.path,
            name=name,
            size=file.size,
            split=split,
            format=ARCHIVE if is_archive(file.path) else file.format or format_of(file.path),
            label=printable(labels[file.path]) if file.path in labels else None,
            named=file.named,
            skipped=file.skipped,
            checksum=file.checksum,
            inside=file.inside,
        )
        for file, name in zip(files, _distinct_names(files), strict=True)
    ]


def _distinct_names(files: list[File]) -> list[str]:
    names = [str(file.relative) for file in files]
    if len(set(names)) < len({file.path for file in files}):
        paths = [file.path.removeprefix("gs:/") for file in files]
        shared = os.path.commonpath(paths)
        names = [os.path.relpath(path, shared) for path in paths]
    return [printable(name) for name in names]


def _nothing_left(paths: Sequence[str], unread: list[File]) -> InputError:
    if unread:
        return InputError(
            f"{unread[0].path}: is never read as input ({unread[0].skipped}). Rename or move it."
        )
    return InputError(
        f"{', '.join(paths)}: every file is also given as --validation or --test, which leaves "
        "nothing to train on. Hold out other files."
    )
