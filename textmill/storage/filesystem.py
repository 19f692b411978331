"""Local and gs:// paths behind one interface."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import fsspec

from textmill.schemas.errors import InputError, TextmillError

GCS = "gs://"


class BucketError(TextmillError):
    """A request failed. It is no OSError or InputError, lest it pass for a missing or bad file."""


def filesystem(path: str) -> Any:
    if path.startswith(GCS):
        # gcsfs's default class is experimental, and asks for each bucket's kind over gRPC.
        from textmill.workarounds.gcs_errors import StrictFileSystem

        # A process that outlives one run must see the objects added since.
        return StrictFileSystem(use_listings_cache=False)
    return fsspec.filesystem("file")


def cause_of(error: Exception) -> str:
    """In one line, and without the address that gcsfs adds to a 403, which can hold a token."""
    text = re.sub(r"^(Forbidden:).*\n", r"\1 ", str(getattr(error, "strerror", None) or error))
    return " ".join(text.split())[:300] or type(error).__name__


@contextmanager
def explained(name: str) -> Iterator[None]:
    """Turn a failure of the disk or the object store into a message."""
    try:
        yield
    except FileNotFoundError:
        raise InputError(f"{name}: no such file or folder. Check the path.") from None
    except BucketError as error:
        raise InputError(f"{name}: {error}") from error
    except Exception as error:
        # gcsfs and its HTTP and credential libraries share no base class for their errors.
        library = type(error).__module__.partition(".")[0]
        if not isinstance(error, OSError) and library not in ("gcsfs", "aiohttp", "google"):
            raise
        raise InputError(
            f"{name}: cannot be read ({cause_of(error)}). Check the path and your access to it."
        ) from error
