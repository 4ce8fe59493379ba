"""Position embeddings for running SigLIP on fewer patches than it was trained on.

The model uses a few border positions as registers: it ignores their pixels and accumulates global features there. The
usual interpolation of the position table blurs the registers and ruins the embeddings. They therefore become separate
tokens without pixels, and the patches get non-register positions.
"""

from typing import NamedTuple

import numpy as np

from organizer.features.siglip.graph_builder import HIDDEN_SIZE, FloatArray

PATCH_SIZE = 16  # Pixels along a patch's side.
_TRAINED_SIDE = 14  # Patches.
_REGISTER_FREE_ROWS = [5, 8]


class PatchLayout(NamedTuple):
    row_count: int
    column_count: int
    registers: tuple[tuple[int, int], ...] = ()  # By row and column in the trained table.

    @property
    def patch_count(self) -> int:
        return self.row_count * self.column_count

    @property
    def attention_scale(self) -> float:
        """The factor for attention logits that keeps their entropy as in training despite the lower token count."""
        return float(np.log(self.patch_count + len(self.registers)) / np.log(_TRAINED_SIDE**2))

    def build_position_embeddings(self, trained_embeddings: FloatArray) -> FloatArray:
        """Select from `trained_embeddings` one row per patch, then one per register: (token_count, HIDDEN_SIZE)."""
        table = trained_embeddings.reshape(_TRAINED_SIDE, _TRAINED_SIDE, HIDDEN_SIZE)
        register_free = table.copy()
        for row, column in self.registers:
            inner_column = column - 1 if column else 1
            border_offset = (table[_REGISTER_FREE_ROWS, column] - table[_REGISTER_FREE_ROWS, inner_column]).mean(axis=0)
            register_free[row, column] = table[row, inner_column] + border_offset
        patches = register_free[np.ix_(_select_positions(self.row_count), _select_positions(self.column_count))]
        return np.vstack([patches.reshape(-1, HIDDEN_SIZE), *(table[register] for register in self.registers)])


TRAINED_LAYOUT = PatchLayout(_TRAINED_SIDE, _TRAINED_SIDE)
# The registers are the six rows of largest norm. Fewer patches measurably degrade the clustering of untagged photos.
FAST_LAYOUT = PatchLayout(10, 9, registers=((2, 13), (3, 13), (4, 0), (9, 13), (10, 13), (11, 13)))


def _select_positions(position_count: int) -> list[int]:
    """Return both borders and a contiguous central range, which preserves adjacency, unlike even spacing."""
    first = (_TRAINED_SIDE - position_count) // 2 + 1
    return [0, *range(first, first + position_count - 2), _TRAINED_SIDE - 1]
