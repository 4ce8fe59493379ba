"""The entry point, which starts the GUI or a CLI command."""

import atexit
import gc
import os
import sys
from pathlib import Path

from organizer.errors import OrganizerError

COMMANDS = (
    "scan",
    "index",
    "tree",
    "recent",
    "search",
    "label",
    "albums",
    "searches",
    "labels",
    "topics",
    "directories",
    "rate",
    "flag",
    "people",
    "dates",
    "places",
    "revert",
    "stacks",
    "keep",
    "undo",
    "redo",
    "export",
    "evaluate",
    "feedback",
    "launcher",
)
_INTERRUPTED_EXIT_CODE = 130
_CLI_GC_THRESHOLD = 20_000  # At the default of 700, collections take an eighth of a scan's main process.


def main() -> None:
    """Dispatch on `sys.argv`. The GUI does not import the CLI library, and a CLI command does not import Qt."""
    # Clustering uses its own kernels, and idle BLAS threads busy-wait.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    arguments = sys.argv[1:]
    try:
        if _is_gui_invocation(arguments):
            sys.exit(_start_gui(arguments[0] if arguments else None))
        gc.set_threshold(_CLI_GC_THRESHOLD)
        atexit.register(gc.freeze)  # Skips the interpreter's final collections.
        from organizer.cli.app import run_cli

        run_cli()
    except OrganizerError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED_EXIT_CODE)
    except OSError as error:
        if error.errno is None:
            raise
        sys.exit(f"Stopped{f' at {error.filename}' if error.filename else ''}: {error.strerror}.")


def _is_gui_invocation(arguments: list[str]) -> bool:
    if len(arguments) == 1:
        # Other commands need more arguments, so "albums" alone can mean the directory of that name.
        (argument,) = arguments
        is_command = argument == "launcher" or (argument in COMMANDS and not os.path.isdir(argument))
        return argument == "--demo" or not (argument.startswith("-") or is_command)
    return not arguments and "_ORGANIZER_COMPLETE" not in os.environ


def _start_gui(argument: str | None) -> int:
    root_directory = None if argument in (None, "--demo") else Path(argument or "")
    if root_directory and not (os.path.exists(root_directory) or _has_catalog(root_directory)):
        raise OrganizerError(
            f"There is no folder or command called {root_directory}; `organizer --help` lists the commands."
        )
    gc.disable()  # The GUI schedules garbage collection itself, and imports are faster without it.
    from organizer.gui.app import run_gui

    return run_gui(root_directory, demo=argument == "--demo")


def _has_catalog(directory: Path) -> bool:
    from organizer.storage.stores import Stores

    return Stores(directory.resolve()).catalog.path.exists()


if __name__ == "__main__":
    main()
