import errno
from pathlib import Path

import pytest
from filelock import FileLock

from quakerate.atomic import stage, staging_name
from quakerate.errors import InputError, QuakerateError
from quakerate.report import outputs
from quakerate.report.outputs import CHART_HEADER, HEADER


def edition(name):
    page = b'<meta name="generator" content="quakerate 1">'
    beginnings = (HEADER, CHART_HEADER, b'{"format_version": 1, "run"', page, page)
    return {file: start + name for file, start in zip(outputs.OUTPUTS, beginnings, strict=True)}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.suffix != ".lock"}


@pytest.fixture
def folder(tmp_path):
    outputs.prepare(tmp_path / "out")
    outputs.publish(tmp_path / "out", edition(b"old"))
    return tmp_path / "out"


def test_publishing_leaves_other_files_alone(folder):
    (folder / "notes.tmp").write_bytes(b"mine")
    outputs.publish(folder, edition(b"new"))
    assert contents(folder) == edition(b"new") | {"notes.tmp": b"mine"}


@pytest.mark.parametrize("name", outputs.OUTPUTS)
def test_someone_elses_file_of_the_same_name_is_never_replaced(tmp_path, name):
    (tmp_path / name).write_bytes(b"time,mag\nmine")
    with pytest.raises(InputError, match=f"{name} is not as quakerate writes it"):
        outputs.publish(tmp_path, edition(b"new"))
    assert contents(tmp_path) == {name: b"time,mag\nmine"}


def test_events_saved_by_a_spreadsheet_are_replaced_unless_a_column_was_added(folder):
    (folder / "events.csv").write_bytes(b"\xef\xbb\xbf" + HEADER.replace(b",", b";").replace(b"\n", b"\r\n"))
    outputs.publish(folder, edition(b"new"))
    assert contents(folder) == edition(b"new")
    (folder / "events.csv").write_bytes(HEADER.replace(b"\n", b",my notes\n"))
    with pytest.raises(InputError, match="is not as quakerate writes it"):
        outputs.prepare(folder)


@pytest.mark.parametrize("killed", [False, True])
def test_a_folder_from_before_the_card_still_works(tmp_path, killed):
    three = {name: edition(b"old")[name] for name in ("events.csv", "results.json", "index.html")}
    for name, data in three.items():
        (staging_name(tmp_path / name) if killed and name == "index.html" else tmp_path / name).write_bytes(
            data
        )
    outputs.prepare(tmp_path)
    assert contents(tmp_path) == three
    outputs.publish(tmp_path, edition(b"new"))
    assert contents(tmp_path) == edition(b"new")


def test_the_input_is_never_replaced(folder):
    with pytest.raises(InputError, match="would write into the input"):
        outputs.prepare(folder, [folder / "events.csv"])


@pytest.mark.parametrize(("staged", "renamed"), [(1, 0), (2, 0), (4, 0), *((5, n) for n in range(5))])
def test_the_next_run_mends_a_kill_at_any_step(folder, staged, renamed):
    for index, (name, data) in enumerate(list(edition(b"new").items())[:staged]):
        temporary = stage(folder / name, data)
        if index < renamed:
            temporary.replace(folder / name)
    outputs.prepare(folder)
    assert contents(folder) == edition(b"new" if renamed else b"old")


@pytest.mark.parametrize(("staged", "renamed"), [(5, 0), *((6, n) for n in range(6))])
def test_after_a_kill_a_studys_store_moves_on_only_if_its_page_was_in_place(folder, staged, renamed):
    store = outputs.STUDY_STORE.replace("*", "1")
    outputs.publish(folder, edition(b"old") | {store: b"old"})
    files = list((edition(b"new") | {store: b"new"}).items())
    for name, data in files[:staged]:
        stage(folder / name, data)
    for name, _ in files[:renamed]:
        staging_name(folder / name).replace(folder / name)
    outputs.prepare(folder)
    page, kept = b"new" if renamed else b"old", b"new" if renamed == 5 else b"old"
    assert contents(folder) == edition(page) | {store: kept}


def test_the_wait_for_a_folder_ends(folder, monkeypatch):
    monkeypatch.setattr(outputs, "LOCK_SECONDS", 0.05)
    with FileLock(folder / ".quakerate.lock"):
        for use in (outputs.prepare, lambda folder: outputs.publish(folder, edition(b"new"))):
            with pytest.raises(QuakerateError, match="Another run still holds the lock"):
                use(folder)
    assert contents(folder) == edition(b"old")


def test_a_full_disk_leaves_the_previous_report(folder, monkeypatch):
    def stage_until_full(path: Path, data):
        temporary = stage(path, data[:5])
        if path.name == "index.html":
            raise OSError(errno.ENOSPC, "No space left on device")
        return temporary

    monkeypatch.setattr(outputs, "stage", stage_until_full)
    with pytest.raises(QuakerateError, match="No space left"):
        outputs.publish(folder, edition(b"new"))
    assert contents(folder) == edition(b"old")


def test_events_from_before_the_mainshock_columns_are_replaced(folder):
    header = b"time,mag,interarrival_hours,interarrival_days,id,place,latitude,longitude,depth_km\n"
    (folder / "events.csv").write_bytes(header)
    outputs.publish(folder, edition(b"new"))
    assert contents(folder) == edition(b"new")
