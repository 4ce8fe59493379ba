"""Text decoding and file name normalization."""

from contextlib import suppress
from unicodedata import normalize

from organizer.errors import OrganizerError

# Without this restriction, the detector misreads short words such as "Köln".
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_MAX_MESS_RATIO = 100.0  # Disables the detector's test for natural language, which tag lists fail.


def decode_text(data: bytes) -> str:
    """Decode UTF-8, UTF-16 or Windows-1252, with or without a byte-order mark."""
    if b"\0" not in data:  # Detection takes longer than parsing a sidecar, and is needless for valid UTF-8.
        with suppress(UnicodeDecodeError):
            return data.decode().removeprefix("\ufeff")
    from charset_normalizer import from_bytes

    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=_MAX_MESS_RATIO, preemptive_behaviour=False)
    # Nearly any bytes are valid Windows-1252, and the detector's own ranking sometimes prefers it to valid UTF-8.
    match = min(matches, key=lambda match: match.encoding == "cp1252", default=None)
    if match is None or "\0" in (text := str(match).rstrip("\0")):
        raise OrganizerError("It is not text in UTF-8, in Windows-1252, or in UTF-16 with a byte-order mark.")
    return text


def decode_optional_text(data: bytes) -> str | None:
    """Decode a NUL-terminated field. Return None if it is blank or undecodable: it must not invalidate its block."""
    data = data.partition(b"\0")[0].strip()
    with suppress(OrganizerError):
        return decode_text(data) or None
    return None


def normalize_name(name: str) -> str:
    """Normalize `name` for comparison: NFC and lowercase."""
    return normalize("NFC", name).lower()
