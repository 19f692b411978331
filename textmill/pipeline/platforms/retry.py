"""How the Pusher starts the steps of a second candidate, after a warm start is turned down."""

import json

PUSHED, RETRY = "pushed_model", "retry"  # its artifact, and the property that the steps wait on
VERDICT_INPUT = f"_pusher.{PUSHED}"  # TFX's name for the artifact in each of those steps


def retry_follows(executor_output: bytes) -> bool:
    pushed = json.loads(executor_output)["artifacts"].get(PUSHED)
    return bool(pushed and pushed["artifacts"][0]["metadata"][RETRY])
