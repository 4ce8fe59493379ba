"""The Qt user interface."""

import builtins
import importlib

# PySide wraps `__import__` to support `from __feature__ import`, which is not used here. The wrapper slows every
# later import and adds over 10% to the startup time.
_original_import = builtins.__import__
importlib.import_module("PySide6.QtCore")
builtins.__import__ = _original_import
