"""The public API, which the window, the command line and scripts all use.

Opening a library and loading its last tree imports only NumPy. SciPy, numba and the image libraries are imported on
first use, which is on a worker thread.
"""

from organizer.library.library import Library
from organizer.storage.stores import list_recent_directories

__all__ = ["Library", "list_recent_directories"]
