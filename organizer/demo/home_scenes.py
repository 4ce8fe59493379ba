"""Scenes of pets and garden birds."""

import math
from collections.abc import Callable

from organizer.demo import animals, plants
from organizer.demo.backdrops import DAY, DUSK, NIGHT, WHITE, draw_hills, draw_sky, draw_sun
from organizer.demo.canvas import Canvas, add_alpha, mix_colors

_COAT_COLORS = ("#e8913f", "#33303f", "#8b8fa3")
_WALL_COLORS = ("#f2c9a0", "#9cc9bd", "#e9a9a0", "#b7b5e4", "#f3dc8c")
_PLUMAGE_COLORS = (("#7a5c46", "#ff7b3d"), ("#3a86d4", "#ffd84a"), ("#4a5068", "#f25c6e"))


def add_dog(draw_background: Callable[[Canvas], None]) -> Callable[[Canvas], None]:
    def draw_scene(canvas: Canvas) -> None:
        draw_background(canvas)
        animals.draw_dog(canvas.transform(canvas.sample_x(0.35, 0.65), 95, canvas.uniform(1.6, 2.5), random_flip=True))

    return draw_scene


def draw_windowsill(canvas: Canvas) -> None:
    palette = draw_sky(canvas, DAY + DUSK[:4] + NIGHT[:1])
    draw_sun(canvas, palette, 28, 7)
    draw_hills(canvas, palette, mix_colors(palette.shadow, "#4f9d55", 0.5), 56, 78)
    wall, edge = canvas.rng.choice(_WALL_COLORS), canvas.sample_x(0.1, 0.2)
    canvas.fill_rect(canvas.width / 2 - 1, 0, 2, 82, WHITE)
    canvas.fill_rect(0, 36, canvas.width, 1.6, WHITE)
    for color, inset in ((WHITE, 2.5), (wall, 0)):
        canvas.fill_rect(0, 0, edge + inset, 100, color)
        canvas.fill_rect(canvas.width - edge - inset, 0, 50, 100, color)
        canvas.fill_rect(0, 0, canvas.width, 6 + inset, color)
    canvas.fill_rect(0, 82, canvas.width, 18, wall)
    canvas.fill_rect(edge - 5, 82, canvas.width - 2 * edge + 10, 4, WHITE)
    pot = canvas.transform(canvas.width - edge - 10, 82)
    for leaf in range(5):
        pot.draw_petal(0, -8, -2.4 + leaf * 0.42, 17, 2.6, mix_colors(plants.STEM_COLOR, "#8fd694", leaf % 2 * 0.4))
    pot.fill_polygon("-5.5,-10 5.5,-10 4,0 -4,0", "#c8553d")
    animals.draw_cat(
        canvas.transform(canvas.sample_x(0.35, 0.5), 82.5, canvas.uniform(1.8, 2.3)), canvas.rng.choice(_COAT_COLORS)
    )


def draw_sofa(canvas: Canvas) -> None:
    wall = canvas.rng.choice(_WALL_COLORS)
    canvas.fill_gradient(0, 100, (mix_colors(wall, WHITE, 0.3), wall))
    for x in range(0, canvas.width, 12):
        canvas.fill_rect(x, 0, 5, 100, add_alpha(WHITE, 0.15))
    cloth = canvas.rng.choice(("#1f7a80", "#b8434f", "#3d5aa8", "#4d8050"))
    seat = canvas.transform(canvas.sample_x(0.42, 0.58), 0)
    seat.draw_line("-38,58 38,58", 40, cloth)
    seat.fill_rect(-55, 60, 110, 40, cloth)
    seat.fill_curve("18,80 15,54 44,52 47,80", canvas.rng.choice(("#ffd166", "#fff1dc")))
    seat.draw_line("-48,85 48,85", 14, mix_colors(cloth, WHITE, 0.2))
    for side in (-1, 1):
        seat.draw_line([(side * 55, 70), (side * 55, 100)], 15, mix_colors(cloth, "#101030", 0.2))
    animals.draw_cat(
        seat.transform(canvas.uniform(-18, -2), 82, canvas.uniform(2, 2.6)), canvas.rng.choice(_COAT_COLORS)
    )


def draw_blossom(canvas: Canvas) -> None:
    palette = draw_sky(canvas, DAY, 100)
    for x in canvas.sample_xs(9):
        canvas.fill_circle(x, canvas.uniform(0, 100), canvas.uniform(6, 16), add_alpha("#ffd6e5", 0.3))
    bark, perch = mix_colors(palette.shadow, "#6b4226", 0.7), canvas.uniform(64, 76)
    canvas.draw_line(
        [(0, perch + 9), (canvas.width * 0.3, perch), (canvas.width * 0.7, perch), (canvas.width, perch - 9)], 2.4, bark
    )
    for x in canvas.sample_xs(7):
        tip = (x + canvas.uniform(4, 14), perch + canvas.rng.choice((-1, 1)) * canvas.uniform(12, 24))
        canvas.draw_line([(x, perch + 4 - 8 * x / canvas.width), (x + 2, (perch + tip[1]) / 2), tip], 0.8, bark)
        for _ in range(3):
            _draw_flower(
                canvas.transform(
                    tip[0] + canvas.uniform(-6, 4), tip[1] + canvas.uniform(-6, 6), canvas.uniform(0.8, 1.3)
                )
            )
    bird = canvas.transform(canvas.sample_x(0.42, 0.58), perch - 0.5, canvas.uniform(2.8, 3.8), random_flip=True)
    animals.draw_songbird(bird, *canvas.rng.choice(_PLUMAGE_COLORS))


def _draw_flower(canvas: Canvas) -> None:
    color = canvas.rng.choice(("#ffc2d6", "#ff9ebd", "#fff0f5"))
    for petal_index in range(5):
        canvas.fill_circle(
            2 * math.cos(petal_index * math.tau / 5), 2 * math.sin(petal_index * math.tau / 5), 1.6, color
        )
    canvas.fill_circle(0, 0, 0.9, "#e8537f")
