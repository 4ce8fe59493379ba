"""Recognition of screenshots from their metadata, path and dimensions."""

import re

from organizer.sources.file_index import get_extension
from organizer.sources.metadata import Metadata
from organizer.sources.text import normalize_name

SCREENSHOT_COMMENT = "Screenshot"  # The UserComment that iOS and macOS write, in every language.

# Android and Windows keep the directory "Screenshots" untranslated on disk; other systems translate the file name.
_NAME = re.compile(
    r"""screen[ _-]?(shot|capture) | bildschirmfoto | captures?[ _]d.écran | captur(a|as)[ _]de[ _](pantalla|tela|ecrã)
    | schermata | scherm(afbeelding|afdruk|opname) | skärm(avbild|bild) | skærmbillede | skjermbilde | näyttökuva
    | zrzut[ _]ekranu | snímek[ _]obrazovky | képernyő(fotó|kép) | ekran[ _](resmi|görüntüsü) | снимок[ _]экрана
    | скриншот | знімок[ _]екрана | スクリーンショット | 스크린샷 | 截屏 | 屏幕(截图|快照) | 截圖 | 螢幕擷取""",
    re.VERBOSE,
)
# The widths of phone screens in pixels, which include the heights of 16:9 monitors.
_PHONE_WIDTHS = {640, 720, 750, 828, 1080, 1125, 1170, 1179, 1206, 1220, 1242, 1260, 1284, 1290, 1320, 1344, 1440, 2160}
_MIN_PHONE_ASPECT, _MAX_PHONE_ASPECT = 1.77, 2.4
_TABLET_AND_LAPTOP_SIZES = {
    *((768, 1366), (800, 1280), (900, 1440), (900, 1600), (1050, 1680), (1200, 1920), (1488, 2266), (1536, 2048)),
    *((1600, 2560), (1620, 2160), (1640, 2360), (1664, 2560), (1668, 2224), (1668, 2388), (1800, 2880)),
    *((1864, 2880), (1964, 3024), (2048, 2732), (2234, 3456), (2400, 3840), (2880, 5120)),
}


def is_screenshot(path: str, size: tuple[int, int] | None, metadata: Metadata) -> bool:
    """Test for Apple's marker, a screenshot's file or directory name, or a PNG with the dimensions of a screen."""
    if metadata.has_screenshot_marker or metadata.comment == SCREENSHOT_COMMENT:
        return True
    if metadata.exposure:  # Some phones write their model into a screenshot, but none writes an exposure.
        return False
    if _NAME.search(normalize_name("/".join(path.split("/")[-2:]))):
        return True
    if metadata.camera or not size or get_extension(path) != ".png":
        return False
    short_side, long_side = sorted(size)
    is_phone_size = short_side in _PHONE_WIDTHS and _MIN_PHONE_ASPECT <= long_side / short_side <= _MAX_PHONE_ASPECT
    return is_phone_size or (short_side, long_side) in _TABLET_AND_LAPTOP_SIZES
