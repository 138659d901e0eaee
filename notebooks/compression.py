# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # How few bytes can a drawing take?
#
# The paper suggests that drawings could be a way to send images. SVG is wasteful, so we pack triangles into a few bytes
# each, with coarse coordinates and colours. Do they then beat WebP at the same number of bytes?
#
# We compare each decoded image with its photograph in two ways. The *RMSE* is the root mean squared error of the
# pixels, from 0 to 255. The *DINO loss* is the cosine distance between the embeddings that DINOv2 gives the two.

# %% tags=["remove-input"]
from haidbook.compression import chapter, figures
from haidbook.shared.page import Page

page = Page(chapter.CHAPTER)

# %% [markdown]
# ## Method
#
# We write each image in several formats, within each *budget* of bytes.

# %% tags=["parameters"]
data = "demo-photos"  # a name from `haid data`, or any folder of images
images = 200  # a seeded choice; each is reduced to 256 pixels
least_side = 0  # in pixels; smaller images are not chosen
budgets = [100, 200, 400, 800, 1600, 3200]
precisions = [
    [10, 8],
    [7, 5],
    [6, 4],
    [4, 3],
]  # bits for a coordinate and a channel
encoder = "facebook/dinov2-small"

# %% [markdown]
# ### The data
#
# The photographs come from a *store*, our format for a data set of drawings. Its own drawings are not used here, so
# they have only one shape.

# %% tags=["plan"]
from haidbook.compression.packing import HEADER_BYTES
from haidlib.study.stores import Source

budgets = sorted(set(budgets))
if budgets[0] < HEADER_BYTES:
    raise ValueError(f"each budget must hold a header, of {HEADER_BYTES} bytes")
source = Source(data, [1], images=images, least_side=least_side)

# %% tags=["plan", "remove-cell"]
from haidbook.shared.plans import encoder_work
from haidlib.study.costs import Plan
from haidlib.study.trials import grid

passes = len(budgets) * (len(precisions) + 5)
plan = Plan(
    [source],
    grid(encoder=[encoder]),
    lambda trial: encoder_work(trial)._replace(passes=passes),
)

# %% [markdown]
# ### The formats
#
# [`pack`](../haidbook/compression/packing.py) cuts each number of a triangle to a fixed count of bits, without entropy
# coding. A packed file is complete: its header counts, and it is read back before it is scored. These are the bytes
# that one triangle takes in a drawing of a cat, as SVG, in [our store](filesize.ipynb), and packed.

# %%
from PIL import Image

from haidbook.compression.packing import Precision, pack, unpack
from haidlib import fit
from haidlib.datasets import format as store_format
from haidlib.datasets.demo import picture

cat = Image.fromarray(picture("chelsea")).resize((256, 170))
drawing = fit(cat, 100, "triangle")
files = {
    "SVG": drawing.to_svg(),
    "store": store_format.pack(drawing),
    "packed": pack(drawing, Precision(coordinate=7, colour=5)),
}
{name: round(len(file) / len(drawing)) for name, file in files.items()}

# %% [markdown]
# A packed format is named by the *effort* of our generator that draws it, and by its bits for a coordinate, a channel
# and the opacity. Triangles of the `fast` effort are half opaque, and are simply rounded to each of the `precisions`.
# Those of the [`best`](best.ipynb) effort are rounded a few numbers at a time, while gradient steps on the rest make up
# for it. Their 8, 5 and 4 bits were chosen on three other photographs, and they are the triangles of our claims.

# %%
import numpy as np

from haidbook.compression.figures import TRIANGLES  # the name "best 8, 5, 4"


def packed(original, fast, budget, precisions):
    bits = Precision(coordinate=8, colour=5, opacity=4)
    best = fit(original, bits.shapes_in(budget), "triangle", "best")
    files = {TRIANGLES: pack(best, bits, np.asarray(original))}
    for bits in (Precision(*pair) for pair in precisions):
        name = f"fast {bits.coordinate}, {bits.colour}"
        files[name] = pack(fast[: bits.shapes_in(budget)], bits)
    return {name: unpack(file).render() for name, file in files.items()}


# %% [markdown]
# The baselines are SVG with as many `fast` triangles as fit, with and without gzip, and JPEG and WebP. These two may
# reduce the image first: [`encoded_within`](../haidbook/shared/codecs.py) takes the size and the quality with the
# least error.

# %%
import gzip
from bisect import bisect_right

from haidbook.shared.codecs import decoded, encoded_within


def svg_within(drawing, compress, budget):
    def size(count):
        return len(compress(drawing[:count].to_svg().encode()))

    fitting = bisect_right(range(len(drawing) + 1), budget, key=size)
    return drawing[: fitting - 1].render() if fitting else None


def every_format(original, budget, precisions):
    fast = fit(original, budget // 3, "triangle")  # enough for three bytes each
    pixels = packed(original, fast, budget, precisions)
    pixels["SVG"] = svg_within(fast, bytes, budget)
    pixels["SVG, gzip"] = svg_within(fast, gzip.compress, budget)
    for codec in "JPEG", "WebP":
        if found := encoded_within(original, codec, budget):
            pixels[codec] = decoded(found[0], original.size)
    return {name: one for name, one in pixels.items() if one is not None}


# %% tags=["remove-input"] mystnb={"image": {"alt": "A cat in several formats at each number of bytes"}}
figures.show_examples(
    {budget: every_format(cat, budget, []) for budget in budgets[::2]},
    "scikit-image's photograph of a cat",
)

# %% [markdown]
# ### The trials
#
# One *trial* scores one image in every format and budget. Finished trials are remembered, so a rerun does only what has
# changed.

# %%
from haidbook.shared.embedding import dino_losses
from haidlib.study.baselines import rmse


def score(store, image, budgets, precisions, encoder):
    original = store.original(store.rows(None)[image])
    original.thumbnail((256, 256))
    pixels = {
        (name, budget): one
        for budget in budgets
        for name, one in every_format(original, budget, precisions).items()
    }
    return {
        "format": np.array([name for name, _ in pixels]),
        "budget": np.array([budget for _, budget in pixels]),
        "rmse": np.array([rmse(one, original) for one in pixels.values()]),
        "loss": dino_losses(original, pixels.values(), encoder),
    }


# %%
import pandas as pd

from haidlib.study.trials import grid, predictions, run_trials

store = source.store()
shared = {"store": store, "budgets": budgets, "precisions": precisions}
rows = run_trials(
    score,
    grid(image=range(len(store))),
    encoder=encoder,
    uses_gpu=False,
    **shared,
)
rows = rows.drop(columns=list(shared))
scores = pd.concat(pd.DataFrame(predictions(trial)) for trial in rows["trial"])
groups = scores.groupby(["format", "budget"], sort=False)
summary = (
    groups[["rmse", "loss"]].mean().assign(images=groups.size()).reset_index()
)

# %% [markdown]
# We compare the triangles with WebP at the smallest budget that WebP meets for every image, and at the largest. The
# intervals come from resampling the images, so a difference compares the same images.

# %%
from haidbook.shared.rules import differences
from haidlib.study.intervals import resampled_means
from haidlib.study.provenance import Provenance
from haidlib.study.results import Run

is_met = (summary["format"] == "WebP") & (summary["images"] == len(rows))
met = sorted(summary["budget"][is_met])
tests = {}
for budget in met[:1] + met[-1:]:
    pair = [groups.get_group((name, budget)) for name in ("WebP", TRIANGLES)]
    for measure in "rmse", "loss":
        webp, triangles = resampled_means(
            [one[measure].to_numpy() for one in pair]
        ).T
        tests[f"{measure}@{budget}"] = webp - triangles

provenance = Provenance.of(data, store, model=encoder)
extra = {"tests": differences(tests)}
run = page.publish(Run("compression", rows, summary, provenance, extra=extra))

# %% [markdown]
# ## Results
#
# Lower is better. A format is left out at a budget where its file is too large for some image.

# %% tags=["remove-input"] mystnb={"image": {"alt": "Error and DINO loss by the number of bytes, for each format"}}
figures.show_formats(run)

# %% [markdown]
# ## Verdicts
#
# These claims are ours, and their rules were fixed before our recorded run.

# %% tags=["remove-input"]
page.show_verdicts()

# %% [markdown]
# ## The setup

# %% tags=["remove-input"]
page.show_setup()

# %% [markdown]
# ## Rerunning it

# %% tags=["remove-input"]
page.show_how_to_rerun()
