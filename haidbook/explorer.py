"""The explorer: a slider that reveals drawings shape by shape, and a menu of modes."""

from collections.abc import Mapping
from html import escape

from IPython.display import HTML, display

from haidlib import Drawing

from .shared.descriptions import data_caption

LEVELS = [*range(1, 30), *range(30, 100, 5), *range(100, 300, 10), *range(300, 1001, 50)]  # the slider's stops
_STYLE = """
#explorer label { display: block; margin: 0.4em 0; }
#explorer input { display: block; width: 100%; height: 2em; }
#explorer .drawings { display: grid; grid-template-columns: 1fr 1fr; gap: 8px; align-items: center; }
#explorer svg { display: block; width: 100%; height: auto; }
"""
_SCRIPT = """
const [explorer, levels] = [document.getElementById("explorer"), LEVELS];
const [slider, menu, count, drawings] = ["input", "select", "output", "div"].map((tag) => explorer.querySelector(tag));
function reveal() {
  const level = levels[slider.value];
  count.value = level.toLocaleString("en") + (level > 1 ? " shapes" : " shape");
  slider.setAttribute("aria-valuetext", count.value);
  for (const group of drawings.querySelectorAll("g")) {
    [...group.children].forEach((shape, n) => (shape.style.display = n < level ? "" : "none"));
  }
}
menu.onchange = () => {
  drawings.replaceChildren(explorer.querySelectorAll("template")[menu.selectedIndex].content.cloneNode(true));
  reveal();
};
slider.oninput = reveal;
menu.onchange();
""".replace("LEVELS", str(LEVELS))


def _template(drawings: Mapping[str, Drawing]) -> str:
    """Return one mode's drawings as HTML that stays unseen until the mode is chosen."""
    labelled = (
        f'<div role="img" aria-label="A drawing of {escape(name)}">{drawing.to_svg()}</div>'
        for name, drawing in drawings.items()
    )
    return f"<template>{''.join(labelled)}</template>"


def show_explorer(drawings: Mapping[str, Mapping[str, Drawing]]) -> None:
    """Show the explorer, given the drawings by their mode and then by their picture's name."""
    options = "".join(f"<option>{escape(mode)}</option>" for mode in drawings)
    templates = "".join(map(_template, drawings.values()))
    caption = data_caption(f"the pictures {', '.join(next(iter(drawings.values())))}")
    html = f"""<style>{_STYLE}</style><div id="explorer">
<label>Kind of shape <select>{options}</select></label>
<label>Level: <output></output><input type="range" max="{len(LEVELS) - 1}" value="{LEVELS.index(30)}"></label>
<div class="drawings"></div>{templates}</div>
<p class="data-source">{escape(caption)}</p><script>{{{_SCRIPT}}}</script>"""
    display(HTML(html))
