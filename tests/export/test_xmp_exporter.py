import json
import os
import shutil
import subprocess
import tracemalloc

import pytest
from lxml import etree

from organizer.errors import Cancelled
from organizer.export.xmp.xml_spans import MAX_MARKUP_COUNT
from organizer.jobs import Job
from organizer.model.photos import Problem
from organizer.runtime.atomic_write import TEMPORARY_PREFIX
from organizer.sources.limits import MAX_SIDECAR_BYTES
from tests.evaluation_data import DATA_DIRECTORY, requires_evaluation_data
from tests.export.export_fixture import build_xmp, create_cancelling_job, read_files

DOG_LAYOUT = {("*Pets", "*Dog"): ["*a.jpg"]}
LIST_NAMES = ("subject", "hierarchicalSubject", "TagsList")


def read_keyword_lists(path):
    root = etree.fromstring(path.read_bytes().replace(b"\x1a", b""))
    return tuple([item.text for item in root.iterfind(f".//{{*}}{name}/*/*")] for name in LIST_NAMES)


def scan_tags(export_fixture):
    return {path: (photo.keywords, photo.hierarchical) for path, photo in export_fixture.scan_photos().items()}


def read_files_except_backups(directory):
    return {path: content for path, content in read_files(directory).items() if not path.endswith(".bak")}


def test_export_of_labels_writes_keywords_that_scan_ignores(export_fixture):
    for name in ("a.jpg", "b.jpg", "c.jpg"):
        export_fixture.write_photo(name, "sea")
    before, tags = read_files(export_fixture.root), scan_tags(export_fixture)
    layout = {("*Pets", "*Dog"): ["*a.jpg", "b.jpg"], "sea": ["c.jpg"]}
    plan = export_fixture.plan_export("xmp", layout)
    assert plan.steps == [("update", "a.jpg.xmp"), ("update", "b.jpg.xmp")]
    assert read_files(export_fixture.root) == before
    plan.run(Job())
    assert read_keyword_lists(export_fixture.root / "b.jpg.xmp") == (
        ["sea", "Pets", "Dog"],
        ["sea", "Pets|Dog"],
        ["sea", "Pets/Dog"],
    )
    assert scan_tags(export_fixture) == tags
    assert [photo.placed_under for photo in export_fixture.scan_photos().values()] == [("Pets", "Dog"), (), ()]
    assert (export_fixture.root / "a.jpg.xmp.bak").read_bytes() == before["a.jpg.xmp"]
    assert not export_fixture.plan_export("xmp", layout).steps
    export_fixture.run_export("xmp", layout, remove=True)
    assert read_files_except_backups(export_fixture.root) == before


def test_export_with_options_writes_and_replaces_topics_and_accepted_tags(export_fixture):
    export_fixture.write_photo("a.jpg")
    export_fixture.write_photo("b.jpg")
    layout = {("sea", "boats"): ["a.jpg"], "Unsorted": ["b.jpg"]}
    accepted = {"a.jpg": ("sail",)}
    assert not export_fixture.plan_export("xmp", layout, accepted=accepted).steps
    export_fixture.run_export("xmp", layout, topics=True, accepted_tags=True, accepted=accepted)
    assert read_keyword_lists(export_fixture.root / "a.jpg.xmp")[1] == ["Topics|sea|boats", "sail"]
    export_fixture.run_export("xmp", DOG_LAYOUT)
    assert read_keyword_lists(export_fixture.root / "a.jpg.xmp") == (["Pets", "Dog"], ["Pets|Dog"], ["Pets/Dog"])
    export_fixture.run_export("xmp", layout)
    assert set(read_files(export_fixture.root)) == {"a.jpg", "b.jpg"}


@pytest.mark.parametrize(
    "sidecar",
    [
        build_xmp("dog", "Pets"),
        build_xmp(elements="<digiKam:TagsList><rdf:Seq><rdf:li>Pets/Dog</rdf:li></rdf:Seq></digiKam:TagsList>"),
        build_xmp(
            "AC/DC",
            elements="<lr:hierarchicalSubject><rdf:Bag><rdf:li>Music|AC/DC</rdf:li></rdf:Bag></lr:hierarchicalSubject>",
        ),
        b"\xef\xbb\xbf" + build_xmp("sea", attributes='dc:source="one\ntwo > three"').replace(b"\n", b"\r\n"),
        build_xmp("sea").replace(b"rdf:", b"r:").replace(b"xmlns:rdf", b"xmlns:r"),
        b'<?xpacket begin="\x1a"?>' + build_xmp("sea"),
    ],
    ids=["same keywords", "same path", "slash", "Windows line breaks", "other prefix", "control character"],
)
def test_export_then_remove_restores_original_bytes(export_fixture, sidecar):
    export_fixture.write_photo("a.jpg")
    (export_fixture.root / "a.xmp").write_bytes(sidecar)
    tags = scan_tags(export_fixture)
    export_fixture.run_export("xmp", DOG_LAYOUT)
    assert "Pets|Dog" in read_keyword_lists(export_fixture.root / "a.xmp")[1]
    assert scan_tags(export_fixture) == tags
    export_fixture.run_export("xmp", DOG_LAYOUT, remove=True)
    assert (export_fixture.root / "a.xmp").read_bytes() == sidecar


def test_new_sidecar_with_embedded_keywords_repeats_them(export_fixture):
    export_fixture.write_photo("a.jpg", xmp=build_xmp("sea"))
    before, tags = read_files(export_fixture.root), scan_tags(export_fixture)
    export_fixture.run_export("xmp", DOG_LAYOUT)
    assert [items[0] for items in read_keyword_lists(export_fixture.root / "a.jpg.xmp")] == ["sea"] * 3
    assert scan_tags(export_fixture) == tags
    assert not export_fixture.plan_export("xmp", DOG_LAYOUT).steps
    export_fixture.run_export("xmp", DOG_LAYOUT, remove=True)
    assert read_files(export_fixture.root) == before


def test_remove_after_user_extends_generated_sidecar_keeps_user_keywords(export_fixture):
    export_fixture.write_photo("a.jpg", xmp=build_xmp("sea"))
    export_fixture.run_export("xmp", DOG_LAYOUT)
    sidecar = export_fixture.root / "a.jpg.xmp"
    sidecar.write_bytes(sidecar.read_bytes().replace(b"</rdf:Bag>", b"<rdf:li>mine</rdf:li></rdf:Bag>", 1))
    export_fixture.run_export("xmp", DOG_LAYOUT, remove=True)
    assert read_keyword_lists(sidecar)[0] == ["sea", "mine"]


def test_export_with_shared_sidecar_creates_exclusive_sidecar(export_fixture):
    export_fixture.write_photo("a.jpg")
    export_fixture.write_photo("a.png")
    (export_fixture.root / "a.xmp").write_bytes(build_xmp("sea"))
    export_fixture.run_export("xmp", DOG_LAYOUT | {"*Cat": ["*a.png"]}, branch="Pets")
    assert (export_fixture.root / "a.xmp").read_bytes() == build_xmp("sea")
    assert read_keyword_lists(export_fixture.root / "a.jpg.xmp")[0] == ["sea", "Pets", "Dog"]
    assert [photo.placed_under for photo in export_fixture.scan_photos().values()] == [("Pets", "Dog"), ()]


def test_export_of_raw_and_jpeg_writes_short_and_long_names(export_fixture):
    export_fixture.write_photo("a.jpg")
    export_fixture.write_photo("a.CR2")
    export_fixture.run_export("xmp", DOG_LAYOUT)
    assert set(read_files(export_fixture.root)) == {"a.jpg", "a.CR2", "a.jpg.xmp", "a.xmp"}
    assert not export_fixture.plan_export("xmp", DOG_LAYOUT).steps


def test_label_with_separators_and_markup_stays_one_level(export_fixture):
    export_fixture.write_photo("a.jpg")
    export_fixture.run_export("xmp", {"*AC/DC | <b>&\x01!": ["*a.jpg"]})
    assert read_keyword_lists(export_fixture.root / "a.jpg.xmp") == (["AC-DC - <b>& !"],) * 3
    photo = export_fixture.scan_photos()["a.jpg"]
    assert (photo.placed_under, photo.keywords, photo.hierarchical) == (("AC/DC | <b>& !",), (), ())


@pytest.mark.parametrize(
    ("sidecar", "reason"),
    [
        (build_xmp("sea")[:-30], "malformed"),
        (b"", "malformed"),
        (build_xmp("sea", elements="<a/>" * MAX_MARKUP_COUNT), "the limit is 100,000"),
        (build_xmp("sea") + b" " * MAX_SIDECAR_BYTES, "limit of 16 MB"),
        (build_xmp("sea").decode().encode("utf-16"), "UTF-8"),
        (b"<!DOCTYPE x [<!ENTITY a 'b'>]>" + build_xmp("&a;"), "DTD"),
        (build_xmp(attributes='dc:subject="sea"'), "not a list"),
        (b"<html/>", "XMP"),
    ],
    ids=["truncated", "empty", "markup limit", "size limit", "UTF-16", "DTD", "plain subject", "other XML"],
)
def test_export_with_unsupported_sidecar_reports_problem(export_fixture, sidecar, reason):
    export_fixture.write_photo("a.jpg")
    (export_fixture.root / "a.xmp").write_bytes(sidecar)
    before = read_files(export_fixture.root)
    [problem] = export_fixture.run_export("xmp", DOG_LAYOUT).problems
    assert problem.path == "a.xmp"
    assert reason in problem.reason
    assert read_files(export_fixture.root) == before


@pytest.mark.parametrize("keywords", [(), ("sea",)])
def test_export_after_concurrent_modification_reports_problem(export_fixture, keywords):
    export_fixture.write_photo("a.jpg", *keywords)
    plan = export_fixture.plan_export("xmp", DOG_LAYOUT)
    (export_fixture.root / "a.jpg.xmp").write_bytes(build_xmp("sky"))
    assert "modified it" in plan.run(Job()).problems[0].reason
    assert (export_fixture.root / "a.jpg.xmp").read_bytes() == build_xmp("sky")


def test_export_with_links_and_read_only_files_leaves_them_unchanged(export_fixture, tmp_path):
    for name in ("a.jpg", "b.jpg"):
        export_fixture.write_photo(name)
    export_fixture.write_photo("c.jpg", "sea")
    (outside := tmp_path / "outside.xmp").write_bytes(build_xmp("sea"))
    os.link(outside, export_fixture.root / "a.jpg.xmp")
    (export_fixture.root / "b.jpg.xmp").symlink_to(outside)
    (export_fixture.root / "c.jpg.xmp").chmod(0o444)
    outcome = export_fixture.run_export("xmp", {"*Dog": ["a.jpg", "b.jpg", "c.jpg"]})
    assert [problem.path for problem in outcome.problems] == ["b.jpg.xmp", "c.jpg.xmp"]
    assert outside.read_bytes() == build_xmp("sea")


def test_export_to_read_only_directory_reports_problem(export_fixture):
    export_fixture.write_photo("a.jpg")
    export_fixture.root.chmod(0o555)
    if os.access(export_fixture.root, os.W_OK):
        pytest.skip("the current user ignores file modes")
    assert export_fixture.run_export("xmp", DOG_LAYOUT).problems == [
        Problem("a.jpg.xmp", "Its directory is read-only.")
    ]


def test_backup_of_each_user_version_is_written_once(export_fixture):
    export_fixture.write_photo("a.jpg", "sea")
    (export_fixture.root / "a.jpg.xmp.bak").write_bytes(b"another program's")
    export_fixture.run_export("xmp", DOG_LAYOUT)
    export_fixture.run_export("xmp", {"*Cat": ["a.jpg"]})
    (export_fixture.root / "a.jpg.xmp").write_bytes(build_xmp("sky"))
    export_fixture.run_export("xmp", DOG_LAYOUT)
    backups = {path: content for path, content in read_files(export_fixture.root).items() if path.endswith(".xmp.bak")}
    assert backups == {
        "a.jpg.xmp.bak": b"another program's",
        "a.jpg.2.xmp.bak": build_xmp("sea"),
        "a.jpg.3.xmp.bak": build_xmp("sky"),
    }


def test_export_after_cancellation_writes_remaining_sidecars(export_fixture):
    names = [export_fixture.write_photo(f"{number}.jpg").name for number in range(200)]
    with pytest.raises(Cancelled):
        export_fixture.plan_export("xmp", {"*Dog": names}).run(create_cancelling_job("Writing sidecars", 1))
    assert 0 < len(export_fixture.plan_export("xmp", {"*Dog": names}).steps) < 200
    (export_fixture.root / f"{TEMPORARY_PREFIX}of-a-killed-export").touch()
    export_fixture.run_export("xmp", {"*Dog": names})
    assert len(read_files(export_fixture.root)) == 400


def test_export_with_commas_writes_none_and_round_trips_label(export_fixture):
    export_fixture.write_photo("a.jpg")
    layout = {("*Sun, sea", "*1,000", "sand, dunes"): ["*a.jpg"]}
    export_fixture.run_export("xmp", layout, topics=True, accepted_tags=True, accepted={"a.jpg": ("Paris, France",)})
    keyword_lists = read_keyword_lists(export_fixture.root / "a.jpg.xmp")
    assert keyword_lists[1] == ["Sun - sea|1-000", "Topics|Sun - sea|1-000|sand - dunes", "Paris - France"]
    assert "," not in "".join(map("".join, keyword_lists))
    photo = export_fixture.scan_photos()["a.jpg"]
    assert (photo.placed_under, photo.keywords, photo.hierarchical) == (("Sun, sea", "1,000"), (), ())


def test_export_with_node_id_reference_extends_referenced_list(export_fixture):
    export_fixture.write_photo("a.jpg")
    referenced_bag = b'<rdf:Bag rdf:nodeID="n"><rdf:li>sea</rdf:li></rdf:Bag></rdf:RDF>'
    original = build_xmp(elements='<dc:subject rdf:nodeID="n"/>').replace(b"</rdf:RDF>", referenced_bag)
    (sidecar := export_fixture.root / "a.jpg.xmp").write_bytes(original)
    assert not export_fixture.run_export("xmp", DOG_LAYOUT).problems
    assert b"<rdf:li>sea</rdf:li><rdf:li>Pets</rdf:li><rdf:li>Dog</rdf:li>" in sidecar.read_bytes()
    assert export_fixture.scan_photos()["a.jpg"].keywords == ("sea",)
    export_fixture.run_export("xmp", DOG_LAYOUT, remove=True)
    assert sidecar.read_bytes() == original


def test_export_to_large_sidecar_uses_memory_proportional_to_size(export_fixture):
    export_fixture.write_photo("a.jpg")
    original = build_xmp("sea", elements=f"<dc:source>{'0123456789' * 20}</dc:source>" * 10_000)
    (sidecar := export_fixture.root / "a.jpg.xmp").write_bytes(original)
    plan = export_fixture.plan_export("xmp", DOG_LAYOUT)
    tracemalloc.start()
    try:
        plan.run(Job())
        peak_bytes = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert read_keyword_lists(sidecar)[0] == ["sea", "Pets", "Dog"]
    assert peak_bytes < 15 * len(original)


@pytest.mark.skipif(not hasattr(os, "setxattr"), reason="requires Linux extended attributes")
def test_export_keeps_mode_and_extended_attributes(export_fixture):
    export_fixture.write_photo("a.jpg", "sea")
    export_fixture.write_photo("private.jpg").chmod(0o400)
    (export_fixture.root / "a.jpg.xmp").chmod(0o640)
    os.setxattr(export_fixture.root / "a.jpg.xmp", "user.comment", b"reviewed")
    export_fixture.run_export("xmp", {"*Dog": ["a.jpg", "private.jpg"]})
    modes = {path.name: path.stat().st_mode & 0o777 for path in export_fixture.root.glob("*.xmp*")}
    assert modes == {"a.jpg.xmp": 0o640, "a.jpg.xmp.bak": 0o640, "private.jpg.xmp": 0o600}
    assert [os.getxattr(path, "user.comment") for path in export_fixture.root.glob("a.jpg.xmp*")] == [b"reviewed"] * 2


def read_with_exiftool(directory):
    command = ["exiftool", "-json", "-G1", "-n", "-struct", "-b", "-XMP:all", "-ext", "xmp", directory]
    records = json.loads(subprocess.run(command, capture_output=True).stdout)
    return {os.path.basename(record.pop("SourceFile")): record for record in records}


@requires_evaluation_data
@pytest.mark.skipif(not shutil.which("exiftool"), reason="ExifTool is not installed")
def test_export_to_real_sidecars_changes_only_keywords(export_fixture):
    samples = sorted((DATA_DIRECTORY / "formats").rglob("*.xmp"))
    for number, sample in enumerate(samples):
        export_fixture.write_photo(f"{number}.jpg")
        shutil.copyfile(sample, export_fixture.root / f"{number}.jpg.xmp")
    layout = {("*Pets", "*Dög"): [f"*{number}.jpg" for number in range(len(samples))]}
    before, tags = read_with_exiftool(export_fixture.root), scan_tags(export_fixture)
    assert not export_fixture.run_export("xmp", layout).problems
    exported = {"XMP-dc:Subject": "Dög", "XMP-lr:HierarchicalSubject": "Pets|Dög", "XMP-digiKam:TagsList": "Pets/Dög"}
    for name, values in read_with_exiftool(export_fixture.root).items():
        old = dict(before[name])
        for key, keyword in exported.items():
            old_items, new_items = old.pop(key, None) or [], values.pop(key)
            assert new_items[: len(old_items)] == old_items
            assert new_items[-1] == keyword
        assert {key: value for key, value in values.items() if not key.startswith("XMP-organizer:")} == old
    assert scan_tags(export_fixture) == tags
    export_fixture.run_export("xmp", layout, remove=True)
    assert read_with_exiftool(export_fixture.root) == before


@pytest.mark.skipif(not shutil.which("exiftool"), reason="ExifTool is not installed")
def test_remove_after_exiftool_rewrite_keeps_user_data(export_fixture):
    export_fixture.write_photo("a.jpg", "sea")
    export_fixture.run_export("xmp", DOG_LAYOUT)
    sidecar = export_fixture.root / "a.jpg.xmp"
    subprocess.run(["exiftool", "-q", "-overwrite_original", "-Subject+=sky", "-Rating=4", sidecar], check=True)
    assert export_fixture.scan_photos()["a.jpg"].placed_under == ("Pets", "Dog")
    export_fixture.run_export("xmp", DOG_LAYOUT, remove=True)
    assert read_keyword_lists(sidecar) == (["sea", "sky"], [], [])
    assert export_fixture.scan_photos()["a.jpg"].stars == 4


@pytest.mark.parametrize(
    "content",
    [
        build_xmp("dog")[:-20],
        build_xmp("dog").replace(b"dog", b"K\xf6ln"),
        build_xmp("dog").replace(b"rdf:Bag", b"rdf:Alt"),
        build_xmp(attributes='dc:subject="dog"'),
        build_xmp("dog", elements="<lr:hierarchicalSubject>dog</lr:hierarchicalSubject>"),
    ],
)
def test_plan_reports_uneditable_sidecar_without_rendering_it(export_fixture, content):
    export_fixture.write_photo("a.jpg").with_name("a.jpg.xmp").write_bytes(content)
    plan = export_fixture.plan_export("xmp", {"*Pets": ["a.jpg"]})
    assert ([problem.path for problem in plan.problems], plan.steps) == (["a.jpg.xmp"], [])
