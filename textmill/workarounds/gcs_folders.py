"""A bucket has no folders, and the libraries' stand-ins for making and removing one do harm."""

from typing import Any

from upath.implementations.cloud import GCSPath


class FolderlessPath(GCSPath):
    __slots__ = ()

    def mkdir(self, *_: Any, **__: Any) -> None:
        """There is nothing to make. gcsfs would make the bucket."""

    def rmdir(self, *_: Any, **__: Any) -> None:
        """There is nothing to remove. The library would remove the contents."""
