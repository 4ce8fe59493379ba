"""The export command."""

from pathlib import Path
from typing import Annotated

import typer

from organizer.cli.console import create_progress_job, open_library, print_diagnostic, print_problems, print_result
from organizer.cli.options import (
    ByOption,
    ClusteringOptions,
    FolderArgument,
    add_clustering_options,
)
from organizer.errors import OrganizerError
from organizer.export.plan import ExportKind, ExportOptions, LinkType


@add_clustering_options
def export_tree(
    directory: FolderArgument,
    kind: Annotated[ExportKind, typer.Option("--as", help="What to make. xmp writes sidecars beside the photos.")],
    destination: Annotated[Path | None, typer.Argument(metavar="DEST", help="Not for xmp.", readable=False)] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List what would be done and published, and do nothing.")
    ] = False,
    branch: Annotated[str | None, typer.Option(metavar="NAME", help="Only this folder of the tree.")] = None,
    query: Annotated[
        str | None, typer.Option("--query", metavar="QUERY", help="Only the photos that this search finds.")
    ] = None,
    flat: Annotated[bool, typer.Option("--flat", help="One list instead of the tree, in the query's order.")] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="For html: let --query take other photos out of an earlier gallery.")
    ] = False,
    link: Annotated[LinkType, typer.Option(help="For folders: copies, hard links or symbolic links.")] = "copy",
    topics: Annotated[bool, typer.Option("--topics", help="For xmp: write topics as well as labels.")] = False,
    accepted_tags: Annotated[bool, typer.Option("--accepted-tags", help="For xmp: the tags you added, too.")] = False,
    remove: Annotated[bool, typer.Option("--remove", help="For xmp: take out what earlier exports wrote.")] = False,
    by: ByOption = "topic",
    *,
    clustering: ClusteringOptions,
) -> None:
    """Write the tree as folders, a table, a web gallery or XMP keywords. The status is 1 if any file failed."""
    if kind != "xmp" and (topics or accepted_tags or remove):
        raise OrganizerError(f"--topics, --accepted-tags and --remove are only for --as xmp, not --as {kind}.")
    if kind != "folders" and link != "copy":
        raise OrganizerError(f"--link {link} is only for --as folders, not --as {kind}.")
    if kind != "html" and replace:
        raise OrganizerError(f"--replace is only for --as html, not --as {kind}.")
    destination = destination and destination.absolute()
    options = ExportOptions(kind, destination, link, topics, accepted_tags, remove, flat, replace)
    with open_library(directory, **clustering.get_library_arguments()) as library:
        with create_progress_job() as job:
            tree = library.tree(clustering.vigilance, by=by, job=job)
            preview = library.preview_export(options, tree, branch, job, query=query) if dry_run else None
            result = preview or library.export(options, tree, branch, job, query=query)
        for step in preview.steps if preview else ():
            print_result(f"{step.action} {step.path}")
        for heading, text in preview.publication.format_rows() if preview and preview.publication else ():
            print_diagnostic(f"{heading}: {text}")
        print_problems(result.problems)
        print_diagnostic(result.summary)
        raise typer.Exit(1 if result.problems and not dry_run else 0)
