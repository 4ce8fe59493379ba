import pytest

from benchmarks import report
from benchmarks.command import Context, run_benchmark
from benchmarks.datasets import read_items

SECTIONS = {
    "met": lambda context: context.tally.check_score(0.5, 0.5),
    "low": lambda context: context.tally.check_score(0.499, 0.5),
    "high": lambda context: context.tally.check_score(0.2, 0.1, is_maximum=True),
    "nan": lambda context: context.tally.check_score(float("nan"), 0.1, is_maximum=True),
    "absent": lambda context: read_items(context.data_directory, "absent"),
}


@pytest.mark.parametrize("section", SECTIONS)
def test_run_benchmark_fails_unless_every_target_is_met(section, tmp_path):
    with pytest.raises(SystemExit) as exit_info:
        run_benchmark("quality", "", SECTIONS, Context, ["--data-directory", str(tmp_path), "--only", section, "met"])
    message = exit_info.value.code
    assert message is None if section == "met" else message.startswith(f"Section {section} ")


def test_write_sections_keeps_other_sections(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("Top\n<!-- a -->\nold\n<!-- end -->\n<!-- b -->\nkept\n<!-- end -->\n")
    report.write_sections({"a": "new"}, page)
    assert page.read_text() == "Top\n<!-- a -->\n\nnew\n\n<!-- end -->\n<!-- b -->\nkept\n<!-- end -->\n"
