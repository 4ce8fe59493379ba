"""The hyperparameters of label prediction, grouped by step.

Each comment ends with the field's unit and valid range. The unit "score" is that of the classifiers, roughly log odds.
The defaults were tuned on the evaluation data sets.
"""

from dataclasses import dataclass

from organizer.cluster.topics.params import ProjectionParams


@dataclass(frozen=True)
class LabelFeatureParams:
    """Tag weighting, and the truncated SVD that gives the tag components."""

    idf_exponent: float = 0.4  # Applied to the IDF. At 1, rare tags dominate the subject. Exponent, [0, 1].
    count_discount: float = 0.99  # Subtracted from a tag's count, so that a unique tag weighs little. Photos, [0, 1).
    topic_weight: float = 0.3  # Value of the pseudo-tag for each topic that contains the photo. Tag value, [0, 1].
    topic_mean_weight: float = 0.5  # Weight of the topic's mean in a photo's embedding. Factor, >= 0.
    concept_weight: float = 0.4  # Value of the pseudo-tag for each concept of a tagged photo. Tag value, [0, 1].
    min_concept_score: float = 0.5  # Weaker concepts give no pseudo-tag. Score, [0, 1].
    max_components: int = 48  # Upper bound of the SVD's rank. Components, >= 1.
    component_factor: float = 2.6  # Upper bound of the rank, per sqrt(sample size). Factor, > 0.
    sample_size: int = 50_000  # Tagged items that the SVD is fitted on. Items, >= 1.
    oversampling: int = 10  # Extra columns in subspace iteration. Components, >= 0.
    iteration_count: int = 5  # Subspace iterations. Count, >= 1.


@dataclass(frozen=True)
class ExampleSelectionParams:
    """The comparison of a label's examples. "Similarity" is a cosine, centered so that random pairs give 0."""

    min_tag_similarity: float = 0.05  # Examples below this mean have no common subject. Similarity, [0, 1].
    min_embedding_similarity: float = 0.1  # The same for embeddings. Similarity, [0, 1].
    small_sample_size: int = 6  # With more examples, both bounds fall toward a half. Examples, >= 1.
    min_reference_count: int = 5  # Labels needed to show how alike this library's subjects are. Labels, >= 1.
    reference_tolerance: float = 0.25  # A label this far below their median similarity still passes. Similarity, >= 0.
    max_doubtful_size: int = 3  # That applies only up to this size. Examples, >= 2.
    min_feature_fraction: float = 0.3  # More examples than this must have tags or an embedding. Fraction, [0, 1).
    min_name_frequency: float = 0.005  # Needed by a name tag that no example has. Fraction of tagged items, [0, 1].
    inlier_similarity: float = 0.1  # An example with this sum over the others is never an outlier. Similarity, >= 0.
    inlier_ratio: float = 0.5  # Nor is one that reaches this much of the label's mean sum. Ratio, [0, 1].
    inlier_tolerance: float = 0.1  # Subtracted from that relative bound. Similarity, >= 0.


@dataclass(frozen=True)
class SelfTrainingParams:
    """The classifiers' weights and thresholds in each round of self-training."""

    round_count: int = 5  # Rounds, including the first, which has no pseudo-labels. Count, >= 1.
    first_vote_round: int = 2  # Zero-based index of the first round with tag votes. Round, >= 1.
    tag_score: float = 12.0  # Score of cosine 1 in tags and tag components together. Score, > 0.
    component_fraction: float = 0.2  # Part of that score given to the tag components. Fraction, [0, 1].
    embedding_score: float = 8.4  # Score of cosine 1 in embeddings. Score, >= 0.
    name_weight: float = 1.8  # Weight of the name tags, relative to all examples together. Factor, >= 0.
    full_name_support: float = 0.25  # Below this fraction of examples, the name's weight declines. Fraction, (0, 1].
    min_name_weight_fraction: float = 0.2  # With less weight left, the label counts as unnamed. Fraction, [0, 1].
    min_tag_seed_fraction: float = 0.4  # Part of a tag prototype reserved for examples and name. Fraction, [0, 1].
    min_embedding_seed_fraction: float = 0.2  # Part of an embedding prototype reserved for examples. Fraction, [0, 1].
    min_concept_support: float = 0.4  # Mean name score of examples minus that of rejections. Difference, (0, 1].
    name_concept_score: float = 3.0  # Score difference between matching the name's concept and not. Score, >= 0.
    prior_cosine: float = 0.7  # Expected cosine of a label without pseudo-labeled items. Cosine, [0, 1].
    prior_cosine_weight: float = 0.5  # Pseudo-count of that prior. Items, > 0.
    rejection_discount: float = 2.0  # Example weight is 1 / (1 + this * negative example count). Factor, >= 0.
    tag_threshold_ratio: float = 0.48  # Tag threshold, relative to the expected cosine. Ratio, >= 0.
    vote_threshold_ratio: float = 0.8  # Replaces `tag_threshold_ratio` in rounds with tag votes. Ratio, >= 0.
    embedding_threshold_ratio: float = 0.55  # Embedding threshold, relative to the expected cosine. Ratio, >= 0.
    single_example_factor: float = 1.1  # Raises thresholds for one example, which shows no spread. Factor, >= 1.
    vote_score: float = 1.3  # Score per unit of a tag's log(1 + count ratio). Score, >= 0.
    prior_odds_weight: float = 0.9  # Threshold increase per unit of log odds against the label. Score, >= 0.
    background_offset: float = 2.0  # Lowers the threshold, as the background still holds positives. Score, >= 0.


@dataclass(frozen=True)
class RegularizationParams:
    """Threshold increases that keep a label from spreading to unlabeled neighboring subjects."""

    strength_exponent: float = 2  # Applied to the unlabeled fraction of the library, giving strength. Exponent, >= 0.
    max_mean_margin: float = 9.0  # How far below the mean example an item may score and be accepted. Score, > 0.
    required_tag_odds: float = 0.05  # Prior odds that the label requires a tag shared by all examples. Odds, > 0.
    missing_tag_score: float = 3.0  # Penalty for lacking that tag, per unit of log odds. Score, >= 0.
    name_tag_factor: float = 6.0  # Multiplies the log odds if the tag is in the label's name. Factor, >= 1.
    max_log_odds: float = 3.0  # Bound of the sum over tags, since the tags of one shoot are correlated. Log odds, > 0.
    max_counted_examples: int = 8  # Bound of the odds' exponent, against overflow. Examples, >= 1.


@dataclass(frozen=True)
class MarginUpdateParams:
    """The least-squares step toward the user's positive and negative examples."""

    target_margin: float = 1.6  # Margin that an example should have on its side of the boundary. Score, >= 0.
    positive_weight: float = 0.4  # Positives also train the prototype, so they weigh less here. Factor, [0, 1].
    damping: float = 3.0  # Regularization of the step size. Factor, >= 0.
    component_weight: float = 0.25  # Update of the tag components, relative to the tags. Factor, >= 0.
    embedding_weight: float = 0.7  # Update of the embedding weights, relative to the tags. Factor, >= 0.
    discriminative_weight: float = 12.0  # Update of discriminative tags, relative to the tags. Factor, >= 0.
    positive_exponent: float = 8  # Applied to the fraction of positives that have a tag. Exponent, > 0.
    negative_exponent: float = 4  # Applied to the fraction of negatives that lack it. Exponent, > 0.


@dataclass(frozen=True)
class LabelParams:
    """All hyperparameters of `build_label_features`, and of the predictions made from its result."""

    nesting_tolerance: float = 1.0  # A nested label wins unless it scores this far below its ancestor. Score, >= 0.
    hysteresis: float = 1.5  # Margin by which a known photo must cross an unedited label's boundary. Score, >= 0.
    typicality_scale: float = 8.0  # Margin at which typicality is 0.88; it is 0.5 at margin 0. Score, > 0.
    projection: ProjectionParams = ProjectionParams()  # noqa: RUF009 (it is frozen)
    features: LabelFeatureParams = LabelFeatureParams()
    example_selection: ExampleSelectionParams = ExampleSelectionParams()
    self_training: SelfTrainingParams = SelfTrainingParams()
    regularization: RegularizationParams = RegularizationParams()
    margin_update: MarginUpdateParams = MarginUpdateParams()


DEFAULT_LABEL_PARAMS = LabelParams()
