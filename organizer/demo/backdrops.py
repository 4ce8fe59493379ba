"""Palettes, and the sky, terrain and water of the scenes."""

import math
from collections.abc import Callable
from typing import NamedTuple

from organizer.demo.canvas import Canvas, Point, add_alpha, mix_colors

WHITE = "#ffffff"
ACCENT_COLORS = ("#ef476f", "#ffb703", "#06b6a4", "#3a86ff", "#fb6f3b", "#9b5de5", "#e63946")


class SkyPalette(NamedTuple):
    """The colors of the sky from zenith to horizon, the sun, the water and the darkest shadow."""

    zenith: str
    middle: str
    horizon: str
    sun_color: str
    water: str
    shadow: str

    def apply_haze(self, color: str, haze: float) -> str:
        """Blend `color` toward the sky color by `haze` in [0, 1]."""
        return mix_colors(color, mix_colors(self.middle, self.horizon, 0.45), haze)


DAY = (
    SkyPalette("#2f8fdd", "#7cc6f2", "#e3f6fb", "#fffbe0", "#1287b8", "#17405c"),
    SkyPalette("#3cb4c9", "#9be0dc", "#fdf3d0", "#fffdf0", "#0fa3ad", "#14484f"),
    SkyPalette("#5a8fe0", "#b0cdf5", "#ffeadb", "#fff7dc", "#2f74c0", "#22365e"),
    SkyPalette("#79bfc9", "#f1e6c3", "#ffd39a", "#fffaf0", "#2a9d9f", "#26464f"),
)
DUSK = (
    SkyPalette("#3d2c72", "#e2597c", "#ffc371", "#fff3c4", "#4a2f73", "#1f1238"),
    SkyPalette("#c9384f", "#f9844a", "#ffe08a", "#fffbe3", "#8c2a4d", "#33102b"),
    SkyPalette("#24507f", "#e58f84", "#ffdca0", "#fff6d6", "#24486e", "#13203c"),
    SkyPalette("#7568c4", "#f2a0bd", "#ffe3c2", "#fffaf0", "#6257a8", "#2c2557"),
    SkyPalette("#f08a4b", "#fbbf5d", "#fff0b8", "#fffef2", "#b9553c", "#451c24"),
    SkyPalette("#155e75", "#6fb3a8", "#ffd58a", "#fff6d8", "#14566b", "#0c2733"),
)
NIGHT = (
    SkyPalette("#070d2b", "#182a63", "#4468ad", "#fdf6d8", "#101d4a", "#060a1f"),
    SkyPalette("#130a33", "#3b2170", "#b0548f", "#fff1dc", "#23134d", "#0b0620"),
    SkyPalette("#04182b", "#0b3f5c", "#2b8c96", "#f2fbe8", "#082c44", "#03101c"),
)


def draw_sky(canvas: Canvas, palettes: tuple[SkyPalette, ...], horizon: float = 70) -> SkyPalette:
    """Draw a sky in one of `palettes`, with stars at night and clouds otherwise, and return that palette."""
    palette = canvas.rng.choice(palettes)
    canvas.fill_gradient(0, horizon, palette[:3])
    canvas.fill_rect(0, horizon, canvas.width, 100, palette.horizon)
    if palette in NIGHT:
        draw_particles(canvas, 170, 0, horizon, 0.3)
    for x in canvas.sample_xs(0 if palette in NIGHT else canvas.rng.randint(1, 4)):
        cloud = canvas.transform(x, canvas.uniform(10, horizon * 0.55), canvas.uniform(0.7, 1.5), random_flip=True)
        if palette in DAY:
            cloud.fill_curve(
                "-13,0 -13,0 -12,-4 -7,-4 -7,-4 -6,-10 2,-10 3,-5 3,-5 8,-7 10,-3 10,-3 14,-3 14,0 14,0", WHITE
            )
        else:
            cloud.fill_curve("-22,0 -8,-1.6 -2,-4 8,-2 24,0 4,1", add_alpha(palette.horizon, 0.45))
            cloud.fill_curve("-6,4 8,2 30,4 10,5", add_alpha(palette.horizon, 0.3))
    return palette


def draw_particles(canvas: Canvas, count: int, top: float, bottom: float, max_radius: float) -> None:
    """Draw `count` white dots between `top` and `bottom`, as stars, snowflakes or bubbles."""
    for _ in range(count):
        color = add_alpha(WHITE, canvas.uniform(0.35, 0.95))
        canvas.fill_circle(
            canvas.sample_x(), canvas.uniform(top, bottom), max_radius * canvas.uniform(0.5, 1) ** 2, color
        )


def draw_sun(canvas: Canvas, palette: SkyPalette, y: float, radius: float) -> float:
    """Draw the sun, or the moon at night, and return its x."""
    x = canvas.sample_x(0.22, 0.78)
    canvas.draw_glow(x, y, 22 + radius * 1.6, palette.sun_color)
    if palette not in DAY:  # By day only the glow is drawn, since a disk would cover the clouds.
        canvas.fill_circle(x, y, radius, palette.sun_color)
    if palette in NIGHT:
        for right, down, size in ((-0.35, -0.3, 0.2), (0.3, 0.25, 0.27), (-0.25, 0.5, 0.12), (0.35, -0.45, 0.1)):
            canvas.transform(x, y, radius).fill_circle(right, down, size, add_alpha(palette.middle, 0.13))
    return x


def draw_hill(
    canvas: Canvas, base_y: float, amplitude: float, color: str, x_scale: float = 22
) -> Callable[[float], float]:
    """Draw sinusoidal terrain down to the bottom edge, and return the function from x to its surface y."""
    phase, harmonic_phase = canvas.uniform(0, 7), canvas.uniform(0, 7)

    def get_surface_y(x: float) -> float:
        return base_y + amplitude * (
            math.sin(x / x_scale + phase) + 0.35 * math.sin(x * 2.3 / x_scale + harmonic_phase)
        )

    canvas.fill_polygon(
        [*((x, get_surface_y(x)) for x in range(canvas.width + 1)), (canvas.width, 101), (0, 101)], color
    )
    return get_surface_y


def draw_hills(canvas: Canvas, palette: SkyPalette, color: str, top: float, bottom: float) -> Callable[[float], float]:
    """Draw four hills with haze increasing by distance, and return the surface function of the nearest."""
    for layer in range(3):
        draw_hill(
            canvas, top + (bottom - top) * layer / 3, 4 - layer * 0.6, palette.apply_haze(color, 0.72 - layer * 0.24)
        )
    return draw_hill(canvas, bottom, 1.5, color, 35)


def draw_mountains(
    canvas: Canvas, palette: SkyPalette, base: float, height: float, haze: float, *, has_snow: bool = True
) -> None:
    """Draw a range of faceted mountains, lit from the left."""
    rock = palette.apply_haze(mix_colors(palette.shadow, palette.water, 0.4), haze)
    for x in canvas.sample_xs(max(2, round(canvas.width / height * 1.1))):
        peak = canvas.transform(x, base, height * canvas.uniform(0.065, 0.1))
        left, right, spine = (_sample_slope(canvas, slant) for slant in (-1.15, 1.15, 0.15))
        peak.fill_polygon([*left[::-1], *right], mix_colors(rock, palette.horizon, 0.18))
        peak.fill_polygon([*spine[::-1], *right], rock)
        if has_snow:
            lower_edge = [(-2.2, -7.1), (-1.9, -5.6), (-0.7, -6.9)]
            peak.fill_polygon([*left[:3], *lower_edge, *spine[2::-1]], mix_colors(WHITE, palette.horizon, 0.3))
            peak.fill_polygon(
                [*right[:3], (2.2, -6.9), (1.6, -5.5), *spine[2::-1]], mix_colors(WHITE, palette.zenith, 0.38)
            )
    canvas.fill_rect(0, base, canvas.width, 100, rock)


def _sample_slope(canvas: Canvas, slant: float) -> list[Point]:
    return [(0, -10), *((slant * drop + canvas.uniform(-0.5, 0.5), drop - 10) for drop in (1.8, 3.6, 5.5, 7.5, 10.1))]


def draw_sea(canvas: Canvas, palette: SkyPalette, horizon: float, sun_x: float | None = None) -> None:
    canvas.fill_gradient(
        horizon,
        100,
        (mix_colors(palette.water, palette.middle, 0.5), palette.water, mix_colors(palette.water, palette.shadow, 0.4)),
    )
    draw_ripples(canvas, palette, horizon)
    if sun_x is not None:
        for row in range(16):
            y = horizon + 0.7 + row**1.25
            length = canvas.uniform(4, 9) + row * 0.3
            canvas.fill_ellipse(
                sun_x + canvas.uniform(-3, 3),
                y,
                length,
                0.3 + row * 0.02,
                add_alpha(palette.sun_color, 0.8 - row * 0.04),
            )


def draw_ripples(canvas: Canvas, palette: SkyPalette, horizon: float) -> None:
    for _ in range(34):
        depth = canvas.uniform(0.03, 1)
        y = horizon + depth * (100 - horizon)
        canvas.fill_ellipse(canvas.sample_x(), y, 2 + depth * 7, 0.1 + depth * 0.2, add_alpha(palette.horizon, 0.3))


def draw_shore(canvas: Canvas, palette: SkyPalette, base_y: float) -> None:
    """Draw shallow water, foam and sand in front of a sea."""
    sand = mix_colors("#f7dfae", palette.middle, 0 if palette in DAY else 0.3)
    draw_hill(canvas, base_y - 6, 1.2, add_alpha("#7ff0dd", 0.4), 13)
    draw_hill(canvas, base_y - 2.5, 1.2, mix_colors(WHITE, palette.horizon, 0.3), 9)
    draw_hill(canvas, base_y, 1, mix_colors(sand, "#c99a62", 0.3), 16)
    draw_hill(canvas, base_y + 3, 1.2, sand, 24)
