"""A library on disk, with a tree that the test specifies."""

import os
import zlib
from dataclasses import replace

import numpy as np
from PIL import Image

from organizer.export.plan import ExportOptions, ExportScope
from organizer.export.registry import plan_export
from organizer.jobs import Job
from organizer.model.photos import PhotoTable
from organizer.model.tree import Folder, Tree
from organizer.sources.directory_walk import list_directory_tree
from organizer.sources.export_markers import EXPORT_MARKER
from organizer.sources.item_reader import read_item
from organizer.sources.pairing import pair_files


def build_xmp(*keywords, elements="", attributes=""):
    items = "".join(f"\n     <rdf:li>{keyword}</rdf:li>" for keyword in keywords)
    subject = f"\n   <dc:subject>\n    <rdf:Bag>{items}\n    </rdf:Bag>\n   </dc:subject>" if keywords else ""
    return f"""<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
  <rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/" {attributes}
    xmlns:digiKam="http://www.digikam.org/ns/1.0/" xmlns:lr="http://ns.adobe.com/lightroom/1.0/">{subject}{elements}
  </rdf:Description>
 </rdf:RDF>
</x:xmpmeta>
""".encode()


def read_files(directory):
    """Return the bytes of each file by relative path, except the export manifest."""
    paths = (path for path in directory.rglob("*") if path.is_file() and path.name != EXPORT_MARKER)
    return {path.relative_to(directory).as_posix(): path.read_bytes() for path in paths}


def create_cancelling_job(stage, done_count):
    job = Job(lambda progress: progress.stage == stage and progress.done >= done_count and job.cancel())
    return job


class ExportFixture:
    """A library at `root`. A layout maps each node path, a name or a tuple of names, to the node's photo paths.

    The prefix "*" marks a node as a label, and a photo as assigned by the user.
    """

    def __init__(self, directory):
        self.root, self.output_directory = directory / "photos", directory / "out"
        self.root.mkdir()

    def write_photo(self, path, *keywords, image_seed=None, size=(24, 16), **options):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        noise = np.random.default_rng(zlib.crc32(os.fsencode(image_seed or path))).integers(0, 256, (4, 6, 3), np.uint8)
        kind = {".png": "PNG", ".cr2": "TIFF"}.get(file.suffix.lower(), "JPEG")
        Image.fromarray(noise).resize(size).save(file, kind, **options)
        if keywords:
            file.with_name(f"{file.name}.xmp").write_bytes(build_xmp(*keywords))
        return file

    def scan_photos(self):
        readings = (
            read_item(self.root, item)[0] for item in pair_files(list_directory_tree(self.root, job=Job()), Job()).items
        )
        return {reading.photo.path: reading.photo for reading in readings if reading.photo}

    def plan_export(self, kind, layout, *, branch=None, accepted=(), **options):
        options.setdefault("destination", None if kind == "xmp" else self.output_directory)
        photos = self.scan_photos()
        scope = build_scope(self.root, list(photos.values()), layout, branch, dict(accepted))
        scope = replace(scope, cache_directory=self.root.with_name("export-cache"))
        return plan_export(scope, ExportOptions(kind, **options), Job())

    def run_export(self, kind, layout, **options):
        return self.plan_export(kind, layout, **options).run(Job())


def build_scope(root, photos, layout, branch=None, accepted=()):
    paths, photo_count = [photo.path for photo in photos], len(photos)
    rows = {path: row for row, path in enumerate(paths)}
    table = PhotoTable.from_photos(photos)
    layout = {
        (node_path,) if isinstance(node_path, str) else node_path: photo_paths
        for node_path, photo_paths in layout.items()
    }
    is_placed = np.zeros(photo_count, bool)
    is_placed[[rows[path[1:]] for photo_paths in layout.values() for path in photo_paths if path[0] == "*"]] = True

    def build_children(parent_path):
        child_paths = dict.fromkeys(
            node_path[: len(parent_path) + 1]
            for node_path in layout
            if node_path[: len(parent_path)] == parent_path != node_path
        )
        return tuple(map(build_node, child_paths))

    def build_node(node_path):
        kind = "label" if node_path[-1][0] == "*" else "unsorted" if node_path[-1] == "Unsorted" else "topic"
        node_rows = np.array([rows[path.removeprefix("*")] for path in layout.get(node_path, ())], np.int32)
        return Folder(
            repr(node_path), node_path[-1].removeprefix("*"), kind, {}, node_rows, build_children(node_path), table
        )

    tree = Tree(build_children(()), 0.3, table, is_placed, np.ones(photo_count, np.float32))
    branch_node = next((node for node in tree.walk() if node.name == branch), None)
    tags = {photos[rows[path]].fingerprint: accepted[path] for path in accepted}
    return ExportScope(root, tree, branch_node, lambda requested_rows: [photos[row] for row in requested_rows], tags)
