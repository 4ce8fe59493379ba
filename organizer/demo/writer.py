"""Rendering of one demo photo, with its metadata stored as cameras and photo managers store it."""

from html import escape
from pathlib import Path
from random import Random

from PIL import ExifTags, Image

from organizer.demo.canvas import Canvas
from organizer.demo.photo_specs import PhotoSpec
from organizer.demo.subjects import THEMES

_WIDTHS = (150, 150, 150, 150, 133, 133, 133, 100, 80)
_XMP_TEMPLATE = """<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
  <rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:xmp="http://ns.adobe.com/xap/1.0/"
    xmlns:lr="http://ns.adobe.com/lightroom/1.0/" xmp:Rating="{stars}">
{properties}
  </rdf:Description>
 </rdf:RDF>
</x:xmpmeta>
"""


def render_photo(spec: PhotoSpec) -> Image.Image:
    rng = Random(spec.seed)
    canvas = Canvas(rng.choice(_WIDTHS), rng)
    THEMES[spec.theme_index].draw_scene(canvas)
    return canvas.render_image()


def write_photo(directory: Path, spec: PhotoSpec) -> None:
    path = directory / spec.path
    path.parent.mkdir(parents=True, exist_ok=True)
    embedded_xmp = _build_xmp(spec) if spec.storage == "embedded" else b""
    render_photo(spec).save(path, quality=90, subsampling=0, exif=_build_exif(spec), xmp=embedded_xmp)
    if spec.keywords and not embedded_xmp:
        sidecar = path.with_name(spec.storage.replace("IMG", path.stem))
        sidecar.write_bytes("\n".join(spec.keywords).encode() if sidecar.suffix == ".txt" else _build_xmp(spec))


def _build_exif(spec: PhotoSpec) -> Image.Exif:
    exif = Image.Exif()
    exif[ExifTags.Base.Make], exif[ExifTags.Base.Model] = spec.make, spec.model
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.DateTimeOriginal: f"{spec.taken:%Y:%m:%d %H:%M:%S}"}
    if spec.position:
        latitude, longitude = spec.position
        exif[ExifTags.IFD.GPSInfo] = {
            ExifTags.GPS.GPSLatitudeRef: "N" if latitude >= 0 else "S",
            ExifTags.GPS.GPSLatitude: _to_sexagesimal(latitude),
            ExifTags.GPS.GPSLongitudeRef: "E" if longitude >= 0 else "W",
            ExifTags.GPS.GPSLongitude: _to_sexagesimal(longitude),
        }
    return exif


def _to_sexagesimal(degrees: float) -> tuple[int, int, int]:
    minutes, seconds = divmod(round(abs(degrees) * 3600), 60)
    return *divmod(minutes, 60), seconds


def _build_xmp(spec: PhotoSpec) -> bytes:
    properties = []
    for name, values in (("dc:subject", spec.keywords), ("lr:hierarchicalSubject", spec.hierarchical)):
        if items := "".join(f"<rdf:li>{escape(value)}</rdf:li>" for value in values):
            properties.append(f"   <{name}><rdf:Bag>{items}</rdf:Bag></{name}>")
    if spec.title:
        title = f'<rdf:li xml:lang="x-default">{escape(spec.title)}</rdf:li>'
        properties.append(f"   <dc:title><rdf:Alt>{title}</rdf:Alt></dc:title>")
    return _XMP_TEMPLATE.format(stars=spec.stars, properties="\n".join(properties)).encode()
