"""Builders of media files and sidecars, and a scan without a catalog."""

import io
import json
import random
import struct
from hashlib import md5
from types import SimpleNamespace
from xml.sax.saxutils import escape

import av
import numpy as np
import pillow_heif
from PIL import Image

from organizer.jobs import Job
from organizer.sources import export_markers
from organizer.sources.directory_walk import list_directory_tree
from organizer.sources.item_reader import read_item
from organizer.sources.pairing import pair_files

pillow_heif.register_heif_opener()

CONTENT_ID_KEY = "com.apple.quicktime.content.identifier"
NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "xmpDM": "http://ns.adobe.com/xmp/1.0/DynamicMedia/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "darktable": "http://darktable.sf.net/",
    "ms": "http://ns.microsoft.com/photo/1.0",
    "mediapro": "http://ns.iview-multimedia.com/mediapro/1.0/",
    "acdsee": "http://ns.acdsee.com/iptc/1.0/",
    "kw": "http://www.metadataworkinggroup.com/schemas/keywords/",
    "ext": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "aux": "http://ns.adobe.com/exif/1.0/aux/",
    "core": "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/",
    "rs": "http://www.metadataworkinggroup.com/schemas/regions/",
    "area": "http://ns.adobe.com/xmp/sType/Area#",
    "MP": "http://ns.microsoft.com/photo/1.2/",
    "own": export_markers.NAMESPACE,
}


def create_noise_image(seed=0, size=(32, 24)):
    return Image.frombytes("RGB", size, random.Random(seed).randbytes(3 * size[0] * size[1]))


def encode_image(image, kind="JPEG", **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def create_image(kind="JPEG", seed=0, **options):
    return encode_image(create_noise_image(seed), kind, **options)


def write_video(path, codec="mpeg4", seed=0, rate=25, **metadata):
    with av.open(
        str(path),
        "w",
        options={"movflags": "use_metadata_tags"} if metadata.keys() & {"keywords", CONTENT_ID_KEY} else {},
    ) as file:
        file.metadata.update(metadata)
        stream = file.add_stream(codec, rate, width=64, height=48)
        for frame in range(4):
            file.mux(
                stream.encode(av.VideoFrame.from_ndarray(np.asarray(create_noise_image(f"{seed} {frame}", (64, 48)))))
            )
        file.mux(stream.encode())
    return path.read_bytes()


def create_box(kind, *payloads):
    payload = b"".join(payloads)
    return struct.pack(">I4s", len(payload) + 8, kind) + payload


def write_movie(path, *user_data, **options):
    """Write an MP4 whose `moov`, the last box, also has a `udta` box with the children `user_data`."""
    data = write_video(path, **options)
    start = data.rindex(b"moov") - 4
    path.write_bytes(data[:start] + create_box(b"moov", create_box(b"udta", *user_data), data[start + 8 :]))


def format_bag(name, *items):
    return f"<{name}><rdf:Bag>{''.join(f'<rdf:li>{escape(item)}</rdf:li>' for item in items)}</rdf:Bag></{name}>"


def format_xmp(*properties, attributes=""):
    declarations = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in NAMESPACES.items())
    description = f'<rdf:Description rdf:about="" {attributes}>\n{"".join(properties)}\n</rdf:Description>'
    return f'<x:xmpmeta xmlns:x="adobe:ns:meta/">\n<rdf:RDF {declarations}>\n{description}</rdf:RDF></x:xmpmeta>\n'


def format_keyword_xmp(*keywords):
    return format_xmp(format_bag("dc:subject", *keywords))


def insert_iptc(jpeg, datasets, digest=None):
    """Insert `datasets`, (number, bytes) pairs of IIM record 2. `digest` is "current", "stale" or None."""
    records = b"".join(struct.pack(">BBBH", 0x1C, 2, number, len(data)) + data for number, data in datasets)
    resources = {0x404: records}
    if digest:
        resources[0x425] = md5(records if digest == "current" else b"earlier").digest()
    body = b"Photoshop 3.0\0" + b"".join(
        struct.pack(">4sHHI", b"8BIM", number, 0, len(data)) + data + b"\0" * (len(data) % 2)
        for number, data in resources.items()
    )
    return jpeg[:2] + struct.pack(">HH", 0xFFED, len(body) + 2) + body + jpeg[2:]


def create_exif(tags, details=None, gps=None):
    block = Image.Exif()
    block.update(tags | {key: value for key, value in {0x8769: details, 0x8825: gps}.items() if value})
    return block.tobytes()


def write_files(root, files):
    """Write `files`, which maps paths to bytes, text, a JSON value, or `...` for a unique image."""
    for name, content in files.items():
        if content is ...:
            content = create_image("JPEG" if name.lower().endswith(".jpg") else "TIFF", seed=ascii(name))
        elif isinstance(content, dict | list):
            content = json.dumps(content)
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content.encode() if isinstance(content, str) else content)


def scan_files(root, files=None, **options):
    write_files(root, files or {})
    snapshot = list_directory_tree(root, job=Job(), **options)
    pairing = pair_files(snapshot, Job())
    readings = [reading for item in pairing.items for reading in read_item(root, item)]
    problems = [
        *snapshot.problems,
        *pairing.problems,
        *(problem for reading in readings for problem in reading.problems),
    ]
    photos = {reading.photo.path: reading.photo for reading in readings if reading.photo}
    return SimpleNamespace(
        photos=photos,
        keywords={path: photo.keywords for path, photo in photos.items()},
        problems={path: " ".join(p.reason for p in problems if p.path == path) for path, *_ in problems},
        transient_paths={problem.path for problem in problems if problem.is_transient},
        aliases={reading.photo.path: reading.aliases for reading in readings if reading.photo},
        signatures={item.path: item.signature for item in pairing.items},
        advice=pairing.advice,
        digest=snapshot.digest,
    )


def scan_single_photo(root, files):
    """Scan, assert that there are no problems and exactly one photo, and return it."""
    result = scan_files(root, files)
    assert not result.problems
    (photo,) = result.photos.values()
    return photo
