"""`organizer index` on 12-megapixel files, against a decode loop and vipsthumbnail."""

import os
import subprocess

from PIL import Image

from benchmarks.datasets import read_items
from benchmarks.report import format_table
from benchmarks.speed.camera_files import enlarge_picture, write_jpegs, write_other_formats
from benchmarks.speed.context import (
    ORGANIZER_COMMAND,
    clear_library_state,
    measure_median_seconds,
    measure_seconds,
    run_command,
)
from organizer.imaging.decode import decode_image
from organizer.imaging.thumbnail_cache import THUMBNAIL_SIDE, ImageSource
from organizer.imaging.thumbnails import load_thumbnail
from organizer.runtime.process_pool import get_worker_count

MAX_RATIOS = {"off": 0.8, "model": 1.5}
_PHOTO_COUNT, _WARM_UP_COUNT = 400, 8


def measure_indexing(context):
    pictures = [item.image_path for item in read_items(context.data_directory, "nuswide")]
    pictures = pictures[:: max(1, len(pictures) // _PHOTO_COUNT)][: context.limit_count(_PHOTO_COUNT)]
    directory, warm_up_directory = (context.scratch_directory / name for name in ("full-size", "full-size-warm-up"))
    paths = write_jpegs(pictures, directory)
    write_jpegs(pictures[:_WARM_UP_COUNT], warm_up_directory)
    run_command(*ORGANIZER_COMMAND, "index", warm_up_directory, "--pixels", "model")  # Prepares the model.

    loop_seconds = measure_seconds(_run_decode_loop, paths)
    vips_seconds = measure_seconds(_run_vipsthumbnail, paths, context.scratch_directory)
    rows = [
        ("The decode loop: Pillow at 1/8 scale, one process", loop_seconds, "1.0x"),
        ("`vipsthumbnail`, a process per core: thumbnails only", vips_seconds, f"{vips_seconds / loop_seconds:.1f}x"),
    ]
    for pixels, max_ratio in MAX_RATIOS.items():
        clear_library_state(directory)
        seconds = measure_seconds(run_command, *ORGANIZER_COMMAND, "index", directory, "--pixels", pixels)
        rows.append(
            (f"`organizer index --pixels {pixels}`", seconds, context.check_slowdown(seconds / loop_seconds, max_ratio))
        )
    table = format_table(
        (f"{len(paths)} JPEGs of 12 megapixels", "A photo", "Time, to the loop's (target)"),
        [(name, f"{1000 * seconds / len(paths):.0f} ms", ratio) for name, seconds, ratio in rows],
    )
    return f"{table}\n\n{_measure_formats(enlarge_picture(pictures[0]), context.scratch_directory / 'formats')}"


def _run_decode_loop(paths):
    for path in paths:
        with Image.open(path) as image:
            image.draft("RGB", (400, 300))
            image.load()


def _run_vipsthumbnail(paths, output_directory):
    command, count = (
        ["vipsthumbnail", "-s", str(THUMBNAIL_SIDE), "-o", output_directory / "vips-%s.jpg"],
        get_worker_count(),
    )
    environment = os.environ | {"VIPS_CONCURRENCY": "1"}
    for process in [subprocess.Popen([*command, *paths[start::count]], env=environment) for start in range(count)]:
        if process.wait():
            raise subprocess.CalledProcessError(process.returncode, "vipsthumbnail")


def _measure_formats(image, output_directory):
    rows = []
    for name, path in write_other_formats(image, output_directory).items():
        full_seconds = measure_median_seconds(decode_image, path, run_count=3)
        seconds = measure_median_seconds(load_thumbnail, None, ImageSource(path), run_count=3)
        rows.append((name, f"{1000 * full_seconds:.0f} ms", f"{1000 * seconds:.0f} ms"))
    return format_table(("One file, one process", "Decoding for the viewer", "The one decode for indexing"), rows)
