"""`textmill.export`: a version as files that need no TensorFlow."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from textmill.runtime.model import Model, find_version
from textmill.schemas.card import EXPORT_FILES, EXPORT_PATH, EXPORT_STARTERS
from textmill.schemas.errors import InputError
from textmill.schemas.job import DEFAULT_WORKSPACE
from textmill.workspace.damage import verify

_EARLIER = re.compile(rb'\{"format":\d+,"checksum":')


class Exported(NamedTuple):
    path: str
    bytes: int


def export(
    folder: str | Path, workspace: str | Path = DEFAULT_WORKSPACE, *, version: int | None = None
) -> Exported:
    """Write the served version, or `version`, to a new folder or over an earlier export."""
    source, target = find_version(workspace, version), Path(folder).expanduser()
    card, names = verify(source), EXPORT_FILES + EXPORT_STARTERS
    if card.export_obstacle:
        raise InputError(
            f"Version {card.version} cannot be exported, since it was made with "
            f"{card.export_obstacle}. Run again without that; --set export.portable=true "
            "makes sure."
        )
    _check_target(str(folder), source)
    if (source / EXPORT_PATH).exists():
        files = {name: (source / EXPORT_PATH / name).read_bytes() for name in names}
    else:
        saved = Model(source).saved_model
        from textmill.tasks.exporting import export_files  # needs TensorFlow, as `Model` loads it
        from textmill.tasks.task import load_task

        files = export_files(load_task(card.task), saved)
    try:
        _write(files, target)
    except OSError as error:
        raise InputError(f"{error.filename} cannot be written: {error.strerror}.") from None
    return Exported(str(target), sum(map(len, files.values())))


def _check_target(folder: str, source: Path) -> None:
    target = Path(folder).expanduser()
    if not folder or "://" in folder:
        raise InputError("Name a local folder for the export.")
    if source.parent.name == "serving" and target.resolve().is_relative_to(source.parent.resolve()):
        raise InputError(f"{target} is in the serving directory. Name a folder outside it.")
    present = [name for name in EXPORT_FILES + EXPORT_STARTERS if (target / name).exists()]
    text = target / "text.json"
    if present and not (text.is_file() and _EARLIER.match(text.read_bytes())):
        raise InputError(f"{target} has its own {present[0]}. Name a new folder for the export.")


def _write(files: dict[str, bytes], target: Path) -> None:
    """All are written before any is replaced, so a full disk leaves the earlier export whole."""
    target.mkdir(parents=True, exist_ok=True)
    names = [name for name in files if name in EXPORT_FILES or not (target / name).exists()]
    with TemporaryDirectory(prefix=".draft-", dir=target) as draft:
        for name in names:
            Path(draft, name).write_bytes(files[name])
        for name in names:
            Path(draft, name).replace(target / name)
