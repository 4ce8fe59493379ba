"""Other clustering methods. Each takes the normalized tag matrix, and a setting or the class count."""

import warnings

import numpy as np
from scipy.cluster.hierarchy import linkage
from sklearn.cluster import KMeans
from sklearn.decomposition import NMF, TruncatedSVD
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize

from benchmarks.scoring import Clustering
from organizer.tags.matrix import build_tag_table

_SVD_COMPONENT_COUNT = 100
_FUZZY_ART_TAG_COUNT = 500
_ALPHA, _BETA = 0.01, 0.6  # As in the PHTC paper.


def build_tag_matrix(library):
    """Return the matrix of the tags that at least two photos have, with photos in path order."""
    matrix = build_tag_table(library.photos()).matrix
    return matrix[:, np.flatnonzero(_count_photos(matrix) > 1)]


def compute_tf_idf(tags):
    return TfidfTransformer().fit_transform(tags)


def reduce_dimensions(tags):
    svd = TruncatedSVD(min(_SVD_COMPONENT_COUNT, tags.shape[1]), random_state=0)
    return normalize(svd.fit_transform(compute_tf_idf(tags)))


def run_k_means(tags, class_count):
    return Clustering.from_labels(KMeans(class_count, n_init=3, random_state=0).fit_predict(compute_tf_idf(tags)))


def run_nmf(tags, class_count):
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        weights = NMF(class_count, init="nndsvd", max_iter=100, random_state=0).fit_transform(compute_tf_idf(tags))
    return Clustering.from_labels(weights.argmax(axis=1))


def run_fuzzy_art(tags, slack):
    """Run artlib's Fuzzy ART, where a category may vary in `slack` times as many tags as the mean photo has.

    With complement coding, any useful vigilance is just below 1 and depends on the vocabulary size.
    """
    from artlib.optimized.backends.cpp.FuzzyART import FuzzyART

    columns = np.argsort(-_count_photos(tags), kind="stable")[:_FUZZY_ART_TAG_COUNT]
    binary_tags = (tags[:, columns] > 0).toarray().astype(float)
    model = FuzzyART(rho=max(1 - slack * binary_tags.mean(), 0.0), alpha=_ALPHA, beta=_BETA)
    return Clustering.from_labels(model.fit(np.hstack([binary_tags, 1 - binary_tags])).labels_)


def run_plain_fuzzy_art(tags, vigilance):
    """Run Fuzzy ART without complement coding, which artlib requires. Only its learning rule differs from PF-ART."""
    weights, weight_sums = np.zeros(tags.shape, np.float32), np.zeros(tags.shape[0])
    labels, category_count = np.full(tags.shape[0], -1), 0
    for row in np.flatnonzero(np.diff(tags.indptr)):
        columns = tags.indices[tags.indptr[row] : tags.indptr[row + 1]]
        overlaps = weights[:category_count, columns].sum(axis=1)
        choices = np.where(overlaps >= vigilance * len(columns), overlaps / (_ALPHA + weight_sums[:category_count]), 0)
        if choices.any():
            winner = choices.argmax()
            matched_weights = weights[winner, columns]
            weights[winner] *= 1 - _BETA
        else:
            winner, matched_weights, category_count = category_count, 1, category_count + 1
        weights[winner, columns] = matched_weights
        labels[row], weight_sums[winner] = winner, weights[winner].sum()
    return Clustering.from_labels(labels)


def run_linkage(tags, method):
    return Clustering.from_linkage(linkage(reduce_dimensions(tags), method))


def run_evoc(tags, class_count):
    """Return the layer of EVoC whose cluster count is nearest to `class_count`."""
    from evoc import EVoC

    layers = EVoC(random_state=0).fit(reduce_dimensions(tags)).cluster_layers_
    return Clustering.from_labels(min(layers, key=lambda labels: abs(np.log(max(labels.max() + 1, 1) / class_count))))


def group_by_most_frequent_tag(tags, _class_count):
    frequencies = ((tags == 1) * _count_photos(tags == 1)).tocsr()  # Only keywords have the weight 1.
    return Clustering.from_labels(np.where(frequencies.sum(axis=1) > 0, frequencies.argmax(axis=1), -1))


def _count_photos(tags):
    return (tags > 0).sum(axis=0)
