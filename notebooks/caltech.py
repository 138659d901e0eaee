# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Does the trend hold on a second data set?
#
# The paper repeats [its main experiment](miniimagenet.ipynb) on Caltech-256, up to 100 shapes.
#
# **The claim** (section 4.2): accuracy again rises with the level. **Our rule**, fixed before the run: it holds if
# the 95% interval of the top level minus the lowest lies above zero, and that of no step lies below it.

# %% tags=["remove-input"]
from haidbook.shared import curves, plots
from haidbook.shared import rules as claims
from haidlib.study.results import Run, recorded


def judge(summary):
    for model, rows in summary.query("share == 1").groupby("model", sort=False):
        plots.show_verdict(claims.rises(rows), f"For `{model}`")


plots.use_theme()
record = recorded("caltech")
judge(record.summary) if record else plots.show_verdict(None, "On real data")

# %% tags=["remove-input"] mystnb={"image": {"alt": "Recorded accuracy by level"}}
if record:
    first = (
        claims.drawings(record.summary.query("share == 1"))
        .groupby("model", sort=False)
        .last()
        .iloc[0]
    )
    curves.plot_curves(
        record.summary,
        f"From the lowest level to {first.level} shapes, accuracy gains {first['rise']:.0f} points",
    )
    curves.show_curves(record.summary)

# %% [markdown]
# The paper gives its result as a plot only, so there are no numbers to set beside ours. Its curves rise with the
# level. Accuracy is in percent of the test images, so large classes count for more. With one seed, the 95% intervals
# leave out the noise of training.
#
# ## How the recorded run departs from the paper

# %% tags=["remove-input"]
if record:
    curves.show_departures(record, "Caltech-256, split 9:1")

# %% [markdown]
# Caltech has no validation split, so the last epoch is tested, with the recipe that was chosen for miniImageNet. The
# background class is left out.
#
# ## The run just executed
#
# All that follows comes from the run that made this page. By default that is the `demo` profile, on crops of ten
# pictures from scikit-image: it shows that the code works, and supports no claim.
# [Rerun it](../docs/study.md) with `haid run --profile cpu caltech`.

# %% tags=["parameters"]
data = "demo-photos"  # "caltech256", "caltech101", any folder of classes, or a store
classes = 0  # a seeded choice of so many; 0 takes all
levels = [10, 30, 50, 100]
mode = "0"
effort = "primitive"
models = ["resnet50", "mobilenet_v2"]
seeds = [0]  # for the first model on all the data; other trials take the first
shares = [0.2, 0.4, 0.6, 0.8]
shares_for_all = True  # or for the first model only
size = 224
epochs = 120
batch_size = 256
learning_rate = 0.0001
schedule = "constant"  # or "triangle": up for a fifth of the steps, then down to zero
compiled = False  # torch.compile

# %% tags=["plan"]
from haidlib.study import classification
from haidlib.study.costs import Plan
from haidlib.study.stores import Source, facts

source = Source(data, levels, mode, effort, classes)
recipe = classification.Recipe(
    size, epochs, batch_size, learning_rate, schedule, compiled
)
trials = classification.curves(
    models, [*levels, "raster"], seeds, shares, shares_for_all
)
plan = Plan([source], trials, recipe.work)

# %% mystnb={"image": {"alt": "Accuracy by level in the run just executed"}}
store = source.store()
rows = classification.classify(store, trials, recipe)
summary = classification.summarise_curves(rows)
run = Run(
    "caltech", rows, summary, facts(data, store) | {"mode": mode} | recipe.settings
)
run.save()

curves.plot_curves(summary, f"This run, on {run.about['data']}: accuracy by level")
if run.is_real:
    judge(summary)
