"""One run's whole request."""

from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

from pydantic import BaseModel

from textmill.schemas.settings import Settings

DEFAULT_WORKSPACE = "textmill-workspace"
TEXTMILL_VERSION = version("textmill")


class Job(BaseModel):
    inputs: list[str]
    workspace: str = DEFAULT_WORKSPACE
    settings: Settings = Settings()
    accept: bool = False
    purge: bool = False
    beam_args: list[str] = []


class Order(BaseModel):
    """What a local run hands its worker."""

    job: Job
    fingerprint: str
    root: Path
    log: Path


def short_hash(*parts: str) -> str:
    return sha256("\0".join(parts).encode()).hexdigest()[:16]


def run_key(fingerprint: str, settings: Settings) -> str:
    """Equal for two runs that would do the same work. Paths are left to the fingerprint."""
    paths = {"data": {"validation", "test"}, "completion": {"word_list", "never_list"}}
    ignored = {"beam": True, "keep": True, **paths}
    what_matters = settings.model_dump_json(exclude=ignored)  # type: ignore[arg-type]
    return short_hash(fingerprint, what_matters, TEXTMILL_VERSION)
