"""Arithmetic on EXIF orientations, 1 to 8, each of which maps the stored image to the upright one."""

TRANSPOSED_ORIENTATIONS = (5, 6, 7, 8)
_X_FLIPPED_ORIENTATIONS, _Y_FLIPPED_ORIENTATIONS = (2, 3, 6, 7), (3, 4, 7, 8)
_ASYMMETRIC_RECTANGLE = (0.125, 0.25, 0.0, 0.0)


def orient_rectangle(rectangle: tuple[float, ...], orientation: int) -> tuple[float, ...]:
    """Map (left, top, width, height), in fractions of the stored image, to the upright image."""
    left, top, width, height = rectangle
    if orientation in TRANSPOSED_ORIENTATIONS:
        left, top, width, height = top, left, height, width
    left = 1 - left - width if orientation in _X_FLIPPED_ORIENTATIONS else left
    top = 1 - top - height if orientation in _Y_FLIPPED_ORIENTATIONS else top
    return round(left, 4), round(top, 4), round(width, 4), round(height, 4)


def find_relative_orientation(applied: int, target: int) -> int:
    """Return the orientation that has the effect of `target` on an image to which `applied` has been applied."""
    current, expected = (orient_rectangle(_ASYMMETRIC_RECTANGLE, orientation) for orientation in (applied, target))
    return next(orientation for orientation in range(1, 9) if orient_rectangle(current, orientation) == expected)
