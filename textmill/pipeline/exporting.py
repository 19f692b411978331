"""`textmill.export`: a version as files that need no TensorFlow."""

from pathlib import Path
from typing import NamedTuple

from textmill.runtime.model import Model, find_version
from textmill.schemas.card import EXPORT_FILES, EXPORT_PATH, EXPORT_STARTERS
from textmill.schemas.errors import InputError
from textmill.schemas.job import DEFAULT_WORKSPACE
from textmill.workspace.damage import verify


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
            f"{card.export_obstacle}. Run again, with --set export.portable=true."
        )
    if "://" in str(folder):
        raise InputError(f"{folder} is not a local folder. Export to one, and upload that.")
    present = [name for name in names if (target / name).exists()]
    if present and not any(name.startswith("textmill_lite") for name in present):
        raise InputError(f"{target} has its own {present[0]}. Name a new folder for the export.")
    target.mkdir(parents=True, exist_ok=True)
    if (source / EXPORT_PATH).exists():
        files = {name: (source / EXPORT_PATH / name).read_bytes() for name in names}
    else:
        saved = Model(source).saved_model
        from textmill.tasks.exporting import export_files  # needs TensorFlow, as `Model` loads it
        from textmill.tasks.task import load_task

        files = export_files(load_task(card.task), saved)
    for name, content in files.items():
        if name in EXPORT_FILES or name not in present:
            (draft := target / f".{name}.draft").write_bytes(content)
            draft.replace(target / name)
    return Exported(str(target), sum(map(len, files.values())))
