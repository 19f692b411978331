"""Keeps a workspace's size bounded. It deletes only under names that textmill gives."""

import re
import shutil
from pathlib import Path

from textmill.storage.paths import remove_tree
from textmill.workspace.layout import Workspace
from textmill.workspace.reports import REPORT_NAME

ORCHESTRATED = "orchestrated"  # the root of `create_pipeline`
KEPT_PIPELINES = 2
KEPT_LOGS = 30
_HASH = "[0-9a-f]{16}"
_RUN = r"run-\d{8}-\d{6}"
_NEVER_CACHED = ("served_model", "trainer", "evaluator", "gate", "pusher")


def _all_but_newest(folder: Path, name: str, keep: int) -> list[Path]:
    ours = [path for path in folder.glob("*") if re.fullmatch(name, path.name)]
    # A folder in a bucket has no time, but its name holds one.
    return sorted(ours, key=lambda path: (path.stat().st_mtime, path.name), reverse=True)[keep:]


def make_room(workspace: Workspace, root: Path) -> None:
    """Prepare `root` for the run that is about to start, and clear away what no run will use."""
    root.mkdir(exist_ok=True)
    root.touch()
    for folder in [
        *(root / step for step in _NEVER_CACHED),
        *_all_but_newest(workspace.pipelines, _HASH, KEPT_PIPELINES),
    ]:
        remove_tree(folder)
    tidy(workspace)


def tidy(workspace: Workspace) -> None:
    """Before a run on any runner."""
    for folder in [
        *_all_but_newest(workspace.checkpoints, _HASH, 1),
        *_all_but_newest(workspace.tensorboard, _RUN, KEPT_LOGS - 1),
    ]:
        remove_tree(folder)
    for file in [
        *_all_but_newest(workspace.logs, rf"{_RUN}\.log", KEPT_LOGS - 1),
        *_all_but_newest(workspace.reports, REPORT_NAME, KEPT_LOGS - 1),
        workspace.report_data,
    ]:
        file.unlink(missing_ok=True)


def clear_traces(workspace: Workspace) -> None:
    """Everything but the versions that can quote an earlier input, or hold a model of it."""
    for folder in [
        *_all_but_newest(workspace.pipelines, f"{_HASH}|{ORCHESTRATED}", 0),
        *_all_but_newest(workspace.checkpoints, _HASH, 0),
    ]:
        (remove_tree if workspace.in_bucket else shutil.rmtree)(folder)  # these raise on a failure
    for file in [
        *_all_but_newest(workspace.logs, rf"{_RUN}\.log", 0),
        *_all_but_newest(workspace.reports, rf"\.?{REPORT_NAME}(\.draft)?", 0),
        *workspace.path.glob(".*.draft"),
        workspace.last_run,
        workspace.entry_cache,
    ]:
        file.unlink(missing_ok=True)
