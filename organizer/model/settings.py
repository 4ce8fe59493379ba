"""The settings of one library."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

Method = Literal["phtc", "phtc-paper", "wic-ivtf"]
Pixels = Literal["off", "classic", "model"]


@dataclass(frozen=True)
class Settings:
    """The settings of one library. `metadata["key"]` is a field's stored key, which never changes."""

    vigilance: float | None = field(default=None, metadata={"key": "vigilance"})  # None is Auto.
    pixels: Pixels = field(default="off", metadata={"key": "pixels"})
    # A local copy of the picture model, instead of the download.
    model_folder: str | None = field(default=None, metadata={"key": "model_folder"})
    excluded: tuple[str, ...] = field(default=(), metadata={"key": "excluded"})  # Subdirectories that scans skip.
