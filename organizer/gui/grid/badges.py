"""The badges on a photo tile, and the same facts as text."""

from typing import Literal, NamedTuple

from PySide6.QtCore import QRect
from PySide6.QtGui import QFontMetrics, QPainter

from organizer.formatting import format_count, format_duration
from organizer.gui.style.painting import ALIGN_LEFT, draw_icon, draw_text, fill_rounded_rect
from organizer.views.view import View

BADGE_COLOR = "#a6000000"
_REJECT_COLOR = "#e6c62f2f"
_HEIGHT, _MARGIN, _PADDING, _ICON_SIDE, _SPACING = 20, 5, 6, 12, 3

BadgeKind = Literal["stack", "play", "pick", "reject", "stars"]


class Badge(NamedTuple):
    kind: BadgeKind
    rect: QRect
    icon: str
    text: str


def lay_out_badges(view: View, position: int, frame: QRect, metrics: QFontMetrics) -> list[Badge]:
    """Return the badges of the tile at `position`, whose image fills `frame`."""
    table, tiles, row = view.photos.table, view.tiles, int(view.photos.rows[position])
    area = frame.adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN)
    badges: list[Badge] = []

    def add_badge(kind: BadgeKind, icon: str, text: str) -> QRect:
        width = 2 * _PADDING + metrics.horizontalAdvance(text) + (_ICON_SIDE + _SPACING) * bool(icon)
        rect = QRect(area.left(), area.bottom() + 1 - _HEIGHT, width if text else _HEIGHT, _HEIGHT)
        badges.append(Badge(kind, rect, icon, text))
        return rect

    if (size := tiles.stack_sizes[position]) > 1:
        number = position - tiles.cover_positions[position] + 1
        rect = add_badge("stack", "stack", f"{size}" if tiles.is_collapsed[position] else f"{number}/{size}")
        rect.moveTopRight(area.topRight())
    if table.is_video[row]:
        rect = add_badge("play", "play", _format_video_duration(view, row))
        rect.moveRight(area.right())
        if (table.flags[row] or table.stars[row]) and area.width() < rect.width() + 3 * _HEIGHT:
            rect.translate(0, -_HEIGHT - _SPACING)
    if flag := table.flags[row]:
        add_badge("pick" if flag > 0 else "reject", "flag" if flag > 0 else "close", "")
        area.setLeft(area.left() + _HEIGHT + _SPACING)
    if (stars := table.stars[row]) > 0:
        add_badge("stars", "", f"★ {stars}")
    return badges


def paint_badge(painter: QPainter, badge: Badge) -> None:
    fill_rounded_rect(painter, badge.rect, _REJECT_COLOR if badge.kind == "reject" else BADGE_COLOR, _HEIGHT / 2)
    rect = badge.rect.adjusted(_PADDING, 0, 0, 0)
    if badge.icon:
        icon_rect = QRect(rect.x(), rect.y(), _ICON_SIDE, _HEIGHT) if badge.text else badge.rect
        draw_icon(painter, icon_rect, badge.icon, "white", _ICON_SIDE + 2)
        rect.setLeft(rect.left() + _ICON_SIDE + _SPACING)
    draw_text(painter, rect, badge.text, "white", ALIGN_LEFT)


def describe_badges(view: View, position: int, *, has_star_symbols: bool = False) -> list[str]:
    """Return a phrase for each badge of the tile at `position`."""
    table, tiles, row = view.photos.table, view.tiles, int(view.photos.rows[position])
    stars, size = int(table.stars[row]), tiles.stack_sizes[position]
    number = position - tiles.cover_positions[position] + 1
    phrases = [
        ("★" * stars if has_star_symbols else format_count(stars, "star")) if stars > 0 else "",
        {1: "Picked", -1: "Rejected"}.get(int(table.flags[row]), ""),
        f"Video {_format_video_duration(view, row)}".strip() if table.is_video[row] else "",
        "" if size == 1 else f"Stack of {size}" if tiles.is_collapsed[position] else f"{number} of {size} in a stack",
    ]
    return [phrase for phrase in phrases if phrase]


def _format_video_duration(view: View, row: int) -> str:
    seconds = float(view.photos.table.durations[row])
    return format_duration(seconds) if seconds > 0 else ""
