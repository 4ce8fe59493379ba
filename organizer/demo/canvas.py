"""Drawing of flat shapes on an image that is 100 units high, with y increasing downward."""

from __future__ import annotations

import math
from collections.abc import Sequence
from copy import copy
from functools import cache
from random import Random

from PIL import Image, ImageColor, ImageDraw

Point = tuple[float, float]

_PIXELS_PER_UNIT = 6
_OVERSAMPLING = 2  # Pillow does not antialias; downsampling does.


def mix_colors(first: str, second: str, fraction: float) -> str:
    """Interpolate linearly from `first` to `second` by `fraction` in [0, 1]."""
    pairs = zip(ImageColor.getrgb(first)[:3], ImageColor.getrgb(second)[:3], strict=True)
    return "#" + "".join(f"{round(a + (b - a) * fraction):02x}" for a, b in pairs)


def add_alpha(color: str, opacity: float) -> str:
    return f"{color}{round(opacity * 255):02x}"


def parse_points(text: str) -> list[Point]:
    """Parse `text` such as "0,0 4,-2 8,0"."""
    return [(float(x), float(y)) for x, y in (pair.split(",") for pair in text.split())]


def smooth_curve(points: Sequence[Point], *, is_closed: bool = True) -> list[Point]:
    """Smooth `points` by Chaikin's corner cutting. A repeated point remains a sharp corner."""
    curve = list(points)
    for _ in range(3):
        edges = zip(curve, curve[1:] + curve[:1] if is_closed else curve[1:], strict=False)
        refined = [(x + (u - x) * t, y + (v - y) * t) for (x, y), (u, v) in edges for t in (0.25, 0.75)]
        curve = refined if is_closed else [curve[0], *refined, curve[-1]]
    return curve


class Canvas:
    """An image, a coordinate transform, and the random number generator for everything drawn on it."""

    def __init__(self, width: int, rng: Random) -> None:
        self.width = width
        self.rng = rng
        self._scale = float(_PIXELS_PER_UNIT * _OVERSAMPLING)
        self._image = Image.new("RGB", (round(width * self._scale), round(100 * self._scale)))
        self._draw = ImageDraw.Draw(self._image, "RGBA")
        self._origin = (0.0, 0.0)
        self._x_direction = 1

    def render_image(self) -> Image.Image:
        return self._image.reduce(_OVERSAMPLING)

    def uniform(self, low: float, high: float) -> float:
        return self.rng.uniform(low, high)

    def sample_x(self, low: float = 0, high: float = 1) -> float:
        """Return a random x between the fractions `low` and `high` of the width."""
        return self.width * self.uniform(low, high)

    def sample_xs(self, count: int) -> list[float]:
        """Return `count` stratified random x values across the width, in random order."""
        xs = [self.sample_x((slot + 0.25) / count, (slot + 0.75) / count) for slot in range(count)]
        return self.rng.sample(xs, count)

    def transform(self, x: float, y: float, scale: float = 1, *, random_flip: bool = False) -> Canvas:
        """Return a view of the same image with origin (x, y), scaled by `scale`, and optionally mirrored at random."""
        transformed = copy(self)
        transformed._origin = self._to_pixel((x, y))
        transformed._scale *= scale
        if random_flip:
            transformed._x_direction = self.rng.choice((1, -1))
        return transformed

    def fill_polygon(self, points: Sequence[Point] | str, color: str) -> None:
        self._draw.polygon([self._to_pixel(point) for point in _to_points(points)], color)

    def fill_curve(self, points: Sequence[Point] | str, color: str) -> None:
        self.fill_polygon(smooth_curve(_to_points(points)), color)

    def fill_rect(self, x: float, y: float, width: float, height: float, color: str) -> None:
        self._draw.rectangle(self._to_pixel_bounds(x, y, x + width, y + height), color)

    def fill_ellipse(self, x: float, y: float, half_width: float, half_height: float, color: str) -> None:
        self._draw.ellipse(
            self._to_pixel_bounds(x - half_width, y - half_height, x + half_width, y + half_height), color
        )

    def fill_circle(self, x: float, y: float, radius: float, color: str) -> None:
        self.fill_ellipse(x, y, radius, radius, color)

    def draw_line(self, points: Sequence[Point] | str, width: float, color: str) -> None:
        """Draw a smoothed line with round caps."""
        corners = _to_points(points)
        curve = smooth_curve(corners, is_closed=False) if len(corners) > 2 else corners
        thickness = max(1, round(width * self._scale))
        self._draw.line([self._to_pixel(point) for point in curve], color, thickness)
        if thickness > 4:
            for point in curve:
                self.fill_circle(*point, width * 0.48, color)

    def draw_petal(self, x: float, y: float, angle: float, length: float, width: float, color: str) -> None:
        """Draw a pointed leaf from (x, y) in the direction `angle`, in radians."""
        cos, sin = math.cos(angle), math.sin(angle)
        outline = ((0, 0), (0.55 * length, width), (length, 0), (length, 0), (0.55 * length, -width))
        self.fill_curve(
            [(x + along * cos - offset * sin, y + along * sin + offset * cos) for along, offset in outline], color
        )

    def fill_gradient(self, top: float, bottom: float, colors: Sequence[str]) -> None:
        """Fill the full width from `top` to `bottom` with a vertical gradient through `colors`."""
        first, last = round(top * self._scale), round(bottom * self._scale)
        for row in range(first, last, 4):
            stop, fraction = divmod((row - first) / (last - first) * (len(colors) - 1), 1)
            color = mix_colors(colors[int(stop)], colors[int(stop) + 1], fraction)
            self._image.paste(color, (0, row, self._image.width, row + 4))

    def draw_glow(self, x: float, y: float, radius: float, color: str) -> None:
        left, top, right, _ = map(round, self._to_pixel_bounds(x - radius, y - radius, x + radius, y + radius))
        mask = _build_glow_mask().resize((right - left, right - left), Image.Resampling.NEAREST)
        self._image.paste(color, (left, top), mask)

    def draw_reflection(self, shore_y: float, tint: str) -> None:
        """Mirror the image above `shore_y` into the area below it, and overlay `tint`."""
        row = round(shore_y * self._scale)
        above = self._image.crop((0, max(0, 2 * row - self._image.height), self._image.width, row))
        self._image.paste(above.transpose(Image.Transpose.FLIP_TOP_BOTTOM), (0, row))
        self.fill_rect(0, shore_y, self.width, 100, add_alpha(tint, 0.4))

    def _to_pixel(self, point: Point) -> Point:
        return self._origin[0] + point[0] * self._scale * self._x_direction, self._origin[1] + point[1] * self._scale

    def _to_pixel_bounds(
        self, left: float, top: float, right: float, bottom: float
    ) -> tuple[float, float, float, float]:
        (x, y), (u, v) = self._to_pixel((left, top)), self._to_pixel((right, bottom))
        return min(x, u), min(y, v), max(x, u), max(y, v)


def _to_points(points: Sequence[Point] | str) -> Sequence[Point]:
    return parse_points(points) if isinstance(points, str) else points


@cache
def _build_glow_mask() -> Image.Image:
    # Pillow's gradient reaches 180 at the middle of an edge.
    distance = Image.radial_gradient("L").resize((512, 512), Image.Resampling.BILINEAR)
    return distance.point(lambda value: round(200 * max(0, 1 - value / 180) ** 2))
