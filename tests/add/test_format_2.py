"""What `add` saved in 0.2.0 must stay usable. Never regenerate tests/fixtures/format-2."""

import shutil
from pathlib import Path

from pulpie_cli import grep, ls, rm, sync

SAMPLE = Path(__file__).parents[1] / "fixtures" / "format-2"
MANUAL = {
    "docs/index.md": "# Widget\n\nStart with [the guide](guide.md).\n",
    "docs/guide.md": "# Guide\n\nA widget spins.\n",
}


def test_added_docs_can_be_searched_refreshed_and_removed(project, pypi):
    pypi.publish("widget", "1.0.0", MANUAL)
    shutil.copytree(SAMPLE, project.path, dirs_exist_ok=True)
    before = project.snapshot()
    assert sorted(page.title for page in ls()) == ["Guide", "Leave", "Widget"]
    assert grep("spins").hits[0].path.name == "guide.md"
    assert [summary.counts for summary in sync().summary] == [{"unchanged": 2}, {"unchanged": 1}]
    assert project.snapshot() == before
    assert len(rm(source=["widget", "handbook"])) == 3
    assert project.snapshot().keys() == {"requirements.txt", "handbook/leave.md"}
