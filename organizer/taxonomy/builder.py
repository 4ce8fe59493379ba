"""Construction of one library's taxonomy."""

from collections.abc import Iterable

import numpy as np

from organizer.tags.matrix import TagTable
from organizer.taxonomy.graph import Taxonomy
from organizer.taxonomy.towns import add_towns


def build_taxonomy(tags: TagTable, keyword_paths: Iterable[str] = ()) -> Taxonomy:
    """Extend the built-in concepts by the towns in `tags`, and by `keyword_paths` such as "Places|Italy|Rome".

    A level that no photo has in `tags` is skipped: the user ignores or hides it, or it is on nearly every photo.
    """
    taxonomy = Taxonomy()
    add_towns(taxonomy, tags.names)
    used_columns, paths = set(np.unique(tags.matrix.indices).tolist()), set()
    for path in keyword_paths:
        columns = map(tags.find_column, path.split("|"))
        paths.add(
            tuple(
                dict.fromkeys(tags.names[column] for column in columns if column is not None and column in used_columns)
            )
        )
    taxonomy.add_keyword_paths(path for path in paths if len(path) > 1)
    return taxonomy
