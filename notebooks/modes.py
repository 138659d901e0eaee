# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Are triangles enough?
#
# Mode 0 mixes eight kinds of shape, and mode 1 has only triangles. The paper trains on both.
#
# **The claim** (section S2.2): triangles alone cost little accuracy, and give smaller files. **Our rule**, fixed
# before the run: it holds if the 95% interval of the cost, as a mean over the levels, lies below 3 points, and the
# files are clearly smaller at every level. As a control, the run must tell its top level from its lowest.

# %% tags=["remove-input"]
import matplotlib.pyplot as plt

from haidbook.shared import curves, plots
from haidbook.shared import rules as claims
from haidlib.study.results import Run, recorded


def judge(summary):
    for model, rows in summary.groupby("model", sort=False):
        plots.show_verdict(claims.triangles_cost_little(rows), f"For `{model}`")


def show(summary):
    for model, rows in summary.groupby("model", sort=False):
        names = {"mixed": "all shapes (mode 0)", "triangles": "triangles (mode 1)"}
        tables = {
            title: claims.drawings(rows).rename(
                columns=lambda column, name=name: column.replace(name, "accuracy")
            )
            for name, title in names.items()
        }
        cost = rows.set_index("level").loc["mean", "cost"]
        title = f"For {model}, triangles alone cost {cost:.1f} points on average"
        plots.plot_levels(
            tables, "accuracy", "Test accuracy (%), with 95% intervals", title
        )
        plt.show()
        names |= {
            "cost": "cost (points)",
            "bytes": "triangles' files (% of mode 0's)",
        }
        plots.show_by_level(
            {
                title.capitalize(): plots.cells(rows, name)
                for name, title in names.items()
            }
        )


plots.use_theme()
record = recorded("modes")
judge(record.summary) if record else plots.show_verdict(None, "On real data")

# %% tags=["remove-input"] mystnb={"image": {"alt": "Recorded accuracy by level, in both modes"}}
if record:
    show(record.summary)

# %% [markdown]
# The paper gives its result as a plot only. It reports a slight drop in most cases, and a distinct one at 1,000
# shapes. With one seed, our intervals leave out the noise of training. Sizes are those of SVG files written in
# Primitive's style, for up to 200 test images.
#
# ## How the recorded run departs from the paper

# %% tags=["remove-input"]
if record:
    curves.show_departures(
        record, "48,000 train, 6,000 val, 6,000 test, of 100 classes", "100%"
    )

# %% [markdown]
# ## The run just executed
#
# All that follows comes from the run that made this page. By default that is the `demo` profile, on crops of ten
# pictures from scikit-image: it shows that the code works, and supports no claim.
# [Rerun it](../docs/study.md) with `haid run --profile cpu modes`.

# %% tags=["parameters"]
data = "demo-photos"  # "miniimagenet", any folder of classes, or a store in mode 0
triangles = ""  # with a store as data: the store in mode 1
classes = 0  # a seeded choice of so many; 0 takes all
levels = [10, 30, 50, 100, 500, 1000]
effort = "primitive"
models = ["resnet50", "mobilenet_v2"]
seeds = [0]
size = 224
epochs = 120
batch_size = 256
learning_rate = 0.0001
schedule = "constant"  # or "triangle": up for a fifth of the steps, then down to zero
compiled = False  # torch.compile

# %% [markdown]
# The trials of mode 0 are those of [the main experiment](miniimagenet.ipynb), and are not run twice.

# %% tags=["plan"]
from haidlib.study import classification
from haidlib.study.costs import Plan
from haidlib.study.stores import Source, facts, sample_of
from haidlib.study.trials import grid

sources = [
    Source(data, levels, "0", effort, classes),
    Source(triangles or data, levels, "1", effort, classes),
]
recipe = classification.Recipe(
    size, epochs, batch_size, learning_rate, schedule, compiled
)
trials = grid(seed=seeds, model=models, share=[1.0], level=levels)
plan = Plan(
    sources,
    [{"mode": mode} | trial for mode in (0, 1) for trial in trials],
    recipe.work,
)

# %% mystnb={"image": {"alt": "One image at each level, in both modes"}}
import pandas as pd

from haidlib.datasets import HAID

stores = [source.store() for source in sources]
if stores[0].samples(stores[0].rows(None)) != stores[1].samples(stores[1].rows(None)):
    raise ValueError("the two stores must hold the same images, in the same splits")
place = len(stores[0].rows("train")) // 4
examples = {
    f"mode {mode}": [HAID(store, level)[place][0] for level in levels]
    for mode, store in enumerate(stores)
}
plots.show_pictures(
    examples, [plots.level_name(level) for level in levels], "One image in both modes"
)
rows = pd.concat(
    [
        classification.classify(store, trials, recipe).assign(mode=mode)
        for mode, store in enumerate(stores)
    ]
)

# %% [markdown]
# Both modes are tested on the same images with the same seeds, so the differences are paired.

# %% mystnb={"image": {"alt": "Accuracy by level and mode in the run just executed"}}
import numpy as np

from haidbook.shared.primitive_svg import primitive_style
from haidlib.study.intervals import resampled_means, tabulate

steps, split = sorted(set(levels)), classification.held_out(stores[0])


def accuracy(trials):
    correct = classification.correct(trials)
    means = 100 * resampled_means([correct[level] for level in steps])
    return np.c_[means, means.mean(1)]


def file_size(store):
    places = sample_of(store, 200, split)
    sizes = [
        [
            len(primitive_style(store.drawing(row, n)))
            for row in store.rows(split, n)[places]
        ]
        for n in steps
    ]
    return resampled_means([*sizes, np.mean(sizes, 0)])


tables, percent = [], 100 * file_size(stores[1]) / file_size(stores[0])
for model, group in rows.groupby("model", sort=False):
    mixed, alone = (accuracy(group[group["mode"] == mode]) for mode in (0, 1))
    measures = {
        "mixed": mixed,
        "triangles": alone,
        "cost": mixed - alone,
        "rise": mixed - mixed[:, :1],
    }
    tables.append(
        tabulate([*steps, "mean"], **measures, bytes=percent).assign(model=model)
    )
run = Run("modes", rows, pd.concat(tables), facts(data, stores[0]) | recipe.settings)
run.save()

show(run.summary)
if run.is_real:
    judge(run.summary)
