from organizer.model.feedback import TagRules
from organizer.model.photos import Photo
from organizer.tags.rules import get_keywords

PHOTO = Photo("a.jpg", 7, ("Dogs", "Rome", "Nikon"), ("Places|Rome", "People|Ann"))


def test_get_keywords_without_rules_appends_path_leaves():
    assert get_keywords(PHOTO, TagRules()) == ("Dogs", "Rome", "Nikon", "Ann")


def test_get_keywords_applies_only_own_rules_in_any_spelling():
    rules = TagRules(hidden={7: ("dog",), 8: ("Rome",)}, added={7: ("ROME", "Rex"), 8: ("cat",)})
    assert get_keywords(PHOTO, rules) == ("Rome", "Nikon", "Ann", "Rex")
