"""The older TFDV wheels in the lock import a module that tfx-bsl has dropped.

Importing TFX puts a stand-in in its place, so TFX must come first, in Beam's workers too.
"""

from importlib import import_module
from types import ModuleType

IMPORT_TFX_FIRST = "--beam_plugin=textmill.workarounds.beam_plugin"


def import_tfdv() -> ModuleType:
    import_module("tfx")
    return import_module("tensorflow_data_validation")
