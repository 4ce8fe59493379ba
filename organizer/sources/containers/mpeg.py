"""MPEG program and transport streams, including AVCHD."""

import re

from organizer.sources.containers.byte_reader import ByteReader, ContainerInfo
from organizer.sources.containers.video_tags import CONTAINER_TIME, convert_video_tags

# AVCHD's "modified DV pack" holds five-byte entries. 0x18 and 0x19 are a time zone and the local time, in BCD.
_AVCHD_DATE = re.compile(rb"MDPM.(?:.{5}){0,8}?\x18.(...)\x19(....)", re.DOTALL)
_AVCHD_PACKET_BYTES, _AVCHD_PACKET_HEADER_BYTES = 192, 8
_TRANSPORT_PACKET_BYTES = 188
_VIDEO_PES_HEADER = re.compile(rb"\0\0\x01[\xe0-\xef]..[\x80-\xbf][\x80-\xff].(.{5})", re.DOTALL)  # Captures the PTS.
_PTS_PER_SECOND, _PTS_MODULUS = 90_000, 1 << 33
_TAIL_PACKET_COUNT = 4096  # Several frames at AVCHD's highest bit rate.


def read_mpeg(reader: ByteReader, info: ContainerInfo) -> None:
    info.is_video = True
    info.image_data = [(0, reader.size)]
    info.duration_seconds = _read_duration(reader)
    starts = range(0, len(reader.head), _AVCHD_PACKET_BYTES)
    stream = b"".join(reader.head[start + _AVCHD_PACKET_HEADER_BYTES : start + _AVCHD_PACKET_BYTES] for start in starts)
    if match := _AVCHD_DATE.search(stream.replace(b"\0\0\x03", b"\0\0")):  # H.264 escapes two zero bytes.
        time = "{}{}-{}-{} {}:{}:{}".format(*(match[1] + match[2]).hex(" ").split())
        info.native_metadata.append(convert_video_tags([(CONTAINER_TIME, time)]))


def _read_duration(reader: ByteReader) -> float:
    """Return the seconds from the first to the last video frame of a transport stream, plus one frame; 0 if unknown."""
    packet_bytes = _TRANSPORT_PACKET_BYTES if reader.head[:377:188] == b"GGG" else _AVCHD_PACKET_BYTES
    if not (first_times := _list_presentation_times(reader.head, packet_bytes)):
        return 0
    tail_offset = max(0, reader.size // packet_bytes - _TAIL_PACKET_COUNT) * packet_bytes
    last_times = _list_presentation_times(reader.read(tail_offset, reader.size), packet_bytes)
    # Frames are stored out of presentation order, and the counter wraps around.
    relative_times = {(time - first_times[0] + _PTS_PER_SECOND) % _PTS_MODULUS for time in last_times}
    if len(relative_times) < 2:
        return 0
    previous, last = sorted(relative_times)[-2:]
    return max(0, (2 * last - previous) / _PTS_PER_SECOND - 1)


def _list_presentation_times(data: bytes, packet_bytes: int) -> list[int]:
    times = []
    for offset in range(packet_bytes - _TRANSPORT_PACKET_BYTES, len(data) - 4, packet_bytes):
        if data[offset] == ord("G") and data[offset + 1] & 0x40:  # The packet starts a payload unit.
            adaptation_bytes = 1 + data[offset + 4] if data[offset + 3] & 0x20 else 0
            if match := _VIDEO_PES_HEADER.match(data, offset + 4 + adaptation_bytes):
                bits = int.from_bytes(match[1], "big")  # Groups of 3, 15 and 15 bits, each followed by a marker bit.
                times.append((bits >> 33 & 7) << 30 | (bits >> 17 & 0x7FFF) << 15 | bits >> 1 & 0x7FFF)
    return times
