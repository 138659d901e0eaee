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
# The paper's data set, HAID, has three parts: miniImageNet drawn with 10 to 1,000 shapes, and Caltech-256 and CIFAR-10
# drawn with 10 to 100. What do they cost to build, and how close do they come to the photographs? This chapter judges
# no claim.

# %% tags=["remove-input"]
from haidbook import data as chapter
from haidbook.shared.page import Page

page = Page(chapter.CHAPTER)

# %% [markdown]
# ## Method
#
# A *store* keeps one drawing for each image. A drawing's *level* is its number of shapes, and a lower level keeps only
# the first shapes of the same drawing. So a store's size and time are those of its highest level.
# [Building a data set](../docs/store.md) shows how to make your own.

# %% tags=["parameters"]
miniimagenet = "demo-photos"  # each is a name from `haid data`, or a folder
caltech = "demo-photos"
cifar10 = "demo"
classes = 0  # of miniImageNet; 0 takes all
levels = [10, 30, 50, 100, 500, 1000]  # Caltech and CIFAR-10 stop at 100
modes = ["0", "1"]  # of miniImageNet; the others take the first
effort = "primitive"
sample = 1000

# %% [markdown]
# ### The stores
#
# *Mode* 0 mixes [all kinds of shape](gallery.ipynb), and mode 1 has only triangles. The `primitive` *effort* draws
# [as well as the authors' tool](generator.ipynb). In the code, a store is named after the part of HAID that it
# stands for. Figures and tables name the images that it really holds.

# %% tags=["plan"]
from haidlib.study.stores import Source

low_levels = [level for level in levels if level <= 100] or levels[:1]
sources = {
    f"miniImageNet, mode {mode}": Source(
        miniimagenet, levels, mode, effort, classes
    )
    for mode in modes
}
sources[f"Caltech, mode {modes[0]}"] = Source(
    caltech, low_levels, modes[0], effort
)
sources[f"CIFAR-10, mode {modes[0]}"] = Source(
    cifar10, low_levels, modes[0], effort
)

# %% tags=["plan", "remove-cell"]
from haidlib.study.costs import Plan

plan = Plan(list(sources.values()))

# %% [markdown]
# Each store is built, or brought up to date. We time a build from start to end, on all cores, and keep that time only
# if the whole store is new.

# %%
import time

stores, build_seconds = {}, {}
for name, source in sources.items():
    start = time.time()
    stores[name] = source.store()
    seconds = round(time.time() - start)
    shards = stores[name].folder.glob("*.arrow")
    if all(shard.stat().st_mtime >= start for shard in shards):
        build_seconds[name] = seconds

# %% tags=["remove-input"] mystnb={"image": {"alt": "One image of a data set at several levels"}}
chapter.show_examples(sources, stores, [*low_levels, "raster"])

# %% [markdown]
# The level *raster* is the photograph itself. We note what each store holds, and how large it and its source files are.

# %%
import pandas as pd

from haidlib.study.provenance import SPLITS, Provenance

parts, rows = {}, []
for name, store in stores.items():
    part = name.partition(",")[0]
    parts[part] = Provenance.of(sources[name].data, store)
    row = {"store": name, "part": part} | parts[part].to_dict()
    files = map(store.original_file, store.rows(None))
    row["images"] = ", ".join(f"{row.pop(split, 0):,}" for split in SPLITS)
    row["shapes"] = store.levels[-1]
    row["megabytes"] = round(store.bytes / 1e6, 1)
    row["source_megabytes"] = round(
        sum(one.stat().st_size for one in files) / 1e6, 1
    )
    rows.append(row | {"build_seconds": build_seconds.get(name)})
rows = pd.DataFrame(rows)

# %% [markdown]
# ### Error and time by level
#
# The error is the root mean squared error (RMSE) between a stored drawing and its photograph, at the photograph's size.
# We measure it on a seeded sample of each store, and its 95% intervals come from resampling those images.

# %%
import numpy as np

from haidlib.datasets import HAID
from haidlib.study.baselines import rmse
from haidlib.study.intervals import resampled_means, tabulate


def error_by_level(store, source, indices):
    photographs = HAID(store, "raster", None)
    by_level = [HAID(store, level, None) for level in source.levels]
    errors = []
    for index in indices:
        photograph = np.asarray(photographs[index][0])
        errors.append(
            [rmse(drawings[index][0], photograph) for drawings in by_level]
        )
    return tabulate(source.levels, rmse=resampled_means(np.transpose(errors)))


# %% [markdown]
# The time of a level is that of drawing every twentieth image of the sample again, from its file, on one thread.

# %%
import haidlib


def milliseconds(store, source, indices, level):
    files = [store.original_file(row) for row in store.rows(None)[indices[::20]]]
    start = time.perf_counter()
    for file in files:
        haidlib.fit(file, level, source.mode, source.effort)
    return 1000 * (time.perf_counter() - start) / len(files)


# %%
from haidlib.parallel import cores
from haidlib.study.hardware import processor_name
from haidlib.study.results import Run
from haidlib.study.stores import sample_of

tables = []
for name, source in sources.items():
    store = stores[name]
    indices = sample_of(store, sample)
    errors = error_by_level(store, source, indices)
    times = [
        milliseconds(store, source, indices, level) for level in source.levels
    ]
    tables.append(errors.assign(ms=times, store=name))

summary = pd.concat(tables, ignore_index=True)
settings = {"sample": sample, "cores": cores(), "machine": processor_name()}
provenance = Provenance(
    rows["data"][0], effort=effort, settings=settings, parts=parts
)
run = page.publish(Run("data", rows, summary, provenance))

# %% [markdown]
# ## Results

# %% tags=["remove-input"]
chapter.show_stores(run)

# %% [markdown]
# A build's time is blank where the store was there already.

# %% tags=["remove-input"] mystnb={"image": {"alt": "Error and time by level, for each store"}}
chapter.show_error_and_time(run)

# %% [markdown]
# Our recorded run has smaller miniImageNet images than the paper. Small images hold less detail, so their drawings are
# closer and cheaper. [Many machines](../docs/cluster.md) gives the cost of full-size photographs.
#
# ## How the run departs from the paper

# %% tags=["remove-input"]
page.show_setup()

# %% [markdown]
# ## Rerunning it

# %% tags=["remove-input"]
page.show_how_to_rerun()
