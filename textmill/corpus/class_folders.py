"""Labels from a folder for each class."""

import unicodedata
from pathlib import PurePosixPath

from textmill.corpus.exports import File
from textmill.schemas.errors import InputError

_SPLIT_NAMES = {"train", "training", "test", "testing", "val", "valid", "validation", "dev"}


def folder_labels(inputs: dict[str, list[File]], labelled: bool) -> dict[str, str]:
    """The label of each path that has one, given the files of each input of one split."""
    labels: dict[str, str] = {}
    loose: dict[str, str] = {}
    for given, files in inputs.items():
        files = [file for file in files if not file.skipped]
        if any(len(file.relative.parts) > 1 for file in files):
            labels |= _from_subfolders(given, files, labelled)
        else:
            loose |= {file.path: _folder_of(file) for file in files}
    # The inputs may be the class folders themselves: `pos neg`, or a shell's `reviews/*`.
    if len({name.lower() for name in loose.values()} - _SPLIT_NAMES) > 1:
        labels |= loose
    return {path: unicodedata.normalize("NFC", label) for path, label in labels.items()}


def _folder_of(file: File) -> str:
    """A Maildir's messages lie one further down, in `cur` or `new`."""
    folder = PurePosixPath(file.path).parent
    return folder.parent.name.lstrip(".") if file.format == "mail" else folder.name


def _from_subfolders(given: str, files: list[File], labelled: bool) -> dict[str, str]:
    folders = {file.path: file.relative.parts[:-1] for file in files}
    while True:
        folders = {path: parts for path, parts in folders.items() if parts}
        names = {parts[0] for parts in folders.values()}
        nested = any(len(parts) > 1 for parts in folders.values())
        if len(names) > 1 or not nested:
            break
        # An unpacked archive wraps its classes in one more folder.
        folders = {path: parts[1:] for path, parts in folders.items()}
    if {name.lower() for name in names} <= _SPLIT_NAMES:
        if labelled and nested:
            raise InputError(
                f"{given}: its folders ({', '.join(sorted(names))}) are splits, not classes. Give "
                "the training folder as the input, and the others as --validation and --test."
            )
        return {}
    return {path: parts[0] for path, parts in folders.items()}
