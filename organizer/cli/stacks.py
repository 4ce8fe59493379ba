"""The commands `stacks` and `keep`."""

from organizer.cli.console import create_progress_job, open_library, print_diagnostic, print_json, print_result
from organizer.cli.options import FolderArgument, JsonOption, PhotosArgument


def print_stacks(directory: FolderArgument, as_json: JsonOption = False) -> None:
    """Print a line for each stack of burst frames, edits or copies, with the sharpest or largest photo first."""
    with open_library(directory) as library:
        with create_progress_job() as job:
            stacks = library.stacks(job)
        for stack in stacks:
            if as_json:
                print_json({"paths": stack.paths})
            else:
                print_result("  |  ".join(stack.paths))
        if not stacks:
            print_diagnostic("There are no stacks.")


def keep_photos(directory: FolderArgument, photos: PhotosArgument) -> None:
    """Pick photos, and reject the rest of their stacks. No photo is deleted."""
    with open_library(directory) as library:
        with create_progress_job() as job:
            result = library.stacks.keep(photos, job)
        print_diagnostic(f"{result.summary}.")
