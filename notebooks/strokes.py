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
# [Quick, Draw!](https://github.com/googlecreativelab/quickdraw-dataset) (CC BY 4.0) publishes its players' sketches of
# given words, both *raw*, as they were drawn, and simplified. We redo that simplification, and then ask the HAID
# paper's question with points in place of shapes: how much can be left out before a classifier suffers?

# %% tags=["remove-input"]
from haidbook.shared.page import Page
from haidbook.strokes import figures
from haidbook.strokes.chapter import CHAPTER

page = Page(CHAPTER)

# %% [markdown]
# ## Method
#
# We thin each sketch to several *levels*, paint it as a small image, and train the same network at each level to name
# its word. [The manual](../docs/vector.md) describes the functions for strokes.

# %% tags=["parameters"]
data = (
    "demo"  # "quickdraw", or a folder of its raw and any simplified .ndjson files
)
per_file = 1000  # sketches, from its start
points = [5, 10, 20, 40]
seeds = [0, 1, 2]
size = 32
epochs = 25
batch_size = 64
learning_rate = 0.006

# %% [markdown]
# ### The data
#
# A quarter of each word's sketches is held out for testing. The demo data is shaken outlines of eight letters.

# %%
import numpy as np

from haidbook.strokes import doodles

raw, published = doodles.read_sketches(data, per_file)
words = sorted({sketch.word for sketch in raw})
labels = np.array([words.index(sketch.word) for sketch in raw])
is_test = doodles.held_out(raw)
if len(words) < 2 or not is_test.any():
    needs = (
        "raw sketches, with their times, of two words and at least three of one"
    )
    raise ValueError(f"{data} needs {needs}")

# %% [markdown]
# Google simplifies in four steps: align to the top left, scale to 255, resample at one pixel, and apply Ramer, Douglas
# and Peucker's method. That method drops points while the line stays within a distance *epsilon* of them, here 2
# pixels, so we call this level *epsilon 2*. For the numbered levels, [`thinned`](../haidbook/strokes/doodles.py) keeps
# at most so many of its points: those that the method would drop last as epsilon grows. The smallest strokes go first.

# %%
from haidlib.vector.sketches import aligned, ranked, resampled, simplified

versions = [
    doodles.thinned(sketch.strokes, sorted(set(points)))
    | {"epsilon 2": simplified(sketch.strokes), "raw": aligned(sketch.strokes)}
    for sketch in raw
]
images = {
    level: np.stack([doodles.painted(one[level], size) for one in versions])[
        :, None
    ]
    for level in versions[0]
}

# %% tags=["remove-input"] mystnb={"image": {"alt": "Three sketches with more and more points"}}
figures.show_examples(raw, versions, data)

# %% [markdown]
# A sequence model would take a sketch as *offsets* instead: the step to each point, and whether the pen lifts after it.
# These are the first that `to_offsets` gives for one sketch.

# %% tags=["remove-input"]
figures.show_offsets(versions[0]["epsilon 2"], data)

# %% [markdown]
# Google's four steps leave details open. We settled them on a sample of 605 of the sketches in our recorded run. To
# check them, [`compare`](../haidbook/strokes/agreement.py) counts how often our method gives exactly the points that
# Google published, and how often it does with one detail changed.

# %%
from haidbook.strokes.agreement import compare
from haidlib.vector.normalising import fewer_corners


def kept(stroke):
    return ranked(stroke, 2)[0]


methods = {
    "Ours": lambda stroke: kept(resampled(stroke)).round(),
    "Halves rounded up, not to even": (
        lambda stroke: np.floor(kept(resampled(stroke)) + 0.5)
    ),
    "Distance to the chord, not to its endless line": (
        lambda stroke: fewer_corners(resampled(stroke), 2).round()
    ),
    "Rounded before simplifying": lambda stroke: kept(resampled(stroke).round()),
    "Not resampled": lambda stroke: kept(stroke).round(),
}
agreement = compare(methods, raw, published)

# %% [markdown]
# ### The model and the recipe
#
# The network has four convolutions, and sees one grey channel.

# %% tags=["plan"]
from torch import nn


def four_convolutions(num_classes):
    layers = []
    for before, after in (1, 32), (32, 64), (64, 128), (128, 256):
        convolution = nn.Conv2d(before, after, 3, padding=1, bias=False)
        pool = nn.MaxPool2d(2) if after < 256 else nn.Identity()
        layers += [convolution, pool, nn.BatchNorm2d(after), nn.ReLU()]
    head = [nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(256, num_classes)]
    return nn.Sequential(*layers, *head)


# %% [markdown]
# It trains with AdamW, at a learning rate that rises and then falls to zero. Each training image is mirrored half of
# the time, and a little stretched, turned and moved. The last epoch is tested.

# %%
import torch
from torch.nn.functional import affine_grid, grid_sample

from haidlib.study.classification import Recipe


def distortion(size, standardise):
    def distorted(batch):
        noise = torch.randn(len(batch), 2, 3) * torch.tensor([0.1, 0.1, 0.05])
        affine = torch.eye(2, 3) + noise
        affine[:, 0] *= 2 * torch.randint(2, (len(batch), 1)) - 1
        where = affine_grid(
            affine.to(batch.device), batch.shape, align_corners=False
        )
        return grid_sample(standardise(batch), where, align_corners=False)

    return distorted


recipe = Recipe(size, epochs, batch_size, learning_rate, schedule="triangle")
recipe = recipe._replace(augmentation=distortion, standardise=lambda x: x / 255)

# %% [markdown]
# ### The grid
#
# One *trial* trains one network at one level, and tests it at every level.

# %% tags=["plan"]
from haidlib.study.trials import grid

points = sorted(set(points))
levels = [*points, "epsilon 2", "raw"]
trials = grid(level=levels, seed=seeds)

# %% tags=["plan", "remove-cell"]
from haidbook.strokes.costs import make_plan

plan = make_plan(
    data, per_file, trials, four_convolutions, size, batch_size, epochs
)

# %% [markdown]
# [`train_and_test`](../haidlib/study/classification.py) does the training. Finished trials are remembered, so a rerun
# does only what has changed.

# %%
from haidlib.study.batches import as_data
from haidlib.study.classification import Datasets, train_and_test
from haidlib.study.trials import run_trials


def recognise(images, labels, is_test, recipe, level, seed):
    def part(level, chosen):
        return as_data((images[level][chosen], labels[chosen]))

    tests = {name: part(name, is_test) for name in images}
    datasets = Datasets(
        words, part(level, ~is_test), tests[level], other_tests=tests
    )
    return train_and_test(datasets, four_convolutions, recipe, seed)


shared = {
    "images": images,
    "labels": labels,
    "is_test": is_test,
    "recipe": recipe,
}
rows = run_trials(recognise, trials, **shared)
rows = rows.drop(columns=list(shared)).assign(**recipe.settings)

# %% [markdown]
# We follow two curves: the networks tested at their own level, and those trained on raw sketches tested at each level.
# The [95% intervals](../docs/statistics.md) cover the choice of test sketches and the noise of training.

# %%
import pandas as pd

from haidlib.study.classification import accuracies
from haidlib.study.intervals import resampled_means, tabulate
from haidlib.study.trials import by_seed, predictions

own = accuracies(rows, "level")
of_raw = [predictions(trial) for trial in by_seed(rows, "level")["raw"]]
correct = [[one[f"correct_on_{level}"] for one in of_raw] for level in levels]
curves = {
    "own": np.column_stack([own[level] for level in levels]),
    "raw": 100 * resampled_means(correct),
}
counts = [np.mean([sum(map(len, one[n])) for one in versions]) for n in levels]
summary = pd.concat(
    tabulate(levels, accuracy=values).assign(trained=name, points=counts)
    for name, values in curves.items()
)

# %%
from itertools import pairwise

from haidbook.shared.rules import differences
from haidlib.datasets.sources import digest
from haidlib.study.provenance import Provenance, data_name
from haidlib.study.results import Run

tests = {
    f"step@{more}": own[more] - own[fewer] for fewer, more in pairwise(points)
}
tests["simplifying"] = own["raw"] - own["epsilon 2"]
tests["control"] = own["raw"] - own[points[0]]

provenance = Provenance(
    data_name(data),
    digest(np.concatenate(sketch.strokes).tobytes() for sketch in raw),
    images={"train": int((~is_test).sum()), "test": int(is_test.sum())},
    classes=len(words),
    settings={"model": "four convolutions"} | recipe.settings | agreement.counts,
)
extra = {"tests": differences(tests), "agreement": agreement.table}
run = page.publish(Run("strokes", rows, summary, provenance, extra=extra))

# %% [markdown]
# ## Results

# %% tags=["remove-input"] mystnb={"image": {"alt": "Test accuracy by the most points in a sketch"}}
figures.show_accuracy(run)

# %% [markdown]
# The published set has 50 million sketches. Our recorded run has about 20 of a word to train on, so its accuracy is
# low, and its network sees them too small for fine detail to count.
#
# ### Do we simplify as Google does?

# %% tags=["remove-input"]
figures.show_agreement(run)

# %% [markdown]
# A *tie* is between points that are equally far from the chord, the line that joins two kept points. Ties are common,
# since a mouse moves in whole pixels: a straight piece parallel to the chord is equally far from it all along, and the
# last bit of a float picks the point.
#
# ### The course of training

# %% tags=["remove-input"] mystnb={"image": {"alt": "Each network's training loss by epoch"}}
page.show_training(name=figures.level_name)

# %% [markdown]
# ## Verdicts
#
# The questions are our own, and their rules were fixed before the recorded run.

# %% tags=["remove-input"]
page.show_verdicts()

# %% [markdown]
# ## The run's setup

# %% tags=["remove-input"]
page.show_setup()

# %% [markdown]
# ## Rerunning it

# %% tags=["remove-input"]
page.show_how_to_rerun()
