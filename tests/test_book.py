"""The built book, as a reader's browser shows it. `make test-all` builds it first."""

import io
import json
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import numpy as np
import pytest
import yaml
from browser import SCREENS, chromium, fits_the_screen, open_page
from PIL import Image
from playwright.sync_api import expect

ROOT = Path(__file__).parents[1]
HTML = ROOT / "_build/html"
CONTENTS = yaml.safe_load((ROOT / "_toc.yml").read_text())
PAGES = [CONTENTS["root"], *(chapter["file"] for part in CONTENTS["parts"] for chapter in part["chapters"])]
NOISE = r"Warning\b|Traceback|\d%\||it/s|site-packages|/tmp/|/home/|/root/|/Users/|\bnan\b|<Axes|<Figure"
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


def test_every_notebook_and_manual_page_is_in_the_book():
    sources = [f"book/{path.stem}" for path in ROOT.glob("notebooks/*.py")]
    assert sorted(PAGES) == sorted(sources + [f"docs/{path.stem}" for path in ROOT.glob("docs/*.md")])


@pytest.mark.parametrize("screen", SCREENS)
@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_whole_and_quiet(browser, name, screen):
    page, faults = open_page(browser, screen)
    page.goto((HTML / f"{name}.html").as_uri())
    images = page.eval_on_selector_all("article img", "all => all.map(one => [one.naturalWidth, one.alt])")
    assert all(width and alt and not re.search(r"\.(png|jpg)$", alt) for width, alt in images)
    for link in map(urlsplit, page.eval_on_selector_all("a[href]", "all => all.map(one => one.href)")):
        if link.scheme == "file":
            target = Path(unquote(link.path))
            assert target.is_file() and (not link.fragment or f'id="{link.fragment}"' in target.read_text()), link
    said = "\n".join(page.locator(".cell_output").all_inner_texts())
    assert not re.findall(NOISE, said) and str(ROOT) not in page.content()
    assert fits_the_screen(page) and not faults
    page.context.close()


@pytest.mark.parametrize("name", [name for name in PAGES if name.startswith("book/")])
def test_a_chapter_can_be_downloaded(name):
    assert f"_sources/{name}.ipynb" in (HTML / f"{name}.html").read_text()
    text = (HTML / f"_sources/{name}.ipynb").read_text()
    assert "/tmp/" not in re.sub(r"[A-Za-z0-9+/]{200,}", "", text) and str(ROOT) not in text  # outside the pictures
    cells = json.loads(text)["cells"]
    assert "pip install" in "".join(cells[0]["source"]) and "injected-parameters" not in text


def test_the_front_page_shows_only_what_its_chapters_show(browser):
    page, _ = open_page(browser, "desktop")
    page.goto((HTML / "book/index.html").as_uri())
    reading = "all => all.map(r => [r.querySelector('a').href, [...r.querySelectorAll('p')].map(p => p.textContent)])"
    claims = page.eval_on_selector_all("table.findings tr:has(a)", reading)
    assert len(claims) > 40
    for address, verdicts in claims:
        page.goto(address)
        shown = page.locator(f'[id="{urlsplit(address).fragment}"]').text_content()
        assert verdicts and all(verdict.strip() in shown for verdict in verdicts), address


def test_a_chapter_links_to_the_source_of_its_machinery(browser):
    page, _ = open_page(browser, "desktop")
    page.goto((HTML / "book/detection.html").as_uri())
    page.get_by_role("link", name="backbone_layers").first.click()
    assert "def backbone_layers" in page.inner_text("article")


@pytest.mark.parametrize("screen", SCREENS)
def test_the_explorer_goes_from_one_shape_to_a_thousand_in_each_mode(browser, screen):
    page, faults = open_page(browser, screen)
    page.goto((HTML / "book/explorer.html").as_uri())

    def shown(tag="*"):
        counting = f"all => all.map(one => [...one.querySelectorAll('{tag}')].filter(s => !s.style.display).length)"
        return page.eval_on_selector_all("#explorer .drawing g", counting)

    def colours():
        pixels = np.asarray(Image.open(io.BytesIO(page.locator("#explorer svg").first.screenshot())).convert("RGB"))
        return len(np.unique(pixels.reshape(-1, 3) // 16, axis=0))

    page.get_by_role("slider").press("Home")
    assert shown() == [1] * 4 and page.inner_text("#explorer output") == "1 shape"
    few = colours()
    page.get_by_role("slider").press("End")
    assert shown() == [1000] * 4 and colours() > 3 * few
    page.get_by_label("Kind of shape").select_option("circle")
    assert shown("circle") == [1000] * 4 and fits_the_screen(page) and not faults


def test_the_explorer_shows_what_its_controls_say_after_going_back(browser):
    page, _ = open_page(browser, "desktop")
    page.goto((HTML / "book/explorer.html").as_uri())
    page.get_by_label("Kind of shape").select_option("circle")
    page.get_by_role("slider", name="Number of shapes").press("End")
    fast = page.inner_html("#explorer .drawing")
    page.get_by_label("Effort").select_option("primitive")
    chosen = page.inner_html("#explorer .drawing")
    page.goto((HTML / "book/gallery.html").as_uri())
    page.go_back()
    expect(page.locator("#explorer output")).to_have_text("1,000 shapes")
    assert page.inner_html("#explorer .drawing") == chosen != fast and page.locator("#explorer img").count() == 4


def test_each_number_in_the_main_findings_is_in_its_claim(browser):
    page, _ = open_page(browser, "desktop")
    page.goto((HTML / "book/index.html").as_uri())
    reading = "all => all.map(one => [one.querySelector('a').href, one.querySelector('span').textContent])"
    findings = page.eval_on_selector_all(".main-findings li", reading)
    assert len(findings) >= 5
    for address, words in findings:
        page.goto(address)
        shown = page.locator(f'[id="{urlsplit(address).fragment}"]').text_content()
        assert set(re.findall(r"-?\d+\.\d+", words)) <= set(re.findall(r"-?\d+\.\d+", shown)), address


def test_a_term_leads_to_the_glossary(browser):
    page, _ = open_page(browser, "desktop")
    page.goto((HTML / "book/cifar10.html").as_uri())
    page.locator("article").get_by_role("link", name="raster", exact=True).click()
    assert page.url.endswith("glossary.html#term-raster")


@pytest.mark.parametrize("screen", ["phone", "tablet"])
def test_the_menu_and_the_contents_open_on_a_small_screen(browser, screen):
    page, faults = open_page(browser, screen)
    for button, link, end in ("primary", "Glossary", "glossary.html"), ("secondary", "Results", "#results"):
        page.goto((HTML / "book/cifar10.html").as_uri())
        page.locator(f".{button}-toggle:visible").click()
        page.locator("dialog[open]").get_by_role("link", name=link, exact=True).click()
        page.wait_for_url(f"**/*{end}")
    assert not faults


def test_on_a_phone_figures_enlarge_and_wide_tables_say_that_they_scroll(browser):
    page, _ = open_page(browser, "phone")
    page.goto((HTML / "book/miniimagenet.html").as_uri())
    page.get_by_role("button", name="Test accuracy by level").click()
    assert page.locator("dialog[open] img").bounding_box()["width"] > 1000
    page.get_by_role("button", name="Close").click()
    expect(page.locator("dialog[open]")).to_have_count(0)
    expect(page.locator("p.scrolls:has(+ table:has-text('40% of the data'))")).to_be_visible()


@pytest.mark.parametrize("screen", SCREENS)
def test_code_in_a_table_does_not_break_inside_a_word(browser, screen):
    page, _ = open_page(browser, screen)
    page.goto((HTML / "docs/fit.html").as_uri())
    counting = "all => all.filter(one => /^\\w+$/.test(one.textContent)).map(one => one.getClientRects().length)"
    assert set(page.eval_on_selector_all("table code span.pre", counting)) == {1}


def test_the_dark_theme_leaves_pictures_as_they_are(browser):
    page, _ = open_page(browser, "desktop", color_scheme="dark")
    page.goto((HTML / "book/gallery.html").as_uri())
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    expect(page.locator("article img").first).to_have_css("filter", "none")


def test_formulas_are_set_as_mathematics(browser):
    page, _ = open_page(browser, "phone")
    page.goto((HTML / "book/generator.html").as_uri())
    assert page.locator("math[display=block]").first.bounding_box()["width"] > 100 and "$" not in page.inner_text(
        "article"
    )


def test_the_benchmarks_tables_have_headings_in_words(browser):
    page, _ = open_page(browser, "desktop")
    page.goto((HTML / "docs/benchmarks.html").as_uri())
    headings = page.locator("article th").all_inner_texts()
    assert "Peak memory (MB)" in headings and not [one for one in headings if "_" in one]


def test_an_option_keeps_its_two_hyphens():
    assert not [name for name in PAGES if re.search(r"\s\u2013[a-z]", (HTML / f"{name}.html").read_text())]


def test_search_finds_a_data_sets_chapter_first_with_a_snippet_of_its_text(browser):
    page = browser.new_page()  # snippets are fetched, which needs a server
    page.route("**/*", lambda route: route.fulfill(path=HTML / urlsplit(route.request.url).path[1:]))
    page.goto("http://book.invalid/search.html?q=miniImageNet")
    first = page.locator("ul.search li").first
    expect(first.locator("a")).to_have_attribute("href", re.compile("book/miniimagenet.html"))
    expect(first.locator(".context")).to_contain_text("main experiment")
    assert ".ipynb" not in page.inner_text("ul.search")
