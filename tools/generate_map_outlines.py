"""Generate `resources/geo/outlines.npz`. The README in that directory lists the inputs and how to get them."""

import argparse
from pathlib import Path

import numpy as np
import shapefile
import shapely

from organizer.geo.coordinates import to_mercator
from organizer.geo.outlines import DETAIL_LEVELS, UNITS_PER_WORLD

OUTPUT_PATH = Path(__file__).resolve().parents[1] / "resources" / "geo" / "outlines.npz"
TOLERANCE_PIXELS = 0.6
# Per layer: the file, the first and last level with new vertices, and the extent in pixels from which a line is shown.
LAYERS = {
    "land": ("physical/ne_10m_land", 10, 16, 1.5),
    "urban": ("cultural/ne_10m_urban_areas", 14, 15, 8),
    "rivers": ("physical/ne_10m_rivers_lake_centerlines", 14, 15, 0),
    "lakes": ("physical/ne_10m_lakes", 10, 16, 4),
    "borders": ("cultural/ne_10m_admin_0_boundary_lines_land", 10, 16, 0),
}


def read_lines(path):
    """Return each ring or line of a shapefile as integer vertices."""
    reader = shapefile.Reader(path)
    shapes = (shape for shape in reader.iterShapes() if shape.points)
    parts = [part for shape in shapes for part in np.split(np.array(shape.points), shape.parts[1:]) if len(part) > 1]
    if reader.shapeType == shapefile.POLYLINE:  # Simplification keeps both ends of each of the many short segments.
        parts = map(shapely.get_coordinates, shapely.get_parts(shapely.line_merge(shapely.MultiLineString(parts))))
    return [np.rint(to_mercator(part[:, ::-1]) * UNITS_PER_WORLD) for part in parts]


def compute_min_levels(vertices, first_level, last_level, min_extent_pixels):
    """Return per vertex the first level that has it, or `DETAIL_LEVELS.stop` if none has."""
    min_levels = np.full(len(vertices), DETAIL_LEVELS.stop, np.uint8)
    line = shapely.linestrings(np.column_stack([vertices, np.arange(len(vertices))]))  # z carries the vertex index.
    for level in range(last_level, first_level - 1, -1):
        units_per_pixel = UNITS_PER_WORLD / 2**level
        if np.ptp(vertices, axis=0).max() < min_extent_pixels * units_per_pixel:
            break
        line = shapely.simplify(line, TOLERANCE_PIXELS * units_per_pixel, preserve_topology=False)
        indices = shapely.get_coordinates(line, include_z=True)[:, 2].astype(int)
        min_levels[[0, *indices, -1]] = level
    return min_levels


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="the directory with Natural Earth's physical/ and cultural/")
    directory, arrays = parser.parse_args().directory, {}
    for name, (file_name, *limits) in LAYERS.items():
        lines = read_lines(directory / file_name)
        min_levels = np.concatenate([compute_min_levels(line, *limits) for line in lines])
        is_kept = min_levels < DETAIL_LEVELS.stop
        arrays[f"{name}_deltas"] = np.diff(np.concatenate(lines)[is_kept].T, prepend=0).astype(np.int32, order="C")
        arrays[f"{name}_levels"] = min_levels[is_kept]
        arrays[f"{name}_starts"] = np.concatenate([np.arange(len(line)) == 0 for line in lines])[is_kept]
    np.savez_compressed(OUTPUT_PATH, **arrays)


if __name__ == "__main__":
    main()
