"""Beam's workers import this first, as `tfdv_import` explains."""

from textmill.workarounds.slow_imports import import_tfx

import_tfx()
