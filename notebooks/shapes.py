# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Can a network learn from the shapes themselves?
#
# The paper paints every drawing, for networks that were made for pixels. But a drawing is also a short list of
# numbers. We train a small transformer on that list, beside the paper's convolutional network on the same drawings.
#
# **Our question and rule**, fixed before the run. Does the transformer do about as well? This holds if at every level
# the 95% interval of the convolutional network's lead lies below 3 points, and fails if at one it lies above. As a
# control, the convolutional network must clearly gain from the lowest level to the top one.

# %% tags=["remove-input"]
import matplotlib.pyplot as plt
from haidlib.study.beyond import verdicts

from haidbook.shared import plots
from haidlib.study.results import Run, recorded


def show(summary):
    curves = dict(list(summary.groupby("network", sort=False)))
    ends = (
        f"{rows['accuracy'].iloc[-1]:.0f}% by {name}" for name, rows in curves.items()
    )
    plots.plot_levels(
        curves,
        "accuracy",
        "Test accuracy (%), with 95% intervals",
        f"At the top level: {' and '.join(ends)}",
    )
    plt.show()
    columns = {}
    for name, rows in curves.items():
        columns[
            f"{name.capitalize()}, {rows['parameters'].iloc[0]:,.0f} weights (%)"
        ] = plots.cells(rows, "accuracy")
        columns[f"Seconds a trial, {name}"] = rows.set_index("level")["seconds"].map(
            "{:.0f}".format
        )
    plots.show_by_level(columns)


plots.use_theme()
record = recorded("shapes")
plots.show_verdict(
    record and verdicts.keeps_up(record.extra["tests"]), "On real data"
)

# %% tags=["remove-input"] mystnb={"image": {"alt": "Recorded accuracy by level, from shapes and from pixels"}}
if record:
    show(record.summary)
    plots.show_scale(record, {"Both networks": record.about})

# %% [markdown]
# Both networks get the same images, epochs and schedule, without augmentation, and the last epoch is tested. The
# seconds include reading or painting the data. The transformer gives each shape a token, from its kind, centre, spread,
# slant, paint and place in the order. Its cost grows with the level, while that of the convolutions does not.
#
# ## The run just executed
#
# All that follows comes from the run that made this page. By default that is the `demo` profile, on crops of ten
# pictures from scikit-image: it shows that the code works, and supports no claim.
# [Rerun it](../docs/study.md) with `haid run --profile cpu shapes`.

# %% tags=["parameters"]
data = "demo"  # "cifar10", any folder of classes, or a store
images = 0  # a seeded choice from its own splits; 0 takes all
levels = [10, 30, 100]
mode = "0"
effort = "fast"
seeds = [0, 1, 2]
epochs = 10
batch_size = 64
learning_rate = 0.003
width = 64
depth = 3

# %% tags=["plan"]
from functools import partial

import torch

from haidbook.shapes.transformer import ShapeTransformer
from haidlib.study import classification
from haidlib.study.augment import no_augmentation
from haidlib.study.costs import Plan
from haidlib.study.stores import Source, facts
from haidlib.study.trials import grid, run_trials

levels = sorted(set(levels))
source = Source(data, levels, mode, effort, images=images)
recipe = classification.Recipe(
    32, epochs, batch_size, learning_rate, "triangle", augmentation=no_augmentation
)
transformer = partial(ShapeTransformer, width=width, depth=depth)
on_shapes, on_pixels = (
    grid(network=name, level=levels, seed=seeds)
    for name in ("transformer", "convolutions")
)


def rehearse(level, network, images):
    return network(images.new_ones(len(images), 1 + level, 13)).sum()


def work(trial):
    usual = recipe.work({"model": "three_convolutions", "share": 1})
    return (
        usual
        if trial in on_pixels
        else usual._replace(
            network=partial(transformer, 10), loss=partial(rehearse, trial["level"])
        )
    )


plan = Plan([source], on_shapes + on_pixels, work)

# %% [markdown]
# With `shapes=True`, the data set serves a table in place of an image. Its first row is the background.

# %%
import pandas as pd

from haidlib.datasets import HAID

store = source.store()
splits = "train", classification.held_out(store)
table, label = HAID(store, 3, shapes=True)[0]
columns = ["kind", *(f"g{n}" for n in range(8)), "red", "green", "blue", "opacity"]
plots.show_table(pd.DataFrame(table.double().numpy().round(2), columns=columns))

# %%
from haidlib.study.hardware import device
from haidlib.study.training import Tensors, predict, train


def stacked(dataset):
    return Tensors(
        torch.stack([table for table, _ in dataset]).to(device()),
        torch.tensor(dataset.targets, device=device()),
    )


def train_on_shapes(datasets, build, recipe, network, level, seed):
    (training, test), model = map(stacked, datasets), build(len(datasets[0].classes))
    adamw, settings = (
        partial(torch.optim.AdamW, lr=recipe.learning_rate, fused=True),
        recipe._asdict(),
    )
    loss = train(
        model,
        training,
        torch.asarray,
        adamw,
        **{name: settings[name] for name in ("epochs", "batch_size", "schedule")},
    )
    return classification.scored(
        model, predict(model, test, torch.asarray) == datasets[1].targets, loss
    )


def with_data(trials, **options):
    return [
        trial
        | {
            "datasets": [
                HAID(store, trial["level"], split, **options) for split in splits
            ]
        }
        for trial in trials
    ]


pixels = classification.classify_any(
    store,
    with_data(on_pixels, transform=classification.centred(32)),
    "three_convolutions",
    recipe,
)
tokens = run_trials(
    train_on_shapes,
    with_data(on_shapes, shapes=True)[::-1],
    build=transformer,
    recipe=recipe,
)[::-1]
rows = pd.concat(
    [
        tokens.drop(columns=["datasets", "build", "recipe"]),
        pixels.drop(columns="model"),
    ]
)

# %% mystnb={"image": {"alt": "Accuracy by level in the run just executed"}}
import numpy as np

from haidlib.study.intervals import tabulate

accuracy = classification.accuracies(rows, ["network", "level"])
summary = tabulate(
    [level for _, level in accuracy],
    accuracy=np.column_stack(list(accuracy.values())),
)
costs = rows.groupby(["network", "level"], as_index=False)[
    ["parameters", "seconds"]
].mean()
summary = summary.assign(network=[name for name, _ in accuracy]).merge(costs)
tests = {
    f"the lead at {plots.level_name(n)}, in points,": accuracy["convolutions", n]
    - accuracy["transformer", n]
    for n in levels
}
tests["control"] = (
    accuracy["convolutions", levels[-1]] - accuracy["convolutions", levels[0]]
)
about = (
    facts(data, store)
    | recipe.settings
    | {
        "model": f"{depth} layers, {width} wide, and three_convolutions",
        "seeds": len(seeds),
    }
)
run = Run(
    "shapes", rows, summary, about, extra={"tests": verdicts.differences(tests)}
)
run.save()

show(summary)
if run.is_real:
    plots.show_verdict(verdicts.keeps_up(run.extra["tests"]), "In this run")
