"""Animals, each drawn at the origin of its canvas."""

from organizer.demo.backdrops import WHITE
from organizer.demo.canvas import Canvas, add_alpha, mix_colors

_DETAIL_COLOR = "#2a1c22"


def draw_dog(canvas: Canvas) -> None:
    """Draw the dog that is tagged "Biscuit", with a red scarf."""
    coat, dark, cream = "#dd9a4e", "#8f5326", "#fff3de"
    canvas.fill_ellipse(0, 0, 11, 1.3, add_alpha(_DETAIL_COLOR, 0.15))
    canvas.draw_line("5,-2 11,-3 11.5,-10", 1.8, dark)
    canvas.fill_curve("-4,-19 -7,-8 -6,0 6,0 7,-8 4,-19", coat)
    canvas.fill_ellipse(0, -10, 3, 5.5, cream)
    for side in (-1, 1):
        canvas.fill_ellipse(side * 5.6, -3.2, 2.6, 3.2, mix_colors(coat, dark, 0.3))
        canvas.draw_line([(side * 2.7, -8), (side * 2.5, -1.4)], 2.6, coat)
        canvas.fill_ellipse(side * 2.6, -0.7, 1.8, 1.1, cream)
    canvas.fill_polygon("-4.6,-16.5 4.6,-16.5 4.8,-14.5 0,-10 -4.8,-14.5", "#e63946")
    canvas.fill_ellipse(0, -21, 5.8, 5.6, coat)
    canvas.fill_curve("0,-28 -1.2,-21.5 -4.2,-18.5 -2,-15.4 2,-15.4 4.2,-18.5 1.2,-21.5", cream)
    for side in (-1, 1):
        canvas.fill_curve(
            [(side * x, y) for x, y in ((2.5, -26.5), (7, -26.5), (9.3, -18), (6, -15.5), (4.8, -22))], dark
        )
        canvas.fill_circle(side * 2.5, -22, 0.75, _DETAIL_COLOR)
        canvas.fill_circle(side * 2.5 + 0.2, -22.3, 0.22, WHITE)
        canvas.draw_line([(0, -19), (side * 0.6, -17.2), (side * 2, -18)], 0.25, _DETAIL_COLOR)
    canvas.fill_ellipse(0, -16.5, 0.8, 1.15, "#f2748a")
    canvas.fill_ellipse(0, -19.4, 1.25, 0.85, _DETAIL_COLOR)


def draw_cat(canvas: Canvas, coat: str) -> None:
    chest_color = mix_colors(coat, WHITE, 0.8)
    canvas.draw_line("4,-1 12,-1 12,-8 9,-12", 1.9, coat)
    canvas.fill_curve("-3,-17 -7,-6 -6,0 -6,0 6,0 6,0 7,-6 3,-17", coat)
    canvas.fill_ellipse(0, -9.5, 2.5, 4.5, chest_color)
    canvas.fill_ellipse(0, -18, 5.7, 4.7, coat)
    for side in (-1, 1):
        canvas.fill_polygon([(side * 5.5, -19), (side * 5.2, -26), (side * 0.8, -22)], coat)
        canvas.fill_polygon([(side * 4.6, -21), (side * 4.6, -24.4), (side * 2.4, -22.2)], "#f4a9ad")
        canvas.fill_ellipse(side * 2.4, -18.5, 1.15, 1, "#d5ec7a")
        canvas.fill_ellipse(side * 2.4, -18.5, 0.4, 0.9, _DETAIL_COLOR)
        canvas.fill_ellipse(side * 1.9, -0.7, 1.6, 0.9, chest_color)
        for y_offset in (-0.7, 0.7):
            canvas.draw_line([(side * 2.4, -16.2), (side * 7.6, -16.2 + y_offset)], 0.12, WHITE)
    canvas.fill_polygon("-0.7,-17 0.7,-17 0,-16.1", "#f4889a")


def draw_deer(canvas: Canvas, color: str) -> None:
    canvas.fill_curve("-8,-13 -1,-12.5 4,-13.5 5.5,-19 8,-19.5 11,-17 10.5,-16 8,-16.3 7,-9 3,-7 -4,-8 -8,-7.5", color)
    for leg in ("-6,-9 -7.5,-4.5 -7,0", "-4.5,-9 -5.5,-4.5 -4,0", "3.5,-9 3,0", "5,-9 5.6,-4 5.4,0"):
        canvas.draw_line(leg, 0.9, color)
    for antler in ("7,-19 3,-22 3,-26", "7,-19 10,-22 9.5,-26", "4.6,-21 5.8,-24.5", "9,-21.5 7.6,-24.5"):
        canvas.draw_line(antler, 0.4, color)
    canvas.draw_petal(6.5, -18.4, 3.5, 3, 0.8, color)
    canvas.draw_petal(-7, -12, 4, 2.6, 0.8, color)


def draw_giraffe(canvas: Canvas, color: str) -> None:
    canvas.fill_curve("-7,-15 0,-17.5 3,-20 7,-32 9,-32 13,-29 12,-28 8.8,-29.3 5.5,-17 5,-11.5 -1,-11 -7,-11", color)
    for leg in ("-5.3,-13 -6.6,-6 -6.4,1", "-4,-13 -4,-6 -2.6,1", "2.5,-13 1.8,1", "3.8,-13 5,1"):
        canvas.draw_line(leg, 1, color)
    for detail in ("7.7,-31 7.2,-33.6", "8.6,-31 8.5,-33.6", "7.5,-31 5.7,-32", "-6.3,-14.5 -8,-12 -8,-8"):
        canvas.draw_line(detail, 0.45, color)


def draw_elephant(canvas: Canvas, color: str) -> None:
    canvas.fill_curve("-11,-13 -3,-17 4,-15 9,-18 14,-14 12,-8 7,-7.5 4,-4.5 -5,-4 -11,-6", color)
    for x in (-9.6, -5.6, 0.4, 4):
        canvas.fill_rect(x, -9, 3, 10, color)
    canvas.draw_line("11.5,-13 14,-9 13.5,-3.5 16,-3", 1.8, color)
    canvas.draw_line("11,-9 14,-7.5 17,-8.6", 0.5, color)
    canvas.draw_line("-10,-12 -12,-10 -12,-6", 0.4, color)


def draw_flamingo(canvas: Canvas, color: str) -> None:
    dark = mix_colors(color, "#b0184f", 0.4)
    canvas.draw_line("0,-13 0,0", 0.4, dark)
    canvas.draw_line("-1,-13 -5,-8 -5,-8 0.8,-6.5", 0.4, dark)
    canvas.fill_curve("-9,-13 -9,-13 -3,-20 5,-18.5 5,-13 -2,-12", color)
    canvas.draw_line("3.5,-15.5 8,-18 2.5,-25 4,-30 7,-28.6", 1.5, color)
    canvas.draw_petal(2.5, -16.6, 2.9, 9.5, 2, dark)
    canvas.fill_curve("7,-29.6 9.6,-28 9.2,-25 9.2,-25 7,-27.6", _DETAIL_COLOR)
    canvas.fill_circle(6.5, -28.7, 1.25, color)
    canvas.fill_circle(6.6, -29, 0.25, _DETAIL_COLOR)


def draw_songbird(canvas: Canvas, back: str, breast: str) -> None:
    canvas.draw_line("-0.5,-2 -0.7,0", 0.25, _DETAIL_COLOR)
    canvas.draw_line("1,-2 1,0", 0.25, _DETAIL_COLOR)
    canvas.fill_polygon("-3,-5.5 -9.5,-3 -8.6,-1.6 -2,-3", back)
    canvas.fill_polygon("4.4,-9.4 6.8,-8.6 4.4,-8", "#f5b02e")
    canvas.fill_curve("-6,-4 -1,-8 0.5,-11.8 5,-11 5,-5 2,-0.8 -3,-1.6", back)
    canvas.fill_curve("4.9,-8.6 4.9,-4.6 2,-1 -2.6,-2 0.8,-4.5 1.6,-8", breast)
    canvas.draw_petal(1, -6.6, 2.7, 7, 1.9, mix_colors(back, _DETAIL_COLOR, 0.3))
    canvas.fill_circle(3, -9.3, 0.42, _DETAIL_COLOR)


def draw_flock(canvas: Canvas, color: str) -> None:
    for _ in range(canvas.rng.randint(3, 6)):
        bird = canvas.transform(
            canvas.uniform(-16, 16), canvas.uniform(-7, 7), canvas.uniform(0.6, 1.1), random_flip=True
        )
        bird.fill_curve("-3,-0.8 -3,-0.8 -1,-1.6 0,-0.2 1,-1.9 3,-1.4 3,-1.4 1,-1 0,0.7 -1,-0.8", color)


def draw_fish(canvas: Canvas, color: str) -> None:
    fin = mix_colors(color, _DETAIL_COLOR, 0.2)
    canvas.fill_curve("-3,0 -8.5,-4 -7,0 -8.5,4", fin)
    canvas.fill_curve("-3,-1 -2,-5 3,-2.5 1,2 -2,4.6", fin)
    canvas.fill_curve("-6,0 0,-4 5,-2 6.3,0 5,2 0,4", color)
    canvas.fill_ellipse(1.4, 0, 0.7, 3, WHITE)
    canvas.fill_ellipse(-1.8, 0, 0.55, 2.4, WHITE)
    canvas.fill_circle(3.9, -0.6, 0.5, _DETAIL_COLOR)


def draw_jellyfish(canvas: Canvas, color: str) -> None:
    canvas.draw_glow(0, -2, 14, color)
    for x in range(-4, 5, 2):
        tentacle = [(x + canvas.uniform(-2, 2) * min(1, y), y) for y in range(0, canvas.rng.randint(14, 24), 4)]
        canvas.draw_line(tentacle, 0.25, mix_colors(color, WHITE, 0.3))
    canvas.fill_curve("-7,1 -6,-7 0,-8.5 6,-7 7,1 3,0 0,1 -3,0", color)
    canvas.fill_ellipse(-1.5, -5, 2.6, 1.4, add_alpha(WHITE, 0.4))
