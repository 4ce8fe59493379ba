"""The reference methods, implemented as their papers specify, for comparison with the default method."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, get_args

from organizer.errors import OrganizerError
from organizer.jobs import Job
from organizer.model.settings import Method

if TYPE_CHECKING:
    from organizer.cluster.types import ClusterTree
    from organizer.hierarchy.label_assignment import LabelAssignment
    from organizer.hierarchy.partitioners import DescriptorLoader
    from organizer.indexing.index import Index


@dataclass(frozen=True)
class ReferenceMethod:
    method: Method
    cluster_count: int | None
    seed: int
    use_pixels: bool

    def __post_init__(self) -> None:
        from organizer.cluster.wic_ivtf.model import MAX_CLUSTERS

        if self.method not in get_args(Method):
            raise OrganizerError(f"method={self.method!r} is not one of {', '.join(get_args(Method))}.")
        if self.cluster_count is None and self.method == "wic-ivtf":
            raise OrganizerError("method='wic-ivtf' requires the number of clusters.")
        if self.cluster_count is not None and not 1 <= self.cluster_count <= MAX_CLUSTERS:
            raise OrganizerError(f"clusters={self.cluster_count} is out of range; it must be from 1 to {MAX_CLUSTERS}.")
        if self.seed < 0:
            raise OrganizerError(f"seed={self.seed} must not be negative.")

    @property
    def default_vigilance(self) -> float:
        from organizer.cluster.phtc_paper.model import DEFAULT_VIGILANCE

        return DEFAULT_VIGILANCE

    def cluster_photos(
        self, index: Index, assignment: LabelAssignment, vigilance: float, load_descriptors: DescriptorLoader, job: Job
    ) -> tuple[ClusterTree, LabelAssignment]:
        """Return the topic tree, and `assignment` with the label predictions of this method."""
        import numpy as np

        from organizer.cluster.phtc_paper.model import build_phtc_tree
        from organizer.hierarchy.partitioners import run_wic_ivtf

        if self.method == "wic-ivtf":
            rows = np.flatnonzero(assignment.label_indices < 0).astype(np.int32)
            topic_tree = run_wic_ivtf(
                index, rows, self.cluster_count or 1, load_descriptors if self.use_pixels else None, job, seed=self.seed
            )
            return topic_tree, assignment
        seeds, features = assignment.constraints.positive_labels, index.data.features
        topic_tree, label_indices = build_phtc_tree(
            features, vigilance, seed_labels=seeds, root_count=self.cluster_count, job=job
        )
        rejected_rows, rejected_labels = assignment.constraints.negative_examples.T
        label_indices[rejected_rows[label_indices[rejected_rows] == rejected_labels]] = -1
        label_indices = np.where(seeds >= 0, seeds, label_indices)
        return topic_tree, assignment._replace(label_indices=label_indices, typicality=topic_tree.typicality)
