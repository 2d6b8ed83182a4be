"""No output leaves out a notice, or a running sequence."""

from pathlib import Path

from quakerate.catalog.bundled import sample_catalog
from quakerate.findings.model import analyse
from quakerate.flows.cli.announcements import announce, one_line
from quakerate.sample.selection import select
from quakerate.study import Study
from quakerate.tasks import publish

RAISED = "The threshold is raised from magnitude 2 to 3"


def test_the_terminal_the_log_and_the_artifact_carry_every_notice(tmp_path, capsys, monkeypatch):
    study, artifacts = Study(min_magnitude=2, end="2020-06-25"), []
    monkeypatch.setattr(publish, "create_table_artifact", lambda rows, **_: artifacts.append(rows))
    published = publish.publish_report.fn(analyse(select(sample_catalog(), study)), tmp_path)
    announce(study, published)
    terminal = capsys.readouterr()
    assert Path(terminal.out.strip()) == published.page
    for output in (terminal.err, one_line(published), " ".join(row["answer"] for row in artifacts[0])):
        assert RAISED in output
        assert all(notice.text in output for notice in published.findings.notices)
        assert output.removeprefix("Now").lstrip(": ").startswith("A magnitude 5.8 earthquake struck")
