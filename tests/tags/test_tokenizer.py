import pytest

from organizer.tags.tokenizer import extract_terms, split_words


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Bill's dog, in snow!", "Bill dog in snow"),
        ("l'église dell’acqua", "église acqua"),
        ('<a href="x">Heron</a> &amp; https://example.org/a ann@example.org #lake', "Heron lake"),
        ("हिन्दी फ़िल्म", "हिन्दी फ़िल्म"),
        ("東京のタワー", "東京 タワー"),
        ("北京故宫", "北京 京故 故宫"),
        ("서울에서 고양이", "서울 고양이"),
    ],
)
def test_split_words_handles_each_script(text, words):
    assert split_words(text) == words.split()


def test_extract_terms_keeps_two_word_names():
    assert extract_terms("A new car in New York, near San Remo") == [
        "A",
        "new",
        "car",
        "in",
        "New York",
        "near",
        "San Remo",
    ]
