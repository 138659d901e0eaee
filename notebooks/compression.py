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
# SVG spends about 50 bytes on a triangle, and [our store](filesize.ipynb) 21. With coarse coordinates and colours, five
# to nine will do. The paper suggests that drawings could then be a way to send images.
#
# **Our question and rule**, fixed before the run. At the same number of bytes, do `best` triangles, packed with 8 bits
# for a coordinate, 5 for a channel and 4 for the opacity, beat WebP? We ask it of the error and of the DINO loss, at
# the smallest size that WebP reaches for every image, and at the largest that we try. Each holds if the 95% interval
# of WebP minus triangles lies above zero, and fails if it lies below.

# %% tags=["remove-input"]
import matplotlib.pyplot as plt
import seaborn as sns
from haidlib.study.beyond import verdicts

from haidbook.shared import plots
from haidlib.study.results import Run, recorded


def judge(run):
    for name in run.extra["tests"]["name"]:
        plots.show_verdict(verdicts.above_zero(run.extra["tests"], name), "Here")


def show(summary):
    whole = summary[summary["images"] == summary["images"].max()]
    figure, axes = plt.subplots(1, 2, figsize=(11, 4.6))
    for axis, measure, label in zip(
        axes, ("rmse", "loss"), ("Mean RMSE (0 to 255)", "DINO loss"), strict=True
    ):
        style = {
            "hue": "format",
            "style": "format",
            "markers": True,
            "palette": "colorblind",
        }
        sns.lineplot(
            whole, x="budget", y=measure, legend=measure == "loss", ax=axis, **style
        )
        axis.set(xscale="log", xlabel="Bytes allowed", ylabel=label)
        axis.set_xticks(*[whole["budget"].unique()] * 2)
        axis.minorticks_off()
    sns.move_legend(axes[1], "upper left", bbox_to_anchor=(1, 1), title=None)
    leader = whole.sort_values(["budget", "rmse"]).iloc[0]
    figure.suptitle(
        f"In {leader.budget} bytes, the least error is {leader.rmse:.1f}, by {leader.format}"
    )
    plt.show()
    cells = whole.assign(
        cell=[f"{row.rmse:.1f}; {row.loss:.2f}" for row in whole.itertuples()]
    )
    table = cells.pivot(index="format", columns="budget", values="cell").loc[
        whole["format"].unique()
    ]
    plots.show_table(
        table.rename(columns="{:,} bytes".format)
        .rename_axis(columns=None)
        .reset_index(names="RMSE; DINO loss")
    )


plots.use_theme()
record = recorded("compression")
judge(record) if record else plots.show_verdict(None, "On real data")

# %% tags=["remove-input"] mystnb={"image": {"alt": "Recorded error and DINO loss by bytes and format"}}
if record:
    show(record.summary)
    plots.show_scale(record, {"All formats": record.about})

# %% [markdown]
# The numbers in a format's name are its bits for a coordinate, a channel and the opacity. A packed file is complete: it
# is read back before it is scored, and its 11 bytes of heading count. It has no entropy coding. The `fast` shapes are
# simply rounded. The `best` ones are rounded a few numbers at a time, while gradient steps on the rest make up for it;
# their bits were chosen on three other photographs. JPEG and WebP may reduce the image first, and take the size and
# quality with the least error. A format is left out where it is too large for some image.
#
# ## The run just executed
#
# All that follows comes from the run that made this page. By default that is the `demo` profile, on crops of ten
# pictures from scikit-image: it shows that the code works, and supports no claim.
# [Rerun it](../docs/study.md) with `haid run --profile cpu compression`.

# %% tags=["parameters"]
data = "demo-photos"  # a name from `haid data`, or any folder of images
images = 200  # a seeded choice; each is reduced to 256 pixels
least_side = 0
budgets = [100, 200, 400, 800, 1600, 3200]
precisions = [
    [10, 8],
    [7, 5],
    [6, 4],
    [4, 3],
]  # of the `fast` effort: bits for a coordinate and for a channel
encoder = "facebook/dinov2-small"

# %% tags=["plan"]
from haidlib.study import embedding
from haidlib.study.costs import Plan
from haidlib.study.stores import Source, facts
from haidlib.study.trials import grid, predictions, run_trials

budgets = sorted(set(budgets))
source = Source(data, [1], images=images, least_side=least_side)
passes = len(budgets) * (len(precisions) + 5)
plan = Plan(
    [source],
    grid(encoder=[encoder]),
    lambda trial: embedding.work(trial)._replace(passes=passes),
)

# %% mystnb={"image": {"alt": "A cat in several formats at each number of bytes"}}
import gzip
from bisect import bisect_right

import numpy as np
from PIL import Image

import haidlib
from haidbook.compression.packing import Precision, pack, unpack
from haidlib.datasets.demo import picture
from haidlib.study import baselines as stand_ins

OURS = "best 8, 5, 4"


def every_format(original, budget, precisions):
    """The pixels of each format that fits in so many bytes."""
    fast, best = haidlib.fit(original, budget // 3, "triangle"), Precision(8, 5, 4)
    files = {
        OURS: pack(
            haidlib.fit(original, best.shapes_in(budget), "triangle", "best"),
            best,
            np.asarray(original),
        )
    }
    for bits in (Precision(*pair) for pair in precisions):
        files[f"fast {bits.place}, {bits.colour}"] = pack(
            fast[: bits.shapes_in(budget)], bits
        )
    shown = {name: unpack(file).render() for name, file in files.items()}
    for name, squeeze in ("SVG", bytes), ("SVG, gzip", gzip.compress):
        sizes = lambda count, squeeze=squeeze: len(
            squeeze(fast[:count].to_svg().encode())
        )  # noqa: E731
        if fitting := bisect_right(range(len(fast) + 1), budget, key=sizes):
            shown[name] = fast[: fitting - 1].render()
    for codec in "JPEG", "WebP":
        if found := stand_ins.within(original, codec, budget):
            shown[codec] = stand_ins.decoded(found[0], original.size)
    return shown


cat, names = (
    Image.fromarray(picture("chelsea")).resize((256, 170)),
    [OURS, "SVG, gzip", "JPEG", "WebP"],
)
cats = {f"{budget:,} bytes": every_format(cat, budget, []) for budget in budgets[::2]}
blank = np.full((170, 256, 3), 255, np.uint8)
plots.show_pictures(
    {size: [row.get(name, blank) for name in names] for size, row in cats.items()},
    names,
    "At equal bytes",
)

# %%
import pandas as pd


def one_image(store, image, budgets, precisions, encoder):
    original = store.original(store.rows(None)[image])
    original.thumbnail((256, 256))
    shown = {
        (name, n): pixels
        for n in budgets
        for name, pixels in every_format(original, n, precisions).items()
    }
    errors = [stand_ins.rmse(pixels, original) for pixels in shown.values()]
    losses = embedding.dino_losses(original, shown.values(), encoder)
    formats, sizes = map(np.array, zip(*shown, strict=True))
    return {
        "format": formats,
        "budget": sizes,
        "rmse": np.array(errors),
        "loss": losses,
    }


store = source.store()
shared = {"store": store, "budgets": budgets, "precisions": precisions}
rows = run_trials(
    one_image, grid(image=range(len(store))), encoder=encoder, **shared
).drop(columns=list(shared))
found = pd.concat(
    pd.DataFrame(predictions(row.trial)).assign(image=row.image)
    for row in rows.itertuples()
)

# %% mystnb={"image": {"alt": "Error and DINO loss by bytes in the run just executed"}}
from haidlib.study.intervals import resampled_means

groups = found.groupby(["format", "budget"], sort=False)
summary = groups[["rmse", "loss"]].mean().assign(images=groups.size()).reset_index()
reached, tests = (
    summary.query("format == 'WebP' and images == @rows.shape[0]")["budget"].tolist(),
    {},
)
for budget in reached[:1] + reached[-1:]:
    for measure, words in ("rmse", "RMSE"), ("loss", "DINO loss"):
        theirs, ours = resampled_means(
            [
                groups.get_group((name, budget))[measure].to_numpy()
                for name in ("WebP", OURS)
            ]
        ).T
        tests[f"WebP minus triangles at {budget:,} bytes, in {words},"] = (
            theirs - ours
        )
run = Run(
    "compression",
    rows,
    summary,
    facts(data, store) | {"model": encoder},
    extra={"tests": verdicts.differences(tests)},
)
run.save()

show(summary)
if run.is_real:
    judge(run)
