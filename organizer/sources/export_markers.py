"""The markers that exports write, so that a scan does not read exported data as the user's own."""

# A directory that contains this file was written by an export.
EXPORT_MARKER = ".photo-organizer-export"

# Properties of an XMP sidecar, all arrays. docs/export-xmp.md defines their values.
NAMESPACE = "urn:photo-organizer:xmp:1/"
ADDED_KEYWORDS = "AddedKeywords"
ADDED_PATHS = "AddedPaths"
ADDED_LISTS = "AddedLists"
REPEATED_PATHS = "RepeatedPaths"
REPEATED_FIELDS = "RepeatedFields"
LABELS = "Labels"
PLACEMENT = "Placement"
ADOPTION = "Adoption"
EDITS = "Edits"
VERSION = "Version"
