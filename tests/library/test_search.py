import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from organizer import Library, OrganizerError
from organizer.library.query_completion import complete_query
from organizer.search.parser import drop_incomplete_term, list_completions
from tests.sample_library import SUBJECTS, get_photo_path, get_photo_paths, write_photo
from tests.sources.file_builders import write_video

EVEN, ODD = range(0, 24, 2), range(1, 24, 2)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("Dogs", get_photo_paths("dog")),
        ("a dog with the puppy", get_photo_paths("dog", EVEN)),
        ("dog -puppy", get_photo_paths("dog", ODD)),
        ("tul", get_photo_paths("flower", ODD)),
        ("camera:pixel", get_photo_paths("dog")),
        ('camera:"nikon d750" 2019', get_photo_paths("city")),
        ("2020-04-02..2020-04-03", get_photo_paths("beach", [1, 2])),
        ("..2019-03-02", get_photo_paths("dog", [0, 1])),
        ("june 2020", get_photo_paths("flower")),
        ("3 May 2019", [get_photo_path("city", 2)]),
        ("stars:4", [get_photo_path(subject, 5) for subject in SUBJECTS]),
        ("IMG_107", [get_photo_path("beach", 7)]),
        ("label:our -collie", get_photo_paths("dog", EVEN)),
        ("rose label:", get_photo_paths("flower", EVEN)),
        ("zebra", []),
        ("animals", get_photo_paths("dog")),
        ("plants -roses", get_photo_paths("flower", ODD)),
        ("tag:animals", []),
        ("puppy OR tul", get_photo_paths("dog", EVEN) + get_photo_paths("flower", ODD)),
        ("puppy or tulip", []),
        ('puppy "OR" tulip', []),
        ("beach OR dog stars:4", [*get_photo_paths("beach"), get_photo_path("dog", 5)]),
        ("(beach OR dog) stars:4", [get_photo_path(subject, 5) for subject in ("beach", "dog")]),
        ("-(beach OR dog OR 2019) -(flower -rose)", get_photo_paths("flower", EVEN)),
        ("tag:(puppy OR animals)", get_photo_paths("dog", EVEN)),
        ("(june 2020 OR 3 May 2019)", [*get_photo_paths("flower"), get_photo_path("city", 2)]),
        ("OR ((puppy OR", get_photo_paths("dog", EVEN)),
        ("puppy)) () -(", get_photo_paths("dog", EVEN)),
        ("puppy flag:none -type:video", get_photo_paths("dog", EVEN)),
    ],
)
def test_search_each_query_form_returns_expected_photos(library, query, expected):
    library.label("Our dog", get_photo_paths("dog", [0, 1, 2]))
    assert sorted(library.search(query).paths) == sorted(expected)


def test_search_any_script_matches_and_keywords_outrank_captions(tmp_path):
    write_photo(tmp_path / "a.jpg", title="A café in New York")
    write_photo(tmp_path / "b.jpg", ["newyork", "Canon", "東京タワー"])
    write_photo(tmp_path / "c.jpg", ["Москва", "🐶"])
    library = Library(tmp_path)
    assert library.search("new york").paths == ["b.jpg", "a.jpg"]
    assert library.search("new york", limit=1).paths == ["b.jpg"]
    for query, path in {"CAFE": "a.jpg", "canon": "b.jpg", "東京": "b.jpg", "москва": "c.jpg", "🐶": "c.jpg"}.items():
        assert library.search(query).paths == [path]


def test_search_text_with_parentheses_and_kinds_of_file(tmp_path):
    write_photo(tmp_path / "a (2).jpg", ["Mercury (planet)", "Rome (July 2019)"])
    write_photo(tmp_path / "b(3).jpg", ["Mercury (element)"])
    write_photo(tmp_path / "Screenshots/c.jpg", title="Mercury (element)")
    write_photo(tmp_path / "d.jpg", ["sea"])
    (tmp_path / "d.nef").write_bytes(b"Unreadable, and therefore a companion")
    write_video(tmp_path / "e.mp4")
    library = Library(tmp_path)
    library.tags.add(["e.mp4"], "sea")
    for query, expected_path in {
        **dict.fromkeys(["Mercury (planet)", 'tag:"mercury (planet)"', "Rome (July 2019)", "a (2).jpg"], "a (2).jpg"),
        **dict.fromkeys(["b(3).jpg", "(tag:mercury(element) OR zebra)"], "b(3).jpg"),
        **dict.fromkeys(["type:screenshots", "is:untagged", "IS:un"], "Screenshots/c.jpg"),
        "type:raw": "d.jpg",
        "type:v": "e.mp4",
    }.items():
        assert library.search(query).paths == [expected_path], query


@pytest.mark.parametrize(
    ("query", "message"),
    [("date:2019-13", "not a date"), ("dog OR type:x", "takes video or raw"), ("(" * 5000, "at most 16 levels")],
)
def test_search_invalid_query_raises(library, query, message):
    with pytest.raises(OrganizerError, match=message):
        library.search(query)


def test_search_every_prefix_of_valid_query_is_accepted_while_typing(library):
    query = '(date:2019-07-14..2020-01 OR -tag:"a b") stars:>=4 flag:pick type:raw is:untagged date:..2020'
    for length in range(len(query)):
        library.search(drop_incomplete_term(query[:length]))
    assert [drop_incomplete_term(f"a date:{text}") for text in ("20", "2019", "x")] == ["a ", "a date:2019", "a date:x"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("(a OR -album:to", ['(a OR -album:"To print"']),
        ("type:", ["type:video", "type:raw", "type:screenshot"]),
        ("(al", ["(alps", "(album:"]),
        ("a OR", []),
        ("(al)", []),
    ],
)
def test_list_completions_completes_fields_and_their_values(query, expected):
    assert list_completions(query, lambda _: ["alps"], {"album": lambda: ["To print"]}) == expected


def test_complete_query_offers_names_of_library(tmp_path):
    write_photo(tmp_path / "a.jpg")
    library = Library(tmp_path)
    library.albums.add("Wall", ["a.jpg"])
    library.edits.add_person("Ada Byron", ["a.jpg"])
    library.edits.set_town("Lisbon", ["a.jpg"])
    completions = [complete_query(library, query) for query in ("album:", "person:a", "place:por")]
    assert completions == [["album:Wall"], ['person:"Ada Byron"'], ["place:Portugal"]]
    assert library.search(" ".join(completion for (completion,) in completions)).paths == ["a.jpg"]


@settings(derandomize=True, deadline=None, max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from([*"\"'*()^:{}-+ \0\udcff", "NEAR", " or ", "dog", "tag:", "camera:"])).map("".join))
def test_search_special_characters_are_treated_as_text(library, text):
    assert set(library.search(f"beach {text}").paths) <= set(get_photo_paths("beach"))
