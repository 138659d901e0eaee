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
# The paper chose Primitive over VTracer, which traces outlines, because VTracer's files are much larger. We compare
# both with their sources, with our own formats, and with ordinary codecs at the same number of bytes.
#
# **The claim** (section S1.3): Primitive's files are smaller than VTracer's. **Our rule**, fixed before the run: it
# holds if at 1,000 shapes, the paper's setting, the 95% interval of their total size lies below VTracer's.

# %% tags=["remove-input"]
import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns

from haidbook.shared import plots
from haidbook.shared import rules as claims
from haidlib.study.results import Run, recorded


def show(summary):
    top = summary[
        summary["level"] == claims.drawings(summary)["level"].max()
    ].set_index("format")
    figure, axes = plt.subplots(1, 2, figsize=(11, 4.4), sharey=True)
    found = f"the store's RMSE is {top.rmse['store']:.1f}, and WebP's {top.rmse.get('WebP', float('nan')):.1f}"
    figure.suptitle(f"In {top.kb['store']:.1f} kB an image, {found}")
    whole = summary[summary["images"] == summary["images"].max()]
    for axis, (column, title) in zip(
        axes, {"kb": "As written", "gzip_kb": "After gzip"}.items(), strict=True
    ):
        sns.lineplot(
            whole,
            x=column,
            y="rmse",
            hue="format",
            marker="o",
            legend=axis is axes[1],
            ax=axis,
        )
        axis.set(
            xscale="log",
            xlabel="Mean size (kB)",
            ylabel="Mean RMSE (0 to 255)",
            title=title,
        )
    sns.move_legend(axes[1], "upper left", bbox_to_anchor=(1, 1), title=None)
    plt.show()
    table = summary.assign(level=summary["level"].map(plots.level_name)).round(
        {"kb": 2, "gzip_kb": 2, "rmse": 1}
    )
    names = {
        "format": "Format",
        "level": "Level",
        "kb": "kB",
        "gzip_kb": "kB, gzip",
        "rmse": "RMSE",
        "images": "Images",
    }
    plots.show_table(table[list(names)].rename(columns=names))


plots.use_theme()
record = recorded("filesize")
plots.show_verdict(
    record and claims.smaller_than_vtracer(record.summary), "On real data"
)

# %% tags=["remove-input"] mystnb={"image": {"alt": "Recorded error against file size, for each format"}}
if record:
    show(record.summary)

# %% [markdown]
# The paper shows single examples, and prints no means. *Primitive-style* is our drawing with Primitive's elements and
# digits. Our coordinates are rounder than Primitive's, so its real files would compress somewhat less.
#
# JPEG and WebP get at most the bytes of the stored drawing, at the quality and reduction that leave the least error.
# Where their smallest file is larger than that, the image is left out of their row, and the row out of the plot. The
# source's error is zero by definition.
#
# ## How the recorded run departs from the paper

# %% tags=["remove-input"]
if record:
    about = record.about
    departures = [
        (
            "Images",
            "a few from miniImageNet",
            f"{len(record.rows):,}, from {record.copy}",
        ),
        (
            "Drawn from",
            "full-size photographs",
            f"a median shorter side of {about['side']} pixels",
        ),
        (
            "Drawn by",
            "Primitive",
            f"haidlib, with the {about['effort']} effort, written in Primitive's style",
        ),
        (
            "VTracer",
            "speckle 15, colour precision 6, gradient step 16",
            about["vtracer"],
        ),
    ]
    plots.show_departures(departures, record.profile)

# %% [markdown]
# ## The run just executed
#
# All that follows comes from the run that made this page. By default that is the `demo` profile, on crops of ten
# pictures from scikit-image: it shows that the code works, and supports no claim.
# [Rerun it](../docs/study.md) with `haid run --profile cpu filesize`.

# %% tags=["parameters"]
data = "demo-photos"  # a name from `haid data`, any folder of images, or a store with its originals
images = 1000  # a seeded choice
least_side = 0  # in pixels; smaller images are not chosen
levels = [10, 30, 50, 100, 500, 1000]
mode = "0"
effort = "primitive"
speckle = 15
colour_precision = 6
gradient_step = 16

# %% tags=["plan"]
from haidlib.study.costs import Plan
from haidlib.study.stores import Source, facts, sample_of
from haidlib.study.trials import grid, predictions, run_trials

source = Source(
    data, sorted(set(levels)), mode, effort, images=images, least_side=least_side
)
plan = Plan([source], grid(image=range(images)))

# %% [markdown]
# One trial writes one image in every format. VTracer's SVG is rendered by CairoSVG. A codec may first reduce the
# image, since at a few hundred bytes that leaves less error than a low quality does.

# %%
import gzip
import io
from importlib.metadata import version

import cairosvg
import numpy as np
import vtracer

import haidlib
from haidbook.shared.primitive_svg import primitive_style
from haidlib.datasets.format import pack
from haidlib.study.baselines import encoded, rmse, within


def write_all(store, image, levels, tracing, writers):
    original = store.original(row := store.rows(None)[image])
    traced = vtracer.convert_raw_image_to_svg(
        encoded(original, "BMP"), "bmp", **tracing
    ).encode()
    files = {
        ("source", "raster"): (store.original_file(row).read_bytes(), 0),
        ("VTracer", "traced"): (
            traced,
            rmse(haidlib.read_image(io.BytesIO(cairosvg.svg2png(traced))), original),
        ),
    }
    for level in levels:
        drawing = store.drawing(store.rows(None, level)[image], level)
        texts = {
            "Primitive-style SVG": primitive_style(drawing).encode(),
            "our SVG": drawing.to_svg().encode(),
        }
        error = rmse(drawing.render(), original)
        files |= {
            (name, level): (file, error)
            for name, file in (texts | {"store": pack(drawing)}).items()
        }
        files |= {
            (codec, level): within(original, codec, len(pack(drawing)))
            for codec in ("JPEG", "WebP")
        }
    found = [
        (len(pair[0]), len(gzip.compress(pair[0])), pair[1]) if pair else [np.nan] * 3
        for pair in files.values()
    ]
    row = {
        f"{name} {level} bytes": values[0]
        for (name, level), values in zip(files, found, strict=True)
    }
    return row | {
        "names": np.array(list(files), str),
        "found": np.array(found, float),
    }


store = source.store()
tracing = {
    "filter_speckle": speckle,
    "color_precision": colour_precision,
    "layer_difference": gradient_step,
}
# Trials are remembered, so they are told what would make them stale.
writers = [
    version("vtracer"),
    version("pillow"),
    len(store[0].to_svg()),
    len(pack(store[0])),
]
shared = {
    "store": store,
    "levels": source.levels,
    "tracing": tracing,
    "writers": writers,
}
rows = run_trials(write_all, grid(image=sample_of(store, images)), **shared).drop(
    columns=list(shared)
)

# %% mystnb={"image": {"alt": "Error against file size in the run just executed"}}
from haidlib.study.intervals import resampled_means, tabulate

names = predictions(rows["trial"][0])["names"]
found = np.stack(
    [predictions(trial)["found"] for trial in rows["trial"]], axis=-1
)  # format, measure, image
sizes = resampled_means(found[:, 0])
summary = tabulate(
    [int(level) if level.isdigit() else str(level) for _, level in names],
    percent=100 * sizes / sizes[:, [1]],
)
means = [pd.DataFrame(found[:, measure]).mean(axis=1) for measure in range(3)]
summary = summary.assign(
    format=names[:, 0], kb=means[0] / 1000, gzip_kb=means[1] / 1000, rmse=means[2]
)
summary = summary.assign(images=np.isfinite(found[:, 0]).sum(1)).query("images > 0")
settings = f"{version('vtracer')}: speckle {speckle}, colour precision {colour_precision}, gradient step {gradient_step}"
run = Run("filesize", rows, summary, facts(data, store) | {"vtracer": settings})
run.save()

show(summary)
if run.is_real:
    plots.show_verdict(claims.smaller_than_vtracer(summary), "In this run")
