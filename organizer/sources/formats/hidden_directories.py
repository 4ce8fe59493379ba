"""The directories in which Google Takeout and iCloud exports keep trashed, archived and locked photos."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from organizer.model.photos import HiddenReason
from organizer.sources.file_index import FileIndex
from organizer.sources.formats.base import Format, Link
from organizer.sources.formats.takeout_names import YEAR_DIRECTORY
from organizer.sources.metadata import Metadata, SourceKind
from organizer.sources.text import normalize_name

# Takeout translates the names. The JSON sidecars carry the same state in every language.
_NAMES_BY_REASON: dict[HiddenReason, str] = {
    "trashed": "trash|bin|papierkorb|corbeille|papelera|cestino|prullenbak|lixeira|lixo|kosz|корзина"
    "|ゴミ箱|휴지통|回收站",
    "archived": "archive|archiv|archives|archivo|archivio|archief|arquivo|archiwum|архив|アーカイブ|보관함|归档",
    "locked": "gesperrter ordner|dossier verrouillé|carpeta bloqueada|cartella protetta|vergrendelde map",
}
_TAKEOUT_NAMES = {name: reason for reason, names in _NAMES_BY_REASON.items() for name in names.split("|")}
# Users do not give these names to ordinary directories, so they count anywhere.
_UNAMBIGUOUS_NAMES: dict[str, HiddenReason] = {"locked folder": "locked", "recently deleted": "trashed"}
_TAKEOUT_PARENT = re.compile(r"/(google\s?(photos|fotos?|фото|フォト|포토|相册)|zdjęcia google)$")


def _find_links(file_index: FileIndex) -> Iterator[Link]:
    """Match the absolute path, because the library's root may lie inside such a directory."""
    root = Path(os.path.abspath(file_index.root)).as_posix()
    paths = {prefix: normalize_name(f"{root}/{prefix}").rstrip("/") for prefix in file_index.photos_by_directory}
    splits = (path.rpartition("/") for path in paths.values())
    year_parents = {parent for parent, _, name in splits if YEAR_DIRECTORY.fullmatch(name)}
    for prefix, photos in file_index.photos_by_directory.items():
        if reason := _find_reason(paths[prefix], year_parents):
            metadata = Metadata(SourceKind.DIRECTORY_NAME, hidden_reason=reason)
            yield from ((photo, metadata) for photo in photos)


def _find_reason(path: str, year_parents: set[str]) -> HiddenReason | None:
    """Check `path` and its ancestors. A name such as "Archive" counts only directly inside a Takeout."""
    while path:
        path, _, name = path.rpartition("/")
        if name in _UNAMBIGUOUS_NAMES:
            return _UNAMBIGUOUS_NAMES[name]
        if name in _TAKEOUT_NAMES and (path in year_parents or _TAKEOUT_PARENT.search(path)):
            return _TAKEOUT_NAMES[name]
    return None


FORMAT = Format(find_links=_find_links)
