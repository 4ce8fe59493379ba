"""A library of generated photos with a burst, copies, and sequences that are no stacks."""

import shutil

from PIL import ExifTags, Image, ImageFilter

from tests.image_builders import make_noise_image

BURST = [f"burst-{index}.jpg" for index in range(6)]
SHARPEST_FRAME = BURST[3]
SINGLES = [f"single-{index}.jpg" for index in range(8)]


def save_photo(image, path, hour=None, second=0):
    exif = Image.Exif()
    if hour is not None:
        exif[ExifTags.Base.Model] = "Camera"
        time = f"2021:05:01 {hour:02}:{second // 60:02}:{second % 60:02}"
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = time
    image.save(path, quality=90, exif=exif)


def crop_frame(seed, left, top=0):
    return make_noise_image(seed).crop((left, top, left + 400, top + 300))


def write_burst_library(directory):
    directory.mkdir()
    for index, name in enumerate(BURST):
        frame = crop_frame(0, 3 * index, 5 * (index % 2))
        blur = ImageFilter.GaussianBlur(0 if name == SHARPEST_FRAME else 2)
        save_photo(frame.filter(blur), directory / name, 9, index // 2)
    for index, name in enumerate(SINGLES):  # Different subjects in quick succession.
        save_photo(crop_frame(10 + index, 0), directory / name, 10, index)
    return directory


def write_copies_and_sequences(directory):
    save_photo(crop_frame(1, 0), directory / "original.jpg", 11)
    save_photo(crop_frame(1, 0).crop((120, 0, 400, 200)), directory / "original-edited.jpg", 11)
    save_photo(crop_frame(1, 0).reduce(2), directory / "a-small-copy.jpg")
    shutil.copy(directory / "original.jpg", directory / "original (1).jpg")
    for index in range(10):
        save_photo(
            crop_frame(2, 0, index % 2).point(lambda v, i=index: v - i), directory / f"slow-{index}.jpg", 12, 30 * index
        )
        save_photo(crop_frame(3, 0).point(lambda v, i=index: v - i), directory / f"fast-{index}.jpg", 13, 2 * index)
        save_photo(crop_frame(4, 12 * index), directory / f"pan-{index}.jpg", 14, index)
