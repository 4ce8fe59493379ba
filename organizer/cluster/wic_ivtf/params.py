"""The hyperparameters of WIC-IVTF. Each comment ends with the field's unit and valid range."""

from dataclasses import dataclass


@dataclass(frozen=True)
class WicIvtfParams:
    """All hyperparameters of `wic_ivtf.cluster_photos` other than the number of clusters."""

    use_cooccurrence: bool = True  # Whether eq. 4 is applied to tags. False is the paper's "-TG" variant.
    max_tag_frequency: float = 0.9  # A more frequent tag is dropped. Fraction of tagged photos, (0, 1].
    restart_count: int = 5  # Random initializations, of which the best is kept. Count, >= 1.
    warm_up_rounds: int = 10  # Leave-one-out rounds before the paper's rounds. Rounds, >= 0.
    max_rounds: int = 50  # Upper bound of the paper's rounds in one restart. Rounds, >= 1.
    sample_size: int = 4000  # Photos on which the restarts run. Photos, >= the number of clusters.
    full_data_rounds: int = 3  # Rounds that then add the other photos, and the tags outside the sample. Rounds, >= 1.
    em_steps: int = 5  # Iterations that estimate the cluster priors. Count, >= 0.
    em_sample_size: int = 1000  # Photos that EM uses; it estimates only one number per cluster. Photos, >= 1.


DEFAULT_WIC_IVTF_PARAMS = WicIvtfParams()
