"""Removal of the embedded keywords and people that the user has deleted in a file's XMP sidecar."""

from collections.abc import Sequence

from organizer.sources.metadata import Metadata, SourceKind


def drop_overridden_fields(embedded: Sequence[Metadata], sidecars: Sequence[Metadata]) -> Sequence[Metadata]:
    """Return the `embedded` sources of one file without the keywords and people that its `sidecars` no longer list."""
    if names := {person.name for sidecar in sidecars for person in sidecar.people}:
        embedded = [source._replace(people=tuple(p for p in source.people if p.name in names)) for source in embedded]
    if not (sidecars := [sidecar for sidecar in sidecars if sidecar.listed_keywords is not None]):
        return embedded
    listed = {keyword for sidecar in sidecars for keyword in sidecar.listed_keywords or ()}
    if all(sidecar.is_from_darktable for sidecar in sidecars):
        listed |= _find_keywords_ignored_by_darktable(embedded)
    has_hierarchy = any(sidecar.hierarchical for sidecar in sidecars)

    def is_listed(keyword: str) -> bool:
        """darktable replaces a keyword that has a comma with its fragments."""
        return keyword in listed or listed.issuperset(map(str.strip, keyword.split(",")))

    return [
        source._replace(
            keywords=tuple(filter(is_listed, source.keywords)),
            hierarchical=tuple(
                path for path in source.hierarchical if is_listed(path if has_hierarchy else path.rpartition("|")[2])
            ),
        )
        for source in embedded
    ]


def _find_keywords_ignored_by_darktable(embedded: Sequence[Metadata]) -> set[str]:
    """darktable imports IPTC and XMP keywords, but no flat XMP keywords if there are hierarchical ones."""
    imported: set[str] = set()
    for source in embedded:
        if source.source in (SourceKind.EMBEDDED_XMP, SourceKind.EMBEDDED_IPTC):
            imported.update([level for path in source.hierarchical for level in path.split("|")] or source.keywords)
    return {keyword for source in embedded for keyword in source.keywords} - imported
