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
# Drag the slider, and see when you begin to know each picture. A drawing's *level* is its number of shapes, and
# every level is the first shapes of one drawing. The *effort* says how they are found: `primitive` draws as well as
# the tool that the paper used, and `fast` comes closer to the photograph.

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
drawings = {
    (mode, one): [
        haidlib.fit(image, LEVELS[-1], mode, one) for image in images.values()
    ]
    for mode in modes
    for one in dict.fromkeys([effort, "fast", "primitive"])
}
show_explorer(images, drawings)

# %% [markdown]
# The paper's data has the mixed shapes and the triangles, at 10, 30, 50, 100, 500 and 1,000. A stroke is half a pixel
# wide, so it takes hundreds to show anything. The photographs come with scikit-image.
# For your own, run `haid run explorer -p pictures a.jpg,b.jpg`.
