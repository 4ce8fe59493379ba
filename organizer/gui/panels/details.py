"""The details panel: the selected photo, its rating, the explanation of its assignment, its people and its tags."""

from functools import partial

from PySide6.QtCore import QPoint, QSize, Qt, Signal, SignalInstance
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QLineEdit, QScrollArea, QSizePolicy, QWidget

from organizer.gui.panels.completion import FieldCompleter
from organizer.gui.panels.details_model import HIDDEN_HEADING, SUGGESTED_HEADING, DetailsModel, build_details_model
from organizer.gui.state.navigation import Navigator
from organizer.gui.state.pixmap_cache import PixmapCache, ThumbnailSpec
from organizer.gui.state.tasks import CoalescingTask, Work
from organizer.gui.style.painting import RENDER_HINTS, draw_rounded_pixmap, fill_rounded_rect, fit_into_rect
from organizer.gui.style.theme import get_theme_colors
from organizer.gui.widgets.chips import ChipList
from organizer.gui.widgets.controls import (
    STRETCH,
    Button,
    ElidedLabel,
    PlainLabel,
    create_column,
    create_row,
    escape_menu_text,
)
from organizer.gui.widgets.star_rating import StarRating
from organizer.model.photos import PhotoSet

_THUMBNAIL_HEIGHT = 170


class _ThumbnailWidget(QWidget):
    def __init__(self, pixmap_cache: PixmapCache) -> None:
        super().__init__()
        self._pixmap_cache = pixmap_cache
        self._photos: PhotoSet | None = None
        self.setFixedHeight(_THUMBNAIL_HEIGHT)
        pixmap_cache.changed.connect(self.update)

    def show_photo(self, photos: PhotoSet) -> None:
        self._photos = photos
        self.setVisible(len(photos) == 1)
        self.update()

    def paintEvent(self, _: QPaintEvent) -> None:
        if not self._photos:
            return
        size = self.size() * self.devicePixelRatioF()
        spec = ThumbnailSpec("details", size.width(), size.height(), is_cropped=False)
        with QPainter(self) as painter:
            painter.setRenderHints(RENDER_HINTS)
            if pixmap := self._pixmap_cache.get_pixmap(self._photos.table, int(self._photos.rows[0]), spec):
                draw_rounded_pixmap(painter, fit_into_rect(pixmap.size(), self.rect()), pixmap, 6)
            else:
                fill_rounded_rect(painter, self.rect(), get_theme_colors().fill, 6)


class _TagGroup(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.heading, self.chips = ElidedLabel(role="secondary"), ChipList("Tags")
        self.setLayout(create_column(self.heading, self.chips, margins=(0, 0, 0, 4), spacing=5))


class DetailsPanel(QScrollArea):
    tag_activated = Signal(str, QPoint)
    tag_added = Signal(str)
    person_activated = Signal(str, QPoint)
    person_added = Signal(str)
    focus_released = Signal()  # The focus should return to the grid or viewer.

    def __init__(self, navigator: Navigator, pixmap_cache: PixmapCache) -> None:
        super().__init__(widgetResizable=True)
        self._navigator, self._session = navigator, navigator.session
        self._details_task = CoalescingTask(self._session.task_runner, "lookup", self._prepare_model, self._show_model)
        self.model = DetailsModel("")
        self.tag_groups: list[_TagGroup] = []
        self._thumbnail = _ThumbnailWidget(pixmap_cache)
        self.title, self.metadata_label, self._caption = (
            ElidedLabel(role="strong"),
            PlainLabel(role="secondary", wrap=True),
            PlainLabel(wrap=True),
        )
        self._explanation_heading, self.explanation_label = (
            PlainLabel("Why it is here", "strong"),
            PlainLabel(wrap=True),
        )
        self.node_button = Button("", lambda: navigator.go_to(self.model.node), "inline")
        self._tags_heading = PlainLabel("Tags", "strong")
        self.tag_field = QLineEdit(placeholderText="Add a tag")
        self.tag_field.setAccessibleName("Add a tag to the selected photos")
        self.tag_field.setAcceptDrops(False)
        FieldCompleter(self.tag_field, self._session, self._session.library.tags.complete_prefix)
        self.star_rating, self.rating_label = StarRating(), ElidedLabel(role="secondary")
        self.date_button, self.town_button = Button("Change date…", role="inline"), Button("Set town…", role="inline")
        self._people_heading, self.people_chips = PlainLabel("People", "strong"), ChipList("People")
        self.person_field = QLineEdit(placeholderText="Add a person")
        self.person_field.setAcceptDrops(False)
        self.person_field.setAccessibleName("Add a person to the selected photos")
        FieldCompleter(self.person_field, self._session, self._session.library.edits.complete_person)
        self._group_layout = create_column(spacing=6)
        self._build_layout()
        self.tag_field.returnPressed.connect(lambda: self._submit_field(self.tag_field, self.tag_added))
        self.person_field.returnPressed.connect(lambda: self._submit_field(self.person_field, self.person_added))
        self.people_chips.activated.connect(self.person_activated)
        navigator.selection.changed.connect(self._update_from_model)
        navigator.session.offline_changed.connect(self._update_from_model)

    def focus_field(self, field: QLineEdit) -> None:
        field.show()
        field.setFocus()
        self.ensureWidgetVisible(field)

    def sizeHint(self) -> QSize:
        return QSize(270, 400)

    def showEvent(self, _: QShowEvent) -> None:
        self._update_from_model()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.tag_field.clear()
            self.person_field.clear()
            self.focus_released.emit()
        else:
            super().keyPressEvent(event)

    def _build_layout(self) -> None:
        for heading in (self._explanation_heading, self._people_heading, self._tags_heading):
            heading.setContentsMargins(0, 12, 0, 0)
        content = QWidget()
        content.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        content.setLayout(
            create_column(
                *(self._thumbnail, 4, self.title, create_row(self.star_rating, self.rating_label, STRETCH)),
                *(
                    self.metadata_label,
                    create_row(self.date_button, self.town_button, STRETCH, spacing=12),
                    self._caption,
                ),
                *(self._explanation_heading, self.explanation_label, create_row(self.node_button, STRETCH)),
                *(self._people_heading, self.person_field, self.people_chips),
                *(self._tags_heading, self.tag_field, 4, self._group_layout, STRETCH),
                margins=(14, 14, 14, 14),
                spacing=6,
            )
        )
        self.setWidget(content)
        self.setAccessibleName("Details")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumWidth(220)
        empty_selection = self._navigator.selection.photos
        self._show_model(
            (empty_selection, build_details_model(self._session.library, self._session.tree, empty_selection, False))
        )

    def _update_from_model(self) -> None:
        if self.isVisible():
            self._details_task.request_run()

    def _prepare_model(self) -> Work[tuple[PhotoSet, DetailsModel]]:
        session, tree, selection = self._session, self._navigator.view.unfiltered_tree, self._navigator.selection
        photos = selection.shown_photos if selection.mask.sum() == 1 else selection.photos  # A stack shows its cover.
        return lambda _: (photos, build_details_model(session.library, tree, photos, not session.is_preview))

    def _show_model(self, result: tuple[PhotoSet, DetailsModel]) -> None:
        photos, model = result
        self._thumbnail.show_photo(photos)
        self.title.setText(model.title)
        self.metadata_label.set_text_or_hide(model.metadata)
        self._caption.set_text_or_hide(model.caption)
        self.explanation_label.set_text_or_hide(model.explanation)
        self._explanation_heading.setVisible(bool(model.explanation))
        current_node = self._navigator.view.folder
        self.node_button.setVisible(model.node is not None and not (current_node and current_node.id == model.node.id))
        if model.node:
            text, available_width = f"Go to {model.node.name}", self.width() - 44
            self.node_button.setText(
                escape_menu_text(self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, available_width))
            )
        for widget in (
            *(self.star_rating, self.date_button, self.town_button),
            *(self._people_heading, self.person_field, self._tags_heading, self.tag_field),
        ):
            widget.setVisible(bool(len(photos)))
        self.star_rating.set_stars(model.stars)
        self.rating_label.set_text_or_hide(model.rating_note)
        self.people_chips.setVisible(bool(model.people))
        if model.people != self.model.people:
            self.people_chips.set_chips(model.people)
        if model.tags != self.model.tags:
            self._show_tags(model)
        self.model = model

    def _show_tags(self, model: DetailsModel) -> None:
        while len(self.tag_groups) < len(model.tags):
            previous_widget = self.tag_groups[-1].chips if self.tag_groups else self.tag_field
            self.tag_groups.append(group := _TagGroup())
            group.chips.activated.connect(partial(self._on_chip_activated, group))
            self._group_layout.addWidget(group)
            self.setTabOrder(previous_widget, group.chips)
        for group, (heading, chips) in zip(self.tag_groups, model.tags.items(), strict=False):
            group.heading.setText(heading)
            group.chips.setAccessibleName(heading)
            group.chips.set_chips(chips)
        for index, group in enumerate(self.tag_groups):
            group.setVisible(index < len(model.tags))

    def _on_chip_activated(self, group: _TagGroup, tag: str, point: QPoint) -> None:
        if group.heading.text() in (SUGGESTED_HEADING, HIDDEN_HEADING):
            self.tag_added.emit(tag)
        else:
            self.tag_activated.emit(tag, point)

    def _submit_field(self, field: QLineEdit, signal: SignalInstance) -> None:
        if text := field.text().strip():
            signal.emit(text)
            field.clear()
        self.focus_released.emit()
