"""The Cloud Storage client for workspaces and artifacts. A failed request is a `BucketError`.

gcsfs sends every request up to six times, after a broken connection, a 408, a 429 or a 500 to 504.
It does so for writes and deletions too, so each may have been done by the time that it is refused.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from textmill.storage.filesystem import GCS, BucketError, cause_of
from textmill.workarounds.gcs_errors import StrictFileSystem


@contextmanager
def _reported(url: str) -> Iterator[None]:
    try:
        yield
    except FileExistsError:  # a condition was not met
        raise
    except Exception as error:  # gcsfs and the libraries below it share no base class
        bucket, _, below = url.partition("/v1/b/")[2].partition("/")
        missing = isinstance(error, FileNotFoundError)
        if missing and below.startswith("o/"):  # it names an object
            raise
        cause = "not found" if missing else cause_of(error)
        raise BucketError(
            f"A request to {GCS}{bucket} failed ({cause}). "
            "Check the path, your access to it and the network, then try again."
        ) from error


class Client(StrictFileSystem):
    """All requests go through these two methods, which hold the retries."""

    async def _request(self, method: str, path: str, *args: str, **options: Any) -> Any:
        with _reported(self._format_path(path, args)):
            return await super()._request(method, path, *args, **options)

    async def _get_file_request(self, rpath: str, *args: Any, **options: Any) -> Any:
        with _reported(self.url(rpath)):
            return await super()._get_file_request(rpath, *args, **options)


def client() -> Client:
    return Client(use_listings_cache=False)
