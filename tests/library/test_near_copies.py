from PIL import Image, ImageDraw

from organizer import Library
from organizer.features.duplicates import are_near_copies
from tests.image_builders import make_noise_image, write_video
from tests.sources.file_builders import format_xmp


def make_screenshot(*lines):
    image = Image.new("RGB", (540, 1200), "white")
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, 0, 540, 140), "purple")
    draw.rounded_rectangle((60, 240, 330, 480), 40, "orange")
    draw.ellipse((300, 900, 500, 1100), "teal")
    draw.multiline_text((60, 560), "\n".join(lines), "black", font_size=22, spacing=20)
    return image


def list_groups(directory):
    with Library(directory) as library:
        return [group.photos.paths for group in library.pictures.duplicates()]


def test_duplicates_screenshots_with_same_layout_need_same_text(tmp_path):
    make_screenshot("Train 412", "Seat 18").save(tmp_path / "a.png")
    make_screenshot("Train 412", "Seat 18").resize((360, 800)).save(tmp_path / "a_shared.jpg", quality=60)
    make_screenshot("Train 412", "Seat 74").save(tmp_path / "b.png")
    make_screenshot("Bus 9", "No seat").save(tmp_path / "c.png")
    assert list_groups(tmp_path) == [["a.png", "a_shared.jpg"]]
    assert are_near_copies((tmp_path / "a.png", tmp_path / "a_shared.jpg"))
    assert not are_near_copies((tmp_path / "a.png", tmp_path / "b.png"))


def test_duplicates_videos_with_same_opening_need_same_frames_and_duration(tmp_path):
    opening, first_scene, second_scene = (make_noise_image(seed, (160, 120)) for seed in range(3))
    frames = [opening] * 5 + [first_scene] * 5
    write_video(tmp_path / "a.mp4", frames)
    write_video(tmp_path / "a_small.mov", [frame.reduce(2) for frame in frames])
    write_video(tmp_path / "b.mp4", [opening] * 5 + [second_scene] * 5)
    write_video(tmp_path / "c.mp4", [opening] * 10 + [first_scene] * 10)
    opening.save(tmp_path / "title.jpg")
    assert list_groups(tmp_path) == [["a.mp4", "a_small.mov"]]


def test_features_follow_sidecar_orientation(tmp_path):
    upright = make_noise_image(0, (160, 120))
    upright.save(tmp_path / "a.jpg")
    upright.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "b.jpg")
    assert list_groups(tmp_path) == []
    (tmp_path / "b.jpg.xmp").write_text(format_xmp(attributes='tiff:Orientation="6"'))
    with Library(tmp_path) as library:
        library.scan()
        assert [group.photos.paths for group in library.pictures.duplicates()] == [["a.jpg", "b.jpg"]]
