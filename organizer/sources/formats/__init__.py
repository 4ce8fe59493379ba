"""The registry of formats. docs/adding-a-source.md explains how to add one."""

from organizer.sources.formats import (
    exiftool,
    flickr,
    hidden_directories,
    iapr,
    icloud,
    instaloader,
    json_sidecar,
    metadata_table,
    mirflickr,
    nus_wide,
    plain_text,
    tagspaces,
    takeout,
    xmp,
)

# The first format that recognizes a file reads it. If sources conflict, the earlier one takes precedence.
FORMATS = [
    xmp.FORMAT,
    exiftool.FORMAT,
    flickr.FORMAT,
    tagspaces.FORMAT,
    takeout.FORMAT,
    instaloader.FORMAT,
    json_sidecar.FORMAT,
    mirflickr.FORMAT,
    nus_wide.FORMAT,
    iapr.FORMAT,
    plain_text.FORMAT,
    metadata_table.FORMAT,
    icloud.FORMAT,
    hidden_directories.FORMAT,
]
