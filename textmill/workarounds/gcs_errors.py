"""gcsfs answers `isfile` and `isdir` with False when a request fails, and prints tracebacks."""

import logging

from fsspec.asyn import sync_wrapper
from gcsfs.core import GCSFileSystem

# It logs each error that it is about to raise, which Python prints if no one has set up a log.
logging.getLogger("gcsfs").addFilter(lambda record: not record.exc_info)


class StrictFileSystem(GCSFileSystem):
    """Only the answer "not found" means no."""

    async def _isfile(self, path: str) -> bool:
        try:
            await self._get_object(path)
        except FileNotFoundError:
            return False
        return True

    async def _isdir(self, path: str) -> bool:
        try:
            return bool((await self._info(path))["type"] == "directory")
        except FileNotFoundError:
            return False

    isfile, isdir = sync_wrapper(_isfile), sync_wrapper(_isdir)
