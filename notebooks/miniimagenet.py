# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # How many shapes does a classifier need?
#
# The paper's main experiment trains networks from scratch on miniImageNet, drawn at each level, and tests them on
# drawings of the same level.
#
# **The claims** (section 4.2) and **our rules**, fixed before the run:
#
# 1. Accuracy rises with the level. This holds if the top level is clearly above the lowest, and no step is clearly
#    down. *Clearly* means that the 95% interval of a paired difference leaves out zero.
# 2. With all the data, 500 and 1,000 shapes reach 90% of raster accuracy. This holds if both intervals lie above 90%,
#    and fails if one lies below. As a control, raster must clearly beat blurred raster: a network that gains nothing
#    from detail would not miss it in a drawing either.
# 3. More data helps at every level. This holds if all the data clearly beats the smallest share at each.

# %% tags=["remove-input"]
from haidbook.shared import curves, plots
from haidbook.shared import rules as claims
from haidlib.study import published
from haidlib.study.results import Run, recorded


def judge(summary):
    for model, rows in summary.query("share == 1").groupby("model", sort=False):
        plots.show_verdict(claims.rises(rows), f"**Claim 1.** For `{model}`")
        plots.show_verdict(claims.near_parity(rows), f"**Claim 2.** For `{model}`")
        plots.show_verdict(
            claims.more_data_helps(rows), f"**Claim 3.** For `{model}`"
        )


plots.use_theme()
record = recorded("miniimagenet")
judge(record.summary) if record else plots.show_verdict(None, "On real data")

# %% tags=["remove-input"] mystnb={"image": {"alt": "Recorded accuracy by level and share, beside the paper's"}}
if record:
    first = (
        claims.drawings(record.summary.query("share == 1"))
        .groupby("model", sort=False)
        .last()
        .iloc[0]
    )
    title = (
        f"At {first.level:,} shapes, {first.name} gets {first.accuracy:.0f}% right"
    )
    title += f": {first.ratio:.0f}% of its raster accuracy" if first.ratio > 0 else ""
    curves.plot_curves(record.summary, title, published.MINIIMAGENET)
    curves.show_curves(record.summary, published.MINIIMAGENET)

# %% [markdown]
# Accuracy is in percent, with 95% intervals from resampling test images and seeds. Where there is one seed, the
# interval leaves out the noise of training. The paper's numbers are for its own networks and 100 classes, so compare
# the shapes of the curves, and not their heights. Every share gets the same epochs, as in the paper, so a smaller one
# also gets fewer steps. With a short schedule, that is part of what more data gains.
#
# ## Beyond the paper: training at one level, testing at another

# %% tags=["remove-input"] mystnb={"image": {"alt": "Recorded accuracy by training level and test level"}}
if record:
    matrix = curves.matrix(record.rows)
    other, last = matrix.index[matrix.index != "blurred"][-2:]
    found = f"{matrix.loc[other, last]:.0f}% right if trained on {plots.level_name(other)}"
    title = f"Tested on {plots.level_name(last)}, it gets {matrix.loc[last, last]:.0f}% right if trained on the same,"
    curves.plot_matrix(record.rows, f"{title}\nand {found}")

# %% [markdown]
# ## How the recorded run departs from the paper

# %% tags=["remove-input"]
if record:
    curves.show_departures(
        record, "48,000 train, 6,000 val, 6,000 test, of 100 classes"
    )

# %% [markdown]
# Small images lack much of the fine detail that the paper is about, so a small gap to raster on them is weaker
# evidence than the paper's. The small networks and their schedule were chosen on raster validation images alone
# ([how](../docs/benchmarks.md#the-short-schedule)).
#
# ## The run just executed
#
# All that follows comes from the run that made this page. By default that is the `demo` profile, on crops of ten
# pictures from scikit-image: it shows that the code works, and supports no claim.
# [Rerun it](../docs/study.md) with `haid run --profile cpu miniimagenet`, or on your own images with `-p data FOLDER`.

# %% tags=["parameters"]
data = "demo-photos"  # "miniimagenet", any folder of classes, or a store
classes = 0  # a seeded choice of so many; 0 takes all
levels = [10, 30, 50, 100, 500, 1000]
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

# %% [markdown]
# A model is a name from `haidlib.study.models`, or your own function of `num_classes`. `Recipe(augmentation=...)`
# takes your own augmentation. The paper's gives each image its own crop, flip, RandAugment and erasing.

# %% tags=["plan"]
from haidlib.study import classification
from haidlib.study.costs import Plan
from haidlib.study.stores import Source, facts

source = Source(data, levels, mode, effort, classes)
recipe = classification.Recipe(
    size, epochs, batch_size, learning_rate, schedule, compiled
)
trials = classification.curves(
    models, [*levels, "blurred", "raster"], seeds, shares, shares_for_all
)
plan = Plan([source], trials, recipe.work)

# %% [markdown]
# The control blurs each photograph with a Gaussian whose deviation is 2% of its shorter side.

# %% mystnb={"image": {"alt": "Training images at each level, blurred and as they are"}}
store = source.store()
shown = [*levels, *(["blurred", "raster"] if store.has_originals else [])]
sets = [classification.images_at(store, level, "train") for level in shown]
examples = {
    store.classes[sets[0].targets[n]]: [images[n][0] for images in sets]
    for n in (0, len(sets[0]) // 4)
}
plots.show_pictures(
    examples,
    [plots.level_name(level) for level in shown],
    "What the networks learn from",
)

# %% [markdown]
# Each trial tests the epoch with the best validation accuracy, at every level, and keeps its backbone.

# %% mystnb={"image": {"alt": "Accuracy by level in the run just executed"}}
rows = classification.classify(store, trials, recipe)
summary = classification.summarise_curves(rows)
run = Run(
    "miniimagenet",
    rows,
    summary,
    facts(data, store) | {"mode": mode} | recipe.settings,
)
run.save()

curves.plot_curves(summary, f"This run, on {run.about['data']}: accuracy by level")
curves.plot_matrix(rows, "This run: accuracy by training level and test level")
if run.is_real:
    judge(summary)
