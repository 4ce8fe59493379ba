"""Scenes of coasts, boats, waterfront cities and underwater life."""

from organizer.demo import animals, objects, plants
from organizer.demo.backdrops import (
    ACCENT_COLORS,
    DAY,
    DUSK,
    NIGHT,
    WHITE,
    SkyPalette,
    draw_hill,
    draw_particles,
    draw_ripples,
    draw_sea,
    draw_shore,
    draw_sky,
    draw_sun,
)
from organizer.demo.canvas import Canvas, add_alpha, mix_colors

_FACADE_COLORS = ("#e76f51", "#f4b860", "#2a9d8f", "#5b8fd1", "#d1495b", "#f2d0a4", "#8d6a9f")


def _draw_seascape(canvas: Canvas, palettes: tuple[SkyPalette, ...], horizon: float) -> SkyPalette:
    palette = draw_sky(canvas, palettes, horizon)
    is_sun_low = palette in DUSK
    x = draw_sun(
        canvas,
        palette,
        horizon - canvas.uniform(2, 16) if is_sun_low else 20,
        canvas.uniform(8, 14) if is_sun_low else 6,
    )
    island = canvas.transform(canvas.rng.choice((0, canvas.width)), horizon, canvas.uniform(0.6, 1.2), random_flip=True)
    island.fill_curve("-45,1 -45,1 -25,-7 -12,-5 2,-15 18,-6 45,1 45,1", palette.apply_haze(palette.shadow, 0.6))
    draw_sea(canvas, palette, horizon, None if palette in DAY else x)
    return palette


def draw_beach(canvas: Canvas) -> None:
    draw_shore(canvas, _draw_seascape(canvas, DAY, canvas.uniform(44, 54)), 76)


def draw_palms(canvas: Canvas) -> None:
    draw_beach(canvas)
    for x in canvas.sample_xs(2):
        plants.draw_palm(
            canvas.transform(x, canvas.uniform(88, 96), canvas.uniform(1.3, 2), random_flip=True), "#1e9160", "#6b4a32"
        )


def draw_parasols(canvas: Canvas) -> None:
    draw_beach(canvas)
    for x, size in zip(canvas.sample_xs(3), (0.9, 1.3, 2), strict=True):
        objects.draw_parasol(
            canvas.transform(x, 74 + size * 10, size, random_flip=True), canvas.rng.choice(ACCENT_COLORS)
        )


def draw_sunset(canvas: Canvas) -> None:
    palette = _draw_seascape(canvas, DUSK, canvas.uniform(58, 68))
    animals.draw_flock(canvas.transform(canvas.sample_x(0.2, 0.8), 26), palette.shadow)
    draw_hill(canvas, 96, 2.5, palette.shadow)
    for x in canvas.rng.sample((0.08, 0.2, 0.82, 0.93), canvas.rng.randint(1, 3)):
        tree = canvas.transform(x * canvas.width, 99, canvas.uniform(1.4, 2.3), random_flip=True)
        plants.draw_palm(tree, palette.shadow, palette.shadow)


def draw_regatta(canvas: Canvas) -> None:
    palette = _draw_seascape(canvas, DAY + DUSK[2:4], 56)
    count = canvas.rng.randint(2, 5)
    for index, x in enumerate(canvas.sample_xs(count), 1):
        size = 0.5 + 1.8 * (index / count) ** 2
        boat = canvas.transform(x * 0.8 + canvas.width * 0.1, 54 + size * 15, size)
        objects.draw_yacht(boat, objects.CREAM, canvas.rng.choice(ACCENT_COLORS), palette.shadow)


def draw_coast(canvas: Canvas) -> None:
    palette = _draw_seascape(canvas, DAY[:2] + DUSK + NIGHT, 66)
    cliff = canvas.transform(canvas.sample_x(0.3, 0.7), 76, canvas.uniform(1.3, 1.7), random_flip=True)
    cliff.fill_ellipse(-2, 10, 30, 1.4, add_alpha(WHITE, 0.5))
    cliff.fill_polygon(
        "-28,10 -21,4 -15,3 -10,-1 8,-1 12,4 18,5 24,10", mix_colors(palette.shadow, palette.middle, 0.2)
    )
    cliff.fill_polygon("3,-1 8,-1 12,4 18,5 24,10 -2,10 5,5", palette.shadow)
    objects.draw_lighthouse(cliff, canvas.rng.choice(("#e63946", "#e63946", "#27508a")))
    animals.draw_flock(canvas.transform(canvas.sample_x(), 24), WHITE)


def _draw_city(canvas: Canvas, palettes: tuple[SkyPalette, ...], max_height: float) -> SkyPalette:
    palette = draw_sky(canvas, palettes)
    draw_sun(canvas, palette, canvas.uniform(14, 24), canvas.uniform(5, 9))
    for haze, height, lit_fraction in ((0.65, 1, 0), (0.35, 0.9, 0.15), (0.05, 0.6, 0.5)):
        x = canvas.uniform(-6, 0)
        while x < canvas.width:
            width = canvas.rng.choice((6, 8, 10, 12))
            color = palette.apply_haze(palette.shadow, haze + canvas.uniform(0, 0.08))
            objects.draw_tower(
                canvas.transform(x, 74), width, max_height * height * canvas.uniform(0.35, 1), color, lit_fraction
            )
            x += width + canvas.uniform(0, 2)
    return palette


def draw_skyline(canvas: Canvas) -> None:
    palette = _draw_city(canvas, NIGHT + DUSK[:3], 48)
    canvas.draw_reflection(74, palette.water)
    draw_ripples(canvas, palette, 74)


def draw_bridge(canvas: Canvas) -> None:
    palette = _draw_city(canvas, DUSK + DAY[2:], 30)
    steel, top, span = mix_colors("#d8432f", palette.shadow, 0.15), canvas.uniform(18, 32), canvas.sample_x(0.5, 0.66)
    left = canvas.sample_x(0.12, 0.26)
    cable = [(x, 62 - (62 - top) * (2 * ((x - left) / span % 1) - 1) ** 2) for x in range(canvas.width + 1)]
    canvas.fill_polygon(cable + [(x, y + 1) for x, y in cable[::-1]], steel)
    for x, y in cable[::4]:
        canvas.draw_line([(x, y), (x, 65)], 0.25, steel)
    for pier in (left, left + span):
        canvas.fill_rect(pier - 1.6, top - 2, 3.2, 80, steel)
    canvas.fill_rect(0, 64, canvas.width, 2.4, steel)
    canvas.draw_reflection(74, palette.water)
    draw_ripples(canvas, palette, 74)


def draw_canal(canvas: Canvas) -> None:
    palette = draw_sky(canvas, DAY + DUSK[2:5])
    size = canvas.uniform(1, 1.35)
    colors = canvas.rng.sample(_FACADE_COLORS, len(_FACADE_COLORS)) * 2
    for index in range(int(canvas.width / 16 / size) + 2):
        objects.draw_townhouse(
            canvas.transform((index * 16.2 - 6) * size, 72, size), canvas.rng.randint(3, 4), colors[index]
        )
    canvas.fill_rect(0, 72, canvas.width, 2, palette.shadow)
    canvas.draw_reflection(74, palette.water)
    draw_ripples(canvas, palette, 74)


def draw_flamingos(canvas: Canvas) -> None:
    palette = _draw_seascape(canvas, DAY[1:] + DUSK[5:], 58)
    for x, size in zip(canvas.sample_xs(3), (1.1, 1.6, 2.3), strict=True):
        bird = canvas.transform(x * 0.8 + canvas.width * 0.1, 60 + size * 14, size, random_flip=True)
        bird.fill_ellipse(0, 0, 6, 0.7, add_alpha(palette.horizon, 0.4))
        animals.draw_flamingo(bird, canvas.rng.choice(("#ff8fab", "#ff7a94", "#ffa8b6")))


def draw_reef(canvas: Canvas) -> None:
    shallow = canvas.rng.choice(("#5fe0d8", "#58c7f3", "#8ae8c8"))
    canvas.fill_gradient(0, 100, (shallow, "#1187b5", "#0b3d75"))
    for x in canvas.sample_xs(4):
        canvas.fill_polygon([(x, 0), (x + 7, 0), (x + 42, 100), (x + 18, 100)], add_alpha(WHITE, 0.07))
    draw_hill(canvas, 80, 5, "#0d4a80", 14)
    for x in canvas.sample_xs(11):
        coral = canvas.transform(x, 98, canvas.uniform(0.6, 1.5))
        color = canvas.rng.choice(("#ff7b8a", "#c77dff", "#2ed3a0"))
        for slant in (-7, -3, 1, 6):
            coral.draw_line(
                [(0, 0), (slant, -5), (slant * 0.7, -10), (slant * 1.2, -canvas.uniform(13, 21))], 1.5, color
            )
    draw_hill(canvas, 96, 2, "#0a2c58", 9)
    draw_particles(canvas, 30, 0, 80, 1)
    colors = canvas.rng.sample(("#ff7b24", "#ffd23f", "#ff5d8f"), 2)
    for index, x in enumerate(canvas.sample_xs(7)):
        fish_canvas = canvas.transform(x, canvas.uniform(14, 66), 0.6 + index**2 / 22, random_flip=True)
        animals.draw_fish(fish_canvas, colors[index % 2])


def draw_deep_sea(canvas: Canvas) -> None:
    palette = canvas.rng.choice(NIGHT)
    canvas.fill_gradient(0, 100, (mix_colors(palette.middle, "#1187b5", 0.5), palette.middle, palette.zenith))
    draw_particles(canvas, 70, 0, 100, 0.5)
    for x, size in zip(canvas.sample_xs(4), (0.7, 1, 1.4, 2.2), strict=True):
        color = canvas.rng.choice(("#ff8fd0", "#b79cff", "#7fe7ff", "#ffb38a"))
        animals.draw_jellyfish(canvas.transform(x, canvas.uniform(24, 80 - size * 14), size), color)
