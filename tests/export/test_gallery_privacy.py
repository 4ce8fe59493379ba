import csv
import io
import json
import shutil
from dataclasses import replace
from xml.sax.saxutils import escape

import pytest
from PIL import Image
from typer import Typer
from typer.testing import CliRunner

from organizer import Library
from organizer.cli.export import export_tree
from organizer.export.html.public_text import is_plain_text
from organizer.export.plan import ExportOptions
from organizer.storage.stores import Stores
from tests.sample_library import write_photo
from tests.sources.file_builders import format_bag, format_xmp, write_files

PRIVATE_TEXTS = r"""
geo:lat=48.8583 | 48.8583, 2.2945 | 48,85837 2,29448 | N48 51.503 E2 17.667 | 48°51'N
48 51 30 N 2 17 40 E | 48.85 | 48,85 | 485130N0021740E | 31U 448251 5411932 | 31UDQ4825111932
8FW4V75V+8Q | V75V+8Q Paris | u09tunq | JN18du | TQ 300 804 | ///filled.count.soap | filled.count.soap
４８．８５８３ | ٤٨٫٨٥٨٣ | 北緯48度51分30秒 | lat 48 lon 2 | 48N 2E | 48.2019 2.1999 | /home/ann/a.jpg
home/alice/Pictures | Users/alice | C:\Users\ann | ~/Pictures | \\nas\photos | passport_scan.jpg
scan.CR2 | my scan.pdf | IMG_1234 | DSC01234 | https://example.org/a | www.example.org
ann@example.org | foursquare:venue=4adcda | upcoming:event | darktable|format | +44 20 7946 0958
555-0123
"""
PLAIN_TEXTS = """
beach | New York | AC/DC | b/w | St. Mary's | Washington, D.C. | rock & roll | Route 66 | Boeing 747
A380 | 50mm | 1980s | Christmas 2019 | 14 July 2019 | 2019-07-14 | Ann's 40th birthday! | long_hair
Zürich | 東京 | हिन्दी | Wait... what? | C++ | sun ☀️
"""


def split_cases(text):
    return [case for line in text.strip().splitlines() for case in line.split(" | ")]


def write_tagged_photo(path, keywords=(), *, hierarchical=(), title="", description="", rating=0, **options):
    write_photo(path, **options)
    lists = {"dc:subject": keywords, "lr:hierarchicalSubject": hierarchical}
    elements = [
        f"<{name}><rdf:Bag>{''.join(f'<rdf:li>{escape(value)}</rdf:li>' for value in values)}</rdf:Bag></{name}>"
        for name, values in lists.items()
    ]
    elements += [
        f'<{name}><rdf:Alt><rdf:li xml:lang="x-default">{escape(text)}</rdf:li></rdf:Alt></{name}>'
        for name, text in {"dc:title": title, "dc:description": description}.items()
    ]
    path.with_name(f"{path.name}.xmp").write_text(
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        '<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:lr="http://ns.adobe.com/lightroom/1.0/" '
        f'xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="{rating}">{"".join(elements)}</rdf:Description>'
        "</rdf:RDF></x:xmpmeta>",
        encoding="utf-8",
    )


def preview_gallery(library, *arguments):
    return library.preview_export(ExportOptions("html", library.folder.with_name("gallery")), *arguments).publication


def export_gallery(library, *arguments):
    """Export a gallery, assert that it matches its preview, and return the preview's `Publication`."""
    options = ExportOptions("html", library.folder.with_name("gallery"))
    publication = library.preview_export(options, *arguments).publication
    assert not library.export(options, *arguments).problems
    page = (options.destination / "index.html").read_text("utf-8")
    data = json.loads(page.partition('type="application/json">')[2].partition("</script>")[0])

    def list_names(node):
        return [node["name"], *(name for child in node["children"] for name in list_names(child))]

    assert {*list_names(data["root"])} - {"Photos"} == {path.split(" › ")[-1] for path in publication.folder_names} - {
        "Photos"
    }
    assert set(data["tags"]) == set(publication.tags)
    assert {photo[1] for photo in data["photos"]} - {""} == set(publication.titles)
    assert len(data["photos"]) == len(list(options.destination.rglob("*-small.jpg"))) == publication.photo_count
    return publication


def erase_name_origins(library):
    """Make every label look like one that the first release stored."""
    Stores(library.folder).feedback.edit(
        "Erase origins",
        lambda feedback: replace(
            feedback, labels={key: label._replace(name_origin="unknown") for key, label in feedback.labels.items()}
        ),
    )


def find_topic(tree, path):
    return tree.find_row_path(tree.table.find_row(path))[0]


@pytest.fixture
def root(tmp_path):
    return tmp_path / "photos"


@pytest.fixture
def library(root):
    """Three topics, whose only evidence is a description, a directory name and keywords."""
    for index in range(12):
        write_tagged_photo(root / f"a{index}.jpg", description="Miriam after chemotherapy", taken="2019-07-14T10:00:00")
        write_photo(root / "Divorce evidence" / f"b{index}.jpg")
        write_tagged_photo(root / f"c{index}.jpg", ["beach"])
    with Library(root) as library:
        yield library


@pytest.mark.parametrize("text", split_cases(PRIVATE_TEXTS))
def test_is_plain_text_position_path_or_address_is_false(text):
    assert not is_plain_text(text)


@pytest.mark.parametrize("text", split_cases(PLAIN_TEXTS))
def test_is_plain_text_ordinary_keyword_is_true(text):
    assert is_plain_text(text)


def test_gallery_coordinates_and_paths_are_omitted_as_tags_and_names(root):
    for index in range(12):
        write_tagged_photo(root / f"a{index}.jpg", ["N48 51.503 E2 17.667", "home/alice/scan.CR2"], title="48,85 2,29")
        write_tagged_photo(root / f"b{index}.jpg", ["beach"], title="Low tide")
    publication = export_gallery(Library(root))
    assert (publication.tags, publication.titles) == (["beach"], ["Low tide"])
    assert sorted(publication.folder_names) == ["Photos", "beach"]


def test_gallery_omits_people_locations_and_inferred_dates_and_applies_sidecar_orientation(root):
    sidecar = format_xmp(format_bag("ext:PersonInImage", "Miriam"), attributes='photoshop:City="Lourdes"')
    files = {f"1987-06-05/{index}.{suffix}": sidecar for index in range(6) for suffix in ("jpg", "xmp")}
    files |= {path: ... for path in files if path.endswith(".jpg")}
    files |= {"a.jpg": ..., "a.xmp": format_xmp(attributes='photoshop:DateCreated="1987" tiff:Orientation="6"')}
    write_files(root, files)
    publication = export_gallery(Library(root))
    page = (root.with_name("gallery") / "index.html").read_text("utf-8")
    assert [text for text in ("Miriam", "Lourdes", "1987-", " 1987") if text in page] == []
    assert [omission.kind for omission in publication.omissions] == ["tag"]
    sizes = [Image.open(io.BytesIO(path.read_bytes())).size for path in root.with_name("gallery").rglob("*.jpg")]
    assert (sizes.count((24, 32)), sizes.count((32, 24))) == (1, 6)


def test_gallery_title_repeating_description_or_path_is_omitted(root):
    titles = [
        "Miriam after chemotherapy",
        "Miriam after chemo…",
        "Chemotherapy, Miriam",
        "Passport scan",
        "Divorce 012",
    ]
    for index, title in enumerate(titles):
        path = root / "Divorce" / f"passport-scan-{index}.jpg"
        write_tagged_photo(path, title=title, description="Miriam after chemotherapy.")
    publication = preview_gallery(Library(root))
    assert not publication.titles
    assert {omission.text for omission in publication.omissions} == set(titles)


def test_gallery_keywords_guessed_from_captions_or_albums_are_omitted(root):
    sidecars = {
        "a.txt": "Miriam after chemotherapy",
        "b.txt": "Miriam, after surgery",
        "c.caption": "Miriam, hospital",
        "d.txt": "A long day on the ward with my sister. #chemo",
        "e.txt": "beach, sand dune",
    }
    for name, text in sidecars.items():
        write_photo(root / f"{name[0]}.jpg")
        (root / name).write_text(text)
    write_tagged_photo(root / "2019-07-14_10-00-00_UTC_1.jpg", description="A day out")
    (root / "2019-07-14_10-00-00_UTC.txt").write_text("Back again #oncology")
    write_photo(root / "Divorce" / "f.jpg")
    (root / "Divorce" / "metadata.json").write_text('{"title": "Divorce", "access": "protected"}')
    assert preview_gallery(Library(root)).tags == ["beach", "sand dune"]


def test_gallery_hashtags_of_overridden_description_are_omitted(root):
    sidecars = {"a.json": '{"caption": "Ward #chemo ＃Miriam"}', "b.txt": "A long day with my sister. #clinic"}
    for name, text in sidecars.items():
        write_tagged_photo(root / f"{name[0]}.jpg", ["beach"], description="A day out")
        (root / name).write_text(text, "utf-8")
    publication = preview_gallery(Library(root))
    assert publication.tags == ["beach"]
    assert {omission.text for omission in publication.omissions} == {"chemo", "Miriam", "clinic"}


@pytest.mark.parametrize("rule", ["ignore", "hide"])
def test_gallery_suppressed_tag_in_any_spelling_is_omitted(root, rule):
    spellings = ["Cancer clinic", "cancer_clinics", "CANCERCLINIC", "cáncer-clinic", "myCancerClinic", "ward"]
    paths = [f"{index}.jpg" for index in range(len(spellings))]
    for path, spelling in zip(paths, spellings, strict=True):
        write_tagged_photo(root / path, ["beach", spelling], title=f"At the {spelling} again")
    library = Library(root)
    library.tags.merge(["ward"], "Cancer clinic")
    library.tags.ignore("Cancer clinic") if rule == "ignore" else library.tags.hide(paths, "Cancer clinic")
    publication = preview_gallery(library)
    assert (publication.tags, publication.titles) == (["beach"], [])


def test_exports_hidden_tag_at_any_level_is_omitted(root, tmp_path):
    write_tagged_photo(root / "a.jpg", ["beach", "Oncology"], hierarchical=["Health|Oncology"])
    write_tagged_photo(root / "b.jpg", ["oncology"], hierarchical=["Oncologies|beach"])
    write_tagged_photo(root / "c.jpg", ["beach; Oncology"])
    write_tagged_photo(root / "d.jpg", ["Oncology/beach"])
    library = Library(root)
    library.tags.hide(["a.jpg", "b.jpg", "c.jpg", "d.jpg"], "Oncology")
    assert preview_gallery(library).tags == ["beach"]
    library.export(ExportOptions("csv", tmp_path / "table.csv"))
    rows = list(csv.DictReader((tmp_path / "table.csv").read_text("utf-8-sig").splitlines()))
    assert [row["tags"] for row in rows] == ["beach"] * 4
    assert not [row for row in rows if "oncolog" in row["folder"].lower()]


def test_exports_hidden_ancestor_names_no_directory_column_or_keyword(root, tmp_path):
    paths = [f"a{index}.jpg" for index in range(12)]
    for index, path in enumerate(paths):
        write_tagged_photo(root / path, hierarchical=[f"Oncology|{'scan' if index % 2 else 'ward'}"], title="Oncology")
        write_tagged_photo(root / f"b{index}.jpg", ["beach"])
    library = Library(root)
    library.tags.hide(paths, "Oncology")
    library.export(ExportOptions("folders", tmp_path / "copies"))
    assert not [path for path in (tmp_path / "copies").rglob("*") if "oncology" in path.name.lower()]
    library.export(ExportOptions("csv", tmp_path / "table.csv"))
    rows = list(csv.DictReader((tmp_path / "table.csv").read_text("utf-8-sig").splitlines()))
    assert "ward" in {row["tags"] for row in rows}
    assert not [row for row in rows if "oncology" in (row["folder"] + row["tags"]).lower()]
    original_count = (root / "a0.jpg.xmp").read_text().lower().count("oncology")
    library.export(ExportOptions("xmp", topics=True))
    sidecar = (root / "a0.jpg.xmp").read_text().lower()
    assert "topics|" in sidecar
    assert sidecar.count("oncology") == original_count


@pytest.mark.parametrize("is_directory", [False, True])
def test_exports_topic_named_after_hidden_tag_omits_photo(root, tmp_path, is_directory):
    directory = "Oncology ward/" if is_directory else ""
    for index in range(12):
        write_photo(
            root / f"{directory}a{index}.jpg", () if is_directory else ["oncology"], taken="2019-07-14T10:00:00"
        )
        write_photo(root / f"b{index}.jpg", ["beach"])
    library = Library(root)
    tree = library.tree()  # Built before the edit, so that the photo is certainly still in the topic.
    library.tags.hide([f"{directory}a0.jpg"], "Oncology")
    library.export(ExportOptions("csv", tmp_path / "table.csv"), tree)
    rows = csv.DictReader((tmp_path / "table.csv").read_text("utf-8-sig").splitlines())
    node_names = {row["path"].removeprefix(directory): row["folder"].lower() for row in rows}
    assert (len(node_names), node_names["a0.jpg"], "oncology" in node_names["a1.jpg"]) == (24, "unsorted", True)
    library.export(ExportOptions("folders", tmp_path / "copies"), tree)
    assert (tmp_path / "copies" / "Unsorted" / "a0.jpg").exists()
    assert preview_gallery(library, tree, find_topic(tree, f"{directory}a1.jpg")).photo_count == 11
    library.export(ExportOptions("xmp", topics=True), tree)
    exported_names = {path.name for path in root.rglob("*.xmp") if "Topics|" in path.read_text()}
    assert ("a0.jpg.xmp" in exported_names, "a1.jpg.xmp" in exported_names) == (False, True)


def test_gallery_rejected_photos_and_their_copies_and_keywords_are_omitted(root):
    for index in range(12):
        write_tagged_photo(root / f"a{index}.jpg", ["lawyer", "office"] if index else ["office"], rating=-(index > 0))
        write_tagged_photo(root / f"b{index}.jpg", ["beach"])
    shutil.copy(root / "a1.jpg", root / "copy.jpg")
    publication = preview_gallery(Library(root))
    assert publication.photo_count == 13
    assert sorted(publication.folder_names) == publication.tags == ["beach", "office"]
    reasons = {omission.text: omission.reason for omission in publication.omissions}
    assert (reasons["a1.jpg"], reasons["copy.jpg"]) == ("It is rejected.", "An identical copy is rejected.")


def test_gallery_photo_hidden_after_export_is_removed(root):
    reasons = {"archived": "archived", "inLockedFolder": "locked", "trashed": "trashed"}
    for field in reasons:
        write_photo(root / f"{field}.jpg")
    assert export_gallery(Library(root)).photo_count == 3
    for field in reasons:
        record = {"photoTakenTime": {"timestamp": "1563127331"}, field: True}
        (root / f"{field}.jpg.json").write_text(json.dumps(record))
    publication = export_gallery(Library(root))
    assert publication.photo_count == 0
    assert sorted(publication.omissions) == [("photo", f"{field}.jpg", f"It is {reasons[field]}.") for field in reasons]


def test_gallery_directory_excluded_after_tree_was_built_is_omitted(library):
    tree = library.tree()
    library.remember(excluded=("Divorce evidence",))
    assert preview_gallery(library, tree).photo_count == 24
    library.scan()
    assert preview_gallery(library, tree).photo_count == 24


def test_gallery_topics_from_descriptions_and_directories_get_public_names(library):
    assert sorted(export_gallery(library).folder_names) == ["14 July 2019", "Photos", "beach"]
    tree = library.tree()
    assert export_gallery(library, tree, find_topic(tree, "a0.jpg")).folder_names == ["14 July 2019"]


def test_gallery_parent_topic_is_named_only_if_published_tags_imply_it(root):
    for index in range(12):
        write_tagged_photo(root / f"a{index}.jpg", [("owl", "tiger")[index % 2]])
        write_tagged_photo(root / f"b{index}.jpg", description=("tram", "ferry")[index % 2])
    library = Library(root)
    assert {node.name for node in library.tree().folders} == {"Animals", "Vehicles"}
    assert {"Animals", "Vehicles"} & set(preview_gallery(library).folder_names) == {"Animals"}


def test_gallery_labels_named_after_topics_publish_only_keywords(library):
    for topic in library.tree().folders:
        library.labels.adopt(topic)
    publication = preview_gallery(library)
    assert sorted(publication.folder_names) == ["14 July 2019", "Beaches", "Photos"]
    assert [omission.kind for omission in publication.omissions] == ["name", "name"]
    erase_name_origins(library)
    assert preview_gallery(library) == publication


def test_gallery_legacy_label_after_description_was_removed_is_withheld(library):
    library.labels.adopt(find_topic(library.tree(), "a0.jpg"))
    erase_name_origins(library)
    for path in library.folder.glob("a*.xmp"):
        path.unlink()
    library.scan()
    assert [omission.kind for omission in preview_gallery(library).omissions] == ["name"]


def test_gallery_label_named_after_topic_stays_withheld_after_csv_transfer(library, tmp_path, monkeypatch):
    name = (topic := find_topic(library.tree(), "a0.jpg")).name
    library.labels.adopt(topic)
    library.label(name, [f"a{index}.jpg" for index in range(12)])
    library.export(ExportOptions("csv", tmp_path / "table.csv"))
    monkeypatch.setenv("ORGANIZER_HOME", str(tmp_path / "second_home"))
    with Library(library.folder) as second_library:
        second_library.labels.place_from(tmp_path / "table.csv")
        assert [(omission.kind, omission.text) for omission in preview_gallery(second_library).omissions] == [
            ("name", name)
        ]


@pytest.mark.parametrize("kind", ["csv", "xmp"])
def test_gallery_transferred_label_after_description_was_removed_is_withheld(root, tmp_path, monkeypatch, kind):
    paths = [f"a{index}.jpg" for index in range(12)]
    for index, path in enumerate(paths):
        write_photo(root / path)
        (root / path).with_suffix(".txt").write_text("Miriam is resting after her chemotherapy.")
        write_photo(root / f"b{index}.jpg", ["beach"])
    with Library(root) as library:
        name = (topic := find_topic(library.tree(), "a0.jpg")).name
        library.labels.adopt(topic, paths)
        library.label("Our holiday", ["b0.jpg"])
        library.export(ExportOptions(kind, tmp_path / "table.csv" if kind == "csv" else None))
    for path in root.glob("*.txt"):
        path.unlink()
    monkeypatch.setenv("ORGANIZER_HOME", str(tmp_path / "second_home"))
    with Library(root) as library:
        library.labels.place_from(tmp_path / "table.csv") if kind == "csv" else library.scan()
        assert list(library._stores.feedback.read().placements.values()).count(library.labels.find(name).id) == len(
            paths
        )
        publication = preview_gallery(library)
        assert [(omission.kind, omission.text) for omission in publication.omissions] == [("name", name)]
        assert "Our holiday" in publication.folder_names


def test_gallery_generated_label_with_tag_hidden_on_one_photo_is_withheld(library):
    name = (topic := find_topic(library.tree(), "c0.jpg")).name
    library.labels.adopt(topic)
    library.tags.hide(["c0.jpg"], "beach")
    publication = preview_gallery(library)
    assert [omission.text for omission in publication.omissions] == [name]
    assert not [path for path in publication.folder_names if "beach" in path.lower()]


def test_gallery_label_qualified_by_generated_parent_name_is_withheld(library, tmp_path, monkeypatch):
    parent_id = library.labels.adopt(find_topic(library.tree(), "Divorce evidence/b0.jpg")).label
    library.labels.create("Letters", parent_id)
    library.label("Letters", ["Divorce evidence/b0.jpg"])
    library.save_feedback(tmp_path / "feedback.json")
    monkeypatch.setenv("ORGANIZER_HOME", str(tmp_path / "second_home"))
    with Library(library.folder) as second_library:
        second_library.label("Letters", ["c0.jpg"])
        second_library.load_feedback(tmp_path / "feedback.json")
        assert len(second_library.labels.list_all()) == 3
        assert not [path for path in preview_gallery(second_library).folder_names if "Divorce" in path]


def test_gallery_typed_label_names_are_published(library):
    tree = library.tree()
    library.labels.rename(library.labels.adopt(find_topic(tree, "a0.jpg")).label, "Miriam")
    library.labels.adopt(find_topic(tree, "Divorce evidence/b0.jpg"), name="Evidence")
    library.label("Our holiday", ["c0.jpg"])
    assert {"Miriam", "Evidence", "Our holiday"} <= set(preview_gallery(library).folder_names)
    erase_name_origins(library)
    assert {"Miriam", "Evidence", "Our holiday"} & set(preview_gallery(library).folder_names) == {"Our holiday"}


def test_gallery_event_name_omits_gps_location(root):
    root.mkdir()
    for index in range(10):
        exif = Image.Exif()
        exif.get_ifd(0x8769)[0x9003] = f"2019:07:14 10:0{index}:00"
        exif[0x8825] = {1: "N", 2: (43, 46, 17), 3: "E", 4: (11, 15, 15)}
        Image.new("RGB", (24, 16), (20 * index, 0, 0)).save(root / f"{index}.jpg", exif=exif)
    library = Library(root)
    (event,) = library.tree().folders
    assert event.name == "14 July 2019, Florence"
    assert preview_gallery(library).folder_names == ["14 July 2019"]
    library.labels.adopt(event)
    assert preview_gallery(library).folder_names == ["14 July 2019"]
    erase_name_origins(library)
    assert preview_gallery(library).folder_names == ["14 July 2019"]
    library.labels.delete(event.name)
    library.label("Firenze", event.photos)
    assert preview_gallery(library).folder_names == ["Firenze"]
    erase_name_origins(library)
    assert preview_gallery(library).folder_names == ["14 July 2019"]


def test_export_command_dry_run_lists_omissions_and_public_names(root, tmp_path):
    write_tagged_photo(root / "a.jpg", ["beach"])
    write_tagged_photo(root / "b.jpg", rating=-1)
    application = Typer()
    application.command()(export_tree)
    result = CliRunner().invoke(application, [str(root), str(tmp_path / "gallery"), "--as", "html", "--dry-run"])
    for expected in (
        "gallery of 1 photo",
        "Omitted photo: b.jpg: It is rejected.",
        "Public folder: ",
        "Public tag: beach",
    ):
        assert expected in result.stderr
    assert not (tmp_path / "gallery").exists()
