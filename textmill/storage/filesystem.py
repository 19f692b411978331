"""Local and gs:// paths behind one interface."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import fsspec

from textmill.schemas.errors import InputError

GCS = "gs://"


def filesystem(path: str) -> Any:
    if path.startswith(GCS):
        # gcsfs's default class is experimental, and asks for each bucket's kind over gRPC.
        from gcsfs.core import GCSFileSystem

        # A process that outlives one run must see the objects added since.
        return GCSFileSystem(use_listings_cache=False)
    return fsspec.filesystem("file")


@contextmanager
def explained(name: str) -> Iterator[None]:
    """Turn a failure of the disk or the object store into a message."""
    try:
        yield
    except FileNotFoundError:
        raise InputError(f"{name}: no such file or folder. Check the path.") from None
    except Exception as error:
        # gcsfs and its HTTP and credential libraries share no base class for their errors.
        library = type(error).__module__.partition(".")[0]
        if not isinstance(error, OSError) and library not in ("gcsfs", "aiohttp", "google"):
            raise
        cause = getattr(error, "strerror", None) or error
        raise InputError(
            f"{name}: cannot be read ({cause}). Check the path and your access to it."
        ) from error
