"""The survey's page loses no answers, on a shared device or in a browser that refuses things. All are made up."""

import json

import pytest
from browser import chromium, open_page
from PIL import Image
from playwright.sync_api import expect

from haidbook.survey.answers import read_answers
from haidbook.survey.page import Picture, Survey

CHOICES = {value: f"{value} of 5" for value in "12345"}
FORMS = [
    [Picture(Image.new("RGB", (8, 8), (form, n, 0)), {"image": f"{n}.png", "level": form}) for n in range(3)]
    for form in (10, 30)
]
SURVEY = Survey("Rate each picture. " * 12, "How confident are you?", CHOICES, FORMS)
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def address(tmp_path):
    SURVEY.save(tmp_path)
    return (tmp_path / "survey.html").as_uri()


def press(page, name):
    page.get_by_role("button", name=name).click()


def rate(page, ratings):
    for rating in ratings:
        page.get_by_label(CHOICES[rating]).check()
        press(page, "Next")


def save(page, button, folder):
    with page.expect_download() as download:
        press(page, button)
    download.value.save_as(folder / "answers" / download.value.suggested_filename)


def test_a_second_person_starts_anew_and_the_first_ones_answers_are_kept(browser, address, tmp_path):
    page, faults = open_page(browser, "phone")
    page.goto(f"{address}?form=1")
    press(page, "Start")
    rate(page, "11")
    page.goto(f"{address}?form=2")
    expect(page.locator("#resuming")).to_contain_text("2 of 3")
    press(page, "start anew")
    page.get_by_text("Earlier answers").click()
    save(page, "Download", tmp_path)
    press(page, "Start")
    rate(page, "555")
    save(page, "Save my answers", tmp_path)
    table = read_answers(tmp_path, CHOICES).table
    assert table.groupby("form")["answer"].sum().to_dict() == {"1": "11", "2": "555"}
    assert table["participant"].nunique() == 2 and not faults


def test_answers_outlast_a_refused_download_and_clearing(browser, address):
    page, _ = open_page(browser, "phone", accept_downloads=False)
    page.goto(address)
    press(page, "Start")
    rate(page, "234")
    press(page, "Save my answers")
    name = page.inner_text("#file")
    assert name.startswith("answers-") and page.input_value("textarea").count("\n") == 4
    press(page, "Clear this page")
    page.reload()
    page.get_by_text("Earlier answers").click()
    expect(page.locator("#earlier")).to_contain_text(f"{name}, 3 of 3")
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Delete")
    expect(page.locator("#earlier")).to_be_hidden()


def test_a_run_that_the_page_of_release_0_4_stored_goes_on(browser, address):
    order = [picture.code for picture in FORMS[0]]
    run = {"participant": "bcdghkmnpq", "order": order, "groups": [], "answers": ["4"], "position": 1}
    page, _ = open_page(browser, "phone")
    page.goto(address)
    storing = "([name, run]) => localStorage.setItem(JSON.stringify(['haid-survey', name, []]), run)"
    page.evaluate(storing, [SURVEY.name, json.dumps(run)])
    page.reload()
    press(page, "Yes, continue")
    assert page.inner_text("#progress") == "Picture 2 of 3"


@pytest.mark.parametrize("method", ["getItem", "setItem"])
def test_it_warns_and_still_works_without_storage(browser, address, tmp_path, method):
    page, faults = open_page(browser, "phone")
    page.add_init_script(f"for (const name of ['setItem', '{method}']) Storage.prototype[name] = () => {{ throw 1 }}")
    page.goto(address)
    expect(page.get_by_role("alert")).to_contain_text("cannot store your progress")
    press(page, "Start")
    rate(page, "123")
    save(page, "Save my answers", tmp_path)
    assert len(read_answers(tmp_path, CHOICES).table) == 3 and not faults


@pytest.mark.parametrize("form", ["3", "0", "", "<b>x"])
def test_an_unknown_form_is_refused(browser, address, form):
    page, _ = open_page(browser, "phone")
    page.goto(f"{address}?form={form}")
    expect(page.get_by_role("alert")).to_contain_text(f"“{form}”")
    expect(page.get_by_role("button", name="Start")).to_be_disabled()


def test_the_buttons_cover_no_answer_on_a_short_screen(browser, address):
    page, _ = open_page(browser, "short")
    page.goto(address)
    press(page, "Start")
    answers = page.locator("#choices").bounding_box()
    assert page.locator("nav").bounding_box()["y"] >= answers["y"] + answers["height"]


def test_a_double_tap_on_start_selects_no_rating(browser, address):
    page, _ = open_page(browser, "phone", has_touch=True)
    page.clock.install()
    page.goto(address)
    page.get_by_role("button", name="Start").hover()
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 60)
    press(page, "Start")
    answer = page.get_by_label("1 of 5").bounding_box()
    page.touchscreen.tap(answer["x"] + 5, answer["y"] + 5)
    assert not page.locator("input:checked").count()
    page.clock.run_for(1000)
    page.touchscreen.tap(answer["x"] + 5, answer["y"] + 5)
    expect(page.get_by_label("1 of 5")).to_be_checked()
