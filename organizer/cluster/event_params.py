"""The hyperparameters of event segmentation. Each comment ends with the field's unit and valid range."""

from dataclasses import dataclass

_HOUR = 3600
SECONDS_PER_DAY = 24 * _HOUR


@dataclass(frozen=True)
class EventParams:
    """All hyperparameters of `events.build_event_tree`. Pairs are interpolated geometrically by the vigilance."""

    day_start_seconds: int = 4 * _HOUR  # Earlier photos belong to the previous day. Seconds after midnight, [0, 86400).
    max_event_days: int = 23  # A longer run is cut; three weeks and their weekends fit. Days, >= 1.
    broadest_gap_seconds: int = 14 * SECONDS_PER_DAY  # Time gap that ends an event at vigilance 0. Seconds, > 0.
    finest_gap_seconds: int = 2 * _HOUR  # Time gap that ends an event at vigilance 1. Seconds, >= min_gap_seconds.
    occasion_vigilance: float = 0.35  # Of the events that labels follow; a gap of 2.3 days. Vigilance, [0, 1].
    min_gap_seconds: int = _HOUR  # Shortest gap at which a long or sparse run is cut. Seconds, > 0.
    gap_step_count: int = 32  # Thresholds tried from the broadest gap down to the shortest. Count, >= 2.
    min_break_seconds: int = _HOUR // 3  # Shortest gap between the parts of one day. Seconds, > 0.
    distance_scale_km: float = 25  # Each such distance traveled adds the time gap once more. Kilometers, > 0.
    max_distance_factor: float = 10  # Upper bound of those additions. Multiples of the gap, >= 0.
    broadest_leaf_size: int = 1000  # A larger event is subdivided at vigilance 0. Photos, >= finest_leaf_size.
    finest_leaf_size: int = 30  # A larger event is subdivided at vigilance 1. Photos, >= 1.
    max_leaf_fraction: float = 0.5  # So is a larger one, above finest_leaf_size. Fraction of dated photos, (0, 1].
    max_unassigned_fraction: float = 0.05  # Photos that may stay outside all nodes. Fraction of dated photos, [0, 1].
    max_direct_photos: int = 30  # With more beside its children, a node tries a coarser period. Photos, >= 0.


DEFAULT_EVENT_PARAMS = EventParams()
