"""The `index` command."""

from typing import Annotated

import typer

from organizer.cli.console import create_progress_job, open_library, print_diagnostic, print_problems
from organizer.cli.options import FolderArgument, ModelFolderOption, PixelsOption
from organizer.formatting import format_count


def index_library(
    directory: FolderArgument,
    pixels: PixelsOption = None,
    model_folder: ModelFolderOption = None,
    refit: Annotated[bool, typer.Option("--refit", help="Find all topics anew, however little has changed.")] = False,
) -> None:
    """Scan, then make the thumbnails, hashes, embeddings and the index. An interrupted run resumes."""
    with open_library(directory, scan=False, pixels=pixels, model_folder=model_folder) as library:
        with create_progress_job() as job:
            report = library.index(job)
            if refit:
                library.refresh(job, refit=True)
        print_problems(report.scan.problems)
        print_diagnostic(f"Indexed {format_count(report.scan.photos, 'photo')}; {report.analyzed:,} newly analyzed.")
