# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # From one shape to a thousand
#
# Drag the slider, and see when you begin to know each picture. Every level is the first shapes of one drawing.

# %% tags=["parameters", "remove-cell"]
pictures = [
    "chelsea",
    "coffee",
    "astronaut",
    "rocket",
]  # of scikit-image's, or paths of your own
modes = [
    "mixed",
    "triangle",
    "rectangle",
    "ellipse",
    "circle",
    "rotated rectangle",
    "rotated ellipse",
    "polygon",
    "stroke",
]
effort = "fast"

# %% tags=["remove-input"]
from html import escape
from pathlib import Path

from IPython.display import HTML

import haidlib
from haidlib.datasets.demo import picture

LEVELS = [
    *range(1, 30),
    *range(30, 100, 5),
    *range(100, 300, 10),
    *range(300, 1001, 50),
]
STYLE = """
#explorer label { display: block; margin: 0.4em 0; }
#explorer input { display: block; width: 100%; height: 2em; }
#explorer .drawings { display: grid; grid-template-columns: 1fr 1fr; gap: 8px; align-items: center; }
#explorer svg { display: block; width: 100%; height: auto; }
"""
SCRIPT = """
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


def template(mode):
    svgs = {
        name: haidlib.fit(image, LEVELS[-1], mode, effort).to_svg()
        for name, image in images.items()
    }
    labelled = (
        f'<div role="img" aria-label="A drawing of {escape(name)}">{svg}</div>'
        for name, svg in svgs.items()
    )
    return f"<template>{''.join(labelled)}</template>"


images = {Path(name).name: picture(name) for name in pictures}
HTML(f"""<style>{STYLE}</style><div id="explorer">
<label>Kind of shape <select>{"".join(f"<option>{escape(mode)}</option>" for mode in modes)}</select></label>
<label>Level: <output></output><input type="range" max="{len(LEVELS) - 1}" value="{LEVELS.index(30)}"></label>
<div class="drawings"></div>{"".join(map(template, modes))}</div><script>{{{SCRIPT}}}</script>""")

# %% [markdown]
# The paper's data has the mixed shapes and the triangles, at 10, 30, 50, 100, 500 and 1,000. A stroke is half a pixel
# wide, so it takes hundreds to show anything. The photographs come with scikit-image, and
# [the next chapter](gallery.ipynb) shows them. For your own, run `haid run explorer -p pictures a.jpg,b.jpg`.
