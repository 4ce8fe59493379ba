"""The sort button, and the filter bar for directory, period, rating and flag."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from organizer.formatting import MONTH_NAMES
from organizer.gui.state.navigation import Navigator
from organizer.gui.state.preferences import Preferences
from organizer.gui.widgets.command import Command, show_popup_menu
from organizer.gui.widgets.controls import STRETCH, Button, IconButton, create_row, escape_menu_text, get_popup_position
from organizer.model.photos import PhotoTable
from organizer.views.filters import count_by_directory, count_by_period
from organizer.views.sorting import SortOrder

ORDER_CAPTIONS: dict[SortOrder, str] = {
    "typical": "Most typical",
    "newest": "Newest first",
    "date": "Oldest first",
    "stars": "Stars",
    "name": "Name",
}
_FLAG_CAPTIONS = {None: "Any flag", "pick": "Picked", "none": "Unflagged", "reject": "Rejected"}
_OWN_ORDER_CAPTIONS = {"album": "Album order", "search": "Best match", "recent": "Last added"}  # By order scope.


def _get_order_caption(navigator: Navigator, order: SortOrder) -> str:
    own_caption = _OWN_ORDER_CAPTIONS.get(navigator.order_scope) if order == "typical" else None
    return own_caption or ORDER_CAPTIONS[order]


def create_order_commands(navigator: Navigator, preferences: Preferences) -> list[Command]:
    def set_order(order: SortOrder) -> None:
        if navigator.order_scope == "topic":
            preferences.order = order
        navigator.set_order(order)

    return [
        Command(
            _get_order_caption(navigator, order),
            partial(set_order, order),
            is_checked=partial(lambda order: navigator.spec.order == order, order),
        )
        for order in ORDER_CAPTIONS
    ]


class OrderButton(Button):
    def __init__(self, navigator: Navigator, preferences: Preferences) -> None:
        super().__init__("", role="flat")
        self._navigator = navigator
        self.setAccessibleName("Sort by")
        self.clicked.connect(
            lambda: show_popup_menu(self, create_order_commands(navigator, preferences), get_popup_position(self))
        )
        navigator.changed.connect(self._update_from_model)
        self._update_from_model()

    def _update_from_model(self) -> None:
        self.setText(f"Sort: {_get_order_caption(self._navigator, self._navigator.spec.order)}")


class FilterBar(QWidget):
    """The filter controls. Hiding the bar clears the filter, so that an active filter is always visible."""

    def __init__(self, navigator: Navigator) -> None:
        super().__init__()
        self._navigator = navigator
        self.toggle_button = IconButton("filter", "Filter by folder, date, rating or flag", self.toggle_visibility)
        self.toggle_button.setCheckable(True)
        self.directory_button = Button(
            "", lambda: self._pick_value(self.directory_button, "directory", _list_directory_choices)
        )
        self.period_button = Button("", lambda: self._pick_value(self.period_button, "period", _list_period_choices))
        self.stars_button = Button("", self._pick_stars)
        self.flag_button = Button("", self._pick_flag)
        for button, name in (
            (self.directory_button, "Folder on the disk"),
            (self.period_button, "Date"),
            (self.stars_button, "Rating"),
            (self.flag_button, "Flag"),
        ):
            button.setCheckable(True)
            button.setAccessibleName(name)
        clear_button = Button("Clear", self.toggle_visibility, "link")
        self.setLayout(
            create_row(
                self.directory_button,
                self.period_button,
                self.stars_button,
                self.flag_button,
                clear_button,
                STRETCH,
                margins=(16, 4, 16, 6),
            )
        )
        self.hide()
        navigator.changed.connect(self._update_from_model)

    def toggle_visibility(self) -> None:
        self.setVisible(self.isHidden())
        self._update_from_model()
        if self.isHidden():
            self._navigator.update_filter(directory=None, period=None, min_stars=0, flag=None)

    def _update_from_model(self) -> None:
        active_filter = self._navigator.spec.filter
        self.toggle_button.setChecked(not self.isHidden())
        for button, value, text in (
            (
                self.directory_button,
                active_filter.directory,
                (active_filter.directory or "Any folder").rpartition("/")[2],
            ),
            (self.period_button, active_filter.period, _format_period(active_filter.period)),
            (self.stars_button, active_filter.min_stars, _format_rating(active_filter.min_stars)),
            (self.flag_button, active_filter.flag, _FLAG_CAPTIONS[active_filter.flag]),
        ):
            button.setText(escape_menu_text(text))
            button.setChecked(bool(value))

    def _pick_stars(self) -> None:
        self._update_from_model()
        ratings = [
            Command(_format_rating(stars), partial(self._navigator.update_filter, min_stars=stars))
            for stars in range(6)
        ]
        show_popup_menu(self, ratings, get_popup_position(self.stars_button))

    def _pick_flag(self) -> None:
        self._update_from_model()
        flags = [
            Command(text, partial(self._navigator.update_filter, flag=flag)) for flag, text in _FLAG_CAPTIONS.items()
        ]
        show_popup_menu(self, flags, get_popup_position(self.flag_button))

    def _pick_value(self, button: Button, field: str, list_choices: Callable[[PhotoTable], Mapping[str, Any]]) -> None:
        from organizer.gui.dialogs.picker import Picker

        def show_picker(values: Mapping[str, Any]) -> None:
            picker = Picker(self, button.accessibleName(), list(values))
            picker.picked.connect(lambda name: self._navigator.update_filter(**{field: values[name]}))
            picker.open_at(get_popup_position(button))

        self._update_from_model()
        table = self._navigator.view.unfiltered_tree.table
        self._navigator.session.task_runner.start_task("lookup", lambda _: list_choices(table), show_picker)


def _list_directory_choices(table: PhotoTable) -> dict[str, str | None]:
    counts = count_by_directory(table)
    return {"Any folder": None} | {f"{directory}  ({count:,})": directory for directory, count in counts.items()}


def _list_period_choices(table: PhotoTable) -> dict[str, str | None]:
    """Return periods keyed by caption: each year, latest first, followed by its months."""
    counts = count_by_period(table)
    periods = sorted(counts, key=lambda period: (-int(period[:4]), period))
    return {"Any date": None} | {f"{'    ' * ('-' in p)}{_format_period(p)}  ({counts[p]:,})": p for p in periods}


def _format_period(period: str | None) -> str:
    year, _, month = (period or "Any date").partition("-")
    return f"{MONTH_NAMES[int(month) - 1]} {year}" if month else year


def _format_rating(stars: int) -> str:
    return "★" * stars + (" or more" if stars < 5 else "") if stars else "Any rating"
