"""Display names of the topics that a tag names. Photo sites store tags in lower case and without spaces."""

import numpy as np
from scipy.sparse import csr_array

from organizer.tags.bigram_joining import join_bigrams
from organizer.tags.compounds import CONNECTIVES, split_at_tags
from organizer.tags.matrix import TagTable
from organizer.taxonomy.params import MIN_TRUE_SCORE


def name_tag_topic(tags: TagTable, column: int, presence: csr_array) -> tuple[str, tuple[str, ...]]:
    """Return the name of the topic of tag `column`, with spaces restored, and the tags that it stands for.

    `presence` is the (photo_count, tag_count) indicator matrix of the topic's tagged photos. A fragment such as
    "leaning" becomes the most frequent compound that contains it, "leaning tower", if that is true of the topic too.
    """
    all_frequencies = presence.sum(axis=0) / max(presence.shape[0], 1)
    frequent = np.flatnonzero(all_frequencies >= MIN_TRUE_SCORE / 2)
    columns = [column, *frequent[np.argsort(-all_frequencies[frequent], kind="stable")].tolist()]

    def is_true_word(word: str) -> bool:
        return (word_column := tags.find_column(word)) is not None and all_frequencies[word_column] >= MIN_TRUE_SCORE

    def is_true_compound(compound: str) -> bool:
        containing_columns = [other for other in np.flatnonzero(all_frequencies) if compound in tags.names[other]]
        return bool(np.mean(presence[:, containing_columns].sum(axis=1) > 0) >= MIN_TRUE_SCORE)

    name = tags.names[column]
    for compound in filter(str.islower, map(tags.names.__getitem__, columns if name.islower() else ())):
        words = split_at_tags(compound, is_true_word)
        if words and (compound == name or (column in map(tags.find_column, words) and is_true_compound(compound))):
            return " ".join(words), tuple(dict.fromkeys((name, compound)))
    return join_bigrams(name, (name,), {tags.names[other]: float(all_frequencies[other]) for other in columns})


def capitalize_name(name: str) -> str:
    """Return a lower-case `name` as a proper noun: "piazza dei miracoli" gives "Piazza dei Miracoli"."""
    if not name.islower():
        return name
    words = name.split(" ")
    return " ".join(word if index and word in CONNECTIVES else word.capitalize() for index, word in enumerate(words))
