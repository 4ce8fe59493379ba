"""The content hash under which feedback is stored. It is a stored format, defined in docs/importing.md."""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate

from xxhash import xxh3_64

from organizer.sources.containers.byte_reader import ByteReader, ContainerInfo
from organizer.sources.limits import MEGABYTE

# Changing any of these values detaches users' labels from their photos.
_MAX_UNSAMPLED_BYTES = 256 * 1024
_SAMPLE_COUNT = 8
_SAMPLE_BYTES = 8 * 1024


def compute_fingerprint(reader: ByteReader, info: ContainerInfo) -> int:
    """Hash the header and the image data that `info` locates. Return a signed 64-bit integer."""
    extents = [(offset, max(0, min(length, reader.size - offset))) for offset, length in info.image_data]
    starts = [0, *accumulate(length for _, length in extents)]
    byte_count = min(starts[-1], reader.size)  # The extents of a corrupt file can overlap.
    digest = xxh3_64(info.header + byte_count.to_bytes(8, "big"))
    for start, end in _select_ranges(byte_count, info.is_compressed):
        index = bisect_right(starts, start) - 1
        while start < end:
            stop = min(end, starts[index + 1])
            digest.update(reader.read(extents[index][0] + start - starts[index], stop - start))
            start, index = stop, index + 1
    return int.from_bytes(digest.digest(), "big", signed=True)


def _select_ranges(byte_count: int, is_compressed: bool) -> Iterable[tuple[int, int]]:
    """Return the (start, end) ranges to hash, as offsets into the concatenated image data."""
    if byte_count <= _MAX_UNSAMPLED_BYTES or not is_compressed:
        return ((start, min(byte_count, start + MEGABYTE)) for start in range(0, byte_count, MEGABYTE))
    starts = (index * (byte_count - _SAMPLE_BYTES) // (_SAMPLE_COUNT - 1) for index in range(_SAMPLE_COUNT))
    return ((start, start + _SAMPLE_BYTES) for start in starts)
