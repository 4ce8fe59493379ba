"""Prediction of the user's labels from example photos. docs/methods/label-learning.md describes the method."""

from organizer.cluster.labels.features import LabelFeatures, build_label_features
from organizer.cluster.labels.params import LabelParams
from organizer.cluster.labels.prediction import (
    LabelConstraints,
    LabelPrediction,
    PreviousPrediction,
    compile_kernels,
    find_least_certain_rows,
    predict_labels,
)

__all__ = [
    "LabelConstraints",
    "LabelFeatures",
    "LabelParams",
    "LabelPrediction",
    "PreviousPrediction",
    "build_label_features",
    "compile_kernels",
    "find_least_certain_rows",
    "predict_labels",
]
