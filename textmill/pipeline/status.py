"""`textmill.status`: what an owner asks the next morning. It loads no TensorFlow."""

from pathlib import Path

from textmill.pipeline.removed_text import holders
from textmill.schemas.errors import InputError
from textmill.schemas.job import DEFAULT_WORKSPACE
from textmill.schemas.status import WorkspaceStatus
from textmill.workspace.damage import is_sound
from textmill.workspace.formats import readable_cards
from textmill.workspace.history import read_history
from textmill.workspace.layout import Workspace
from textmill.workspace.versions import Versions


def status(workspace: str | Path = DEFAULT_WORKSPACE) -> WorkspaceStatus:
    home = Workspace(workspace)
    if not (home.serving.exists() or home.status.exists()):
        raise InputError(
            f"There is no workspace at {workspace}. `textmill run INPUT` makes one, or name "
            "another with --workspace."
        )
    versions, history = Versions(home), read_history(home)
    serving, cards = versions.serving(), readable_cards(versions.all())
    unsound = [number for number in versions.all() if not is_sound(versions, number)]
    return WorkspaceStatus(
        serving=serving,
        pushed_at=cards[serving].created if serving in cards else None,
        last_run=history.last_run,
        rejected_in_a_row=history.rejected_in_a_row,
        holds_removed_text=holders(home, history.run_key),
        held_back=versions.held_back(),
        damaged=sorted([*versions.damaged(), *unsound]),
    )
