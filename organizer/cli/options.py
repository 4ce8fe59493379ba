"""The arguments and options that several commands share."""

import inspect
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from organizer.model.settings import Method, Pixels
from organizer.model.tree import TreeBy

# For a command whose argument may begin with "-": a query, a shift or an invalid rating.
SIGNED_ARGUMENT_SETTINGS = {"ignore_unknown_options": True, "help_option_names": ["--help"]}

FolderArgument = Annotated[Path, typer.Argument(metavar="FOLDER", help="The photo folder.", readable=False)]
PhotosArgument = Annotated[list[Path], typer.Argument(metavar="PHOTO...", help="Absolute, or relative to FOLDER.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
ByOption = Annotated[TreeBy, typer.Option(help="What the tree groups by. Only topic has labels and a vigilance.")]
VigilanceOption = Annotated[
    float | None, typer.Option(metavar="0..1", help="How fine topics are. By default, the folder's setting or Auto.")
]
PixelsOption = Annotated[
    Pixels | None, typer.Option(help="Use the pictures too. `model` downloads the picture model if need be.")
]
ModelFolderOption = Annotated[Path | None, typer.Option(metavar="DIR", help="A local copy of the picture model.")]
MethodOption = Annotated[Method, typer.Option(help="The default method, or one as its paper gives it.")]
ClustersOption = Annotated[
    int | None, typer.Option(metavar="K", help="The clusters of wic-ivtf, or the top-level folders of phtc-paper.")
]
SeedOption = Annotated[int, typer.Option(metavar="N", help="For the random start of wic-ivtf.")]


@dataclass(frozen=True)
class ClusteringOptions:
    """The options of the commands that build a tree."""

    vigilance: VigilanceOption = None
    pixels: PixelsOption = None
    model_folder: ModelFolderOption = None
    method: MethodOption = "phtc"
    clusters: ClustersOption = None
    seed: SeedOption = 0

    def get_library_arguments(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name != "vigilance"}


def add_clustering_options(command: Callable[..., None]) -> Callable[..., None]:
    """Present the keyword parameter `clustering` of `command` to Typer as the fields of `ClusteringOptions`."""
    fields = inspect.signature(ClusteringOptions).parameters
    parameters = {**inspect.signature(command).parameters, **fields}
    del parameters["clustering"]

    @wraps(command)
    def run_command(**arguments: Any) -> None:
        clustering = ClusteringOptions(**{name: arguments.pop(name) for name in fields})
        command(**arguments, clustering=clustering)

    vars(run_command)["__signature__"] = inspect.Signature(list(parameters.values()))
    return run_command
