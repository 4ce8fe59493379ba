"""Trees and flowers, each drawn with its base at the origin of its canvas."""

import math

from organizer.demo.backdrops import WHITE
from organizer.demo.canvas import Canvas, mix_colors

STEM_COLOR = "#2f7d4a"


def draw_pine(canvas: Canvas, color: str, *, has_snow: bool = False) -> None:
    canvas.fill_rect(-0.3, -2, 0.6, 3, color)
    for tier in range(4):
        y, half_width = -1.3 - tier * 1.9, 2.9 - tier * 0.55
        canvas.fill_polygon([(-half_width, y), (0, y - 3.8), (half_width, y)], color)
        if has_snow:
            canvas.fill_polygon([(-half_width, y), (0, y - 3.8), (0.2, y - 1)], mix_colors(WHITE, color, 0.1))


def draw_broadleaf(canvas: Canvas, leaves: str, trunk: str) -> None:
    for x, y, radius in ((-2, -6, 2.5), (2, -6.3, 2.6), (0, -8.4, 2.9)):
        canvas.fill_circle(x, y, radius, mix_colors(leaves, trunk, 0.15))
    canvas.fill_circle(-0.7, -7.9, 2.7, leaves)
    canvas.fill_polygon("-0.4,0.5 0,-7.5 0.4,0.5", trunk)
    canvas.draw_line("0,-3.5 1.3,-4.5 1.7,-6", 0.2, trunk)
    canvas.draw_line("0,-4.2 -1.1,-5 -1.5,-6.3", 0.18, trunk)


def draw_palm(canvas: Canvas, leaves: str, trunk: str) -> None:
    canvas.fill_curve("-1.3,2 -1.3,2 -0.5,-16 5.4,-32 6.6,-32 1.6,-16 1.5,2 1.5,2", trunk)
    for frond in range(8):
        angle = math.pi * (0.92 + frond * 0.166) + canvas.uniform(-0.05, 0.05)
        x, y = 15 * math.cos(angle), 11 * math.sin(angle)
        tip = (x * 1.1, y + 5)
        outline = [
            (0, 0),
            (0, 0),
            (x * 0.45 + y * math.copysign(0.15, x), y * 0.75 - 3),
            tip,
            tip,
            (x * 0.6, y * 0.6 + 1),
        ]
        canvas.transform(6, -31).fill_curve(outline, mix_colors(leaves, trunk, frond % 2 * 0.2))


def draw_acacia(canvas: Canvas, color: str) -> None:
    for branch in ("0,1 0.5,-8 -8,-15", "0,1 0,-9 2,-17", "0,1 0,-7 9,-14"):
        canvas.draw_line(branch, 0.8, color)
    canvas.fill_curve("-17,-14 -11,-19 0,-21 11,-19 18,-13 2,-15.5", color)


def draw_cactus(canvas: Canvas, color: str) -> None:
    canvas.draw_line("0,0 0,-20", 3.4, color)
    canvas.draw_line("0,-7 -5,-7 -5,-10 -5,-14", 2.4, color)
    canvas.draw_line("0,-10 5,-10 5,-13 5,-17", 2.4, color)


def draw_tulip(canvas: Canvas, color: str) -> None:
    _draw_stalk(canvas)
    canvas.fill_curve("-2,-20 0,-25.5 0,-25.5 2,-20", mix_colors(color, "#500020", 0.25))
    canvas.fill_curve("1,-17.3 3,-19 2.5,-24.6 2.5,-24.6 -1.5,-21 -1.5,-17.5", mix_colors(color, "#500020", 0.1))
    canvas.fill_curve("-1,-17.3 -3,-19 -2.5,-24.6 -2.5,-24.6 1.3,-21 1.3,-17.5", color)


def draw_sunflower(canvas: Canvas, color: str) -> None:
    _draw_stalk(canvas)
    for rotation, shade in ((0.5, mix_colors(color, "#d9600a", 0.4)), (0, color)):
        for petal_index in range(12):
            canvas.draw_petal(0, -20, (petal_index + rotation) * math.tau / 12, 6.5, 1.4, shade)
    canvas.fill_circle(0, -20, 2.7, "#5b3415")
    canvas.fill_circle(0, -20, 1.6, "#3d220e")


def draw_poppy(canvas: Canvas, color: str) -> None:
    canvas.draw_line([(0, 6), (canvas.uniform(-3, 3), -9), (0, -20)], 0.35, STEM_COLOR)
    rotation = canvas.uniform(0, 2)
    for petal_index in range(5):
        angle = rotation + petal_index * math.tau / 5
        canvas.fill_circle(
            1.9 * math.cos(angle), 1.6 * math.sin(angle) - 20, 2.2, mix_colors(color, "#7a0a1e", petal_index % 3 * 0.11)
        )
    canvas.fill_circle(0, -20, 1, "#2a1524")
    canvas.fill_circle(0, -20, 0.4, "#c9d98a")


def _draw_stalk(canvas: Canvas) -> None:
    canvas.draw_line([(0, 6), (canvas.uniform(-1.5, 1.5), -9), (0, -19)], 0.55, STEM_COLOR)
    canvas.draw_petal(0, -2, -canvas.uniform(1, 1.3), 12, 1.7, "#4ca35a")
    canvas.draw_petal(0, 0, -canvas.uniform(1.85, 2.1), 12, 1.7, STEM_COLOR)
