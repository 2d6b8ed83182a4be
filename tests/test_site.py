import json
from pathlib import Path

import pytest

from quakerate import InputError
from quakerate.options import load_study
from quakerate.site import Site


@pytest.fixture
def load(tmp_path):
    def load(text, **options):
        (tmp_path / "site.toml").write_text(text, "utf-8")
        return load_study(options, tmp_path / "site.toml")

    return load


def test_a_study_overrides_what_is_shared_and_the_command_line_overrides_both(load, tmp_path):
    text = """
        title = "Desk"
        min-magnitude = 3
        bbox = [1, 2, 3, 4]
        level = 0.9
        [[study]]
        name = "a"
        [[study]]
        name = "B_2"
        title = "Bee"
        circle = [34, -118, 100]
        min-magnitude = 4
        level = 0.8
        input = "b.csv"
    """
    site = load(text, level="0.5", out="www")
    a, b = site.studies
    assert (site.title, a.title, b.title) == ("Desk", None, "Bee")
    assert (a.min_magnitude, a.bbox, a.level, a.out) == (3, (1, 2, 3, 4), 0.5, Path("www/a"))
    assert (b.min_magnitude, b.bbox, b.level, b.out) == (4, None, 0.5, Path("www/B_2"))
    assert b.input == (tmp_path / "b.csv",)
    assert load(text, title="Other").title == "Other"
    assert Site.model_validate_json(site.model_dump_json()) == site


def test_a_shared_radius_is_for_the_towns(load):
    site = load("radius = 50\n[[study]]\nname = 'a'\nnear = 'Los Angeles'\n[[study]]\nname = 'b'")
    assert [study.radius for study in site.studies] == [50, None]


@pytest.mark.parametrize(
    "name",
    [
        *("..", ".", "", "../up", "/root", "a/b", "a\\b", "C:", "~", " a", "a ", "a\n", "a\0", "é", "a" * 65),
        *("index.html", "feed.xml", ".quakerate.lock", "-a", "NUL", "com1", 7),
    ],
)
def test_a_name_is_only_ever_a_folder_in_the_site(load, name):
    with pytest.raises(InputError, match="The name"):
        load(f"[[study]]\nname = {json.dumps(name)}")


def test_a_study_cannot_be_given_a_folder_elsewhere():
    assert Site(out="www", studies=[{"name": "a", "out": "/up"}]).studies[0].out == Path("www/a")


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("[[study]]\nname = 'LA'\n[[study]]\nname = 'la'", {}, "2 studies are named la"),
        ("study = []", {}, "at least one study"),
        ("study = [3]", {}, "study 1 needs a name"),
        ("[[study]]\nname = 'a'\n[[study]]\nregion = 'all'", {}, "study 2 needs a name"),
        ("[[study]]\nname = 'a'\nout = 'b'", {}, "study 'a' .* sets out, which is the whole site's"),
        ("[[study]]\nname = 'a'\nlevel = 2", {}, r"--level 2 \(in the study 'a'"),
        ("[[study]]\nname = 'a'\nlevle = 0.9", {}, "study 'a' .* Did you mean level"),
        ("[[study]]\nname = 'a'\nregion = 'all'\ncircle = [0, 0, 5]", {}, r"only one \(in the study 'a'"),
        ("[[study]]\nname = 'a'", {"region": "all"}, "--region would give every study"),
        ("[[studies]]\nname = 'a'", {}, r"\[\[study\]\]"),
        ("title = ''\n[[study]]\nname = 'a'", {}, "--title"),
        ("notify = 'json://hush'", {}, "only from the variable QUAKERATE_NOTIFY"),
        ("alert-magnitude = 2", {}, "at most 1 below --min-magnitude"),
        ("site-url = 'javascript:alert(1)'", {}, "--site-url"),
    ],
)
def test_a_mistake_is_refused_with_the_study_that_has_it(load, text, options, message):
    with pytest.raises(InputError, match=message) as refusal:
        load(text, **options)
    assert "hush" not in str(refusal.value)
    assert "\n" not in str(refusal.value)


def test_a_folder_that_leads_elsewhere_or_holds_the_catalogs_is_refused(tmp_path):
    (out := tmp_path / "www").mkdir()
    (out / "away").symlink_to(tmp_path)
    (out / "twin").symlink_to(out / "fine")
    names = ("fine", "away", "twin", "data")
    site = Site(out=out, studies=[{"name": name, "data_dir": out / "data"} for name in names])
    site.require_own_folder(site.studies[0])
    for study, says in zip(site.studies[1:], ("is a link", "is a link", "holds --data-dir"), strict=True):
        with pytest.raises(InputError, match=says):
            site.require_own_folder(study)
