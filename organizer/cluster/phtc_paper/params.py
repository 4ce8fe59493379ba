"""The hyperparameters of PHTC as published. Each comment ends with the field's unit and valid range."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PhtcParams:
    """All hyperparameters of `paper.build_phtc_tree` other than the vigilance."""

    choice_alpha: float = 0.01  # The choice parameter of eq. 1. Tags, > 0.
    key_tag_count: int = 5  # Highest-weighted tags that represent a category in eq. 10. Tags, >= 1.
    root_count: int = 19  # Top-level nodes at which merging stops, unless the caller gives a number. Nodes, >= 1.
    # Taken literally, eq. 13 adds a third child to a node only on an exact tie.
    adoption_tolerance: float = 0.1  # How far below the node's first merge a later one may be. Fraction, [0, 1).


DEFAULT_PHTC_PARAMS = PhtcParams()
