"""ExifTool's JSON and CSV, and osxphotos' JSON, which imitates it."""

from collections.abc import Mapping
from typing import Any

from organizer.model.photos import Person
from organizer.sources import date_parsers, value_parsers, visibility
from organizer.sources.file_index import get_file_name
from organizer.sources.formats.base import Format, Sidecar
from organizer.sources.metadata import Metadata, SourceKind
from organizer.sources.placeholder_text import drop_placeholder
from organizer.sources.text import normalize_name

FILE_FIELD = "sourcefile"
_DATE_FIELDS = ("subsecdatetimeoriginal", "datetimeoriginal", "creationdate", "datetimecreated", "datecreated")
_LOCATION_FIELDS = (
    ("country", "country-primarylocationname"),
    ("state", "province-state"),
    ("city",),
    ("location", "sub-location"),
)
_DESCRIPTION_FIELDS = ("description", "caption-abstract", "imagedescription")


def is_record(record: object) -> bool:
    return isinstance(record, dict) and any(
        key.lower() == FILE_FIELD or key.startswith(("XMP:", "IPTC:", "EXIF:")) for key in record
    )


def read_record(source: str, record: Mapping[str, Any], *, has_joined_lists: bool = False) -> Metadata:
    fields: dict[str, list[Any]] = {}
    flat_record = {}
    for key, value in record.items():
        for name, field_value in value.items() if isinstance(value, dict) else [(key, value)]:  # `-g` nests by group.
            fields.setdefault(name.rpartition(":")[2].lower(), []).append(field_value)
            flat_record[f"{key}:{name}"] = field_value

    def get_texts(*names: str) -> tuple[str, ...]:
        return tuple(
            text for name in names for value in fields.get(name, ()) for text in value_parsers.parse_texts(value)
        )

    def get_tags(*names: str) -> tuple[str, ...]:
        return tuple(tag for text in get_texts(*names) for tag in (text.split(",") if has_joined_lists else [text]))

    def get_text(*names: str) -> str | None:
        return value_parsers.coalesce(get_texts(*names))

    def get_degrees(name: str) -> float | None:
        return value_parsers.parse_degrees(
            value_parsers.coalesce(reversed(get_texts(name))), get_text(f"{name}ref")
        )  # The last is signed.

    keywords = get_tags("subject", "keywords") + value_parsers.split_list(";".join(get_texts("xpkeywords")))
    paths = get_tags("hierarchicalsubject", "catalogsets")
    return Metadata(
        source,
        keywords=keywords,
        hierarchical=paths
        + value_parsers.convert_slash_paths(
            map(str.strip, get_tags("tagslist", "lastkeywordxmp")), map(str.strip, keywords + paths)
        ),
        title=get_text("title", "objectname", "xptitle"),
        description=value_parsers.coalesce(map(drop_placeholder, get_texts(*_DESCRIPTION_FIELDS))),
        taken=value_parsers.coalesce(map(date_parsers.parse_date, get_texts(*_DATE_FIELDS))),
        digitized=date_parsers.parse_date(get_text("createdate")),
        people=tuple(map(Person, get_tags("personinimage", "regionpersondisplayname"))),
        location=value_parsers.create_location(*(get_text(*names) for names in _LOCATION_FIELDS)),
        exposure=value_parsers.create_exposure(*map(get_text, ("exposuretime", "fnumber", "iso", "focallength"))),
        lens=get_text("lensmodel", "lens"),
        stars=value_parsers.parse_stars(get_text("rating")),
        flag=visibility.read_reject_flag(flat_record),
        hidden_reason=visibility.read_hidden_reason(flat_record),
        colour_label=value_parsers.parse_color_label(get_text("label")),
        camera=value_parsers.format_camera(get_text("make"), get_text("model")),
        position=value_parsers.validate_position(get_degrees("gpslatitude"), get_degrees("gpslongitude")),
    )


def _read_sidecar(sidecar: Sidecar) -> Metadata | None:
    records = list(filter(is_record, sidecar.json if isinstance(sidecar.json, list) else [sidecar.json]))
    if len(records) > 1:
        names = {normalize_name(get_file_name(photo)) for photo in sidecar.photo_paths}
        records = [
            r for r in records if normalize_name(get_file_name(str(r.get("SourceFile")).replace("\\", "/"))) in names
        ]
    return read_record(SourceKind.EXIFTOOL, records[0]) if records else None


FORMAT = Format((".json",), _read_sidecar)
