"""Transform always writes .gz, at a level that takes longer than computing the ids does.

Beam has no option for the level. Workers in other processes still deflate, which reads the same.
"""

import zlib
from contextlib import AbstractContextManager
from types import SimpleNamespace
from unittest import mock

from apache_beam.io import filesystem


def no_deflating() -> AbstractContextManager:
    storing = SimpleNamespace(**vars(zlib) | {"Z_DEFAULT_COMPRESSION": zlib.Z_NO_COMPRESSION})
    return mock.patch.object(filesystem, "zlib", storing)
