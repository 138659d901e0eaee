# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # How many points does a sketch need?
#
# A sketch is another abstraction: a few pen strokes, each a list of points. Google's
# [Quick, Draw!](https://github.com/googlecreativelab/quickdraw-dataset) (CC BY 4.0) publishes its players' sketches as
# they were drawn, and simplified. We redo that simplification, and then ask the paper's question with points in place
# of shapes. [The manual](../docs/vector.md) has the functions.
#
# **Our questions and rules**, fixed before the run. *Clearly* means that the 95% interval leaves out zero.
#
# 1. Does recognition rise with the points? This holds if every step is clearly up, and fails if one is clearly down.
# 2. Does Google's simplification cost nothing? This holds if the interval of the raw sketches' lead lies below 3 points
#    of accuracy. As a control, they must clearly beat the fewest points.

# %% tags=["remove-input"]
import matplotlib.pyplot as plt

from haidlib.study import plots
from haidlib.study.companions import verdicts
from haidlib.study.results import Run, recorded


def name(level):
    return level if isinstance(level, str) else f"at most {level} points"


def show_verdicts(run, setting):
    plots.show_verdict(run and verdicts.more_points_help(run.extra["tests"]), f"**Question 1.** {setting}")
    plots.show_verdict(run and verdicts.simplifying_is_free(run.extra["tests"]), f"**Question 2.** {setting}")


def show(run):
    curves = dict(list(run.summary.groupby("trained", sort=False)))
    own = curves["trained at this level"]
    title = (
        f"From {own['accuracy'].iloc[0]:.0f}% at {own['level'].iloc[0]} points to {own['accuracy'].iloc[-1]:.0f}% raw"
    )
    axis = plots.plot_levels(curves, "accuracy", "Test accuracy (%), with 95% intervals", title)
    axis.set_xlabel("Most points in a sketch")
    plt.show()
    columns = {"Mean points": own.set_index("level")["points"].map("{:.0f}".format)}
    columns |= {f"{what.capitalize()} (%)": plots.cells(rows, "accuracy") for what, rows in curves.items()}
    plots.show_by_level(columns, name=name)


def show_agreement(run):
    if not (about := run.about)["matched"]:
        return plots.show_text("No sketch is here both raw and simplified, so there is nothing to compare.")
    plots.show_table(run.extra["agreement"].round(1))
    return plots.show_text(
        f"These are {about['matched']:,} sketches with {about['strokes']:,} strokes. Of the {about['differ']:,} strokes"
        f" that differ from ours, {about['ties']:,} are what our method gives if an exact tie is broken the other way."
        f" That leaves {about['differ'] - about['ties']:,} unexplained."
    )


plots.use_theme()
record = recorded("strokes")
show_verdicts(record, "On real data")

# %% tags=["remove-input"] mystnb={"image": {"alt": "Recorded accuracy by the number of points"}}
if record:
    show(record)
    plots.show_scale(record, {f"{record.about['classes']} words": record.about})

# %% [markdown]
# The published set has 50 million sketches. Ours has about 20 of a word to train on, so the accuracy is low, and the
# network sees them too small for fine detail to count. *Epsilon 2* is Google's simplification. The other levels keep
# those of its points that would outlast the largest epsilon, and lose the smallest strokes first.
#
# ## Do we simplify as Google does?
#
# Google gives four steps: align to the top left, scale to 255, resample at one pixel, and apply Ramer, Douglas and
# Peucker's method with an epsilon of 2. That leaves details open. We settled them on a sample of 605 of the sketches
# below, and each further row changes one.

# %% tags=["remove-input"]
if record:
    show_agreement(record)

# %% [markdown]
# Ties are common, since a mouse moves in whole pixels: a straight piece parallel to the chord is equally far from it
# all along, and the last bit of a float picks the point.
#
# ## The run just executed
#
# All that follows comes from the run that made this page. By default that is the `demo` profile, on shaken outlines of
# eight letters: it shows that the code works, and supports no claim.
# [Rerun it](../docs/study.md) with `haid run --profile cpu strokes`.

# %% tags=["parameters"]
data = "demo"  # "quickdraw", or a folder of its .ndjson files: raw ones, and any simplified ones to compare with
per_file = 1000  # sketches, from its start
points = [5, 10, 20, 40]
seeds = [0, 1, 2]
size = 32
epochs = 25
batch_size = 64
learning_rate = 0.006

# %% tags=["plan"]
from contextlib import suppress
from functools import cache, partial

from torch import nn

from haidlib.datasets.sources import digest
from haidlib.study.companions import doodles
from haidlib.study.costs import Plan, Work
from haidlib.study.trials import grid, predictions, run_trials

points = sorted(set(points))
levels = [*points, "epsilon 2", "raw"]
trials = grid(level=levels, seed=seeds)


def network(classes):
    layers = []
    for before, after in (1, 32), (32, 64), (64, 128), (128, 256):
        pool = nn.MaxPool2d(2) if after < 256 else nn.Identity()
        layers += [nn.Conv2d(before, after, 3, padding=1, bias=False), pool, nn.BatchNorm2d(after), nn.ReLU()]
    return nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(256, classes))


def rehearse(model, images):
    return model(images[:, :1]).sum()


@cache
def count():
    return len(doodles.read_sketches(data, per_file)[0])


def work(trial):
    images = 345 * per_file  # if the data is missing
    with suppress(OSError, ValueError):
        images = count()
    return Work(partial(network, 345), size, batch_size, 0.75 * epochs, images=images, loss=rehearse)


plan = Plan([], trials, work, [lambda: f"{data}: {count():,} raw sketches"])

# %% [markdown]
# Sequence models take a sketch as offsets: the step to each point, and whether the pen lifts after it.

# %%
import numpy as np
import pandas as pd

from haidlib import vector
from haidlib.vector import sketches

raw, googles = doodles.read_sketches(data, per_file)
if len(words := doodles.words_of(raw)) < 2 or not (test := doodles.held_out(raw)).any():
    raise ValueError(f"{data} needs raw sketches, with their times, of two words and at least three of one")
simple = {sketch.key: sketches.simplified(sketch.strokes) for sketch in raw}
offsets = sketches.to_offsets(simple[raw[0].key])
assert all(map(np.array_equal, sketches.from_offsets(offsets), simple[raw[0].key]))
plots.show_table(pd.DataFrame(offsets[:5].astype(int), columns=["step in x", "step in y", "pen lifts"]))

# %%
from haidlib.vector.normalising import fewer_corners
from haidlib.vector.sketches import ranked, resampled

METHODS = {
    "Ours": lambda stroke: ranked(resampled(stroke), 2)[0].round(),
    "Halves rounded up, not to even": lambda stroke: np.floor(ranked(resampled(stroke), 2)[0] + 0.5),
    "Distance to the chord, not to its endless line": lambda stroke: fewer_corners(resampled(stroke), 2).round(),
    "Rounded before simplifying": lambda stroke: ranked(resampled(stroke).round(), 2)[0],
    "Not resampled": lambda stroke: ranked(stroke, 2)[0].round(),
}
matched = [(sketches.aligned(one.strokes), googles[one.key].strokes) for one in raw if one.key in googles]
pairs = [(n, *pair) for n, (ours, theirs) in enumerate(matched) for pair in zip(ours, theirs, strict=True)]
same = pd.DataFrame(
    [[np.array_equal(method(ours), theirs) for method in METHODS.values()] for _, ours, theirs in pairs],
    [n for n, *_ in pairs],
    list(METHODS),
    bool,
)
agreement = {
    "Identical sketches (%)": 100 * same.groupby(level=0).all().mean(),
    "Identical strokes (%)": 100 * same.mean(),
}
differ = [pair[1:] for pair, is_same in zip(pairs, same["Ours"], strict=True) if not is_same]
ties = sum(doodles.is_one_outcome(resampled(ours), theirs) for ours, theirs in differ)

# %% mystnb={"image": {"alt": "Three sketches with more and more points"}}
from haidlib.study.companions.showing import rendered

versions = [
    doodles.thinned(one.strokes, points) | {"epsilon 2": simple[one.key], "raw": sketches.aligned(one.strokes)}
    for one in raw
]
examples = {
    raw[n].word: [rendered(vector.from_strokes(versions[n][level]).to_svg()) for level in levels]
    for n in np.random.default_rng(0).choice(len(raw), 3)
}
plots.show_pictures(examples, [str(level) for level in levels], "The same sketches with more and more points")

# %%
import torch
from torch.nn import functional

from haidlib.study import classification
from haidlib.study.hardware import device
from haidlib.study.training import Tensors, predict, train


def distorted(images):
    """Mirrored half of the time, and a little stretched, turned and moved."""
    change = torch.eye(2, 3) + torch.randn(len(images), 2, 3) * torch.tensor([0.1, 0.1, 0.05])
    change[:, 0] *= 2 * torch.randint(2, (len(images), 1)) - 1
    places = functional.affine_grid(change.to(images.device), images.shape, align_corners=False)
    return functional.grid_sample(images / 255, places, align_corners=False)


def recognise(pictures, labels, test, level, seed, learning_rate, **recipe):
    def part(level, chosen):
        return Tensors(*(torch.from_numpy(one[chosen]).to(device()) for one in (pictures[level][:, None], labels)))

    model, adamw = network(labels.max() + 1), partial(torch.optim.AdamW, lr=learning_rate, fused=True)
    loss = train(model, part(level, ~test), distorted, adamw, schedule="triangle", **recipe)
    right = {n: predict(model, part(n, test), lambda images: images / 255) == labels[test] for n in pictures}
    return classification.scored(model, right[level], loss) | {f"on_{n}": one for n, one in right.items()}


pictures = {level: np.stack([doodles.painted(one[level], size) for one in versions]) for level in levels}
shared = {"pictures": pictures, "labels": np.array([words[one.word] for one in raw]), "test": test}
rows = run_trials(recognise, trials, **shared, epochs=epochs, batch_size=batch_size, learning_rate=learning_rate)
rows = rows.drop(columns=list(shared))

# %% mystnb={"image": {"alt": "Accuracy by the number of points in the run just executed"}}
from itertools import pairwise
from pathlib import Path

from haidlib.study.beyond.verdicts import differences
from haidlib.study.intervals import resampled_means, tabulate

own = classification.accuracies(rows, "level")
on_raw = [[predictions(trial)[f"on_{n}"] for trial in rows.query("level == 'raw'")["trial"]] for n in levels]
curves = {
    "trained at this level": np.column_stack([own[n] for n in levels]),
    "trained on raw": 100 * resampled_means(on_raw),
}
counts = [np.mean([sum(map(len, one[level])) for one in versions]) for level in levels]
summary = pd.concat(
    tabulate(levels, accuracy=values).assign(trained=what, points=counts) for what, values in curves.items()
)
tests = {f"the step from {fewer} to {more}": own[more] - own[fewer] for fewer, more in pairwise(points)}
tests |= {verdicts.SIMPLIFYING: own["raw"] - own["epsilon 2"], "control": own["raw"] - own[points[0]]}

about = {"data": Path(data).name, "digest": digest(np.concatenate(one.strokes).tobytes() for one in raw)}
about |= {"classes": len(words), "train": int((~test).sum()), "test": int(test.sum()), "model": "four convolutions"}
about |= {"size": size, "epochs": epochs, "seeds": len(seeds), "scale": f"{len(raw):,} sketches, {size} px"}
about |= {"matched": len(matched), "strokes": len(pairs), "differ": len(differ), "ties": ties}
extra = {"tests": differences(tests), "agreement": pd.DataFrame(agreement).reset_index(names="Method")}
run = Run("strokes", rows, summary, about, extra=extra)
run.save()

show(run)
show_agreement(run)
if run.is_real:
    show_verdicts(run, "In this run")
