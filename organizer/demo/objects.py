"""Buildings, vehicles and other objects, each drawn with its base at the origin of its canvas."""

from organizer.demo.backdrops import ACCENT_COLORS, WHITE
from organizer.demo.canvas import Canvas, add_alpha, mix_colors, parse_points

CREAM = "#fff6e5"
LAMP = "#ffd97a"
_WOOD = "#6b4226"
_SLATE = "#27304a"


def draw_balloon(canvas: Canvas) -> None:
    colors = (canvas.rng.choice(ACCENT_COLORS), canvas.rng.choice((CREAM, CREAM, LAMP)))
    envelope = parse_points("-2,-4 -2,-4 -10,-14 -9,-24 0,-27 9,-24 10,-14 2,-4 2,-4")
    for side in (-1, 1):
        canvas.draw_line([(side * 1.8, -4), (side * 1.1, -1)], 0.15, _WOOD)
    for panel, width in enumerate((1, 0.78, 0.5, 0.18)):
        canvas.fill_curve([(x * width, y) for x, y in envelope], colors[panel % 2])
    canvas.fill_polygon("-1.5,-1.5 1.5,-1.5 1.2,0.8 -1.2,0.8", _WOOD)


def draw_yacht(canvas: Canvas, sail: str, jib: str, hull: str) -> None:
    canvas.fill_ellipse(0, 0.6, 11, 0.9, add_alpha(_SLATE, 0.25))
    canvas.draw_line("0,-2 0,-25", 0.35, hull)
    canvas.fill_curve("-0.6,-24 -0.6,-24 -6.5,-14 -9,-3.6 -9,-3.6 -0.6,-3.6 -0.6,-3.6", sail)
    canvas.fill_curve("0.6,-22 0.6,-22 8,-14 10,-3.6 10,-3.6 4,-5 0.8,-3.6 0.8,-3.6", jib)
    canvas.fill_polygon("-10,-2.6 11,-2.6 7.5,0.5 -8.5,0.5", hull)


def draw_lighthouse(canvas: Canvas, stripe: str) -> None:
    canvas.fill_polygon("0,-28 70,-38 70,-20", add_alpha(LAMP, 0.22))
    canvas.draw_glow(0, -28, 12, LAMP)
    for band in range(5):
        low, high, y = 4.2 - band * 0.35, 3.85 - band * 0.35, -band * 5
        canvas.fill_polygon([(-low, y), (-high, y - 5), (high, y - 5), (low, y)], stripe if band % 2 else CREAM)
    canvas.fill_polygon("1.5,0 1,-25 2.45,-25 4.2,0", add_alpha(_SLATE, 0.18))
    canvas.fill_rect(-1.8, -30, 3.6, 4.5, LAMP)
    canvas.fill_rect(-3.4, -26, 6.8, 1, _SLATE)
    canvas.fill_polygon("-2.8,-30 0,-33 2.8,-30", stripe)
    canvas.fill_rect(-0.9, -3.2, 1.8, 3.2, _SLATE)


def draw_parasol(canvas: Canvas, color: str) -> None:
    canvas.fill_ellipse(2, 0.3, 10, 1.4, add_alpha(_WOOD, 0.18))
    canvas.fill_polygon("3,-0.6 13,-0.6 16,2.4 5,2.4", canvas.rng.choice(ACCENT_COLORS))
    canvas.draw_line("0,0 0,-20", 0.45, _WOOD)
    for panel, half_width in enumerate((11, 7, 2.6)):
        outline = [
            (-half_width, -14),
            (-half_width, -14),
            (-half_width * 0.7, -20),
            (half_width * 0.7, -20),
            (half_width, -14),
            (half_width, -14),
        ]
        canvas.fill_curve(outline, CREAM if panel % 2 else color)


def draw_tent(canvas: Canvas, color: str) -> None:
    canvas.draw_glow(0, -3, 20, LAMP)
    canvas.fill_polygon("0,-10 10,-9 16,0 0,0", mix_colors(color, _SLATE, 0.3))
    canvas.fill_polygon("-8,0 0,-10 8,0", color)
    canvas.fill_polygon("-3,0 0,-7.5 3,0", "#fff0b8")


def draw_cabin(canvas: Canvas, color: str) -> None:
    canvas.fill_rect(3, -15, 2, 6, _SLATE)
    canvas.fill_polygon("-8,1 -8,-7 0,-14 8,-7 8,1", color)
    canvas.draw_line("-9.3,-6.3 0,-14.3 0,-14.3 9.3,-6.3", 1.7, WHITE)
    canvas.fill_rect(-5.3, -5.5, 3.6, 3.2, LAMP)
    canvas.fill_rect(1.5, -5.5, 3.4, 6.5, _SLATE)
    canvas.fill_circle(0, -9.3, 1.1, LAMP)


def draw_windmill(canvas: Canvas) -> None:
    canvas.fill_polygon("-4.5,1 -2.4,-14 0,-17 2.4,-14 4.5,1", "#7b4b3a")
    for x, y in ((9, 7), (-7, 9), (-9, -7), (7, -9)):
        arm = canvas.transform(0, -14)
        arm.fill_polygon(
            [(x * 0.2, y * 0.2), (x, y), (x - y / 4, y + x / 4), (x * 0.2 - y / 4, y * 0.2 + x / 4)], CREAM
        )
        arm.draw_line([(0, 0), (x, y)], 0.35, _SLATE)


def draw_tower(canvas: Canvas, width: float, height: float, color: str, lit_fraction: float) -> None:
    """Draw an office block in which `lit_fraction` of the windows are lit."""
    canvas.fill_rect(0, -height, width, height, color)
    if canvas.rng.random() < 0.5:
        canvas.fill_rect(width * 0.25, -height - 3, width * 0.5, 3, color)
        canvas.fill_polygon(
            [(width * 0.45, -height), (width / 2, -height - canvas.uniform(3, 12)), (width * 0.55, -height)], color
        )
    for floor in range(1, int(height / 2.6)):
        for column in range(int(width / 2) - 1):
            if canvas.rng.random() < lit_fraction:
                canvas.fill_rect(1.4 + column * 2, floor * 2.6 - height, 1, 1.3, LAMP)


def draw_townhouse(canvas: Canvas, floor_count: int, color: str) -> None:
    """Draw a gabled house, 16 units wide."""
    top = -floor_count * 8 - 2
    canvas.fill_rect(0, top, 16, -top, color)
    if canvas.rng.random() < 0.5:
        canvas.fill_polygon([(0, top), (8, top - 10), (16, top)], mix_colors(color, _SLATE, 0.45))
    else:
        for step in (1, 2, 3):
            canvas.fill_rect(step * 2, top - step * 3, 16 - step * 4, 3, color)
    canvas.fill_circle(8, top - 3.5, 1.3, CREAM)
    for floor in range(floor_count):
        for x in (2, 6.6, 11.2):
            canvas.fill_rect(x, top + 2 + floor * 8, 2.9, 5, CREAM)
            canvas.fill_rect(x + 0.4, top + 2.4 + floor * 8, 2.1, 4.2, canvas.rng.choice((_SLATE, _SLATE, LAMP)))
    canvas.fill_rect(6.4, -8.2, 3.3, 8.2, mix_colors(color, _SLATE, 0.7))
