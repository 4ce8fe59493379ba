"""The hyperparameters of the default topic method, grouped by step.

Each comment ends with the field's unit and valid range. The defaults were tuned on the evaluation data sets.
"""

from dataclasses import dataclass

from organizer.cluster.types import MAX_BRANCHES


@dataclass(frozen=True)
class ProjectionParams:
    """The whitened PCA projection of embeddings, which topics and labels share."""

    sample_size: int = 8192  # Embeddings that the PCA is fitted on. Photos, >= 2.
    max_components: int = 64  # Upper bound of the output width. Components, >= 1.
    min_components: int = 8  # Output width for a small library, if its rank allows. Components, >= 1.
    photos_per_component: int = 8  # With fewer, the minor components describe single photos. Photos, >= 1.
    shrinkage_photos: float = 75  # At about this sample size, minor components are barely whitened. Photos, >= 0.


@dataclass(frozen=True)
class ChannelParams:
    """The preprocessing and weighting of the tag and embedding channels."""

    # A tag is common if it is on more than common_tag_fraction * photo_count + common_tag_offset photos.
    common_tag_fraction: float = 0.03  # Fraction of photos, [0, 1].
    common_tag_offset: float = 15  # Photos, >= 0.
    compared_tag_count: int = 500  # Most frequent tags, with which a common tag is correlated. Tags, >= 1.
    min_strength_ratio: float = 0.8  # Tags weaker than this, relative to a common tag, are skipped. Ratio, [0, 1].
    chi_squared_offset: float = 6  # Subtracted per tag pair; independent tags seldom exceed it. Chi-squared, >= 0.
    downweight_exponent: float = 2  # Applied to a common tag's weight. Exponent, >= 0.
    max_neighbors: int = 15  # Upper bound of the neighbors averaged in smoothing. Photos, >= 1.
    min_neighbors: int = 2  # Neighbors averaged in the smallest sample. Photos, >= 1.
    photos_per_neighbor: int = 12  # Sample photos for each further neighbor. Photos, >= 1.
    full_weight_cosine: float = 0.2  # Mean cosine within anchor clusters that gives embedding weight 1. Cosine, (0, 1].
    embedding_weight_exponent: float = 2  # Applied to the embedding weight below that cosine. Exponent, >= 0.
    embedding_match_exponent: float = 3  # Scales the cosine of mean embeddings to match eq. 2. Exponent, > 0.


@dataclass(frozen=True)
class SeedingParams:
    """Greedy seed selection."""

    smoothing_photos: float = 12.0  # Pseudo-count that pulls co-occurrence toward the tag prior. Photos, > 0.
    lift_weight: float = 0.5  # Weight of the lift, against 1, inside the logarithm. Fraction, [0, 1).
    min_cosine: float = 0.5  # Cosine above which one embedding starts to cover another. Cosine, [0, 1).
    min_gain: float = 2.0  # Gain that every seed needs. Photos, > 0.
    photos_per_extra_gain: float = 200  # Photos per extra unit of gain, against chance co-occurrence. Photos, > 0.
    max_extra_gain: float = 2  # Upper bound of that extra gain. Photos, >= 0.
    max_tag_pairs: int = 30_000_000  # Seeding samples beyond this: 300,000 photos with ten tags. Tag pairs, >= 1.


@dataclass(frozen=True)
class AssignmentParams:
    """Batch reassignment of photos to clusters. The unit "score" is that of the photo-to-cluster score."""

    max_passes: int = 4  # Passes over all photos. Count, >= 1.
    lift_weight: float = 0.5  # Factor of the lift in log(1 + factor * lift). Factor, > 0.
    smoothing_photos: float = 5.0  # Pseudo-count added to the cluster size in tag probabilities. Photos, > 0.
    anchor_bonus: float = 1.3  # Added if the photo has the cluster's anchor tag. Score, >= 0.
    exclusivity_weight: float = 0.5  # Lowers the bonus of an anchor that is seldom a photo's only one. Score, >= 0.
    min_anchor_strength: float = 0.5  # Tag value above which an anchor counts for exclusivity. Tag value, [0, 1).
    embedding_score: float = 2.5  # Score of cosine 1 for a tagged photo at embedding weight 1. Score, >= 0.
    untagged_embedding_score: float = 6.0  # Score of cosine 1 for an untagged photo. Score, >= 0.


@dataclass(frozen=True)
class LinkageParams:
    """Average linkage on cluster relevance."""

    duplicate_relevance: float = 0.6  # Clusters this relevant to each other become one. Relevance, [0, 1].
    sibling_relevance: float = 0.4  # These share a parent at every vigilance. Relevance, [0, duplicate_relevance].
    connected_relevance: float = 0.5  # Lower bound for clusters connected in the k-NN graph. Relevance, [0, 1].
    weak_relevance: float = 0.15  # Below it, small clusters merge first, to prevent chaining. Relevance, [0, 1].
    priority_offset: float = 0.02  # Added to each relevance, so that size also orders pairs at 0. Relevance, > 0.
    max_baseline_relevance: float = 0.1  # Any median relevance above this is subtracted. Relevance, [0, 1).
    full_baseline_clusters: int = 7  # Fewer clusters may all be similar, so less is subtracted. Clusters, >= 3.


@dataclass(frozen=True)
class ConnectivityParams:
    """Connectivity of root clusters in the k-nearest-neighbor graph of embeddings."""

    sample_size: int = 2048  # Vertices of the graph. Photos, >= 1.
    neighbor_count: int = 40  # Edges per vertex. Photos, >= 1.
    min_cross_link_ratio: float = 0.35  # Links to another cluster per internal link that connect the two. Ratio, > 0.
    size_penalty_exponent: float = 0.25  # Keeps a much larger cluster from absorbing all others. Exponent, >= 0.
    min_embedding_weight: float = 0.5  # Below it, the step is skipped: neighbors are arbitrary. Weight, [0, 1].


@dataclass(frozen=True)
class LevelParams:
    """The partitioning of one level of the hierarchy."""

    min_gain_fraction: float  # Gain that a seed needs. Fraction of photos, [0, 1].
    max_seeds: int  # Seeds per channel. Count, >= 1.
    max_tag_frequency: float  # A more frequent tag is not an anchor. Fraction of photos, (0, 1].
    sample_size: int  # Embeddings used for smoothing and as seed candidates. Photos, >= 1.
    min_score: float  # A photo without a cluster's anchor must exceed this to join it. Score, >= 0.
    size_prior_weight: float  # Bonus per unit of log(cluster size + 1). Score, >= 0.


@dataclass(frozen=True)
class HierarchyParams:
    """Recursive partitioning. A cluster is split from max(min_split_size, sqrt(photo_count) / split_size_divisor)."""

    inner_level_count: int = 2  # Recursions below the root clusters. Levels, >= 0.
    min_split_size: int = 8  # Smallest cluster that is split in a small library. Photos, >= 1.
    split_size_divisor: float = 6  # A lower value avoids more tiny nodes in a large library. Divisor, > 0.


@dataclass(frozen=True)
class CutParams:
    """The selection of tree nodes from the hierarchy. "Vigilance" is the slider's value; "match" is eq. 2."""

    auto_match: float = 0.95  # Match threshold of Auto. Match, [0, 1].
    min_auto_vigilance: float = 0.3  # Lower bound of Auto. Vigilance, (0, max_auto_vigilance].
    max_auto_vigilance: float = 0.85  # Upper bound of Auto. Vigilance, [min_auto_vigilance, 1).
    vigilance_exponent: float = 2  # Vigilance v shows the fraction v ** exponent of the candidates. Exponent, > 0.
    smoothing_photos: float = 15  # With sqrt(photo_count), the pseudo-count that pulls a match toward 1. Photos, >= 0.
    max_parent_fraction: float = 0.9  # A cluster with this much of its parent is never a node. Fraction, (0, 1].
    max_node_factor: float = 10  # Nodes below the top level, per sqrt(photo_count). Factor, > 0.
    auto_merge_relevance: float = 0.3  # At Auto, root clusters this relevant always merge. Relevance, [0, 1].
    min_auto_merge_relevance: float = 0.1  # These merge while over sqrt(photo_count) nodes remain. Relevance, [0, 1].
    min_auto_top_nodes: int = 2  # Lower bound of the top level at Auto. Nodes, [1, max_auto_top_nodes].
    max_auto_top_nodes: int = 28  # Upper bound of the top level at Auto. Nodes, [1, max_finest_top_nodes].
    max_broadest_top_nodes: int = 6  # Upper bound at vigilance 0. Nodes, >= 1.
    max_finest_top_nodes: int = MAX_BRANCHES - 1  # At vigilance 1; one is left for residuals. Nodes, <= MAX_BRANCHES.


@dataclass(frozen=True)
class TopicParams:
    """All hyperparameters of `topics.fit_topic_model` and `topics.cut_tree`."""

    # Weak tags are often the only link between two people's words for one subject, so this raises them.
    tag_strength_exponent: float = 0.5  # Applied to the tag matrix. Exponent, (0, 1].
    projection: ProjectionParams = ProjectionParams()
    channels: ChannelParams = ChannelParams()
    seeding: SeedingParams = SeedingParams()
    assignment: AssignmentParams = AssignmentParams()
    linkage: LinkageParams = LinkageParams()
    connectivity: ConnectivityParams = ConnectivityParams()
    # Any root cluster is better for a photo than none, but a doubtful subcluster is worse than its parent.
    root_level: LevelParams = LevelParams(
        min_gain_fraction=0.008,
        max_seeds=150,
        max_tag_frequency=0.9,
        sample_size=2048,
        min_score=0.0,
        size_prior_weight=0.3,
    )
    inner_level: LevelParams = LevelParams(
        min_gain_fraction=0.02,
        max_seeds=MAX_BRANCHES,
        max_tag_frequency=0.55,
        sample_size=512,
        min_score=1.0,
        size_prior_weight=0.0,
    )
    hierarchy: HierarchyParams = HierarchyParams()
    cut: CutParams = CutParams()


DEFAULT_TOPIC_PARAMS = TopicParams()
