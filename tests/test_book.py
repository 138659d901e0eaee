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
        return page.eval_on_selector_all("#explorer .drawings g", counting)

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
