# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # How much can a shape do?
#
# Primitive, the tool that the paper draws with, places one shape at a time, at half opacity, and never looks back. Our
# generator has three *efforts*. The `primitive` effort draws as well as that tool, and `fast` somewhat better. The
# `best` effort lets every shape move, and choose its opacity, until the drawing is done.
#
# How much less error does that leave, and how long does it take? The error is the root mean squared error (RMSE)
# between a drawing and its photograph.

# %% tags=["remove-input"]
from haidbook import best as chapter
from haidbook.shared.page import Page

page = Page(chapter.CHAPTER)

# %% [markdown]
# ## Method
#
# 1. **Grow.** The `fast` search adds the shapes in eight rounds. After each, gradient steps move the corners, colour
#    and opacity of all shapes together.
# 2. **Swap.** Gradients alone cannot carry a shape from where it is idle to where it is needed. So, 30 to 70 times,
#    spare shapes are inserted at some depth, and a sample of shapes is faded out while the rest make up for them. Those
#    whose loss cost least are removed. The early swaps run at half the resolution.
# 3. **Settle.** The steps see every pixel and shrink to nothing, and the numbers are rounded.
#
# The price is that the first shapes no longer make a drawing of their own. So name each *level*, or number of shapes,
# that you need: `fit(image, [10, 100], effort="best")` finishes ten shapes, and then leaves them alone.
#
# Here is one photograph, drawn with each effort as this page was built. The *mode* says which kinds of shape to use.

# %% tags=["parameters"]
picture = "astronaut"  # of scikit-image's, or a path of your own
levels = [10, 30, 100]
mode = "triangle"

# %%
from haidlib import fit
from haidlib.datasets import demo

image = demo.picture(picture)
efforts = "primitive", "fast", "best"
drawings = {
    level: [fit(image, level, mode, effort) for effort in efforts]
    for level in levels
}

# %% tags=["remove-input"] mystnb={"image": {"alt": "A photograph drawn with each effort at each level"}}
from haidbook.shared.pictures import show_pictures
from haidbook.shared.tables import level_name
from haidlib.study.provenance import data_name

rows = {
    level_name(n): [one.render(320) for one in row] for n, row in drawings.items()
}
name = f"the picture “{data_name(picture)}”"
show_pictures(rows, efforts, "The same numbers of shapes, by each effort", name)

# %% [markdown]
# The measurements need the Primitive program, so they come from [a benchmark](../docs/benchmarks.md#the-generator) and
# not from this notebook. It reduces photographs to 256 pixels and draws each with 100 shapes, once with all kinds of
# shape mixed and once with triangles. It also counts the shapes with which each effort first reaches Primitive's error.

# %% tags=["remove-cell"]
run = page.show(None)

# %% [markdown]
# ## Results
#
# The large dots are the efforts as they come. The lines follow them through smaller and larger budgets for the search.

# %% tags=["remove-input"] mystnb={"image": {"alt": "Error against time for the three efforts and Primitive"}}
chapter.show_efforts(run)

# %% [markdown]
# For comparison, the best figures that we know of are those that
# [primeval](https://github.com/domoarigatomrburato/primeval) publishes, on two paintings at 200 shapes: 0.78 of
# Primitive's error with triangles and 0.82 mixed, at about three times its speed. We have not run it.
#
# ### Beside published vectorisers
#
# Work on image vectorisation reports the peak signal-to-noise ratio (PSNR) on the 24 Kodak photographs, where higher
# is better. We draw them at their own size with four-cornered polygons, on one core, and did not tune on them.

# %% tags=["remove-input"]
chapter.show_kodak()

# %% [markdown]
# We did not rerun the two published rows, and they use another kind of shape: closed Bézier curves, optimised on a GPU.
# Both are from the paper on Vector Scaffolding ([Lee et al., 2026](../docs/references.md)), through a third party's
# summary. We could confirm only its 28.3 dB elsewhere. VTracer's row is interpolated at the size of the `best` effort's
# files ([method](../docs/benchmarks.md#kodak)).
#
# ## Verdict
#
# This claim is ours, and its rule was fixed before the benchmark ran. It compares means, without intervals.

# %% tags=["remove-input"]
page.show_verdicts()

# %% [markdown]
# ## The setup

# %% tags=["remove-input"]
page.show_setup()

# %% [markdown]
# ## Rerunning it
#
# To repeat the measurements, run `python benchmarks/efforts.py --primitive PRIMITIVE --photos PHOTOS` in a clone, with
# the path of the Primitive program and a folder of photographs. Rerunning the notebook redraws only the example, whose
# parameter `picture` takes an image of your own.

# %% tags=["remove-input"]
page.show_how_to_rerun(with_profile=False)
