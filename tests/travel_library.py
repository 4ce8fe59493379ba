"""Builds a small library with dates, positions, location fields and faces."""

from tests.sources.file_builders import create_exif, create_image, format_bag, format_xmp, write_files

KYOTO, ROME = (35.01, 135.77), (41.89, 12.49)
SUVA, APIA = (-18.14, 178.44), (-13.83, -171.76)  # On either side of the date line.

_FACE = """<rs:Regions xmlns:rs="http://www.metadataworkinggroup.com/schemas/regions/"
 xmlns:area="http://ns.adobe.com/xmp/sType/Area#" rdf:parseType="Resource"><rs:RegionList><rdf:Bag><rdf:li>
<rdf:Description rs:Name="{name}" rs:Type="Face">
<rs:Area area:x="0.75" area:y="0.5" area:w="{side}" area:h="{side}" area:unit="normalized"/>
</rdf:Description></rdf:li></rdf:Bag></rs:RegionList></rs:Regions>"""
_PHOTOSHOP = 'xmlns:ps="http://ns.adobe.com/photoshop/1.0/"'


def create_photo(seed, time=None, position=None):
    gps = position and {
        1: "NS"[position[0] < 0],
        2: (abs(position[0]), 0.0, 0.0),
        3: "EW"[position[1] < 0],
        4: (abs(position[1]), 0.0, 0.0),
    }
    return create_image(seed=seed, exif=create_exif({}, {0x9003: time} if time else {}, gps))


def write_travel_library(directory):
    """Write 30 photos. The trip to Kyoto spans the New Year, and Ana's largest face is in Kyoto trip/1.jpg."""
    trips = {
        "Kyoto trip": (KYOTO, ["2019:12:31", "2020:01:01"], ["temple", "garden"]),
        "DCIM/10": (ROME, ["2019:07:14"], ["pizza"]),
        "DCIM/9": (SUVA, ["2021:03:02"], ["beach"]),
        "DCIM": (APIA, ["2021:03:20"], ["beach"]),
    }
    files = {}
    for trip, (position, days, keywords) in trips.items():
        for index in range(5 * len(days)):
            path = f"{trip}/{index}.jpg"
            files[path] = create_photo(path, f"{days[index // 5]} 12:0{index}:00", position)
            faces = {"Kyoto trip/0.jpg": ("Ana", 0.1), "Kyoto trip/1.jpg": ("Ana", 0.3), "DCIM/0.jpg": ("ANA", 0.2)}
            face = _FACE.format(name=faces[path][0], side=faces[path][1]) if path in faces else ""
            files[f"{path}.xmp"] = format_xmp(format_bag("dc:subject", keywords[index % len(keywords)]), face)
    fields = {
        "year": 'ps:DateCreated="1987"',
        "month": 'ps:DateCreated="1987-05"',
        "local": 'ps:City="Kyoto" ps:Country="日本"',
        "unknown": 'ps:City="Nowhereton"',
        "bare": "",
    }
    for name, attributes in fields.items():
        files[f"{name}.jpg"] = create_photo(name)
        files[f"{name}.jpg.xmp"] = format_xmp(attributes=f"{_PHOTOSHOP} {attributes}")
    write_files(directory, files)
    return directory
