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
# The pictures are scikit-image's, or paths of your own.
pictures = ["chelsea", "coffee", "astronaut", "rocket"]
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
from pathlib import Path

import haidlib
from haidbook.explorer import LEVELS, show_explorer
from haidlib.datasets.demo import picture

images = {Path(name).name: picture(name) for name in pictures}


def draw(mode):
    return {
        name: haidlib.fit(images[name], LEVELS[-1], mode, effort)
        for name in images
    }


show_explorer({mode: draw(mode) for mode in modes})

# %% [markdown]
# The paper's data has the mixed shapes and the triangles, at 10, 30, 50, 100, 500 and 1,000. A stroke is half a pixel
# wide, so it takes hundreds to show anything. The photographs come with scikit-image, and
# [the next chapter](gallery.ipynb) shows them. For your own, run `haid run explorer -p pictures a.jpg,b.jpg`.
