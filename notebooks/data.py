# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The three data sets
#
# The paper's HAID has three parts: miniImageNet at 10 to 1,000 shapes, and Caltech-256 and CIFAR-10 at 10 to 100.
# This chapter builds them, and says what they cost and how close they come to the photographs. It judges no claim.
#
# A store keeps one run for each image, and a lower level is its first shapes. So a store's size and time are those of
# its highest level. [Building a data set](../docs/store.md) shows how to make your own.

# %% tags=["remove-input"] mystnb={"image": {"alt": "Recorded error and time by level, for each store"}}
import matplotlib.pyplot as plt

from haidbook.shared import plots
from haidlib.study.results import Run, copy_name, recorded

plots.use_theme()
COLUMNS = {
    "store": "Store",
    "classes": "Classes",
    "images": "Train, val, test",
    "side": "Median shorter side (px)",
    "shapes": "Shapes",
    "megabytes": "Size (MB)",
    "source_megabytes": "Source files (MB)",
    "build_seconds": "Build (s)",
    "left_out": "Left out",
}


def show(rows, summary):
    plots.show_table(rows[list(COLUMNS)].rename(columns=COLUMNS))
    curves = dict(list(summary.groupby("store", sort=False)))
    _, (left, right) = plt.subplots(1, 2, figsize=(10, 4.2))
    plots.plot_levels(
        curves,
        "rmse",
        "RMSE (0 to 255), with 95% intervals",
        "More shapes leave less error",
        left,
    )
    plots.plot_levels(
        curves,
        "ms",
        "Milliseconds an image, on one thread",
        "and take more time",
        right,
    )
    right.set_yscale("log")
    right.get_legend().remove()
    plt.show()
    plots.show_by_level(
        {
            f"RMSE, {name}": plots.cells(table, "rmse")
            for name, table in curves.items()
        }
    )


record = recorded("data")
if record:
    show(record.rows, record.summary)

# %% [markdown]
# A build's time is from start to end, on all cores, and is blank where the store was there already. The error is
# between the rendered drawing and its source, at the source's size, on a seeded sample of each store. The times by
# level are those of drawing some of these again, from their files.
#
# ## How the recorded stores depart from the paper

# %% tags=["remove-input"]
if record:
    theirs = {
        "miniImageNet": "60,000 full-size images of 100 classes",
        "Caltech": "Caltech-256",
        "CIFAR-10": "60,000 images",
    }
    firsts = record.rows.drop_duplicates("part").itertuples()
    departures = [
        (row.part, theirs[row.part], copy_name(row.data, row.digest))
        for row in firsts
    ]
    method = (
        "haidlib, with the {effort} effort, on {cores} cores of {machine}".format(
            **record.about
        )
    )
    departures += [
        ("Drawn by", "Primitive", method),
        ("Levels", "mostly separate runs", "prefixes of one run"),
        ("Error", "not given", f"on {record.about['sample']:,} images of each store"),
    ]
    plots.show_departures(departures, record.profile)
else:
    plots.show_text("No run on real data is on record.")

# %% [markdown]
# Small source images hold less detail than the paper's, so their drawings are closer and cheaper.
# [Many machines](../docs/cluster.md) gives the cost of full-size photographs.
#
# ## The run just executed
#
# All that follows comes from the run that made this page. By default that is the `demo` profile, on crops of ten
# pictures from scikit-image. [Get the data](../docs/data.md), and rerun it with `haid run --profile cpu data`.

# %% tags=["parameters"]
miniimagenet = "demo-photos"  # each is a name from `haid data`, or a folder
caltech = "demo-photos"
cifar10 = "demo"
classes = 0  # of miniImageNet; 0 takes all
levels = [10, 30, 50, 100, 500, 1000]  # Caltech and CIFAR-10 stop at 100
modes = ["0", "1"]  # of miniImageNet; the others take the first
effort = "primitive"
sample = 1000

# %% tags=["plan"]
from haidlib.study.costs import Plan
from haidlib.study.stores import Source, facts, sample_of

low_levels = [level for level in levels if level <= 100] or levels[:1]
sources = [
    ("miniImageNet", Source(miniimagenet, levels, mode, effort, classes))
    for mode in modes
]
sources += [("Caltech", Source(caltech, low_levels, modes[0], effort))]
sources += [("CIFAR-10", Source(cifar10, low_levels, modes[0], effort))]
plan = Plan([source for _, source in sources])

# %% [markdown]
# Each store is built, or brought up to date.

# %%
import time

import pandas as pd

stores, rows = {}, []
for part, source in sources:
    start = time.time()
    store = stores[name := f"{part}, mode {source.mode}"] = source.store()
    took, is_new = (
        time.time() - start,
        all(path.stat().st_mtime >= start for path in store.folder.glob("*.arrow")),
    )
    row = {"store": name, "part": part} | facts(source.data, store)
    row["images"] = ", ".join(
        f"{row.pop(split, 0):,}" for split in ("train", "val", "test")
    )
    row |= {"shapes": store.levels[-1], "megabytes": round(store.bytes / 1e6, 1)}
    row["source_megabytes"] = round(
        sum(store.original_file(n).stat().st_size for n in store.rows(None)) / 1e6, 1
    )
    rows.append(row | {"build_seconds": round(took) if is_new else None})
rows = pd.DataFrame(rows)

# %% mystnb={"image": {"alt": "A test image of each store at several levels"}}
from haidlib.datasets import HAID

shown = [*low_levels, "raster"]
pictures = {
    name.replace(", ", "\n"): [
        HAID(store, level, None)[len(store.rows(None)) // 4][0] for level in shown
    ]
    for name, store in stores.items()
}
plots.show_pictures(
    pictures,
    [plots.level_name(level) for level in shown],
    "One image from each store",
)

# %% [markdown]
# The error is measured on the stored drawings.

# %% mystnb={"image": {"alt": "Error and time by level in the run just executed"}}
import numpy as np

import haidlib
from haidlib.parallel import cores
from haidlib.study.hardware import processor_name
from haidlib.study.intervals import resampled_means, tabulate


def measure(store, source):
    places, originals = sample_of(store, sample), HAID(store, "raster", None)
    drawings, errors, times = (
        [HAID(store, level, None) for level in source.levels],
        [],
        [],
    )
    for place in places:
        original = np.asarray(originals[place][0], float)
        errors.append(
            [
                np.sqrt(np.mean((level[place][0] - original) ** 2))
                for level in drawings
            ]
        )
    files = [store.original_file(originals.rows[place]) for place in places[::20]]
    for level in source.levels:
        start = time.perf_counter()
        for file in files:
            haidlib.fit(file, level, source.mode, source.effort)
        times.append(1000 * (time.perf_counter() - start) / len(files))
    return tabulate(source.levels, rmse=resampled_means(np.transpose(errors))).assign(
        ms=times
    )


tables = [
    measure(store, source).assign(store=name)
    for (name, store), source in zip(stores.items(), plan.sources, strict=True)
]
summary = pd.concat(tables)
show(rows, summary)
about = {
    "data": rows["data"][0],
    "effort": effort,
    "sample": sample,
    "cores": cores(),
    "machine": processor_name(),
}
Run("data", rows, summary, about).save()
