"""The content of the details panel, built on a worker thread."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from organizer.formatting import format_count, format_duration
from organizer.gui.widgets.chips import Chip
from organizer.library import Library
from organizer.library.details import Details
from organizer.model.dates import PhotoDate
from organizer.model.photo_edits import PEOPLE_SOURCE, RATING_FIELDS, USER_SOURCE, PeopleEdit, count_people
from organizer.model.photos import Exposure, PhotoSet
from organizer.model.tree import Folder, Tree

SUGGESTED_HEADING, HIDDEN_HEADING = "Suggested: click to accept", "Hidden: click to restore"
_MAX_CHIP_COUNT = 120
_MAX_PERSON_COUNT = 12
_MAX_CAPTION_LENGTH = 400
_MAX_FRACTION_SECONDS = 0.25  # Photographers write longer exposures as decimals.
_ZONE_NOTES = {
    "position": ", time zone from the position",
    "file name": ", time zone from the file name",
    "neighbors": ", time zone from nearby photos",
}
_UNUSED_TAG_TOOLTIP = "Left out of the tree by clean-up or by you"


class DetailsModel(NamedTuple):
    title: str
    metadata: str = ""
    caption: str = ""
    explanation: str = ""
    node: Folder | None = None
    tags: Mapping[str, Sequence[Chip]] = {}  # Keyed by heading.
    stars: int | None = None  # None if the selected photos differ.
    rating_note: str = ""
    people: Sequence[Chip] = ()


def build_details_model(library: Library, tree: Tree, photos: PhotoSet, is_indexed: bool) -> DetailsModel:
    """Describe the selection `photos`. Unless `is_indexed`, omit the explanation and the common tags."""
    if not len(photos):
        hint = "Select one to see its tags and why it is here.\n\nDrag a few onto a label, and similar photos follow."
        return DetailsModel("No photo selected", hint)
    if len(photos) == 1:
        details = library.details(tree, int(photos.rows[0]))
        return _build_photo_model(details if is_indexed else details._replace(why=""))
    tag_fractions = library.tags.get_top_tags(photos) if is_indexed else {}
    chips = [Chip(tag, f"{fraction:.0%}") for tag, fraction in tag_fractions.items()]
    hint = "Drag them onto a label, or press L."
    stars, person_counts = photos.table.stars[photos.rows], count_people(photos.table.people[photos.rows])
    return DetailsModel(
        f"{format_count(len(photos), 'photo')} selected",
        hint,
        tags={"Commonest tags": chips} if chips else {},
        stars=int(stars[0]) if (stars == stars[0]).all() else None,
        people=[Chip(name, f"{count:,}") for name, count in person_counts.most_common(_MAX_PERSON_COUNT)],
    )


def _build_photo_model(details: Details) -> DetailsModel:
    photo = details.photo
    tags: dict[str, list[Chip]] = {}
    for tag, source, is_used in details.tags[:_MAX_CHIP_COUNT]:
        tags.setdefault(source, []).append(
            Chip(tag, tooltip="" if is_used else _UNUSED_TAG_TOOLTIP, is_tentative=not is_used)
        )
    tags.pop(PEOPLE_SOURCE, None)  # They have their own section.
    tags[SUGGESTED_HEADING] = [
        Chip(tag, "+", "The picture model sees this", is_tentative=True) for tag in details.suggestions
    ]
    tags[HIDDEN_HEADING] = [Chip(tag, is_tentative=True) for tag in details.hidden]
    directory, _, name = photo.path.rpartition("/")
    rating_parts = (
        {"pick": "Pick", "reject": "Rejected"}.get(photo.flag or ""),
        USER_SOURCE if details.edits.keys() & RATING_FIELDS else None,
    )
    added_names = details.edits.get("people", PeopleEdit()).added
    duration = format_duration(photo.duration_seconds) if photo.duration_seconds else None
    lines = (
        "Offline: its drive is not connected" if details.offline else None,
        photo.date and _format_date(photo.date),
        details.location
        and ", ".join(details.location.names) + (f" · {USER_SOURCE}" if "town" in details.edits else ""),
        " · ".join(filter(None, (photo.camera, photo.size and "{} × {}".format(*photo.size), duration))),
        photo.lens,
        photo.exposure and " · ".join(_list_exposure_texts(photo.exposure)),
        photo.colour_label,
        directory and f"In {directory}",
        *(f"With {companion.rpartition('/')[2]}" for companion in photo.companions),
    )
    caption = "\n".join(dict.fromkeys(filter(None, (photo.title, photo.description))))
    return DetailsModel(
        title=name,
        metadata="\n".join(filter(None, lines)),
        caption=caption if len(caption) <= _MAX_CAPTION_LENGTH else f"{caption[:_MAX_CAPTION_LENGTH]}…",
        explanation=details.why,
        node=details.trail[-1] if details.trail and details.why else None,
        tags={heading: chips for heading, chips in tags.items() if chips},
        stars=photo.stars,
        rating_note=" · ".join(filter(None, rating_parts)),
        people=[
            Chip(name, "added by you" if name in added_names else "") for name, _ in photo.people[:_MAX_CHIP_COUNT]
        ],
    )


def _format_date(date: PhotoDate) -> str:
    zone_note = _ZONE_NOTES.get(date.zone_source or "", "")
    return f"{date.format_text()} · {date.source}{zone_note}"


def _list_exposure_texts(exposure: Exposure) -> list[str]:
    seconds, f_number, iso, focal_length = exposure
    texts = (
        f_number and f"f/{round(f_number, 1 if f_number > 1 else 2):g}",
        seconds and (f"1/{1 / seconds:.0f} s" if seconds <= _MAX_FRACTION_SECONDS else f"{round(seconds, 1):g} s"),
        iso and f"ISO {iso:.0f}",
        focal_length and f"{round(focal_length, 1):g} mm",
    )
    return [text for text in texts if text]
