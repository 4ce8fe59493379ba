import re
from pathlib import Path

from organizer.sources.formats import FORMATS
from tests.sources.file_builders import scan_files, scan_single_photo

DOCS = Path(__file__).parents[2] / "docs"


def read_example(page, language):
    return re.search(rf"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)[1]


def test_docs_example_format_reads_sidecar(tmp_path):
    exec(read_example("adding-a-source.md", "python"), module := {})
    files = {
        "a.jpg": ...,
        "a.jpg.notes": read_example("adding-a-source.md", "ini"),
        "b.jpg": ...,
        "b.notes": "no header",
    }
    FORMATS.append(module["FORMAT"])
    try:
        result = scan_files(tmp_path, files)
    finally:
        FORMATS.pop()
    assert result.photos["a.jpg"].origins == (("Scanner notes", ("harbour", "fishing boat")),)
    assert result.photos["a.jpg"].taken == "1974-08-02T00:00:00"
    assert (list(result.problems), result.keywords["b.jpg"]) == (["b.notes"], ())


def test_docs_example_table_is_read(tmp_path):
    photo = scan_single_photo(tmp_path, {"2019/a.jpg": ..., "mine.csv": read_example("importing.md", "csv")})
    assert (photo.keywords, photo.description) == (("beach", "blue sky"), "Our first day")
