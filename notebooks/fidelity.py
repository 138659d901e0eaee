# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Is it the abstraction, or the tool?
#
# The paper measures abstraction by the number of shapes. But a better tool gets [far more](best.ipynb) from the same
# number, so what it found may belong to Primitive, or only to how much is lost.
#
# **Our questions and rules**, fixed before the run. Each rule reads the 95% interval of a paired difference.
#
# 1. At equal numbers of shapes, do `fast` and `best` drawings give higher accuracy on CIFAR-10 than `primitive` ones?
#    This holds if both lead clearly, as a mean over the levels.
# 2. Does accuracy depend only on what is lost? We blur each image, and compress it as JPEG, until it has the error of
#    its `primitive` drawing. This holds if both come within 3 points of the drawings, and fails if one is further off.
# 3. The paper explains CIFAR-10's small gap by its images' lack of detail, but its comparison also changes the network
#    and the classes. With those fixed, does the gap to raster grow with the size of the source? This holds if it is
#    clearly larger at the largest size than at the smallest.
# 4. Do fewer `fast` shapes, with the error of the top `primitive` level, also have its DINO loss? This holds if the
#    difference lies within 0.03.
#
# Before we call a difference small, as a control, the run must see the cost of the lowest level of drawings.

# %% tags=["remove-input"]
import matplotlib.pyplot as plt
import seaborn as sns
from haidlib.study.beyond import verdicts

from haidbook.shared import plots
from haidlib.study.results import Run, recorded


def show_accuracy(summary):
    figure, (left, right) = plt.subplots(1, 2, figsize=(11, 4.4), sharey=True)
    curves = dict(list(summary.groupby("made_by", sort=False)))
    plots.plot_levels(
        curves, "accuracy", "Test accuracy (%), with 95% intervals", axis=left
    )
    colours = {line.get_label(): line.get_color() for line in left.lines}
    for name, rows in curves.items():
        right.plot(
            rows["rmse"],
            rows["accuracy"],
            "o-",
            color=colours.get(name, plots.colour(name)),
        )
    right.set(xlabel="Mean RMSE of the test images (0 to 255)")
    lowest = summary[summary["level"] == summary["level"].iloc[0]].set_index(
        "made_by"
    )["accuracy"]
    ends = (
        f"{lowest[name]:.0f}% ({name})" for name in (lowest.idxmin(), lowest.idxmax())
    )
    figure.suptitle(f"At the lowest level, accuracy ranges from {' to '.join(ends)}")
    plt.show()
    plots.show_by_level(
        {name: plots.cells(rows, "accuracy") for name, rows in curves.items()}
    )


def show_sizes(table):
    axis = plots.plot_levels(
        {"raster minus drawings": table}, "gap", "Gap (points), with 95% intervals"
    )
    first, last = table.iloc[0], table.iloc[-1]
    title = f"The gap is {first.gap:.1f} points from {first.level:.0f} pixels, and {last.gap:.1f} from {last.level:.0f}"
    axis.set(title=title, xlabel="Longer side of the source (pixels)")
    plt.show()
    columns = {
        f"{name.capitalize()} (%)": plots.cells(table, name)
        for name in ("drawings", "raster")
    }
    plots.show_by_level(
        columns | {"Gap (points)": plots.cells(table, "gap")},
        "Source",
        "{} pixels".format,
    )


def show_top(table):
    axis = plt.subplots(figsize=(7.5, 4.2))[1]
    palette = {name: plots.colour(name.split(",")[0]) for name in table["effort"]}
    sns.lineplot(
        table,
        x="rmse",
        y="loss",
        hue="effort",
        style="effort",
        palette=palette,
        markers=True,
        ax=axis,
    )
    for row in table.itertuples():
        axis.annotate(
            f"{row.shapes:,.0f}",
            (row.rmse, row.loss),
            (4, 4),
            textcoords="offset points",
            fontsize=9,
        )
    title = f"{table['shapes'].iloc[-1]:,.0f} fast shapes have the error of the top primitive level"
    axis.set(
        title=title,
        xlabel="Mean RMSE (0 to 255); the labels are shapes",
        ylabel="DINO loss (cosine distance)",
    )
    plt.show()


def judge(run):
    for number, claim in enumerate(verdicts.FIDELITY.values(), 1):
        plots.show_verdict(claim(run.extra["tests"]), f"**Question {number}.** Here")


plots.use_theme()
record = recorded("fidelity")
judge(record) if record else plots.show_verdict(None, "On real data")

# %% tags=["remove-input"] mystnb={"image": {"alt": "Recorded accuracy by level, and by error"}}
if record:
    show_accuracy(record.summary)

# %% tags=["remove-input"] mystnb={"image": {"alt": "The recorded gap to raster by the size of the source"}}
if record:
    show_sizes(record.extra["sizes"])

# %% tags=["remove-input"] mystnb={"image": {"alt": "Recorded DINO loss by error and effort"}}
if record:
    show_top(record.extra["top"])

# %% tags=["remove-input"]
if record:
    plots.show_scale(
        record, {"Questions 1 and 2": record.about, **record.about["parts"]}
    )

# %% [markdown]
# The controls match errors and not bytes, since a JPEG's header alone outweighs ten shapes; the chapter on
# [compression](compression.ipynb) compares equal bytes. The `best` levels are prefixes of one drawing, which costs some
# error at the higher ones. No network was tuned for this chapter, and the last epoch is tested.
#
# ## The run just executed
#
# All that follows comes from the run that made this page. By default that is the `demo` profile, on crops of ten
# pictures from scikit-image: it shows that the code works, and supports no claim.
# [Rerun it](../docs/study.md) with `haid run --profile cpu fidelity`.

# %% tags=["parameters"]
mode = "0"
schedule = "triangle"

# Questions 1 and 2
data = "demo"  # "cifar10", or any folder of classes
images = 0  # a seeded choice from its own splits; 0 takes all
levels = [10, 30, 100]
seeds = [0, 1, 2]
epochs = 10

# Question 3
photos = "demo-photos"  # "imagenette"
photo_images = 0
sizes = [32, 64, 128]  # the network sees all at the largest
photo_level = 100
photo_seeds = [0, 1, 2]
photo_epochs = 15
model = "resnet10"

# Question 4
top_images = 1000  # of the same photographs, at their own size
top_levels = [100, 200, 500, 1000]  # `best` draws the first two
encoder = "facebook/dinov2-small"

# %% tags=["plan"]
from functools import partial

from haidlib.study import classification, embedding
from haidlib.study.augment import no_augmentation
from haidlib.study.costs import Plan
from haidlib.study.stores import Source, facts
from haidlib.study.trials import grid, predictions, run_trials

levels, sizes, top_levels = (
    sorted(set(values)) for values in (levels, sizes, top_levels)
)
small = {
    effort: Source(data, levels, mode, effort, images=images)
    for effort in ("primitive", "fast", "best")
}
large = {
    size: Source(photos, [photo_level], mode, images=photo_images, resolution=size)
    for size in sizes
}
top = Source(photos, top_levels, mode, images=top_images)
thumbnails = classification.Recipe(
    32, epochs, 64, 0.003, schedule, augmentation=no_augmentation
)
photographs = classification.Recipe(sizes[-1], photo_epochs, 64, 0.003, schedule)
by_tool = grid(made_by=[*small, "blur", "JPEG"], level=levels, seed=seeds) + grid(
    made_by="raster", level="raster", seed=seeds
)
by_size = grid(source_size=sizes, level=[photo_level, "raster"], seed=photo_seeds)


def work(trial):
    if "made_by" in trial:
        return thumbnails.work({"model": "three_convolutions", "share": 1})
    return photographs.work({"model": model, "share": 1})._replace(
        images=large[sizes[0]].size()
    )


plan = Plan([*small.values(), *large.values(), top], by_tool + by_size, work)

# %% mystnb={"image": {"alt": "One test image from each tool and control, at each level"}}
import numpy as np
import pandas as pd

from haidlib.datasets import HAID
from haidlib.study import baselines as stand_ins

stores, square = (
    {effort: source.store() for effort, source in small.items()},
    classification.centred(32),
)
store, split = stores["primitive"], classification.held_out(stores["primitive"])


def made(made_by, level, split):
    drawings = HAID(stores.get(made_by, store), level, split, square)
    degrade = {"blur": stand_ins.blurred_to, "JPEG": stand_ins.jpeg_to}.get(made_by)
    return stand_ins.EqualError(drawings, degrade) if degrade else drawings


shown = {
    name: [made(name, level, split)[0][0] for level in levels]
    for name in [*small, "blur", "JPEG"]
}
pictures = {
    plots.level_name(level): [row[n] for row in shown.values()]
    for n, level in enumerate(levels)
}
plots.show_pictures(
    pictures, list(shown), "Blur and JPEG have the error of the first column"
)

# %%
from haidlib.study.intervals import resampled_means, tabulate

calls = [
    t
    | {
        "datasets": [
            made(t["made_by"], t["level"], part) for part in ("train", split)
        ]
    }
    for t in by_tool
]
tool_rows = classification.classify_any(
    store, calls, "three_convolutions", thumbnails
)
accuracy = classification.accuracies(tool_rows, ["made_by", "level"])
originals = [image for image, _ in made("raster", "raster", split)]


def error(made_by, level):
    dataset = made(made_by, level, split)
    return np.mean(
        [
            stand_ins.rmse(dataset[n][0], original)
            for n, original in enumerate(originals)
        ]
    )


def lead(name):
    return np.mean(
        [accuracy[name, level] - accuracy["primitive", level] for level in levels],
        axis=0,
    )


summary = tabulate(
    [level for _, level in accuracy],
    accuracy=np.column_stack(list(accuracy.values())),
)
summary = summary.assign(
    made_by=[name for name, _ in accuracy], rmse=[error(*key) for key in accuracy]
)
tests = {
    f"{name} minus primitive, in points,": lead(name)
    for name in ("fast", "best", "blur", "JPEG")
}
tests["control"] = accuracy["raster", "raster"] - accuracy["primitive", levels[0]]

# %% [markdown]
# For question 3, the raster image is the very reduction that the drawing was made from, and the drawing is rendered at
# that size. Both are then enlarged alike.

# %%
from haidlib.primitive.drawing import scaled
from haidlib.primitive.images import reduced

sized = {size: source.store() for size, source in large.items()}
photo_store = sized[sizes[0]]


def shrink(size, image):
    return reduced(image, scaled(image.size, size))


def from_size(source_size, level, seed):
    options = (
        {"transform": partial(shrink, source_size)}
        if level == "raster"
        else {"size": source_size}
    )
    return [
        HAID(sized[source_size], level, part, **options)
        for part in ("train", classification.held_out(photo_store))
    ]


size_rows = classification.classify_any(
    photo_store,
    [t | {"datasets": from_size(**t)} for t in by_size],
    model,
    photographs,
)
found = classification.accuracies(size_rows, ["source_size", "level"])
drawn, raster = (
    np.column_stack([found[size, level] for size in sizes])
    for level in (photo_level, "raster")
)
size_table = tabulate(sizes, drawings=drawn, raster=raster, gap=raster - drawn)
tests["the gap's growth, in points,"] = (raster - drawn)[:, -1] - (raster - drawn)[
    :, 0
]

# %% [markdown]
# For question 4, a trial draws one photograph in every way.

# %%
import haidlib


def draw_every_way(store, image, mode, encoder):
    original, theirs = store.original(row := store.rows(None)[image]), store[row]
    fast, target = (
        haidlib.fit(original, top_levels, mode),
        stand_ins.rmse(theirs.render(), original),
    )
    drawings = [theirs[:level] for level in top_levels] + [
        fast[:level] for level in top_levels
    ]
    drawings += [
        haidlib.fit(original, level, mode, "best") for level in top_levels[:2]
    ]
    drawings.append(haidlib.fit(original, mode=mode, target_error=target))
    pixels = [drawing.render() for drawing in drawings]
    errors, losses = (
        [stand_ins.rmse(one, original) for one in pixels],
        embedding.dino_losses(original, pixels, encoder),
    )
    return {"found": np.array([list(map(len, drawings)), errors, losses])}


top_store = top.store()
top_rows = run_trials(
    draw_every_way,
    grid(image=range(len(top_store))),
    store=top_store,
    mode=mode,
    encoder=encoder,
)
shapes, errors, losses = np.stack(
    [predictions(trial)["found"] for trial in top_rows["trial"]], axis=-1
)
efforts = (
    ["primitive"] * len(top_levels)
    + ["fast"] * len(top_levels)
    + ["best"] * len(top_levels[:2])
)
loss = resampled_means(losses)
top_table = tabulate(shapes.mean(1), loss=loss).rename(columns={"level": "shapes"})
top_table = top_table.assign(
    effort=[*efforts, "fast, of equal error"], rmse=errors.mean(1)
)
tests["fast minus primitive, in DINO loss,"] = (
    loss[:, -1] - loss[:, len(top_levels) - 1]
)
tests["DINO control"] = loss[:, 0] - loss[:, len(top_levels) - 1]

# %% mystnb={"image": {"alt": "The three parts of the run just executed"}}
parts = {
    "Question 3": facts(photos, photo_store)
    | photographs.settings
    | {"model": model, "seeds": len(photo_seeds)},
    "Question 4": facts(photos, top_store) | {"model": encoder},
}
about = (
    facts(data, store)
    | thumbnails.settings
    | {"model": "three_convolutions", "seeds": len(seeds), "parts": parts}
)
extra = {"sizes": size_table, "top": top_table, "tests": verdicts.differences(tests)}
run = Run(
    "fidelity",
    pd.concat([tool_rows, size_rows, top_rows.drop(columns="store")]),
    summary,
    about,
    extra=extra,
)
run.save()

show_accuracy(summary)
show_sizes(size_table)
show_top(top_table)
if run.is_real:
    judge(run)
