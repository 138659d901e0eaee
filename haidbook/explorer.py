"""The explorer: a slider that reveals drawings shape by shape, beside their photographs."""

import base64
from collections.abc import Iterable, Mapping
from html import escape

import numpy as np
from IPython.display import HTML, display
from PIL import Image

from haidlib import Drawing

from .shared.codecs import encoded
from .shared.descriptions import data_caption

LEVELS = [*range(1, 30), *range(30, 100, 5), *range(100, 300, 10), *range(300, 1001, 50)]  # the slider's stops
_STYLE = """
#explorer label { display: block; margin: 0.4em 0; }
#explorer input { display: block; width: 100%; height: 2em; }
#explorer .drawings { display: grid; grid-template-columns: 1fr 1fr; gap: 8px; align-items: center; }
#explorer svg, #explorer img { display: block; width: 100%; height: auto; padding: 0; }
"""
_SCRIPT = """
const [explorer, levels] = [document.getElementById("explorer"), LEVELS];
const [slider, count] = ["input", "output"].map((tag) => explorer.querySelector(tag));
const [mode, effort] = explorer.querySelectorAll("select");
function reveal() {
  const level = levels[slider.value];
  count.value = level.toLocaleString("en") + (level > 1 ? " shapes" : " shape");
  slider.setAttribute("aria-valuetext", count.value);
  for (const group of explorer.querySelectorAll("g")) {
    [...group.children].forEach((shape, n) => (shape.style.display = n < level ? "" : "none"));
  }
}
function choose() {
  const isChosen = ({ dataset }) => dataset.mode === mode.value && dataset.effort === effort.value;
  const drawings = [...explorer.querySelectorAll("template")].find(isChosen).content.children;
  explorer.querySelectorAll(".drawing").forEach((box, n) => box.replaceChildren(drawings[n].cloneNode(true)));
  reveal();
}
mode.onchange = effort.onchange = choose;
slider.oninput = reveal;
addEventListener("pageshow", () => setTimeout(choose)); // on going back, a browser restores the controls in silence
choose();
""".replace("LEVELS", str(LEVELS))


def _template(mode: str, effort: str, drawings: Iterable[Drawing]) -> str:
    """Return drawings as HTML that stays unseen until their mode and effort are chosen."""
    svgs = "".join(drawing.to_svg() for drawing in drawings)
    return f'<template data-mode="{escape(mode)}" data-effort="{escape(effort)}">{svgs}</template>'


def _menu(label: str, options: Iterable[str]) -> str:
    listed = "".join(f"<option>{escape(option)}</option>" for option in dict.fromkeys(options))
    return f"<label>{label} <select>{listed}</select></label>"


def _pair(name: str, pixels: np.ndarray) -> str:
    """Return a box for a picture's drawing, and the picture itself."""
    (image := Image.fromarray(pixels)).thumbnail((512, 512))
    address = f"data:image/jpeg;base64,{base64.b64encode(encoded(image, 'JPEG', 90)).decode()}"
    box = f'<div class="drawing" role="img" aria-label="A drawing of {escape(name)}"></div>'
    return f'{box}<img src="{address}" alt="{escape(name)}, the original">'


def show_explorer(images: Mapping[str, np.ndarray], drawings: Mapping[tuple[str, str], Iterable[Drawing]]) -> None:
    """Show the explorer, given the pictures by name, and their drawings in that order by mode and effort."""
    modes, efforts = zip(*drawings, strict=True)
    templates = "".join(_template(mode, effort, some) for (mode, effort), some in drawings.items())
    pairs = "".join(_pair(name, pixels) for name, pixels in images.items())
    caption = data_caption(f"the pictures {', '.join(images)}")
    html = f"""<style>{_STYLE}</style><div id="explorer">
{_menu("Kind of shape", modes)}{_menu("Effort", efforts)}
<label for="explorer-level">Number of shapes</label>
<input id="explorer-level" type="range" max="{len(LEVELS) - 1}" value="{LEVELS.index(30)}">
<div class="drawings"><output for="explorer-level"></output><span>The original</span>{pairs}</div>{templates}</div>
<p class="data-source">{escape(caption)}</p><script>{{{_SCRIPT}}}</script>"""
    display(HTML(html))
