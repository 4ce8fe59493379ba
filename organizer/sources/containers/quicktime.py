"""MP4 and QuickTime videos, and Canon's CR3, which has the same structure."""

from organizer.sources.containers import jpeg, quicktime_tags
from organizer.sources.containers.boxes import Box
from organizer.sources.containers.byte_reader import ByteReader, ContainerInfo
from organizer.sources.containers.video_tags import convert_video_tags

_XMP = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")
_CANON = bytes.fromhex("85c0b687820f11e08111f4ce462b6a48")
_UNROTATED, _ROTATED_90 = 1, 6


def read_video(reader: ByteReader, info: ContainerInfo) -> None:
    info.is_video = True
    movie = _read_top_level(reader, info)
    track = next(filter(_is_video_track, movie.find_children(b"trak")), None)
    if track is None:
        info.image_data = []
        return
    _select_fingerprint_data(track, info)
    if header := track.find_descendant(b"tkhd"):
        scale_x, width, height = reader.unpack(">i32xII", header.end - 44)
        info.size = (width >> 16, height >> 16)
        info.orientation = _UNROTATED if scale_x else _ROTATED_90
    if header := movie.find_descendant(b"mvhd"):
        ticks_per_second, ticks = reader.unpack(">20xIQ" if header.read_integer(0, 1) else ">12xII", header.start)
        info.duration_seconds = ticks / ticks_per_second if ticks_per_second else 0
    if packet := movie.find_descendant(b"udta", b"XMP_"):
        info.xmp.append(packet.read_payload())
    info.native_metadata.append(convert_video_tags(quicktime_tags.read_tags(movie)))
    if thumbnail := movie.find_descendant(b"udta", b"CNTH", b"CNDA"):  # Canon stores a video's EXIF in a JPEG.
        info.exif = jpeg.read_preview(thumbnail.read_payload()).exif


def read_cr3(reader: ByteReader, info: ContainerInfo) -> None:
    for box in _read_top_level(reader, info).find_children(b"uuid"):
        if reader.read(box.start, len(_CANON)) == _CANON:
            blocks = {block.kind: block for block in box.iter_children(len(_CANON))}
            info.exif += [blocks[kind].read_payload() for kind in (b"CMT1", b"CMT2") if kind in blocks]
            info.gps = blocks[b"CMT4"].read_payload() if b"CMT4" in blocks else b""


def _read_top_level(reader: ByteReader, info: ContainerInfo) -> Box:
    """Locate the media data and XMP, and return the `moov` box. Raise StopIteration if it is missing."""
    boxes = list(Box.create_root(reader).iter_children())
    movie = next(box for box in boxes if box.kind == b"moov")
    info.image_data = [(box.start, box.end - box.start) for box in boxes if box.kind == b"mdat"]
    info.is_truncated = any(box.end > reader.size for box in boxes if box.kind in (b"mdat", b"moov"))
    info.xmp += [box.read_payload(16) for box in boxes if box.kind == b"uuid" and reader.read(box.start, 16) == _XMP]
    return movie


def _is_video_track(track: Box) -> bool:
    handler = track.find_descendant(b"mdia", b"hdlr")
    return handler is not None and handler.read_payload(8).startswith(b"vide")


def _select_fingerprint_data(track: Box, info: ContainerInfo) -> None:
    """Fingerprint the frame lengths and the first frame, which do not change when the audio is re-interleaved."""
    table = track.find_descendant(b"mdia", b"minf", b"stbl")
    lengths = table and table.find_descendant(b"stsz")
    offsets = table and (table.find_descendant(b"stco") or table.find_descendant(b"co64"))
    if lengths and offsets and not lengths.read_integer(4, 4) and lengths.read_integer(8, 4):
        offset, length = offsets.read_integer(8, 4 if offsets.kind == b"stco" else 8), lengths.read_integer(12, 4)
        if any(start <= offset <= start + size - length for start, size in info.image_data):
            info.header = lengths.read_payload(8)
            info.image_data = [(offset, length)]
