"""Blockwise access to a float16 embedding matrix."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

_BLOCK_ROWS = 512  # The float32 copy of this many rows fits in the CPU cache.


def iterate_blocks(
    embeddings: NDArray[np.float16], rows: NDArray[np.integer] | None = None
) -> Iterator[NDArray[np.float32]]:
    """Yield `rows` (default: all) of `embeddings` in float32 blocks, to avoid converting the whole array at once."""
    for start in range(0, len(embeddings if rows is None else rows), _BLOCK_ROWS):
        span = slice(start, start + _BLOCK_ROWS)
        yield embeddings[span if rows is None else rows[span]].astype(np.float32)
