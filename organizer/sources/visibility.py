"""Fields with which other programs mark a photo as rejected, trashed, locked, hidden or archived."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from organizer.model.photos import HiddenReason
from organizer.sources.metadata import Flag

# Field names are normalized. If several reasons apply, the first is reported.
_BOOLEAN_FIELDS: dict[HiddenReason, tuple[str, ...]] = {
    "trashed": ("trashed", "istrashed", "intrash", "deleted", "isdeleted"),
    "locked": ("locked", "islocked", "inlockedfolder"),
    "hidden": ("hidden", "ishidden", "private", "isprivate"),
    "archived": ("archived", "isarchived"),
}
_TRASH_DATE_FIELDS = ("deletedat", "trashedat", "datetrashed")
_FAVORITE_FIELDS = ("favorite", "favourite", "favorited", "isfavorite")
_PUBLIC_FIELDS = ("public", "ispublic")
_VISIBILITY_FIELDS = ("visibility", "privacy")
_VISIBILITY_VALUES: dict[HiddenReason, tuple[str, ...]] = {
    "trashed": ("trash", "deleted"),
    "locked": ("locked",),
    "hidden": ("hidden", "private", "friend", "family", "unlisted"),  # Flickr also has "friends & family".
    "archived": ("archive",),
}
_TRUE_VALUES = ("true", "yes", "y", "x", "1", "1.0")
_FALSE_VALUES = ("false", "no", "n", "0", "0.0")
_REJECT_VALUES = {
    **dict.fromkeys(("rating", "stars"), ("-1", "-1.0", "65535", "reject", "rejected")),  # 65535 is -1 in EXIF.
    **dict.fromkeys(("flag", "pick"), ("-1", "-1.0", "reject", "rejected")),
    **dict.fromkeys(("reject", "rejected", "isrejected"), _TRUE_VALUES),
    "picklabel": ("1", "rejected"),  # digiKam.
}
FIELD_NAMES = frozenset(
    {*_TRASH_DATE_FIELDS, *_PUBLIC_FIELDS, *_VISIBILITY_FIELDS, *_REJECT_VALUES}.union(*_BOOLEAN_FIELDS.values())
)

_FIELD_NAME_SEPARATORS = re.compile(r"[\s_-]")


@lru_cache(maxsize=4096)  # A table repeats its keys in every row.
def normalize_field_name(key: str) -> str:
    """Map spellings such as "Date taken", "date_taken" and "dateTaken" to one name."""
    return _FIELD_NAME_SEPARATORS.sub("", key.lower())


def read_hidden_reason(record: Mapping[str, Any]) -> HiddenReason | None:
    """Return why the program that wrote `record` hides the photo, or None. Keys may have any spelling."""
    fields = _select_fields(record)
    if any(name in _TRASH_DATE_FIELDS and text[:4].isdigit() for name, text in fields):
        return "trashed"
    for reason, names in _BOOLEAN_FIELDS.items():
        for name, text in fields:
            if name in names and text in _TRUE_VALUES:
                return reason
            if name in _VISIBILITY_FIELDS and text.startswith(_VISIBILITY_VALUES[reason]):
                return reason
    return "hidden" if any(name in _PUBLIC_FIELDS and text in _FALSE_VALUES for name, text in fields) else None


def read_reject_flag(record: Mapping[str, Any]) -> Flag | None:
    """Return "reject" if any field of `record` rejects the photo, otherwise None."""
    return "reject" if any(text in _REJECT_VALUES.get(name, ()) for name, text in _select_fields(record)) else None


def read_flag(record: Mapping[str, Any]) -> Flag | None:
    """Return "reject" for a rejected or trashed photo, and "pick" for a favorite."""
    if read_reject_flag(record) or read_hidden_reason(record) == "trashed":
        return "reject"
    return "pick" if any(str(record.get(name)).lower() in _TRUE_VALUES for name in _FAVORITE_FIELDS) else None


def _select_fields(record: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Return (normalized name, lowercase value) for each key in FIELD_NAMES, ignoring a prefix such as "XMP:"."""
    fields = ((normalize_field_name(key.rpartition(":")[2]), value) for key, value in record.items())
    return [(name, str(value).strip().lower()) for name, value in fields if name in FIELD_NAMES]
