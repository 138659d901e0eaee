# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # How large are the files?
#
# The paper draws with Primitive, which paints an image with simple shapes. It chose that tool over VTracer, which
# traces outlines, because VTracer's files are much larger (section S1.3). We compare both with their source files, with
# the *store* in which we keep drawings, and with JPEG and WebP at the same number of bytes. A file's error is the root
# mean squared error (RMSE) of its pixels, from 0 to 255.

# %% tags=["remove-input"]
from haidbook import filesize as chapter
from haidbook.shared.page import Page

page = Page(chapter.CHAPTER)

# %% [markdown]
# ## Method

# %% tags=["parameters"]
data = (
    "demo-photos"  # a name from `haid data`, a folder, or a store with originals
)
images = 1000  # a seeded choice
least_side = 0  # in pixels; smaller images are not chosen
levels = [10, 30, 50, 100, 500, 1000]
mode = "0"
effort = "primitive"
speckle = 15
colour_precision = 6
gradient_step = 16

# %% [markdown]
# ### The data
#
# Our generator draws each image at each *level*, which is a number of shapes. With the *effort* `primitive`, it draws
# as well as Primitive does.

# %% tags=["plan"]
from haidlib.study.stores import Source

levels = sorted(set(levels))
source = Source(data, levels, mode, effort, images=images, least_side=least_side)

# %% tags=["plan", "remove-cell"]
from haidlib.study.costs import Plan
from haidlib.study.trials import grid

plan = Plan([source], grid(image=range(images)))

# %% [markdown]
# ### The formats
#
# VTracer's SVG is rendered by CairoSVG.

# %%
import io

import cairosvg
import vtracer

from haidbook.shared.codecs import encoded
from haidlib import read_image

tracing = {
    "filter_speckle": speckle,
    "color_precision": colour_precision,
    "layer_difference": gradient_step,
}


def trace(original):
    svg = vtracer.convert_raw_image_to_svg(
        encoded(original, "BMP"), "bmp", **tracing
    )
    return svg.encode(), read_image(io.BytesIO(cairosvg.svg2png(svg.encode())))


store = source.store()

# %% tags=["remove-input"] mystnb={"image": {"alt": "A photograph, VTracer's tracing of it, and its drawing"}}
from haidbook.shared.pictures import show_captioned
from haidbook.shared.tables import level_name

photograph = store.original(store.rows(None)[0])
drawing = store.drawing(store.rows(None, levels[-1])[0], levels[-1])
examples = {"Source": photograph, "VTracer": trace(photograph)[1]}
examples[level_name(levels[-1])] = drawing.render()
show_captioned(examples, "One image, traced and drawn", data)

# %% [markdown]
# We write each drawing in three ways. [`primitive_style`](../haidbook/shared/primitive_svg.py) uses Primitive's SVG
# elements and digits. Our coordinates take fewer distinct values than Primitive's, so its real files would compress
# somewhat less. Our own SVG is shorter, and the store is binary.
#
# JPEG and WebP get at most the bytes of the stored drawing. [`encoded_within`](../haidbook/shared/codecs.py) takes the
# quality and the reduction that leave the least error, since at a few hundred bytes a smaller image does better than a
# lower quality.

# %%
from haidbook.shared.codecs import encoded_within
from haidbook.shared.primitive_svg import primitive_style
from haidlib.datasets.format import pack
from haidlib.study.baselines import rmse


def files_for(drawing, original):
    """Return each format's file and its error, or None if no file is small enough."""
    error, stored = rmse(drawing.render(), original), pack(drawing)
    return {
        "Primitive-style SVG": (primitive_style(drawing).encode(), error),
        "our SVG": (drawing.to_svg().encode(), error),
        "store": (stored, error),
        "JPEG": encoded_within(original, "JPEG", len(stored)),
        "WebP": encoded_within(original, "WebP", len(stored)),
    }


# %% [markdown]
# ### The trials
#
# One *trial* writes one image in every format. It keeps each file's size, its size after gzip, and its error. We call
# the source file the level *raster*.

# %%
import gzip

import numpy as np


def measure(file, error):
    return len(file), len(gzip.compress(file)), error


def write_all(store, image, levels, writers):
    row = store.rows(None)[image]
    original = store.original(row)
    svg, traced = trace(original)
    files = {("source", "raster"): (store.original_file(row).read_bytes(), 0)}
    files["VTracer", "traced"] = svg, rmse(traced, original)
    for level in levels:
        drawing = store.drawing(store.rows(None, level)[image], level)
        for name, pair in files_for(drawing, original).items():
            files[name, level] = pair
    found = {
        key: measure(*one) if one else [np.nan] * 3 for key, one in files.items()
    }
    sizes = {
        f"{name} {level} bytes": one[0] for (name, level), one in found.items()
    }
    arrays = {
        "names": np.array([*found], str),
        "found": np.array([*found.values()]),
    }
    return sizes | arrays


# %% [markdown]
# Finished trials are remembered. They run again if `writers` changes, which holds the versions of the other tools and
# the sizes of two of our own files.

# %%
from importlib.metadata import version

from haidlib.study.stores import sample_of
from haidlib.study.trials import grid, run_trials

writers = [version("vtracer"), version("pillow")]
writers += [len(store[0].to_svg()), len(pack(store[0]))]
shared = {"store": store, "levels": levels, "writers": writers}
rows = run_trials(
    write_all, grid(image=sample_of(store, images)), uses_gpu=False, **shared
)
rows = rows.drop(columns=list(shared))

# %% [markdown]
# Each format's total size is taken as a percentage of VTracer's, with an interval from resampling the images.

# %%
import pandas as pd

from haidlib.study.intervals import resampled_means, tabulate
from haidlib.study.trials import predictions

formats, labels = predictions(rows["trial"][0])["names"].T
found = np.stack(
    [predictions(trial)["found"] for trial in rows["trial"]], axis=-1
)
sizes, gzip_sizes, errors = (
    pd.DataFrame(found[:, column]) for column in range(3)
)
means = resampled_means(sizes.to_numpy())
summary = tabulate(
    [int(label) if label.isdigit() else label for label in labels.tolist()],
    percent=100 * means / means[:, formats == "VTracer"],
).assign(
    format=formats,
    kb=sizes.mean(axis=1) / 1000,
    gzip_kb=gzip_sizes.mean(axis=1) / 1000,
    rmse=errors.mean(axis=1),
    images=sizes.count(axis=1),
)

# %%
from haidlib.study.provenance import Provenance
from haidlib.study.results import Run

settings = (
    f"{version('vtracer')}: speckle {speckle}, colour precision {colour_precision},"
    f" gradient step {gradient_step}"
)
provenance = Provenance.of(data, store, vtracer=settings)
run = page.publish(Run("filesize", rows, summary.query("images > 0"), provenance))

# %% [markdown]
# ## Results
#
# Where the smallest JPEG or WebP file is larger than the stored drawing, the image is left out of that format's row,
# and the row is left out of the plot. The source's error is zero by definition.

# %% tags=["remove-input"] mystnb={"image": {"alt": "Error against file size, for each format"}}
chapter.show_sizes(run)

# %% [markdown]
# ## Verdict
#
# The rule was fixed before our recorded run.

# %% tags=["remove-input"]
page.show_verdicts()

# %% [markdown]
# ## How the run departs from the paper

# %% tags=["remove-input"]
page.show_setup()

# %% [markdown]
# ## Rerunning it

# %% tags=["remove-input"]
page.show_how_to_rerun()
