from organizer import Library
from organizer.gui.panels.details_model import build_details_model
from tests.sources.file_builders import format_bag, format_xmp, write_files


def test_details_name_people_who_are_also_keywords(tmp_path):
    sidecar = format_xmp(format_bag("dc:subject", "Ada", "Bo"), format_bag("ext:PersonInImage", "Ada", "Bo"))
    write_files(tmp_path, {"a.jpg": ..., "a.xmp": sidecar})
    with Library(tmp_path) as library:
        model = build_details_model(library, library.tree(), library.search("Ada"), is_indexed=True)
    assert [chip.tag for chip in model.people] == ["Ada", "Bo"]
