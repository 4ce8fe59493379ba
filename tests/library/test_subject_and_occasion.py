"""Topics and labels on a library whose subjects cut across its directories. The picture model is off."""

import shutil
from datetime import datetime, timedelta

import pytest

from organizer import Library
from tests.sample_library import find_label_node, get_subtree_photos, write_photo

ITALY, BISCUIT, HARBIN, PHONE = "2019/2019-07 Italy", "2020-04 Biscuit comes home", "2021年1月 哈尔滨", "Handy/Kamera"
SUBJECT_KEYWORDS = [["beagle", "dog"], ["pizza", "food"], ["sailboat", "boat"], ["tulip", "flower"]]
FIRST_DAYS = {ITALY: "2019-07-12", BISCUIT: "2020-04-04", HARBIN: "2021-01-09"}


def get_paths(directory, indices=range(12)):
    return [f"{directory}/{index:02}.jpg" for index in indices]


def write_event(root, directory, first_day, hours_apart=2, indices=range(12), event_keywords=()):
    """Of each twelve photos, the first four have a subject each."""
    for index, path in zip(indices, get_paths(directory, indices), strict=True):
        keywords = [*event_keywords, *(SUBJECT_KEYWORDS[index % 12] if index % 12 < 4 else ())]
        taken = datetime.fromisoformat(first_day) + timedelta(hours=8 + hours_apart * index)
        write_photo(root / path, keywords, taken=taken.isoformat(), pixel_seed=path)


@pytest.fixture(scope="module")
def source_directory(tmp_path_factory):
    root = tmp_path_factory.mktemp("personal")
    for directory, first_day in FIRST_DAYS.items():
        write_event(root, directory, first_day, event_keywords=["Holiday"] * (directory != BISCUIT))
    write_event(root, PHONE, "2023-01-01", hours_apart=72, indices=range(48))
    write_event(root, PHONE, "2023-09-01", indices=range(48, 60), event_keywords=["Abitreffen"])
    return root


@pytest.fixture
def library(source_directory, tmp_path):
    with Library(shutil.copytree(source_directory, tmp_path / "photos")) as library:
        yield library


def get_label(library, name):
    node = find_label_node(library.tree(), name)
    return get_subtree_photos(node), node.follow_mode, node.follow_text


def test_tree_groups_tagged_photos_by_subject_and_others_by_occasion(library):
    tree = library.tree()
    photos_by_name = {node.name: get_subtree_photos(node) for node in tree.walk()}
    dogs = {f"{directory}/00.jpg" for directory in FIRST_DAYS} | set(get_paths(PHONE, range(0, 60, 12)))
    assert dogs in photos_by_name.values()
    for name, directory in {"Italy": ITALY, "Biscuit comes home": BISCUIT, "哈尔滨": HARBIN}.items():
        assert photos_by_name[name] == set(get_paths(directory, range(4, 12)))
    assert not any(word in name for name in photos_by_name for word in ("Handy", "Kamera", "Holiday"))
    assert any(name.startswith("Abitreffen, ") for name in photos_by_name)
    assert "“Italy”" in library.details(tree, f"{ITALY}/05.jpg").why


def test_tree_with_many_occasions_groups_them_by_year_within_limits(tmp_path):
    for index in range(70):
        first_day = f"{1980 + index // 2}-{1 + 6 * (index % 2):02}-01"
        write_event(tmp_path, f"{first_day} Outing {'AB'[index % 2]}", first_day, indices=range(4, 7))
    tree = Library(tmp_path).tree()
    assert [node.name for node in next(tree.trails())] == ["1980 – 1984"]
    leaves = [path for path in tree.trails() if not path[-1].folders]
    assert [node.name for node in leaves[0]] == ["1980 – 1984", "1980", "Outing A"]
    assert [path[-1].count for path in leaves] == [3] * 70


def test_label_with_one_subject_follows_it_across_directories(library):
    library.label("Mine", get_paths(PHONE, [0, 12]))
    photos, mode, _ = get_label(library, "Mine")
    assert (len(photos), mode) == (8, "subject")
    assert f"{ITALY}/00.jpg" in photos


def test_label_with_unrelated_photos_of_one_directory_follows_it_and_its_new_photos(library):
    library.label("Mine", get_paths(ITALY, [0, 1, 2]))
    library.labels.reject("Mine", get_paths(ITALY, [5]))
    write_event(library.folder, ITALY, FIRST_DAYS[ITALY], indices=[16])
    library.scan()
    expected = {*get_paths(ITALY), *get_paths(ITALY, [16])} - {*get_paths(ITALY, [5])}
    assert get_label(library, "Mine") == (expected, "occasion", "Follows: the occasion “Italy”")
    assert "same occasion" in library.details(library.tree(), f"{ITALY}/07.jpg").why


def test_label_with_photos_of_one_event_in_storage_follows_only_that_event(library):
    library.label("Mine", get_paths(PHONE, [48, 49, 58]))
    assert get_label(library, "Mine") == (
        set(get_paths(PHONE, range(48, 60))),
        "occasion",
        "Follows: 5–6 September 2023",
    )


@pytest.mark.parametrize(
    ("name", "paths"),
    [
        ("To print", [f"{ITALY}/00.jpg", f"{BISCUIT}/01.jpg", f"{HARBIN}/02.jpg", f"{PHONE}/03.jpg"]),
        ("To print", get_paths(PHONE, [1, 2, 3])),
        ("Our dog", get_paths(ITALY, [5, 6, 7])),
    ],
)
def test_label_without_shared_evidence_holds_only_placed_photos(library, name, paths):
    library.label(name, paths)
    assert get_label(library, name) == (set(paths), "placed", "Only the photos you placed")


def test_label_follow_mode_overrides_inference(library):
    examples = [f"{ITALY}/00.jpg", f"{HARBIN}/00.jpg"]
    library.label("Mine", examples)
    library.labels.follow("Mine", "occasion")
    assert get_label(library, "Mine") == ({*get_paths(ITALY), *get_paths(HARBIN)}, "occasion", "Follows: 2 occasions")
    library.labels.follow("Mine", "placed")
    assert get_label(library, "Mine")[0] == set(examples)
    library.labels.follow("Mine", "auto")
    assert len(get_label(library, "Mine")[0]) == 8


def test_subject_label_takes_photos_from_occasion_label_and_says_so(library):
    library.label("Trip", get_paths(ITALY, [1, 2, 3]))
    assert len(library.least_certain("Trip")) == 0
    before = library.tree()
    result = library.label("Animals", get_paths(PHONE, [0, 12]))
    after = library.tree()
    assert result.format_message(before, after).endswith("6 more followed, 1 of them from “Trip”.")
    expected = "It follows “Animals”: it belongs under “Animals”, going by its tags (beagle and dog)."
    assert library.details(after, f"{ITALY}/00.jpg").why == expected


def test_label_keeps_members_after_import_but_follows_tag_edit(library):
    library.label("Mine", get_paths(PHONE, [0, 12]))
    members = get_label(library, "Mine")[0]
    # These would otherwise teach the label that pizzas go with beagles.
    for index in range(30):
        write_photo(library.folder / f"new/{index}.jpg", ["beagle", "dog", "pizza", "food"], pixel_seed=str(index))
    library.scan()
    assert get_label(library, "Mine")[0] == members | {f"new/{index}.jpg" for index in range(30)}
    library.tags.merge(["tulip", "flower"], into="beagle")
    assert f"{ITALY}/03.jpg" in get_label(library, "Mine")[0]
