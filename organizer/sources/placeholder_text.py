"""Detection of placeholder titles and descriptions that devices write."""

import re

_PLACEHOLDER = re.compile(
    r"""
      [\W_]*
    | (?:[\w-]+\ ){0,2} digital\ (?:still\ )?camera
    | (?:sony|minolta|konica\ minolta|epson)\ dsc (?:\ picture)?
    | samsung (?:\ camera\ pictures|\ csc|\ digimax.*)? | <samsung.*> | <(?:kenox|vluu|digimax).*>
    | dcf\ 1\.0 | dcim[\\/].* | exif_jpeg_\w+ | jpeg | mediatek\ camera\ application | lead\ technologies\ inc.*
    | created\ with\ (?:the\ )?gimp | processed\ with\ vsco.* | creator:\ gd-jpeg.* | my\ beautiful\ picture
    | null | default | untitled | binary\ comment | scanner
    | (?:img|dsc[fn]?|_dsc|_mg|pxl|dji|gopr|p)[_-]?\d{4}[\d_-]*
    | [^\s/]+\.(?:jpe?g|png|tiff?|heic|dng|cr[23]|nef|arw|mov|mp4)
    # The shooting modes of Huawei's phones.
    | (?:dav|mde|cof|sdr|hdr|edf|dig|btf|bty|bmd|fbt|ptr|nor|nfd|oznor|ozedf|rhdr|hdrpl|rpt|rbt|rbsh)
      (?:_?(?:soft|vivi|md[en]|sdr|hdr|co[bf]|mon[oe]|btf))?
    """,
    re.VERBOSE | re.IGNORECASE,
)
_MAX_PLACEHOLDER_LENGTH = 120


def drop_placeholder(text: str | None) -> str | None:
    """Return `text` without padding, or None if it is blank or a placeholder."""
    text = (text or "").strip("\0 \t\r\n")
    return None if len(text) <= _MAX_PLACEHOLDER_LENGTH and _PLACEHOLDER.fullmatch(text) else text
