import pickle
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from organizer.model.feedback import TagRules
from organizer.model.photos import Photo
from organizer.model.tag_cleanup import CleanupReason
from organizer.tags.matrix import TagUsage, build_tag_table


def make_photos(*keywords, **fields):
    """Create one photo per comma-separated string in `keywords`, with its row as its fingerprint."""
    return [
        Photo(f"{row}.jpg", row, tuple(filter(None, text.split(","))), **fields) for row, text in enumerate(keywords)
    ]


def get_tag_weights(table, row):
    entries = table.matrix[[row]]
    return {
        table.names[column]: round(float(weight), 2)
        for column, weight in zip(entries.indices, entries.data, strict=True)
    }


def get_reasons(table):
    return {usage.spelling: usage.reason for usage in table.list_usages()}


@pytest.mark.parametrize(
    "spellings",
    [
        ["New York", "newyork", "new_york", "NEW-YORK", "#NewYork"],
        ["Café", "cafe\u0301", "cafe", "CAFÉS"],
        ["Dogs", "dog"],
        ["puppies", "puppy"],
        ["church", "churches"],
        ["children", "child"],
        ["Straße", "STRASSE"],
        ["İstanbul", "istanbul"],
        ["Москва", "москва"],
        ["Αθήνα", "ΑΘΗΝΑ"],
        ["カメラマン", "ｶﾒﾗﾏﾝ"],
        ["AC/DC", "acdc"],
    ],
)
def test_tag_table_merges_variants_under_most_frequent_spelling(spellings):
    table = build_tag_table(make_photos(*spellings, spellings[0]))
    assert table.names == [spellings[0]]
    assert table.matrix.sum() == len(spellings) + 1
    assert {table.find_column(spelling) for spelling in spellings} == {0}


@pytest.mark.parametrize(
    "pair",
    ["glass,glasses", "new,news", "fall,falls", "Adam,Adams", "Bär,bar", "año,ano", "pâte,pâté", "कल,काल", "はし,ばし"],
)
def test_tag_table_keeps_different_words_distinct(pair):
    assert sorted(build_tag_table(make_photos(pair)).names) == sorted(pair.split(","))


@pytest.mark.parametrize(
    ("keywords", "reason"),
    [
        ("the,and,photo,x,...", CleanupReason.STOP_WORD),
        ("Nikon D80,Canon EOS 5D Mark II,50mm f/1.8,Lightroom,ISO 400", CleanupReason.EQUIPMENT),
        ("abigfave,flickraward,instagood,like4like,photooftheday", CleanupReason.SOCIAL),
        ("geo:lat=48.1,darktable|exported,OLYMPUS DIGITAL CAMERA,IMG_0412,© Ann Lee", CleanupReason.FILE_METADATA),
        ("2019,2019-07-14,07", CleanupReason.NUMBER),
    ],
)
def test_tag_table_drops_noise_with_reason(keywords, reason):
    table = build_tag_table(make_photos(keywords + ",dog"))
    assert table.names == ["dog"]
    assert get_reasons(table) == dict.fromkeys(keywords.split(","), reason) | {"dog": None}


def test_tag_table_keeps_subjects_that_resemble_equipment():
    subjects = ["A380", "M31", "WW2", "747", "kiss", "Fuji", "RAF", "cañón", "Carmelite", "Academy Awards", "猫", "🐕"]
    table = build_tag_table(make_photos(*(f"{subject},Nikon" for subject in subjects)))
    assert sorted(table.names) == sorted(subjects)


def test_tag_table_drops_ambiguous_tag_used_for_equipment():
    assert build_tag_table(make_photos("Olympus,hiking", "Olympus,summit")).find_column("Olympus") is not None
    assert build_tag_table(make_photos("Olympus,Zuiko,dog")).names == ["dog"]
    assert build_tag_table(make_photos("G7,dog", "Canon G7,dog", "G7,canon")).names == ["dog"]
    assert build_tag_table(make_photos("X100V,dog", camera="FUJIFILM X100V")).names == ["dog"]


def test_tag_table_drops_ubiquitous_tag_unless_library_is_small():
    table = build_tag_table(make_photos(*["Ann Lee,dog", "Ann Lee,cat"] * 20, "cat"))
    assert table.names == ["cat", "dog"]
    assert get_reasons(table)["Ann Lee"] == CleanupReason.UBIQUITOUS
    assert build_tag_table(make_photos(*["dog"] * 5)).names == ["dog"]


def test_tag_table_weights_text_sources_below_keywords():
    photo = Photo("Backup/2019/Wedding/a.jpg", 0, (), ("Places|Italy|Rome",), "The cake", "A toast in New York. Rome!")
    table = build_tag_table([photo, photo._replace(fingerprint=1)])
    assert get_tag_weights(table, 0) == {
        "Rome": 1,
        "cake": 0.7,
        "toast": 0.6,
        "New York": 0.6,
        "Italy": 0.5,
    }


def test_tag_table_matches_multiword_keyword_in_text():
    titles = ["The Milky way, at last", "Milky Way", "Milky", "Way down", "Golden Gate Bridge"]
    photos = make_photos("milky way,Golden Gate,Golden Gate Bridge") + [
        Photo("a.jpg", 1, title=title) for title in titles
    ]
    table = build_tag_table(photos)
    assert [get_tag_weights(table, row) for row in range(1, 6)] == [
        {"milky way": 0.7},
        {"milky way": 0.7},
        {},
        {},
        {"Golden Gate Bridge": 0.7},
    ]


def test_tag_table_splits_delimited_keyword():
    photos = [Photo("a.jpg", 0, (keyword,)) for keyword in ("autumn, tree, leaf", "owl;barn", "Lee, Ann")]
    assert build_tag_table(photos).names == ["autumn", "barn", "leaf", "Lee, Ann", "owl", "tree"]


def test_tag_table_ignores_single_use_words_and_camera_captions():
    captions = ["A heron", "SONY DSC", "SONY DSC", "OLYMPUS DIGITAL CAMERA", "OLYMPUS DIGITAL CAMERA"]
    assert build_tag_table(Photo("a.jpg", 0, description=caption) for caption in captions).names == []


def test_tag_table_drops_darktable_internal_tags():
    table = build_tag_table(make_photos("darktable,format,nef,owl", hierarchical=("darktable|format|nef",)))
    assert table.names == ["owl"]
    assert get_reasons(table)["format"] == CleanupReason.FILE_METADATA


def test_tag_table_adds_compound_parts():
    table = build_tag_table(make_photos(*["tower,pisa,car,pet"] * 2, "towerofpisa", "Eiffel Tower", "carpet"))
    assert get_tag_weights(table, 2) == {"towerofpisa": 1, "tower": 0.3, "pisa": 0.3}
    assert get_tag_weights(table, 3) == {"Eiffel Tower": 1, "tower": 0.3}
    assert get_tag_weights(table, 4) == {"carpet": 1}


def test_find_columns_in_text_matches_variants():
    table = build_tag_table(make_photos("dog,newyork,cat"))
    assert [table.names[column] for column in table.find_columns_in_text("Our dogs in New York")] == ["dog", "newyork"]
    assert table.find_columns_in_text("Label 1") == []


def test_list_usages_sorts_by_descending_count():
    assert build_tag_table(make_photos("dog", "dog", "dog", "dogs", "dogs", "Dog,Nikon")).list_usages() == [
        TagUsage("dog", 3, "dog", None),
        TagUsage("dogs", 2, "dog", CleanupReason.PLURAL),
        TagUsage("Dog", 1, "dog", CleanupReason.SPELLING),
        TagUsage("Nikon", 1, None, CleanupReason.EQUIPMENT),
    ]


def test_ignored_tag_is_dropped_in_every_variant_and_source():
    photos = make_photos("Dogs,cat", "dog", description="dog")
    table = build_tag_table(photos, TagRules(ignored=frozenset({"DOGS"})))
    assert table.names == ["cat"]
    assert get_reasons(table)["dog"] == CleanupReason.IGNORED


def test_kept_tag_is_neither_dropped_nor_merged():
    photos = make_photos(*["Ann,Nikon", "Ann,window", "Ann,Windows"] * 10)
    table = build_tag_table(photos, TagRules(kept=frozenset({"nikon", "windows", "ann"})))
    assert table.names == ["Ann", "Nikon", "window", "Windows"]


def test_merge_rules_resolve_chains_and_cycles_and_override_noise():
    rules = TagRules(merged={"puppy": "hound", "hound": "Dog", "kitty": "cat", "cat": "kitty", "1984": "Orwell"})
    table = build_tag_table(make_photos("puppies", "hound", "kitty", "cat", "1984"), rules)
    assert [list(get_tag_weights(table, row)) for row in range(5)] == [["Dog"], ["Dog"], ["cat"], ["cat"], ["Orwell"]]


def test_added_tag_overrides_noise_detection():
    table = build_tag_table(make_photos("dog", "2019"), TagRules(added={0: ("Rex", "Leica"), 99: ("2019",)}))
    assert get_tag_weights(table, 0) == {"dog": 1, "Leica": 1, "Rex": 1}
    assert get_tag_weights(table, 1) == {}


def test_hidden_tag_is_removed_from_every_source():
    table = build_tag_table(make_photos("Dogs,park", "dog", description="dog"), TagRules(hidden={0: ("dog",)}))
    assert [get_tag_weights(table, row) for row in (0, 1)] == [{"park": 1}, {"dog": 1}]


@pytest.mark.parametrize("photos", [[], make_photos("", ""), make_photos("the")])
def test_tag_table_without_tags_has_no_columns(photos):
    assert build_tag_table(photos).matrix.shape == (len(photos), 0)


WORDS = st.one_of(st.text(max_size=12), st.sampled_from(["dog", "Dogs", "café", "cafe", "D80", "nikon", "a|b", "C#"]))
KEYWORDS = st.lists(WORDS, max_size=4).map(tuple)


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(KEYWORDS, KEYWORDS, WORDS), max_size=6), st.dictionaries(WORDS, WORDS, max_size=2), KEYWORDS)
def test_tag_table_arbitrary_text_is_valid_and_order_independent(fields, merged, kept):
    photos = [Photo("a.jpg", row, *values) for row, values in enumerate(fields)]
    rules = TagRules(merged=merged, kept=frozenset(kept))
    table = pickle.loads(pickle.dumps(build_tag_table(photos, rules)))
    assert [table.find_column(name) for name in table.names] == list(range(len(table.names)))
    assert all(name.strip() for name in table.names)
    order = random.Random(0).sample(range(len(photos)), len(photos))
    shuffled = build_tag_table([photos[row] for row in order], rules)
    assert [get_tag_weights(shuffled, row) for row in range(len(order))] == [
        get_tag_weights(table, row) for row in order
    ]
    assert shuffled.list_usages() == table.list_usages()
