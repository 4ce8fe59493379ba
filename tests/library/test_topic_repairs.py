import pytest

from organizer import Library, OrganizerError
from tests.sample_library import find_label_node, get_photo_paths, get_placements, get_subtree_photos, write_photo

DOGS, CITIES = get_photo_paths("dog"), get_photo_paths("city")


def find_node(tree, paths):
    """Return the innermost node that has exactly `paths`."""
    return [node for node in tree.walk() if get_subtree_photos(node) == set(paths)][-1]


def describe_subfolders(node):
    return sorted((child.name, sorted(child.photos), describe_subfolders(child)) for child in node.folders)


def list_descendant_photos(*nodes):
    return sorted(sorted(descendant.photos) for node in nodes for descendant in list(node.walk())[1:])


@pytest.fixture
def fine_tree(library):
    """Return the finest tree, in which each subject has its two halves as sub-folders."""
    tree = library.tree(1)
    assert [child.count for child in find_node(tree, DOGS).folders] == [12, 12]
    return tree


def test_rename_keeps_photos_and_subfolders(library, fine_tree):
    topic = find_node(fine_tree, DOGS)
    library.topics.rename(fine_tree, topic, "Ours")
    assert describe_subfolders(find_label_node(library.tree(1), "Ours")) == describe_subfolders(topic)
    library.labels.rename("Ours", "Rex")
    label = find_label_node(library.tree(1), "Rex")
    assert (label.count, describe_subfolders(label)) == (topic.count, describe_subfolders(topic))
    assert not find_label_node(library.tree(0), "Rex").folders


def test_rename_keeps_subfolders_of_adjustment(library):
    tree = library.tree(0)
    library.topics.finer(tree, find_node(tree, DOGS))
    tree = library.tree(0)
    library.topics.rename(tree, topic := find_node(tree, DOGS), "Ours")
    tree = library.tree(0)
    label = find_label_node(tree, "Ours")
    assert describe_subfolders(label) == describe_subfolders(topic) != []
    library.topics.reset(tree, label)
    assert not find_label_node(library.tree(0), "Ours").folders


def test_rename_of_date_node_keeps_subfolders(tmp_path):
    for index in range(120):
        write_photo(tmp_path / f"{index}.jpg", taken=f"{2020 + index % 4}-{1 + index // 12:02}-14T10:0{index % 9}:00")
    library = Library(tmp_path)
    tree = library.tree()
    topic = library.topics.find(tree, "2021")
    library.topics.rename(tree, topic, "Holiday")
    assert describe_subfolders(find_label_node(library.tree(), "Holiday")) == describe_subfolders(topic) != []


def test_rename_inside_label_nests_and_keeps_placed_photos(library, fine_tree):
    library.topics.add(fine_tree, find_node(fine_tree, DOGS), DOGS[:1])
    tree = library.tree(1)
    library.topics.rename(tree, find_node(tree, DOGS[::2]), "Puppies")
    tree = library.tree(1)
    assert get_subtree_photos(find_label_node(tree, "Puppies")) == set(DOGS[::2])
    assert find_label_node(tree, "Puppies") in find_node(tree, DOGS).folders
    assert get_placements(tree) == {DOGS[0]: "Puppies"}


def test_rename_takes_new_photos_of_topic_and_none_of_its_sibling(mutable_sample_library):
    library = Library(mutable_sample_library)
    tree = library.tree(1)
    library.topics.rename(tree, find_node(tree, DOGS[::2]), "Dogs")
    write_photo(mutable_sample_library / "new.jpg", ["dog", "pet", "puppy", "basket"])
    library.scan()
    assert get_subtree_photos(find_label_node(library.tree(), "Dogs")) == {*DOGS[::2], "new.jpg"}
    library.labels.follow("Dogs", "placed")
    assert get_subtree_photos(find_label_node(library.tree(), "Dogs")) == set(DOGS[::2])


def test_add_moves_similar_photos_and_no_others(library, fine_tree):
    result = library.topics.add(fine_tree, find_node(fine_tree, CITIES), DOGS[0:6:2])
    assert {*CITIES, *DOGS[::2]} <= get_subtree_photos(library.tree().find_label_node(result.label)) <= {*CITIES, *DOGS}


@pytest.mark.parametrize("paths", [DOGS[:1], [DOGS[0], *get_photo_paths("beach", [0])]])
def test_add_of_single_or_unrelated_photos_moves_only_those(library, fine_tree, paths):
    result = library.topics.add(fine_tree, find_node(fine_tree, CITIES), paths)
    assert get_subtree_photos(library.tree().find_label_node(result.label)) == {*CITIES, *paths}


def test_merge_into_label_with_one_example_keeps_its_followers(library):
    library.label("Mine", DOGS[:1])
    tree = library.tree()
    label = find_label_node(tree, "Mine")
    assert label.count > 1
    library.topics.merge(tree, find_node(tree, CITIES), label)
    assert get_subtree_photos(find_label_node(library.tree(), "Mine")) >= {*get_subtree_photos(label), *CITIES}


def test_merge_of_topics_unites_photos_and_subfolders_in_one_step(library, fine_tree):
    source, target = find_node(fine_tree, DOGS), find_node(fine_tree, CITIES)
    result = library.topics.merge(fine_tree, source, target)
    tree = library.tree(1)
    assert result.format_message(fine_tree, tree) == f"“{source.name}” merged into “{target.name}”."
    label = find_label_node(tree, target.name)
    assert get_subtree_photos(label) == {*DOGS, *CITIES}
    assert list_descendant_photos(label) == list_descendant_photos(source, target)
    library.undo()
    assert library.tree(1).as_json() == fine_tree.as_json()


def test_merge_of_siblings_shows_neither_and_ends_with_its_label(library, fine_tree):
    source, target = find_node(fine_tree, DOGS).folders
    library.topics.merge(fine_tree, source, target)
    label = find_label_node(library.tree(1), target.name)
    assert get_subtree_photos(label) == set(DOGS)
    assert list_descendant_photos(label) == list_descendant_photos(source, target)
    library.labels.delete(target.name)
    assert library.tree(1).as_json() == fine_tree.as_json()


def test_merge_into_label_reports_merge(library):
    library.label("Pets", DOGS[:3])
    tree = library.tree()
    topic = find_node(tree, CITIES)
    expected_summary = f"“{topic.name}” merged into “Pets”"
    assert library.topics.merge(tree, topic, find_label_node(tree, "Pets")).summary == expected_summary
    assert get_subtree_photos(find_label_node(library.tree(), "Pets")) == {*DOGS, *CITIES}
    library.undo()
    assert library.topics.rename(tree, topic, "pets").summary == expected_summary


def test_merge_out_of_newer_label_moves_photos(library, fine_tree):
    library.label("Town", CITIES[:3])
    library.topics.rename(fine_tree, find_node(fine_tree, DOGS), "Ours")
    tree = library.tree(1)
    library.topics.merge(tree, find_node(tree, DOGS[::2]), find_label_node(tree, "Town"))
    tree = library.tree(1)
    assert get_subtree_photos(find_label_node(tree, "Town")) >= set(DOGS[::2])
    assert get_subtree_photos(find_label_node(tree, "Ours")) == set(DOGS[1::2])


def test_merge_into_own_subfolder_raises(library, fine_tree):
    topic = find_node(fine_tree, DOGS)
    with pytest.raises(OrganizerError, match="its own sub-folder"):
        library.topics.merge(fine_tree, topic, topic.folders[0])
    assert library.get_undo_state().undo is None


def test_split_into_existing_subfolders_replaces_topic(library, fine_tree):
    topic = find_node(fine_tree, DOGS)
    first, second = topic.folders
    assert library.topics.split(fine_tree, topic, 2).summary.endswith(f"into “{first.name}” and “{second.name}”")
    tree = library.tree(1)
    assert set(DOGS) not in map(get_subtree_photos, tree.walk())
    part = find_node(tree, DOGS[::2])
    assert library.topics.is_adjusted(tree, part)
    library.topics.reset(tree, part)
    assert library.tree(1).as_json() == fine_tree.as_json()


def test_split_of_label_into_existing_subfolders_keeps_them_at_any_vigilance(library, fine_tree):
    library.topics.rename(fine_tree, find_node(fine_tree, DOGS), "Ours")
    tree = library.tree(1)
    library.topics.split(tree, find_label_node(tree, "Ours"), 2)
    assert [child.count for child in find_label_node(library.tree(0), "Ours").folders] == [12, 12]


def test_feedback_file_carries_repairs_and_follow_mode(library, fine_tree, sample_library, tmp_path, monkeypatch):
    library.topics.split(fine_tree, find_node(fine_tree, CITIES), 2)
    library.topics.merge(fine_tree, *find_node(fine_tree, DOGS).folders)
    library.label("Print", get_photo_paths("beach", range(3)))
    library.labels.follow("Print", "placed")
    library.save_feedback(tmp_path / "feedback.json")
    expected_tree = library.tree(1).as_json()
    monkeypatch.setenv("ORGANIZER_HOME", str(tmp_path / "other"))
    other_library = Library(sample_library)
    other_library.load_feedback(tmp_path / "feedback.json")
    assert other_library.tree(1).as_json() == expected_tree
    assert other_library.labels.find("Print").follow_mode == "placed"
