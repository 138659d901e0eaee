# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Does a pretrained model see the photograph in the drawing?
#
# The paper embeds photographs and their drawings with DINOv2, and looks at a UMAP plot of the result. Distances on
# such a plot prove nothing, so we judge in the space of the embeddings itself.
#
# **The claims** (section 4.1) and **our rules**, fixed before the run:
#
# 1. The drawings' embeddings approach the originals' as shapes are added. This holds if the cosine similarity to the
#    original is clearly higher at the top level than at the lowest, and no step is clearly down.
# 2. They overlap the originals' from 500 shapes. Two clouds overlap if they are hard to tell apart, so this holds if
#    the 95% interval of a linear probe's accuracy lies below 75%, halfway from guessing to certainty. It fails if it
#    lies above. As a control, the probe must beat 75% at the lowest level.

# %% tags=["remove-input"]
import matplotlib.pyplot as plt
import seaborn as sns

from haidbook.shared import plots
from haidbook.shared import rules as claims
from haidlib.study.intervals import ordered
from haidlib.study.results import Run, recorded

MEASURES = {
    "distance": "Cosine distance to the original",
    "nearest": "Original is the nearest (%)",
    "probe": "Probe tells drawn from raster (%)",
}


def judge(summary):
    plots.show_verdict(
        claims.rises(summary, "similarity", "", 3),
        "**Claim 1.** In the embedding space",
    )
    plots.show_verdict(claims.overlap(summary), "**Claim 2.** In the embedding space")


def show(run):
    top = run.summary.iloc[-1]
    figure, axes = plt.subplots(1, 3, figsize=(11, 3.8))
    found = f"{top.nearest:.0f}% of drawings lie nearest their original, and a probe spots {top.probe:.0f}%"
    figure.suptitle(f"At {top.level:,.0f} shapes, {found}")
    for axis, (measure, label) in zip(axes, MEASURES.items(), strict=True):
        plots.plot_levels(
            {"ours": run.summary}, measure, label, axis=axis
        ).get_legend().remove()
    axes[2].set_ylim(45, 102)  # from guessing to certainty
    plt.show()
    plots.show_by_level(
        {
            label: plots.cells(run.summary, name, 3 if name == "distance" else 1)
            for name, label in MEASURES.items()
        }
    )


def show_map(points):
    palette = {
        plots.level_name(level): plots.colour(level)
        for level in ordered(points["level"])
    }
    named = points.assign(Level=points["level"].map(plots.level_name)).sample(
        frac=1, random_state=0
    )
    _, axis = plt.subplots(figsize=(8, 5.5))
    sns.scatterplot(
        named,
        x="x",
        y="y",
        hue="Level",
        hue_order=list(palette),
        palette=palette,
        s=7,
        linewidth=0,
        ax=axis,
    )
    sns.move_legend(axis, "upper left", bbox_to_anchor=(1, 1), markerscale=3)
    axis.set(
        xlabel="UMAP 1 (no unit)",
        ylabel="UMAP 2 (no unit)",
        title="The paper's view: all levels on one UMAP plot",
    )
    plt.show()


plots.use_theme()
record = recorded("embeddings")
judge(record.summary) if record else plots.show_verdict(None, "On real data")

# %% tags=["remove-input"] mystnb={"image": {"alt": "Three recorded measures of closeness, by level"}}
if record:
    show(record)

# %% [markdown]
# The intervals come from resampling images. The nearest neighbour is sought among all the originals of the run. The
# paper prints no numbers here: its UMAP plot shows the lowest levels far from the photographs, and 500 and 1,000
# shapes among them. Ours follows.

# %% tags=["remove-input"] mystnb={"image": {"alt": "UMAP plot of the recorded embeddings, coloured by level"}}
if record:
    show_map(record.extra["map"])

# %% [markdown]
# ## How the recorded run departs from the paper

# %% tags=["remove-input"]
if record:
    about = record.about
    departures = [
        (
            "Images",
            "4,000 from miniImageNet",
            f"{record.rows['images'][0]:,}, from {record.copy}",
        ),
        (
            "Drawn from",
            "full-size photographs",
            f"a median shorter side of {about['side']} pixels",
        ),
        ("Drawn by", "Primitive", f"haidlib, with the {about['effort']} effort"),
        (
            "Model",
            "DINOv2, of a size not stated",
            f"{record.rows['encoder'][0]}, its class token: our choice",
        ),
        ("Judged by", "a UMAP plot", "three measures on the embeddings"),
        ("Hardware", "NVIDIA A100", ", ".join(record.rows["device"].unique())),
    ]
    plots.show_departures(departures, record.profile)

# %% [markdown]
# What tells close classes apart, such as breeds of dog, is mostly fine texture. Drawings of them may lie further from
# their originals than drawings of miniImageNet's varied objects.
#
# ## The run just executed
#
# All that follows comes from the run that made this page. By default that is the `demo` profile, on crops of ten
# pictures from scikit-image: it shows that the code works, and supports no claim.
# [Rerun it](../docs/study.md) with `haid run --profile cpu embeddings`, or on your own images with `-p data FOLDER`.

# %% tags=["parameters"]
data = "demo-photos"  # a name from `haid data`, any folder of images, or a store with its originals
images = 4000  # a seeded choice
levels = [10, 30, 50, 100, 500, 1000]
mode = "0"
effort = "primitive"
encoder = "facebook/dinov2-small"  # a name on Hugging Face, or a folder

# %% tags=["plan"]
from haidlib.study import embedding
from haidlib.study.costs import Plan
from haidlib.study.stores import Source, facts, sample_of
from haidlib.study.trials import grid

levels = sorted(set(levels))
source = Source(data, levels, mode, effort, images=images)
plan = Plan(
    [source], grid(encoder=[encoder], level=[*levels, "raster"]), embedding.work
)

# %% [markdown]
# Every level goes through the model's own resizing. The probe is a logistic regression in five folds, and an image's
# drawing and original are always held out together.

# %% mystnb={"image": {"alt": "The three measures by level in the run just executed"}}
import numpy as np

from haidlib.study.intervals import resampled_means, tabulate

store = source.store()
rows, vectors = embedding.embed(store, None, sample_of(store, images), plan.trials)
originals = vectors["raster"]
numbers = np.arange(len(originals))


def told_apart(drawn):
    both, is_drawn = (
        np.concatenate([originals, drawn]),
        np.repeat([0, 1], len(numbers)),
    )
    return embedding.probe(both, is_drawn, np.tile(numbers, 2)).reshape(2, -1).mean(0)


similarity = resampled_means(
    [(vectors[level] * originals).sum(1) for level in levels]
)
summary = tabulate(
    levels,
    distance=1 - similarity,
    step=np.diff(similarity, prepend=np.nan),
    rise=similarity - similarity[:, :1],
    nearest=100
    * resampled_means(
        [(vectors[level] @ originals.T).argmax(1) == numbers for level in levels]
    ),
    probe=100 * resampled_means([told_apart(vectors[level]) for level in levels]),
)

# %% mystnb={"image": {"alt": "Measures and UMAP plot of the run just executed"}}
import pandas as pd
import umap

reducer = umap.UMAP(
    metric="cosine", random_state=0, n_jobs=1, compatibility_layout=True
)
points = pd.DataFrame(
    reducer.fit_transform(np.concatenate(list(vectors.values()))),
    columns=["x", "y"],
    dtype=float,
)
points = points.round(2).assign(level=[level for level in vectors for _ in numbers])
run = Run(
    "embeddings",
    rows,
    summary,
    facts(data, store) | {"mode": mode},
    extra={"map": points},
)
run.save()

show(run)
show_map(points)
if run.is_real:
    judge(summary)
