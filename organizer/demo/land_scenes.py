"""Scenes of mountains, forests, fields, deserts and the sky."""

import math
from collections.abc import Callable

from organizer.demo import animals, objects, plants
from organizer.demo.backdrops import (
    ACCENT_COLORS,
    DAY,
    DUSK,
    NIGHT,
    WHITE,
    SkyPalette,
    draw_hill,
    draw_hills,
    draw_mountains,
    draw_particles,
    draw_ripples,
    draw_sky,
    draw_sun,
)
from organizer.demo.canvas import Canvas, add_alpha, mix_colors

_GRASS_COLOR = "#4f9d55"
_AUTUMN_COLORS = ("#e8590c", "#f59f00", "#c92a2a", "#fcc419")


def _draw_pines(canvas: Canvas, base_y: float, size: float, color: str, count: int) -> Callable[[float], float]:
    get_ground_y = draw_hill(canvas, base_y, 2.2, color)
    for x in canvas.sample_xs(count):
        plants.draw_pine(canvas.transform(x, get_ground_y(x) + 1, size * canvas.uniform(0.6, 1.2)), color)
    return get_ground_y


def draw_summit(canvas: Canvas) -> None:
    palette = draw_sky(canvas, DAY + DUSK)
    draw_sun(canvas, palette, canvas.uniform(20, 36), 6)
    draw_mountains(canvas, palette, 76, 42, 0.65)
    draw_mountains(canvas, palette, 88, canvas.uniform(58, 74), 0.15)
    _draw_pines(canvas, 87, 0.8, palette.apply_haze(palette.shadow, 0.15), 36)
    _draw_pines(canvas, 97, 1.6, palette.shadow, 9)


def draw_lake(canvas: Canvas) -> None:
    palette = draw_sky(canvas, DAY + DUSK, 58)
    draw_mountains(canvas, palette, 62, 32, 0.6, has_snow=False)
    draw_mountains(canvas, palette, 62, canvas.uniform(42, 54), 0.2)
    _draw_pines(canvas, 62, 0.7, mix_colors(palette.shadow, _GRASS_COLOR, 0.25), 50)
    canvas.draw_reflection(64, palette.water)
    draw_ripples(canvas, palette, 64)


def draw_snowfield(canvas: Canvas) -> None:
    palette = draw_sky(canvas, DAY[:3] + DUSK[2:4] + NIGHT[:1])
    draw_mountains(canvas, palette, 70, 40, 0.55)
    for base_y, size, shade in ((68, 1.2, 0.3), (78, 2.4, 0.16)):
        get_ground_y = draw_hill(canvas, base_y, 3, mix_colors(WHITE, palette.zenith, shade))
        for x in canvas.sample_xs(round(14 / size)):
            tree = canvas.transform(x, get_ground_y(x) + 2, size * canvas.uniform(0.7, 1.2))
            plants.draw_pine(tree, palette.apply_haze("#14484f", shade), has_snow=True)
    draw_hill(canvas, 88, 2, mix_colors(WHITE, palette.zenith, 0.05))
    draw_particles(canvas, 110, 0, 100, 0.6)


def draw_chalet(canvas: Canvas) -> None:
    draw_snowfield(canvas)
    objects.draw_cabin(
        canvas.transform(canvas.sample_x(0.3, 0.7), 91, canvas.uniform(1.7, 2.4), random_flip=True), "#b83a34"
    )


def draw_misty_forest(canvas: Canvas) -> None:
    palette = draw_sky(canvas, DAY[1::2] + DUSK[2:], 55)
    draw_sun(canvas, palette, 30, 8)
    green = mix_colors(palette.shadow, "#0b4a3c", 0.5)
    for layer in range(4):
        _draw_pines(
            canvas, 48 + layer * 11, 0.9 + layer * 0.4, palette.apply_haze(green, 0.85 - layer * 0.17), 30 - layer * 6
        )
    get_ground_y = draw_hill(canvas, 93, 2, green)
    for x in (canvas.sample_x(0, 0.12), canvas.sample_x(0.88, 1)):
        plants.draw_pine(canvas.transform(x, 97, canvas.uniform(4.5, 7.5)), green)
    x = canvas.sample_x(0.42, 0.58)
    animals.draw_deer(canvas.transform(x, get_ground_y(x) + 1, 1.7, random_flip=True), green)


def draw_autumn(canvas: Canvas) -> None:
    palette = draw_sky(canvas, DAY[1:] + DUSK[4:])
    for layer, haze in enumerate((0.6, 0.3, 0)):
        get_ground_y = draw_hill(canvas, 62 + layer * 12, 3, palette.apply_haze("#b8622a", haze))
        for x in canvas.sample_xs(11 - layer * 4):
            tree = canvas.transform(
                x, get_ground_y(x) + 2, (1.6 + layer * 1.5) * canvas.uniform(0.8, 1.2), random_flip=True
            )
            leaves = canvas.rng.choice(_AUTUMN_COLORS)
            plants.draw_broadleaf(tree, palette.apply_haze(leaves, haze), palette.apply_haze("#4a2418", haze))
    for x in canvas.sample_xs(40):
        canvas.draw_petal(x, canvas.uniform(55, 100), canvas.uniform(0, 6), 2.6, 0.9, canvas.rng.choice(_AUTUMN_COLORS))


def draw_meadow(canvas: Canvas) -> None:
    palette = draw_sky(canvas, DAY)
    get_ground_y = draw_hills(canvas, palette, _GRASS_COLOR, 54, 78)
    for x in canvas.sample_xs(3):
        plants.draw_broadleaf(canvas.transform(x, get_ground_y(x) + 2, canvas.uniform(2, 3.6)), "#3c9a5f", "#3f3324")
    draw_particles(canvas, 50, 82, 100, 0.6)


def _draw_field(
    canvas: Canvas, draw_flower: Callable[[Canvas, str], None], colors: list[str], *, has_windmill: bool = False
) -> None:
    palette = draw_sky(canvas, DAY + DUSK[3:5], 60)
    draw_hills(canvas, palette, "#3f8f4f", 52, 68)
    if has_windmill:
        objects.draw_windmill(canvas.transform(canvas.sample_x(0.2, 0.8), 62, 1.6))
    for x in canvas.sample_xs(160):
        canvas.fill_circle(x, canvas.uniform(69, 84), 0.7, canvas.rng.choice(colors))
    zoom = canvas.uniform(1.2, 1.9)
    for base_y, size in ((86, 0.6), (98, 1), (112, 1.7 * zoom)):
        for x in canvas.sample_xs(round(canvas.width / size / 10)):
            stem = canvas.transform(
                x, base_y + canvas.uniform(-3, 3), size * canvas.uniform(0.8, 1.2), random_flip=True
            )
            draw_flower(stem, canvas.rng.choice(colors))


def draw_tulips(canvas: Canvas) -> None:
    colors = canvas.rng.sample(("#f0386b", "#ffc233", "#ff8fb1", "#a45ee5", "#ff6b35", "#fff1e6"), 2)
    _draw_field(canvas, plants.draw_tulip, colors, has_windmill=canvas.rng.random() < 0.6)


def draw_sunflowers(canvas: Canvas) -> None:
    _draw_field(canvas, plants.draw_sunflower, ["#ffc61a", "#ffd84a"])


def draw_poppies(canvas: Canvas) -> None:
    _draw_field(canvas, plants.draw_poppy, ["#f02d2d", "#ff5238"])


def _draw_desert(canvas: Canvas) -> tuple[SkyPalette, str]:
    palette = draw_sky(canvas, DAY[1::2] + DUSK, 65)
    draw_sun(canvas, palette, canvas.uniform(25, 48), canvas.uniform(7, 12))
    return palette, mix_colors("#e8934a", palette.middle, 0.2)


def draw_dunes(canvas: Canvas) -> None:
    palette, sand = _draw_desert(canvas)
    for layer in range(4):
        color = palette.apply_haze(sand, 0.45 - layer * 0.15)
        canvas.fill_rect(0, 68 + layer * 13, canvas.width, 50, color)
        for x in canvas.sample_xs(3 - layer // 2):
            dune = canvas.transform(x, 68.2 + layer * 13, 0.9 + layer * 0.35)
            dune.fill_curve(
                "-45,0 -45,0 -20,-4 0,-15 0,-15 16,-6 40,0 40,0", mix_colors(color, palette.sun_color, 0.15)
            )
            dune.fill_curve(
                "0,-15 0,-15 16,-6 40,0 40,0 -6,0 -6,0 9,-5 -2,-10", mix_colors(color, palette.shadow, 0.35)
            )


def draw_canyon(canvas: Canvas) -> None:
    palette, sand = _draw_desert(canvas)
    for haze in (0.6, 0.25):
        for x in canvas.sample_xs(2):
            butte = canvas.transform(x, 75, canvas.uniform(0.7, 1.4), random_flip=True)
            outline = "-24,0 -12,-10 -11,-25 -2,-26 3,-25 4,-16 6,-16 6.5,-23 9,-23 10,-10 23,0"
            butte.fill_polygon(outline, palette.apply_haze("#a83c28", haze))
    draw_hill(canvas, 74, 1, sand)
    draw_hill(canvas, 87, 2, mix_colors(sand, palette.shadow, 0.3))
    for x, size in zip(canvas.sample_xs(3), (0.7, 1.2, 2.2), strict=True):
        plants.draw_cactus(
            canvas.transform(x, 78 + size * 9, size, random_flip=True), mix_colors("#1f7a56", palette.shadow, 0.5)
        )


def _draw_savanna(canvas: Canvas, draw_animal: Callable[[Canvas, str], None]) -> None:
    palette = draw_sky(canvas, DUSK[:3] + DUSK[4:], 82)
    draw_sun(canvas, palette, canvas.uniform(52, 66), canvas.uniform(13, 22))
    draw_hill(canvas, 79, 2, palette.apply_haze(palette.shadow, 0.6))
    get_ground_y = draw_hill(canvas, 88, 1, palette.shadow)
    tree, *herd = canvas.sample_xs(3 if canvas.width > 100 else 2)
    plants.draw_acacia(
        canvas.transform(tree, get_ground_y(tree), canvas.uniform(1.8, 2.5), random_flip=True), palette.shadow
    )
    for x, size in zip(herd, (1.5, 0.9), strict=False):
        draw_animal(canvas.transform(x, get_ground_y(x), size, random_flip=True), palette.shadow)
    animals.draw_flock(canvas.transform(canvas.sample_x(), 22), palette.shadow)


def draw_giraffes(canvas: Canvas) -> None:
    _draw_savanna(canvas, animals.draw_giraffe)


def draw_elephants(canvas: Canvas) -> None:
    _draw_savanna(canvas, animals.draw_elephant)


def draw_aurora(canvas: Canvas) -> None:
    palette = draw_sky(canvas, NIGHT)
    for color in (canvas.rng.choice(("#c26bff", "#ff6bc1", "#4cc9f0")), "#4dffb0"):
        phase, base_y, x_scale = canvas.uniform(0, 7), canvas.uniform(30, 46), canvas.uniform(14, 26)
        lower_edge = [(x, base_y + 11 * math.sin(x / x_scale + phase)) for x in range(canvas.width + 1)]
        for height in range(2, 34, 2):
            crest = [
                (x, y - height * (1 + 0.13 * math.sin(x / 1.3) + 0.2 * math.sin(x / 5 + phase))) for x, y in lower_edge
            ]
            canvas.fill_polygon(lower_edge + crest[::-1], add_alpha(color, 0.085))
    draw_mountains(canvas, palette, 74, 24, 0.1)
    _draw_pines(canvas, 74, 0.7, palette.shadow, 30)
    canvas.draw_reflection(76, palette.water)


def draw_milky_way(canvas: Canvas) -> None:
    palette = draw_sky(canvas, NIGHT, 85)
    start, end = canvas.sample_x(0, 0.3), canvas.sample_x(0.7, 1)
    if canvas.rng.random() < 0.5:
        start, end = end, start
    for step in range(7):
        x, y = start + (end - start) * step / 6, step * 12
        canvas.draw_glow(x, y, 24, mix_colors("#7f8cff", "#ffb3d9", step / 6))
        for _ in range(90):
            canvas.fill_circle(canvas.rng.gauss(x, 9), canvas.rng.gauss(y, 7), canvas.uniform(0.08, 0.25), WHITE)
    draw_mountains(canvas, palette, 86, 26, 0.2, has_snow=False)
    _draw_pines(canvas, 88, 2.2, palette.shadow, 9)
    objects.draw_tent(
        canvas.transform(canvas.sample_x(0.3, 0.7), 95, 1.4, random_flip=True), canvas.rng.choice(ACCENT_COLORS[1::3])
    )


def draw_moon(canvas: Canvas) -> None:
    palette = draw_sky(canvas, NIGHT, 80)
    draw_sun(canvas, palette, canvas.uniform(30, 48), canvas.uniform(13, 22))
    for layer in range(3):
        _draw_pines(
            canvas,
            72 + layer * 12,
            1 + layer * 1.1,
            palette.apply_haze(palette.shadow, 0.6 - layer * 0.3),
            24 - layer * 8,
        )


def _draw_balloons(canvas: Canvas, palettes: tuple[SkyPalette, ...], count: int) -> None:
    palette = draw_sky(canvas, palettes, 78)
    draw_sun(canvas, palette, 66, 7)
    draw_hills(
        canvas, palette, _GRASS_COLOR if palette in DAY else mix_colors(palette.shadow, palette.water, 0.5), 72, 95
    )
    for index, x in enumerate(canvas.sample_xs(count), 1):
        size = 0.35 + 1.5 * (index / count) ** 3
        objects.draw_balloon(
            canvas.transform(x * 0.8 + canvas.width * 0.1, 27 * size + canvas.uniform(5, 45 - size * 12), size)
        )


def draw_balloon_festival(canvas: Canvas) -> None:
    _draw_balloons(canvas, DAY, canvas.rng.randint(6, 9))


def draw_balloon_dawn(canvas: Canvas) -> None:
    _draw_balloons(canvas, DUSK, canvas.rng.randint(2, 4))
