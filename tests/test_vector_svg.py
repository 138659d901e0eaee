"""Reading any SVG. CairoSVG draws the plain files, and Chromium the awkward ones."""

import base64
import io
import re
import subprocess
import sys

import numpy as np
import pytest
from browser import chromium
from helpers import cairo, psnr
from PIL import Image
from svg_cases import CASES, FILLED, GRADIENTS, SQUARE, linear, square, svg

from haidlib import fit, vector
from haidlib.vector import svg_document


def shown(text):
    return cairo(text, output_width=200, output_height=200, background_color="white")


def trips(text):
    graphic = vector.read_svg(text)
    others = (vector.from_tensors(vector.to_tensors(one)) for one in (graphic, vector.normalise(graphic)))
    return [one.to_svg() for one in (graphic, *others)]


@pytest.mark.parametrize("name", CASES)
def test_an_awkward_file_shows_what_the_plain_one_does(name):
    for text in trips(CASES[name][0]):
        assert psnr(shown(text), shown(CASES[name][1])) > 40
        assert set(re.findall(r"<(\w+)", text)) <= {"svg", "g", "path"}
        assert set(re.findall("[A-Za-z]", "".join(re.findall(' d="(.*?)"', text)))) <= set("MLCZ")


@pytest.mark.slow
def test_a_browser_agrees():
    files = {name: awkward for name, (awkward, _) in CASES.items()} | GRADIENTS
    rows = [[text, *trips(text)] for text in files.values()]
    tags = (
        f'<img width=200 height=200 src="data:image/svg+xml;base64,{base64.b64encode(text.encode()).decode()}">'
        for row in rows
        for text in row
    )
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 800, "height": 200})
        page.set_content(f'<!doctype html><body style="margin:0;display:flex;flex-wrap:wrap">{"".join(tags)}')
        pixels = np.asarray(Image.open(io.BytesIO(page.screenshot(full_page=True))).convert("RGB"))
    worst = {}
    for name, row in zip(files, np.split(pixels, len(files)), strict=True):
        original, *ours = np.split(row, 4, 1)
        assert original.min() < 200, name
        worst[name] = min(psnr(original, one) for one in ours)
    assert not {name: value for name, value in worst.items() if value <= 35}


def test_a_gradient_runs_across_its_shape_after_every_step():
    blue = (np.arange(80) + 0.5) / 80 * 255
    for text in trips(svg(linear() + f'<g transform="rotate(90 40 40)">{FILLED}</g>')):
        assert shown(text)[40:120, 80] == pytest.approx(np.column_stack([255 - blue, 0 * blue, blue]), abs=2)


def test_different_gradients_in_one_page_have_different_ids_and_their_text_stays_text():
    graphics = [vector.read_svg(svg(linear(f'x2="{end}"') + FILLED)) for end in (1, 0.5)]
    assert len({re.search(' id="(.*?)"', graphic.to_svg())[1] for graphic in graphics}) == 2
    paths, paint = graphics[0].shapes[0]
    odd = paint._replace(fill=paint.fill._replace(stops=(vector.Stop(0, '"/><script>'),)))
    assert "<script" not in vector.Graphic((vector.Shape(paths, odd),)).to_svg()


@pytest.mark.parametrize(
    ("colour", "in_chromium"),
    [
        ("hsl(210,150%,30%)", "#004d99"),
        ("hsl(210,-50%,30%)", "#4d4d4d"),
        ("hsl(210 150 30)", "#004dbf"),
        ("hsl(-150,50%,30%)", "#264d73"),
        ("hsl(210,50%,130%)", "#ffffff"),
        ("hwb(210 -20% 30%)", "#0059b3"),
        ("hwb(210 150% 50%)", "#bfbfbf"),
        ("rgb(300,-5,2.5)", "#ff0003"),
    ],
)
def test_a_colour_out_of_range_is_clamped(colour, in_chromium):
    assert vector.read_svg(svg(square(0, 0, 9, f'fill="{colour}"'))).shapes[0].paint.fill == in_chromium


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("<text>a</text>", "<text>"),
        ('<image href="secret.png"/>', "<image>"),
        ("<foreignObject/>", "<foreignObject>"),
        ("<script>alert(1)</script>", "<script>"),
        ('<rect width="9" height="9"><animate attributeName="x"/></rect>', "animation"),
        (linear('color-interpolation="linearRGB"') + FILLED, "'color-interpolation'"),
        (linear('href="other.svg#g"') + FILLED, "outside the file"),
        ('<rect width="9ex" height="9"/>', "'9ex'"),
        ('<pattern id="g"/>' + square(0, 0, 9, 'stroke="url(#g)"'), "<pattern>"),
        ('<marker id="g"/>' + square(0, 0, 9, 'marker-end="url(#g)"'), "<marker>"),
        (f'<clipPath id="c">{square(0, 0, 30)}</clipPath><g clip-path="url(#c)">{SQUARE}</g>', "clipping"),
        (f'<clipPath id="c">{SQUARE}</clipPath>' + square(20, 20, 40, 'clip-path="url(#c)" stroke="red"'), "clipping"),
        (f'<svg width="30" height="30">{SQUARE}</svg>', "clipping"),
        (f'<g mask="url(#m)">{SQUARE}</g>', "'mask'"),
        ("<style>path{filter:blur(1px)}</style>" + SQUARE, "'filter'"),
        ('<style>@import "secret.css";</style>', "@import"),
        ('<use href="secret.svg#a"/>', "outside the file"),
        ('<use href="#a"/>', "'#a'"),
        ('<g id="a"><use href="#a"/></g>', "contains itself"),
        ('<path d="M0 0L5 x 5"/>', "broken at 'x 5'"),
        ('<path d="M0 0L5"/>', "lacks"),
        ('<path d="M0 0L1e999 5 5 5"/>', "too large"),
        (square(0, 0, 9, 'fill="oklch(.5 .1 9)"'), "no sRGB colour"),
        (square(0, 0, 9, 'transform="spin(3)"'), "'spin'"),
        ("<g>", "well-formed"),
    ],
)
def test_what_cannot_be_represented_is_named(body, cause, tmp_path):
    (tmp_path / "icon.svg").write_text(svg(body))
    with pytest.raises(ValueError, match=f"icon.svg: .*{re.escape(cause)}"):
        vector.read_svg(tmp_path / "icon.svg")


def test_an_outer_entity_is_not_read(tmp_path):
    (tmp_path / "part.xml").write_text(SQUARE)
    with pytest.raises(ValueError, match="entity"):
        vector.read_svg(f'<!DOCTYPE svg [<!ENTITY a SYSTEM "{(tmp_path / "part.xml").as_uri()}">]>' + svg("&a;"))


def test_limits():
    doubling = "".join(f'<g id="n{n + 1}"><use href="#n{n}"/><use href="#n{n}"/></g>' for n in range(40))
    chain = "".join(f'<use id="n{n + 1}" href="#n{n}"/>' for n in range(2000))
    for body, cause in [
        (" " * svg_document.MAX_BYTES, "10,000,000 bytes"),
        ("<g>" * 5000 + "</g>" * 5000, "deeper than the limit of 100"),
        (f'<defs><g id="n0"/>{doubling}</defs><use href="#n40"/>', "expanded, it is over the limit of 200,000"),
        (f'<defs><g id="n0"/>{chain}</defs><use href="#n2000"/>', "expanded, it is nested deeper"),
        (f"<style>a {'g ' * 20}{{fill:red}}</style>" + "<g>" * 60 + "</g>" * 60, "selectors"),
        (linear("", "<stop/>" * 1000) + FILLED * 201, "200,000 gradient stops"),
        ("".join(linear(f'href="#{"g" * (n + 1)}"', "", "g" * n) for n in range(1, 200)) + FILLED, "100 others"),
    ]:
        with pytest.raises(ValueError, match=cause):
            vector.read_svg(svg(body))


def test_a_file_keeps_its_size_or_its_lack_of_one():
    assert vector.read_svg(svg(SQUARE, 'width="2in" viewBox="0 0 100 50"')).size == (192, 96)
    assert "width=" not in vector.read_svg(svg(SQUARE, 'width="100%" viewBox="0 0 100 50"')).to_svg()
    assert vector.read_svg(svg(SQUARE, "")).extent == (60, 60)
    assert vector.read_svg(svg('<circle r="9" stroke="red" stroke-width="2"/>', "")).extent == pytest.approx(
        (20, 20), abs=0.1
    )


def test_a_drawing_of_every_kind_of_shape(photo):
    for mode in range(1, 9):
        drawing = fit(photo, 12, mode)
        back = vector.from_tensors(vector.to_tensors(vector.from_drawing(drawing)))
        assert psnr(cairo(back.to_svg()), drawing.render()) > 40


def test_it_loads_neither_torch_nor_numba():
    check = "import sys; from haidlib import vector; assert not {'torch', 'numba', 'pandas'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
