# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # What the drawings look like
#
# A drawing starts as the image's mean colour. Half-transparent shapes are then added one at a time, each where it
# brings the drawing closest to the image. The number of shapes is the drawing's **level** of abstraction.
#
# This chapter judges no claim. Every picture in it was drawn when the page was built, from photographs that come
# with scikit-image.

# %% tags=["parameters"]
pictures = ["chelsea", "astronaut", "coffee", "rocket"]  # or paths of your own
levels = [10, 30, 50, 100, 500, 1000]
effort = "primitive"  # as the paper's data was drawn
seed = 0

# %% [markdown]
# ## Levels
#
# The paper uses six levels. One run gives them all, since a lower level keeps only the first shapes of a higher one.

# %%
from pathlib import Path

import haidlib
from haidlib.datasets.demo import picture

images = {Path(name).name: picture(name) for name in pictures}
drawings = {
    name: haidlib.fit(image, levels, effort=effort, seed=seed)
    for name, image in images.items()
}

# %% tags=["remove-input"] mystnb={"image": {"alt": "Photographs at each level, beside the originals"}}
from haidbook import gallery
from haidbook.shared.plots import use_theme

use_theme()
gallery.show_levels(drawings, images, levels)

# %% [markdown]
# ## Modes
#
# A mode says which kinds of shape may be used. The paper's data has mode 0, which mixes all eight kinds, and mode 1,
# which has only triangles. A stroke is half a pixel wide, so a hundred of them cover little.

# %%
from haidlib.primitive.kinds import Kind

name, image = next(iter(images.items()))
modes = ["mixed", *(kind.name.lower().replace("_", " ") for kind in Kind)]
by_mode = {mode: haidlib.fit(image, 100, mode, effort, seed) for mode in modes}

# %% tags=["remove-input"] mystnb={"image": {"alt": "The first photograph in each of the nine modes"}}
gallery.show_modes(by_mode, name)

# %% [markdown]
# ## A drawing is a vector image
#
# It shows itself in a notebook as SVG, and renders sharply at any size. To draw your own, see
# [Drawing images](../docs/fit.md).

# %% mystnb={"image": {"alt": "The first photograph as 300 triangles"}}
haidlib.fit(image, shapes=300, mode="triangle", seed=seed)
