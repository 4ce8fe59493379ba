from fractions import Fraction

import numpy as np
import pytest
from scipy.sparse import csr_array

from organizer.cluster.phtc_paper.pf_art import run_pf_art


def run_reference_pf_art(photos, vigilance, seeds):
    """Run section IV step by step, in exact arithmetic."""
    photos = [[Fraction(int(value)) for value in photo] for photo in photos]
    categories, weights, sizes = list(seeds), [], []
    for label in range(max(seeds) + 1):
        examples = [photo for photo, seed in zip(photos, seeds, strict=True) if seed == label]
        weights.append([sum(column) / len(examples) for column in zip(*examples, strict=True)])  # Eq. 4
        sizes.append(len(examples))
    for row, photo in enumerate(photos):
        if seeds[row] >= 0 or not any(photo):
            continue
        overlaps = [sum(map(min, photo, weight)) for weight in weights]
        choices = [overlap / (Fraction(1, 100) + sum(w)) for overlap, w in zip(overlaps, weights, strict=True)]  # Eq. 1
        for winner in sorted(range(len(weights)), key=lambda category: -choices[category]):
            if overlaps[winner] / sum(photo) >= vigilance:  # Eq. 2
                n = sizes[winner]
                weights[winner] = [(n * w + t) / (n + 1) for w, t in zip(weights[winner], photo, strict=True)]  # Eq. 6
                sizes[winner] += 1
                break
        else:
            winner = len(weights)
            weights.append(photo)
            sizes.append(1)
        categories[row] = winner
    return categories


@pytest.mark.parametrize("seed", range(40))
def test_pf_art_random_input_equals_reference(seed):
    rng = np.random.default_rng(seed)
    photos = rng.random((40, 10)) < rng.uniform(0.05, 0.5, 10)
    vigilance = Fraction(int(rng.integers(1, 11)), 10)
    seeds = np.full(40, -1, np.int32)
    if seed % 2:
        seeds[rng.choice(40, 5, replace=False)] = [0, 0, 0, 1, 1]

    actual = run_pf_art(csr_array(photos.astype(np.float32)), float(vigilance), seeds)

    assert actual.tolist() == run_reference_pf_art(photos, vigilance, seeds.tolist())


def test_pf_art_hand_computed_case_gives_expected_categories():
    # dog, park, ball, cat, sofa
    photos = [
        [1, 1, 0, 0, 0],  # Creates category 0.
        [1, 0, 1, 0, 0],  # Matches 1/2 and joins. The weights are now dog 1, park 1/2, ball 1/2.
        [0, 0, 0, 1, 1],  # Overlaps nothing, and creates category 1.
        [0, 1, 0, 0, 1],  # Matches 1/4 with category 0, and 1/2 with 1: cat 1/2, sofa 1, park 1/2.
        [1, 0, 0, 0, 1],  # Choice 1/2.01 and match 1/2 with both, so the older wins.
        [0, 0, 1, 1, 0],  # Matches 1/6 and 1/4, and creates category 2.
        [0, 0, 0, 0, 0],
    ]
    assert run_pf_art(csr_array(np.array(photos, np.float32)), 0.5).tolist() == [0, 0, 1, 1, 0, 2, -1]


def test_pf_art_above_max_categories_stops():
    assert run_pf_art(csr_array(np.eye(5, dtype=np.float32)), 0.5, max_categories=2).tolist() == [0, 1, 2, -1, -1]
