"""Builds small photo libraries with known subjects."""

import random
import zlib
from xml.sax.saxutils import escape

from PIL import Image

# The tags of each subject, followed by those of its two subtopics.
SUBJECTS = {
    "dog": (("dog", "pet", "canine"), ("puppy", "basket", "sleepy"), ("collie", "sheep", "herding")),
    "beach": (("beach", "sea", "sand"), ("surf", "wave", "board"), ("shell", "pebble", "tide")),
    "city": (("city", "street", "building"), ("night", "neon", "taxi"), ("market", "stall", "crowd")),
    "flower": (("flower", "garden", "petal"), ("rose", "thorn", "crimson"), ("tulip", "bulb", "field")),
}
PHOTOS_PER_SUBJECT = 24

_SIDECAR = """<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:xmp="http://ns.adobe.com/xap/1.0/"
 xmp:Rating="{stars}"><dc:subject><rdf:Bag>{keywords}</rdf:Bag></dc:subject>{title}</rdf:Description>
</rdf:RDF></x:xmpmeta>"""


def write_photo(
    path, keywords=(), *, taken=None, camera=None, stars=0, title=None, pixel_seed=None, color=None, quality=75
):
    """Write a JPEG and its sidecar. The pixels depend on `pixel_seed`, which defaults to the file name."""
    path.parent.mkdir(parents=True, exist_ok=True)
    noise = random.Random(zlib.crc32(ascii(pixel_seed or path.name).encode())).randbytes(8 * 6 * 3)
    image = Image.frombytes("RGB", (8, 6), noise).resize((64, 48), Image.Resampling.BICUBIC)
    if color:
        image = Image.blend(image, Image.new("RGB", image.size, color), 0.9)
    exif = Image.Exif()
    if taken:
        exif.get_ifd(0x8769)[0x9003] = taken.replace("-", ":").replace("T", " ")
    if camera:
        exif[0x0110] = camera
    image.save(path, "JPEG", exif=exif, quality=quality)
    if keywords or stars or title:
        alternative = f'<rdf:Alt><rdf:li xml:lang="x-default">{escape(title or "")}</rdf:li></rdf:Alt>'
        sidecar = _SIDECAR.format(
            stars=stars,
            keywords="".join(f"<rdf:li>{escape(keyword)}</rdf:li>" for keyword in keywords),
            title=f"<dc:title>{alternative}</dc:title>" if title else "",
        )
        path.with_name(f"{path.name}.xmp").write_text(sidecar, encoding="utf-8")
    return path


def get_photo_path(subject, index):
    """Return a path that does not reveal `subject`: dog 7 is 2019/IMG_007.jpg, and beach 7 is 2020/IMG_107.jpg."""
    subject_index = list(SUBJECTS).index(subject)
    return f"{2019 + subject_index % 2}/IMG_{100 * subject_index + index:03}.jpg"


def get_photo_paths(subject, indices=range(PHOTOS_PER_SUBJECT)):
    return [get_photo_path(subject, index) for index in indices]


def write_sample_library(directory, photos_per_subject=PHOTOS_PER_SUBJECT):
    """Write the library. Even indices belong to a subject's first subtopic, and odd indices to its second."""
    rng = random.Random(0)
    for subject_index, (subject, (tags, *subtopics)) in enumerate(SUBJECTS.items()):
        for index in range(photos_per_subject):
            subtopic = subtopics[index % 2]
            write_photo(
                directory / get_photo_path(subject, index),
                [tags[0], rng.choice(tags[1:]), subtopic[0], rng.choice(subtopic[1:])],
                taken=f"{2019 + subject_index % 2}-{3 + subject_index:02}-{1 + index % 28:02}T12:00:00",
                camera="Pixel 7" if subject == "dog" else "NIKON D750",
                stars=5 if index == 5 else 0,
            )
    return directory


def get_subtree_photos(node):
    return {photo for descendant in node.walk() for photo in descendant.photos}


def find_label_node(tree, name):
    return next((node for node in tree.walk() if node.kind == "label" and node.name == name), None)


def get_placements(tree):
    """Map the path of each placed photo to the name of its label."""
    return {
        tree.table.paths[row]: next(node.name for node in reversed(node_path) if node.kind == "label")
        for node_path in tree.trails()
        for row in node_path[-1].rows
        if tree.placed[row]
    }


def snapshot_directory(directory):
    """Map each path under `directory` to its content (False for a directory) and modification time."""
    return {
        path.relative_to(directory): (path.is_file() and path.read_bytes(), path.stat().st_mtime_ns)
        for path in [directory, *directory.rglob("*")]
    }
