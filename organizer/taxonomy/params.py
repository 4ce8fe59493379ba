"""Hyperparameters of the topic tree."""

from dataclasses import dataclass

AUTO_VIGILANCE = 0.6  # The position of the slider that shows every kind and part that is large enough.
MIN_TRUE_SCORE = 0.5  # From this score on, a concept counts as true of a photo.


@dataclass(frozen=True)
class PlacementParams:
    """Parameters of the assignment of clusters and photos to concepts. Scores are those of `ConceptEvidence`."""

    backdrop_weight: float = 0.78  # Of a backdrop that competes with a subject. Factor, (0, 1].
    prevalence_exponent: float = 0.3  # Favors the branch that describes more of the library. Exponent, >= 0.
    min_inherited_score: float = 0.1  # Below this mean, a subcluster leaves its parent's topic. Score, [0, 0.5].
    min_own_score: float = 0.9  # A photo enters a topic without its cluster from this on. Score, [0.5, 1].
    max_absent_score: float = 0.02  # Below this, a photo can leave its cluster's topic. Score, [0, 0.5].
    max_sparse_keyword_count: int = 4  # With no more keywords, a photo leaves a backdrop for a subject. Count, >= 0.
    min_subject_share: float = 0.2  # A backdrop with fewer subjects is itself the topic. Fraction, [0, 1].
    min_containment: float = 2 / 3  # A term is a kind of a topic that has this much of its photos. Fraction, (0.5, 1].
    min_diversity: float = 1.5  # Photos with many tags and less diversity were tagged in one batch. Tag sets, >= 1.
    max_diversity: float = 3  # More diversity does not make a tag a better name. Tag sets, >= `min_diversity`.
    min_tag_share: float = 0.1  # Of its parent, for a topic named by a tag to show at Auto. Fraction, [0, 1].
    min_sight_share: float = 0.05  # The same under a place, which can have many sights. Fraction, [0, 1].
    min_lowercase_tag_size: int = 25  # The same under a subject, unless the tag is a proper noun. Photos, >= 0.


@dataclass(frozen=True)
class TopicCutParams:
    """Parameters that select the topics shown at each vigilance."""

    min_auto_size: int = 4  # Photos, >= MIN_PHOTOS.
    auto_size_factor: float = 0.08  # The minimum size at Auto, per sqrt(photo_count). Factor, >= 0.
    max_node_factor: float = 10  # Topics beyond those of Auto, per sqrt(photo_count). Factor, > 0.
    max_broadest_count: int = 13  # Top-level topics at vigilance 0. Nodes, [2, MAX_BRANCHES).
    min_dominant_share: float = 0.9  # A topic with this much of the photos divides nothing. Fraction, (0.5, 1].
