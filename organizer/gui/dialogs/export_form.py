"""The form that edits `ExportOptions`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QWidget

from organizer.export.plan import ExportKind, ExportOptions, LinkType
from organizer.gui.dialogs.export_scopes import ScopeChoice
from organizer.gui.dialogs.prompts import ask_directory, ask_file_to_write
from organizer.gui.widgets.controls import Button, PlainLabel, create_row
from organizer.model.tree import TreeBy

_KIND_CAPTIONS: dict[ExportKind, tuple[str, str]] = {
    "folders": ("Folders", "The files themselves. Exporting again brings them up to date."),
    "html": ("A web gallery", "Pages to share, which work offline and carry no GPS positions."),
    "csv": ("A table (CSV)", "A line for each photo, with its folder, label and tags."),
    "xmp": (
        "Keywords in XMP sidecars",
        "Writes your labels, ratings, people, dates and towns beside the photos. Photos are not touched.",
    ),
}
_ARRANGEMENT_CAPTIONS = {
    "topic": "By label and topic",
    "date": "By date",
    "place": "By place",
    "directory": "By directory",
    "flat": "All together",
}
_LINK_CAPTIONS = {"copy": "Copies", "hard": "Hard links", "symbolic": "Symbolic links"}


class ExportForm(QWidget):
    changed = Signal()

    def __init__(self, scope_choices: Sequence[ScopeChoice], grouping: str) -> None:
        super().__init__()
        self._scope_choices, self._grouping = scope_choices, grouping
        self.scope = _create_combo_box({index: choice.caption for index, choice in enumerate(scope_choices)})
        self.arrangement = _create_combo_box(_ARRANGEMENT_CAPTIONS)
        self.kind = _create_combo_box({kind: name for kind, (name, _) in _KIND_CAPTIONS.items()})
        self.link = _create_combo_box(_LINK_CAPTIONS)
        self.destination = QLineEdit()
        self.destination.setAccessibleName("Destination")
        self.topics = QCheckBox("Write topics too")
        self.accepted_tags = QCheckBox("Write the tags that you added too")
        self.remove = QCheckBox("Remove the keywords of earlier exports instead")
        self._explanation = PlainLabel(role="secondary", wrap=True)
        self._destination_row = create_row(self.destination, Button("Choose…", self._browse_destination))
        self._form = form = QFormLayout(self, horizontalSpacing=12, verticalSpacing=8)
        form.setContentsMargins(0, 0, 0, 0)
        fields = {"Photos": self.scope, "As": self.kind, "": self._explanation}
        for label, field in (fields | {"Arranged": self.arrangement, "Files": self.link}).items():
            field.setAccessibleName(label)
            form.addRow(PlainLabel(label), field)
        form.addRow(PlainLabel("To"), self._destination_row)
        for box in (self.topics, self.accepted_tags, self.remove):
            form.addRow("", box)
            box.toggled.connect(self._update_visible_rows)
        self.scope.currentIndexChanged.connect(self._reset_arrangement)
        for combo_box in (self.scope, self.kind, self.arrangement, self.link):
            combo_box.currentIndexChanged.connect(self._update_visible_rows)
        self.destination.textChanged.connect(self.changed)
        self._reset_arrangement()
        self._update_visible_rows()

    @property
    def scope_choice(self) -> ScopeChoice:
        return self._scope_choices[self.scope.currentIndex()]

    @property
    def tree_by(self) -> TreeBy:
        """The tree that the export follows."""
        arrangement = self.arrangement.currentData()
        return "topic" if arrangement == "flat" or self.kind.currentData() == "xmp" else cast(TreeBy, arrangement)

    def get_options(self) -> ExportOptions | None:
        """Return the selected options, or None while the destination is empty."""
        kind, path_text = self.kind.currentData(), self.destination.text().strip()
        if kind == "xmp":
            remove = self.remove.isChecked()
            topics, accepted_tags = (box.isChecked() and not remove for box in (self.topics, self.accepted_tags))
            return ExportOptions(kind, topics=topics, accepted_tags=accepted_tags, remove=remove)
        link: LinkType = self.link.currentData() if kind == "folders" else "copy"
        destination, is_flat = Path.home() / path_text.removeprefix("~/"), self.arrangement.currentData() == "flat"
        # The preview says how many photos leave an earlier gallery.
        return ExportOptions(kind, destination, link, flat=is_flat, replace=True) if path_text else None

    def _reset_arrangement(self) -> None:
        tree_index = max(self.arrangement.findData(self._grouping), 0)
        is_flat = self.scope_choice.prefers_flat
        self.arrangement.setCurrentIndex(self.arrangement.findData("flat") if is_flat else tree_index)

    def _update_visible_rows(self) -> None:
        kind = self.kind.currentData()
        self._explanation.setText(_KIND_CAPTIONS[kind][1])
        self._form.setRowVisible(self.arrangement, kind != "xmp")
        self._form.setRowVisible(self.link, kind == "folders")
        self._form.setRowVisible(self._destination_row, kind != "xmp")
        self.destination.setPlaceholderText("A file" if kind == "csv" else "A folder")
        for box in (self.topics, self.accepted_tags, self.remove):
            self._form.setRowVisible(box, kind == "xmp")
            box.setEnabled(box is self.remove or not self.remove.isChecked())
        self.changed.emit()

    def _browse_destination(self) -> None:
        def set_destination(path: Path) -> None:
            self.destination.setText(str(path))

        if self.kind.currentData() == "csv":
            ask_file_to_write(self, "Export a table", "Tables (*.csv)", Path.home() / "photos.csv", set_destination)
        else:
            ask_directory(self, "Export to", Path.home(), set_destination)


def _create_combo_box(captions: dict[Any, str]) -> QComboBox:
    box = QComboBox()
    for value, name in captions.items():
        box.addItem(name, value)
    return box
