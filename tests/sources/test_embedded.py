import pytest
from PIL.PngImagePlugin import PngInfo

from organizer.sources import media_file
from tests.sources.file_builders import (
    create_exif,
    create_image,
    format_keyword_xmp,
    format_xmp,
    insert_iptc,
    scan_files,
    scan_single_photo,
    write_video,
)

KEYWORD, TITLE, DATE, TIME, CAPTION = 25, 5, 55, 60, 120
PACKET = format_keyword_xmp("Köln", "東京").encode()


@pytest.mark.parametrize(("extension", "kind"), [("jpg", "JPEG"), ("webp", "WEBP"), ("avif", "AVIF"), ("heic", "HEIF")])
def test_embedded_xmp_and_exif_in_each_container_are_read(tmp_path, extension, kind):
    block = create_exif(
        {0x010F: "NIKON CORPORATION", 0x0110: "NIKON D80"},
        details={0x9003: "2019:07:14 18:02:11"},
        gps={1: "S", 2: (33.0, 30.0, 0.0), 3: "W", 4: (70.0, 45.0, 0.0)},
    )
    photo = scan_single_photo(tmp_path, {f"a.{extension}": create_image(kind, xmp=PACKET, exif=block)})
    assert (photo.keywords, photo.taken, photo.camera) == (("Köln", "東京"), "2019-07-14T18:02:11", "NIKON D80")
    assert (photo.position, photo.size) == ((-33.5, -70.75), (32, 24))


@pytest.mark.parametrize("big", [False, True])
def test_embedded_xmp_in_tiff_is_read(tmp_path, big):
    photo = scan_single_photo(tmp_path, {"a.tif": create_image("TIFF", tiffinfo={700: PACKET}, big_tiff=big)})
    assert (photo.keywords, photo.size) == (("Köln", "東京"), (32, 24))


@pytest.mark.parametrize("form", ["plain", "compressed", "hexadecimal"])
def test_embedded_xmp_after_png_image_data_is_read(tmp_path, form):
    info = PngInfo()
    if form == "hexadecimal":
        info.add_text("Raw profile type xmp", f"\ngeneric profile\n{len(PACKET)}\n{PACKET.hex()}\n", zip=True)
    else:
        info.add_itxt("XML:com.adobe.xmp", PACKET.decode(), zip=form == "compressed")
    data = create_image("PNG", pnginfo=info)
    image_data_offset = data.index(b"IDAT") - 4
    moved = data[:33] + data[image_data_offset:-12] + data[33:image_data_offset] + data[-12:]
    assert scan_files(tmp_path, {"a.png": data, "b.png": moved}).keywords == dict.fromkeys(
        ["a.png", "b.png"], ("Köln", "東京")
    )


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize(("extension", "kind"), [("jpg", "JPEG"), ("png", "PNG"), ("avif", "AVIF")])
def test_size_with_orientation_is_transposed(tmp_path, extension, kind, orientation):
    photo = scan_single_photo(tmp_path, {f"a.{extension}": create_image(kind, exif=create_exif({0x0112: orientation}))})
    assert photo.size == ((24, 32) if orientation > 4 else (32, 24))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_embedded_iptc_and_windows_keywords_are_read(tmp_path, encoding):
    jpeg = create_image(exif=create_exif({0x9C9E: "plage;Москва\0".encode("utf-16-le")}))
    texts = [(KEYWORD, "Köln"), (TITLE, "Été"), (CAPTION, "By the river"), (DATE, "20190714"), (TIME, "180211+0200")]
    photo = scan_single_photo(tmp_path, {"a.jpg": insert_iptc(jpeg, [(n, text.encode(encoding)) for n, text in texts])})
    assert photo.origins == (("Embedded IPTC", ("Köln",)), ("Windows keywords", ("plage", "Москва")))
    assert (photo.title, photo.description, photo.taken) == ("Été", "By the river", "2019-07-14T18:02:11")


@pytest.mark.parametrize(("digest", "from_iptc"), [(None, set()), ("current", set()), ("stale", {"old"})])
def test_iptc_beside_xmp_applies_only_if_edited_later(tmp_path, digest, from_iptc):
    long_keyword = "long" * 20
    jpeg = create_image(xmp=format_keyword_xmp("new", long_keyword).encode())
    jpeg = insert_iptc(jpeg, [(KEYWORD, b"old"), (KEYWORD, long_keyword[:64].encode())], digest)
    assert set(scan_single_photo(tmp_path, {"a.jpg": jpeg}).keywords) == {"new", long_keyword} | from_iptc


@pytest.mark.parametrize(
    "placeholder",
    ["OLYMPUS DIGITAL CAMERA         ", "SONY DSC", "DCIM\\100GOPRO\\G01.JPG", "oznor", "  ", "a.jpg", "IMG_0412"],
)
def test_caption_placeholder_is_dropped(tmp_path, placeholder):
    packet = format_xmp(f"<dc:title>{placeholder}</dc:title>").encode()
    photo = scan_single_photo(tmp_path, {"a.jpg": create_image(exif=create_exif({0x010E: placeholder}), xmp=packet)})
    assert (photo.title, photo.description) == (None, None)


def test_caption_mentioning_camera_is_kept(tmp_path):
    caption = "My first ever digital camera"
    assert (
        scan_single_photo(tmp_path, {"a.jpg": create_image(exif=create_exif({0x010E: caption}))}).description == caption
    )


def test_embedded_corrupt_block_keeps_other_blocks(tmp_path):
    result = scan_files(tmp_path, {"a.jpg": insert_iptc(create_image(xmp=PACKET[:-30]), [(KEYWORD, b"sea")])})
    assert result.keywords == {"a.jpg": ("sea",)}
    assert "malformed" in result.problems["a.jpg"]


def test_video_native_fields_are_read(tmp_path):
    write_video(tmp_path / "a.mov", title="Waves", creation_time="2019-07-14T16:02:11Z", location="+41.5-002.25/")
    write_video(tmp_path / "b.mp4", keywords="sea, sky", creationdate="2019-07-14T18:02:11+0200")
    a, b = scan_files(tmp_path).photos.values()
    assert (a.title, a.taken, a.position, a.size) == ("Waves", "2019-07-14T16:02:11", (41.5, -2.25), (64, 48))
    assert (b.keywords, b.taken) == (("sea", "sky"), "2019-07-14T18:02:11")


@pytest.mark.parametrize(
    ("user_comment", "expected"),
    [
        (b"ASCII\0\0\0Low tide  ", "Low tide"),
        (b"UNICODE\0" + "Été".encode("utf-16-be"), "Été"),
        (bytes(40), None),
        (bytes(8) + b"\x81\x8d\x90", None),
    ],
)
def test_embedded_creator_rights_and_comment_are_read(tmp_path, user_comment, expected):
    jpeg = create_image(exif=create_exif({0x013B: "Ada", 0x8298: "CC0"}, {0x9286: user_comment}))
    (tmp_path / "a.jpg").write_bytes(insert_iptc(jpeg, [(122, b"Grace"), (116, b"CC BY"), (118, b"Press")]))
    from_iptc, from_exif = media_file.read_media_file(tmp_path, "a.jpg", []).embedded
    assert (from_iptc.creator, from_iptc.rights, from_iptc.publisher) == ("Grace", "CC BY", "Press")
    assert (from_exif.creator, from_exif.rights, from_exif.comment) == ("Ada", "CC0", expected)
