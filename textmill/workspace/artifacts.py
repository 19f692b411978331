"""The artifacts that runs leave on a platform, which hold the corpus's text.

The workspace lists each run's folder, since Kubeflow keeps them in a store of its own.
"""

import re
from contextlib import suppress

from textmill.schemas.errors import TextmillError
from textmill.storage.filesystem import GCS
from textmill.storage.paths import remove_tree, to_path, write_atomically
from textmill.workspace.layout import Workspace

KEPT_RUNS = 2  # a run may start beside another
_KUBEFLOW_RUN = re.compile(r".+/textmill/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}(?=/|$)")


def record_run(home: Workspace, first_artifact: str) -> None:
    """And delete the artifacts of all but the newest runs."""
    # Kubeflow has ROOT/PIPELINE/RUN/TASK/ID/NAME, and Vertex AI has ROOT/PROJECT/RUN/TASK/NAME.
    match = _KUBEFLOW_RUN.match(first_artifact)
    folder = match[0] if match else first_artifact.rstrip("/").rsplit("/", 2)[0]
    listed = [*(other for other in _listed(home) if other != folder), folder]
    _write(home, _delete(home, listed[:-KEPT_RUNS]) + listed[-KEPT_RUNS:])


def purge_artifacts(home: Workspace) -> list[str]:
    """Gives the folders that are left. They stay listed, so the next purge names them too."""
    left = _delete(home, _listed(home))
    if home.artifact_list.exists():
        _write(home, left)
    # Runs that found no change are not listed, nor those of an earlier release, nor Dataflow's.
    unlisted = [*home.pipelines.glob("*/textmill-*"), *home.beam.glob("beamapp-*")]
    return [*dict.fromkeys(left + [str(one) for one in unlisted if not _deleted(str(one))])]


def _delete(home: Workspace, folders: list[str]) -> list[str]:
    """Gives those that are left. Only a run's own folder is deleted, whatever the list says."""

    def is_of_a_run(folder: str) -> bool:
        in_workspace = re.fullmatch(rf"{re.escape(str(home.pipelines))}/\w+/[\w-]+", folder)
        return bool(in_workspace or (folder.startswith(GCS) and _KUBEFLOW_RUN.fullmatch(folder)))

    return [folder for folder in folders if not (is_of_a_run(folder) and _deleted(folder))]


def _deleted(folder: str) -> bool:
    with suppress(TextmillError):  # no access to that bucket
        remove_tree(to_path(folder))
        return not to_path(folder).exists()
    return False


def _listed(home: Workspace) -> list[str]:
    with suppress(FileNotFoundError):
        return home.artifact_list.read_bytes().decode(errors="replace").splitlines()
    return []


def _write(home: Workspace, folders: list[str]) -> None:
    write_atomically(home.artifact_list, "".join(f"{folder}\n" for folder in folders))
