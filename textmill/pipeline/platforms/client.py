"""What `kubeflow` and `vertex` have in common. Each has `submit` and `schedule`."""

from typing import NamedTuple

from textmill.schemas.errors import InputError


class Connection(NamedTuple):
    endpoint: str | None = None
    service_account: str | None = None
    namespace: str | None = None  # Kubeflow
    token: str | None = None
    project: str | None = None  # Vertex AI
    region: str | None = None


def already_scheduled(schedule: str, workspace: str) -> InputError:
    return InputError(
        f"The schedule {schedule} already runs on {workspace}, and runs of two schedules could "
        "overlap. Pause or delete it on the platform first."
    )
