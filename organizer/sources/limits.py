"""Input size limits. Each is well above real use; a file that exceeds one is reported as a problem."""

from organizer.errors import OrganizerError

MEGABYTE = 1 << 20

MAX_PIXELS = 500_000_000
MAX_SIDECAR_BYTES = 16 * MEGABYTE  # Also for one block of metadata inside a photo.
MAX_TEXT_SIDECAR_BYTES = MEGABYTE
MAX_TABLE_BYTES = 1024 * MEGABYTE
MAX_NESTING = 256  # Levels of XML or JSON.
MAX_TAGS = 5_000  # Per source and photo.
MAX_TAG_LENGTH = 1_000
MAX_TEXT_LENGTH = 20_000  # Longer titles and descriptions are truncated.

NESTING_LIMIT_MESSAGE = f"It is nested more than {MAX_NESTING} levels deep."
PIXEL_LIMIT_MESSAGE = f"The picture is larger than the limit of {MAX_PIXELS // 1_000_000} megapixels."


def check_pixel_count(size: tuple[int, int]) -> None:
    if size[0] * size[1] > MAX_PIXELS:
        raise OrganizerError(PIXEL_LIMIT_MESSAGE)


def check_byte_count(size: int, limit: int = MAX_SIDECAR_BYTES) -> None:
    if size > limit:
        raise OrganizerError(f"It is larger than the limit of {limit // MEGABYTE:,} MB.")


def check_tags(tags: tuple[str, ...]) -> None:
    if (count := len(set(tags))) > MAX_TAGS:
        raise OrganizerError(f"It gives one photo {count:,} tags, and the limit is {MAX_TAGS:,}.")
    if tags and max(map(len, tags)) > MAX_TAG_LENGTH:
        raise OrganizerError(f"It has a tag that is longer than the limit of {MAX_TAG_LENGTH:,} characters.")
