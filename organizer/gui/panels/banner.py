"""A non-modal banner for errors, advice and offers."""

from collections.abc import Callable
from typing import NamedTuple

import xxhash
from PySide6.QtWidgets import QFrame

from organizer.gui.state.preferences import Preferences
from organizer.gui.widgets.controls import Button, IconButton, PlainLabel, create_column, create_row

_MAX_DISMISSED_COUNT = 200


class Notice(NamedTuple):
    text: str
    button_text: str = ""
    action: Callable[[], object] | None = None
    key: str = ""  # If set, a dismissal persists between runs.
    title: str = ""
    is_warning: bool = False


class Banner(QFrame):
    """A queue of notices, shown one at a time, in this order: newest warning, short actions, offers, advice."""

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self._preferences = preferences
        self.notices: list[Notice] = []
        self.title, self.text = PlainLabel(role="heading", wrap=True), PlainLabel(wrap=True)
        self.button = Button("", self._run_action, "primary")
        text_column = create_column(self.title, self.text, spacing=3)
        layout = create_row(
            text_column, self.button, IconButton("close", "Dismiss", self.dismiss_notice), margins=(16, 9, 10, 9)
        )
        layout.setStretchFactor(text_column, 1)
        self.setLayout(layout)
        self.hide()

    def post_notice(self, notice: Notice) -> None:
        if notice.key and _hash_notice_key(notice) in self._preferences.dismissed_notices.split():
            return
        others = [other for other in self.notices if (other.key or other.text) != (notice.key or notice.text)]
        notices = [notice, *others] if notice.is_warning else [*others, notice]
        self._set_notices(sorted(notices, key=_get_sort_key))

    def post_warning(self, text: str) -> None:
        self.post_notice(Notice(text, is_warning=True))

    def remove_notice(self, key: str) -> None:
        self._set_notices([notice for notice in self.notices if (notice.key or notice.text) != key])

    def dismiss_notice(self) -> None:
        if self.notices[0].key:
            digests = [*self._preferences.dismissed_notices.split(), _hash_notice_key(self.notices[0])]
            self._preferences.dismissed_notices = " ".join(digests[-_MAX_DISMISSED_COUNT:])
        self._set_notices(self.notices[1:])

    def _run_action(self) -> None:
        action = self.notices[0].action
        self._set_notices(self.notices[1:])
        if action:
            action()

    def _set_notices(self, notices: list[Notice]) -> None:
        self.notices = notices
        self.setVisible(bool(notices))
        if notices:
            self.title.set_text_or_hide(notices[0].title)
            self.text.setText(notices[0].text)
            self.button.setText(notices[0].button_text)
            self.button.setVisible(bool(notices[0].button_text))
            self.setProperty("warning", notices[0].is_warning)
            self.style().polish(self)


def _get_sort_key(notice: Notice) -> tuple[bool, ...]:
    """An offer, which has a title, may stay for good, so it must not hide an offline drive or a finished task."""
    return (False,) if notice.is_warning else (True, notice.action is None, bool(notice.title))


def _hash_notice_key(notice: Notice) -> str:
    return xxhash.xxh32_hexdigest(ascii(notice.key).encode())
