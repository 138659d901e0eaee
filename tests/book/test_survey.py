"""The perception survey, from its design to its scores. All answers here are made up."""

import re
import shutil
from collections import Counter

import numpy as np
import pytest
from browser import SCREENS, chromium, fits_the_screen, open_page
from PIL import Image

from haidbook.perception import design, opinion
from haidbook.survey.answers import Answers, read_answers
from haidbook.survey.page import Survey
from haidlib.study.stores import drawn

LEVELS = [30, 50, 100, 500, 1000, "raster"]
CHOICES = {value: f"{value} of 5" for value in "12345"}
GROUPS = {"=Age </script><b>": ["18-24", '@"older", or not; é']}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    """Twenty smooth images, and twenty of noise."""
    folder, random = tmp_path_factory.mktemp("survey"), np.random.default_rng(0)
    for number in range(40):
        cells = random.integers(256, size=(2, 2, 3) if number < 20 else (16, 16, 3), dtype=np.uint8)
        Image.fromarray(cells).resize((32, 24)).save(folder / f"{'=plain' if number < 20 else 'busy'}{number}.png")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HAID_HOME", str(tmp_path_factory.mktemp("home")))
        return drawn(folder, LEVELS[:-1], mode=1)


@pytest.fixture(scope="module")
def survey(store):
    forms = design.make_forms(store, design.by_clutter(store, 18), LEVELS, True)
    return Survey("Rate each picture.", "How confident are you?", CHOICES, forms, GROUPS)


@pytest.fixture
def folder(survey, tmp_path):
    survey.save(tmp_path)
    return tmp_path


def write(folder, survey, name="a.csv", person="p", answer=3, line="{person},{n},{code},{answer}", head=None):
    rows = [line.format(person=person, n=n, code=one.code, answer=answer) for n, one in enumerate(survey.forms[0], 1)]
    text = "\r\n".join([head or "participant,position,picture,answer", *rows])
    (folder / "answers" / name).write_text(text, "utf-8")


def test_each_form_is_balanced_and_each_image_comes_at_every_level(survey):
    key = survey.key()
    for _, form in key.groupby("form"):
        assert form["image"].nunique() == 36
        assert Counter(zip(form["level"], form["difficulty"], strict=True)) == {
            (level, difficulty): 3 for level in LEVELS for difficulty in ("easy", "hard")
        }
    assert (key.groupby("image")["level"].nunique() == 6).all() and key["picture"].nunique() == 216
    assert (key["image"].str.contains("plain") == (key["difficulty"] == "easy")).all()


def test_the_papers_design_with_named_images(store, survey):
    named = {"easy": ["busy20.png", "busy21.png"], "hard": ["=plain1.png", "=plain2.png"]}
    key = survey._replace(forms=design.make_forms(store, design.by_name(store, named, 2), [30, "raster"], False)).key()
    assert len(key) == 4 and key.groupby("difficulty")["image"].agg(sorted).to_dict() == named
    for change, cause in (["y20.png", "busy21.png"], "no images are called"), (named["hard"], "twice"), ([], "name 2"):
        with pytest.raises(ValueError, match=cause):
            design.by_name(store, named | {"easy": change}, 2)
    with pytest.raises(ValueError, match="takes 42 different images, and there are 40"):
        design.by_clutter(store, 21)


def test_the_page_gives_no_level_away_and_text_stays_text(folder):
    page = (folder / "survey.html").read_text()
    assert len(re.findall("data:image/jpeg", page)) == 216 and page.count("</script>") == 1
    assert not re.findall(r"raster|level|shapes|\beasy|\bhard|\.png", re.sub(r"base64,[^\"]*", "", page))
    assert not re.findall(r"(^|,)=", (folder / "key.csv").read_text(), re.M)


def test_a_key_is_never_replaced(folder, survey):
    survey.save(folder)
    before = (folder / "key.csv").read_bytes()
    with pytest.raises(FileExistsError, match="another survey"):
        survey._replace(forms=survey.forms[:1]).save(folder)
    assert (folder / "key.csv").read_bytes() == before


@pytest.mark.slow
@pytest.mark.parametrize("screen", SCREENS)
def test_a_participant_fills_it_in_and_the_analysis_reads_the_file(folder, survey, screen):
    ratings = {one.address(): str(1 + LEVELS.index(one.facts["level"]) % 5) for form in survey.forms for one in form}
    with chromium() as browser:
        page, faults = open_page(browser, screen, has_touch=screen == "phone")
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto((folder / "survey.html").as_uri() + "?form=4")
        (other := page.context.new_page()).goto(page.url)
        page.bring_to_front()
        for option in next(iter(GROUPS.values())):
            page.get_by_label(option).check()
            page.keyboard.press("Enter")
            page.keyboard.press("Enter")  # without an answer
            for position in range(1, 37):
                if position == 9:
                    page.get_by_role("button", name="Back").click()
                    page.reload()
                    for tab in other, page:
                        tab.get_by_role("button", name="Yes, continue").click()
                    assert other.inner_text("#progress") == "Picture 8 of 36"
                    page.get_by_role("button", name="Next").click()
                assert page.inner_text("#progress") == f"Picture {position} of 36"
                rating = ratings[page.get_attribute("img", "src")]
                if screen == "phone":
                    page.tap(f"input[value='{rating}']")
                    page.tap("#next")
                else:
                    page.keyboard.type(rating + "\n")
            with page.expect_download() as download:
                page.keyboard.press("Tab")
                page.keyboard.press("Enter")
            download.value.save_as(folder / "answers" / download.value.suggested_filename)
            page.get_by_role("button", name="Clear this page").click()
        assert fits_the_screen(page) and not faults
    table, (group,), notes = read_answers(folder, CHOICES)
    assert (table["answer"].astype(int) == 1 + table["level"].map(LEVELS.index) % 5).all() and not notes
    assert table[group].value_counts().to_dict() == dict.fromkeys(*GROUPS.values(), 36) and set(table["form"]) == {"4"}
    first, second = table.groupby("participant")["picture"].agg(list)
    assert first != second and sorted(first) == sorted(second)
    assert not any(re.findall(r'"[=@]|"18-', path.read_text()) for path in folder.glob("answers/*"))


@pytest.mark.parametrize(
    ("head", "line"),
    [
        ("\ufeffparticipant;position;picture;answer", "{person};{n};{code};{answer},0"),
        ("sep=;\r\nMy survey;;\r\n;;\r\n Answer ;Picture;PARTICIPANT;;", " {answer} ;{code};{person};;\r\n;;;;"),
        ("participant\tpicture\tanswer", '"{person}"\t"{code}"\t{answer}.0'),
    ],
)
def test_a_spreadsheets_file_gives_the_same_answers(folder, survey, head, line):
    write(folder, survey)
    clean = read_answers(folder, CHOICES).table.drop(columns="position")
    write(folder, survey, head=head, line=line)
    assert len(clean) == 36 and read_answers(folder, CHOICES).table.drop(columns="position").equals(clean)


def test_joined_files_and_a_key_that_a_spreadsheet_saved(folder, survey):
    write(folder, survey, head="\ufeffparticipant,position,picture,answer,site")
    text = (folder / "answers/a.csv").read_text("utf-8")
    (folder / "answers/a.csv").write_text(text + "\n" + text.replace("\np,", "\nP,") + ",25.0", "utf-8")
    (folder / "key.csv").write_text((folder / "key.csv").read_text().replace(",1000,", ',"1,000",'))
    table = read_answers(folder, CHOICES).table
    assert len(table) == 36 and set(table["level"]) == set(LEVELS) and set(table["site"]) == {"25"}


@pytest.mark.parametrize("groups", [{"Level": ["a"]}, {"Age": [1, 8]}, {"Age": "old"}])
def test_a_group_that_could_not_be_analysed_is_refused_before_the_survey(survey, groups):
    with pytest.raises(ValueError, match="group"):
        survey._replace(groups=groups).page()


def test_a_file_that_came_twice_counts_once_and_a_group_may_be_added(folder, survey):
    write(folder, survey)
    shutil.copy(folder / "answers/a.csv", folder / "answers/a (1).csv")
    (folder / "answers/.DS_Store").write_bytes(b"\xff")
    (folder / "answers/b.csv").write_text(f"participant,picture,answer,Site\nq,{survey.forms[1][0].code},5,north\n")
    table, groups, notes = read_answers(folder, CHOICES)
    assert table["participant"].value_counts().to_dict() == {"p": 36, "q": 1} and groups == ["site"]
    assert notes == ["36 answers came twice, and count once.", "1 of the participants left pictures out."]
    summary = opinion.summarise(Answers(table, groups, notes))
    assert summary.query("subset == 'site: north'")["mos"].dropna().tolist() == [5]


def read_with_column(folder, survey, heading, cells):
    """Read two answers of each participant, with these two cells in an added column."""
    rows = [
        f"{person},{picture.code},3,{cell}"
        for person, own in cells.items()
        for picture, cell in zip(survey.forms[0], own, strict=False)
    ]
    (folder / "answers/a.csv").write_text("\n".join([f"participant,picture,answer,{heading}", *rows]), "utf-8")
    return read_answers(folder, CHOICES)


@pytest.mark.parametrize("blank", ["NA", "#N/A", "-", "n/a", "NaN", "NULL", "<NA>", "?", "#VALUE!", "\u2014"])
def test_a_mark_for_no_value_is_no_group(folder, survey, blank):
    cells = {"p": ["often", blank], "q": [blank, blank], "r": ["None", "None"]}
    summary = opinion.summarise(read_with_column(folder, survey, "Draws", cells))
    assert {name for name in summary["subset"] if ":" in name} == {"draws: often", "draws: None"}


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("Notes", {"p": ["unsure", ""], "q": ["unsure", "late"]}),
        ("my_comment", {"p": ["on a phone", "on a phone"], "q": ["", ""]}),
        ("What happened", {"p": ["phone rang", ""], "q": ["", ""]}),
    ],
)
def test_a_remark_is_no_group(folder, survey, heading, cells):
    table, groups, notes = read_with_column(folder, survey, heading, cells)
    assert len(table) == 4 and not groups and f'"{heading.lower()}" is read as remarks' in notes[-1]


@pytest.mark.parametrize("others", [{"q": ["", "Los Angeles"]}, {"q": ["", "new york"], "r": ["", ""]}])
def test_a_group_may_be_typed_once_for_each_participant(folder, survey, others):
    table, groups, _ = read_with_column(folder, survey, "Site", {"p": ["New York", ""]} | others)
    assert groups == ["site"] and table["site"].tolist()[:2] == ["New York"] * 2


def test_both_unicode_forms_of_a_name_are_one_group(folder, survey):
    table = read_with_column(folder, survey, "Site", {"p": ["Li\u00e8ge"], "q": ["Lie\u0300ge"]}).table
    assert table["site"].tolist() == ["Li\u00e8ge"] * 2


def test_what_the_page_asks_and_offers_is_a_group(folder, survey):
    survey._replace(groups={"Where do you take notes": ["EU", "NA"]}).save(folder)
    table, (group,), _ = read_with_column(folder, survey, "Where do you take notes", {"p": ["NA", ""], "q": ["-", ""]})
    assert table[group].fillna("").tolist() == ["NA", "NA", "", ""]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        *(({"person": "q", "answer": bad}, r"b\.csv, line 2: the answer") for bad in (0, 6, 2.5, "", "good")),
        ({"answer": 4}, r"b\.csv, line 2 and .*a\.csv, line 2 .* differ"),
        ({"line": "q,1,other,3"}, "not of this survey"),
        *(({"person": blank}, "names no participant") for blank in ("", "#N/A")),
        ({"head": "who,position,picture,answer"}, "no heading"),
        ({"person": "q", "answer": "3,more"}, "more cells"),
        ({"person": "Anna"}, "'anna' and 'p' are copies"),
        ({"person": "q", "head": "r,1,abc,3\r\nparticipant,position,picture,answer"}, "line 1 is no heading"),
        ({"name": "b.xlsx"}, "not a CSV file"),
    ],
)
def test_bad_answers_are_named(folder, survey, options, cause):
    write(folder, survey)
    write(folder, survey, **{"name": "b.csv"} | options)
    with pytest.raises(ValueError, match=cause):
        read_answers(folder, CHOICES)
