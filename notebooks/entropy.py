# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Do complex images lose more?
#
# A plain object on a plain ground should need fewer shapes than a crowded scene. The paper sorts images into twenty
# groups by their entropy, and compares each group's DINO loss and accuracy.
#
# **The claim** (section S2.3): at the same level, images of higher entropy lose more. **Our rule**, fixed before the
# run: it holds if the 95% interval of the rank correlation of entropy with DINO loss, over images, lies above zero at
# every level. It fails if it lies below zero at one. The same rule is applied to the answers that a drawing loses.
#
# The paper defines neither measure, so these are our choices. **Entropy** is Shannon's, of the histogram of the
# photograph's grey values. **DINO loss** is the cosine distance between the embeddings of drawing and photograph.

# %% tags=["remove-input"]
import matplotlib.pyplot as plt
import seaborn as sns

from haidbook.shared import plots
from haidbook.shared import rules as claims
from haidlib.study.results import Run, recorded


def judge(summary):
    plots.show_verdict(
        claims.correlated(summary, "loss", "entropy with the loss"), "By DINO loss"
    )
    plots.show_verdict(
        claims.correlated(
            summary, "lost", "entropy with answers lost against raster"
        ),
        "By accuracy",
    )


def show(run):
    groups = run.extra["groups"]
    palette = {
        plots.level_name(level): plots.colour(level)
        for level in groups["level"].unique()
    }
    named = groups.assign(Level=groups["level"].map(plots.level_name))
    figure, (left, right) = plt.subplots(1, 2, figsize=(11, 4.4))
    low, high = run.summary["loss"].agg(["min", "max"])
    figure.suptitle(
        f"Over images, the rank correlation of entropy with DINO loss is {low:.2f} to {high:.2f}"
    )
    style = {
        "x": "entropy",
        "hue": "Level",
        "palette": palette,
        "marker": "o",
        "markersize": 4,
    }
    sns.lineplot(
        named.query("level != 'raster'"), y="loss", legend=False, ax=left, **style
    )
    sns.lineplot(named, y="accuracy", ax=right, **style)
    sns.move_legend(right, "upper left", bbox_to_anchor=(1, 1))
    left.set(
        xlabel="Mean entropy of the group (bits)",
        ylabel="DINO loss (cosine distance)",
    )
    right.set(xlabel="Mean entropy of the group (bits)", ylabel="Accuracy (%)")
    plt.show()
    names = {
        "loss": "DINO loss",
        "right": "a right answer",
        "lost": "answers lost against raster",
    }
    plots.show_by_level(
        {
            f"Entropy with {title}": plots.cells(run.summary, name, 2)
            for name, title in names.items()
        }
    )


plots.use_theme()
record = recorded("entropy")
judge(record.summary) if record else plots.show_verdict(None, "On real data")

# %% tags=["remove-input"] mystnb={"image": {"alt": "Recorded DINO loss and accuracy by entropy group and level"}}
if record:
    show(record)

# %% [markdown]
# The table gives Spearman's correlations, with 95% intervals from resampling images. An image loses an answer if it
# is classified rightly as a photograph and wrongly as a drawing, and gains one the other way round. The paper gives
# its result as a plot only, so there are no numbers to set beside ours.
#
# ## How the recorded run departs from the paper

# %% tags=["remove-input"]
if record:
    about = record.about
    how = (
        "a linear probe on each level's embeddings, in five folds"
        if about["classifier"] == "probe"
        else None
    )
    departures = [
        (
            "Images",
            "4,000 from miniImageNet",
            f"{record.rows['images'][0]:,}, from {record.copy}",
        ),
        ("Classes", "100", str(about["classes"])),
        (
            "Drawn from",
            "full-size photographs",
            f"a median shorter side of {about['side']} pixels",
        ),
        ("Drawn by", "Primitive", f"haidlib, with the {about['effort']} effort"),
        (
            "DINO loss",
            "not defined",
            f"cosine distance in {record.rows['encoder'][0]}",
        ),
        (
            "Classifier",
            "not stated",
            how or f"{about['classifier']}, trained at each level on other images",
        ),
    ]
    plots.show_departures(departures, record.profile)

# %% [markdown]
# ## The run just executed
#
# All that follows comes from the run that made this page. By default that is the `demo` profile, on crops of ten
# pictures from scikit-image: it shows that the code works, and supports no claim.
# [Rerun it](../docs/study.md) with `haid run --profile cpu entropy`.

# %% tags=["parameters"]
data = "demo-photos"  # a name from `haid data`, any folder of classes, or a store with its originals
images = 4000  # a seeded choice
levels = [10, 30, 50, 100, 500, 1000]
mode = "0"
effort = "primitive"
encoder = "facebook/dinov2-small"
groups = 20
classifier = "probe"  # or a network, as in the miniImageNet chapter; the images are then test images
recipe = {}  # where the network's differs from the paper's, such as {size: 64, epochs: 10}

# %% tags=["plan"]
from haidlib.study import classification, embedding
from haidlib.study.costs import Plan
from haidlib.study.stores import Source, facts, sample_of
from haidlib.study.trials import grid, predictions

levels, by_probe, training = (
    sorted(set(levels)),
    classifier == "probe",
    classification.Recipe(**recipe),
)
source = Source(data, levels, mode, effort, images=images if by_probe else 0)
embeddings = grid(encoder=[encoder], level=[*levels, "raster"])
networks = (
    []
    if by_probe
    else grid(seed=[0], model=[classifier], share=[1.0], level=[*levels, "raster"])
)
plan = Plan(
    [source],
    embeddings + networks,
    lambda trial: (training if "model" in trial else embedding).work(trial),
)

# %% [markdown]
# No classifier is asked about an image that it was trained on.

# %%
import numpy as np

from haidlib.datasets import HAID

store = source.store()
if len(store.classes) < 2:
    raise ValueError(f"{data} has no class folders")
split = None if by_probe else classification.held_out(store)
places, originals = sample_of(store, images, split), HAID(store, "raster", split)
rows, vectors = embedding.embed(store, split, places, embeddings)
entropy = np.array([originals[place][0].convert("L").entropy() for place in places])
loss = {level: 1 - (vectors[level] * vectors["raster"]).sum(1) for level in vectors}
if by_probe:
    right = {
        n: embedding.probe(
            vectors[n], originals.targets[places], np.arange(len(places))
        )
        for n in vectors
    }
else:
    trained = classification.classify(store, networks, training)
    right = {
        row.level: predictions(row.trial)["correct"][places]
        for row in trained.itertuples()
    }

# %% mystnb={"image": {"alt": "DINO loss and accuracy by entropy group in the run just executed"}}
import pandas as pd

from haidlib.study.intervals import resampled_correlations, tabulate

summary = tabulate(
    levels,
    loss=resampled_correlations(entropy, [loss[level] for level in levels]),
    right=resampled_correlations(entropy, [right[level] for level in levels]),
    lost=resampled_correlations(
        entropy, [right["raster"].astype(int) - right[level] for level in levels]
    ),
)
group = entropy.argsort(kind="stable").argsort() * groups // len(entropy)
each = [
    pd.DataFrame({"entropy": entropy, "loss": loss[n], "accuracy": 100 * right[n]})
    for n in vectors
]
means = pd.concat(
    [
        table.groupby(group).mean().assign(level=n)
        for table, n in zip(each, vectors, strict=True)
    ]
)
about = facts(data, store) | {"mode": mode, "classifier": classifier}
run = Run(
    "entropy",
    rows,
    summary,
    about,
    extra={"groups": means.reset_index(names="group")},
)
run.save()

show(run)
if run.is_real:
    judge(summary)
