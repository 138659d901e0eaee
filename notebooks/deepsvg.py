# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # How exactly can a small DeepSVG redraw an icon?
#
# *DeepSVG* ([Carlier et al., 2020](../docs/references.md)) is an autoencoder of SVG icons. It predicts each coordinate
# by *classification* among whole pixels, where *regression* would predict a real number.
# [Pascal Wichmann's notes](../docs/references.md) on using it report a puzzle: trained on nothing but 1,000 copies each
# of a circle, a square and a star, it draws all three squiggly. We build a small model of that kind, measure which of
# DeepSVG's settings move its lines, and then try it on icons that it has not seen.

# %% tags=["remove-input"]
from haidbook.deepsvg import figures
from haidbook.deepsvg.chapter import CHAPTER
from haidbook.shared.page import Page

page = Page(CHAPTER)

# %% [markdown]
# ## Method
#
# There are two experiments: an ablation on the three shapes, and a test on unseen icons. A *head* is the layer that
# predicts the coordinates: in `heads`, "numbers" stands for regression and "bins" for classification. All distances are
# in pixels of a box of 256.

# %% tags=["parameters"]
data = "demo"  # "tabler", a font, or a folder of SVG files or fonts
examples = []  # SVG files to reconstruct. The animation joins the first two
paths = 8  # the most in an icon
commands = 16  # the most in a path
heads = ["numbers", "bins"]
seeds = [0, 1, 2]
width = 128
depth = 1
epochs = 80
learning_rate = 0.002
full_ablation = True  # or only the recipes with all factors and with none
toy_epochs = 20  # on the three shapes

# %% [markdown]
# ### The data
#
# Our recorded run uses the outlines of Tabler Icons, and the demo uses the letters of three fonts.
# [`read_icons`](../haidbook/deepsvg/icons.py) turns each icon into [tensors](../docs/vector.md) of paths, each a list
# of commands such as a line or a curve. Icons whose names start with the same word are a *family*, and stay in one
# split. That keeps most near copies together, though parts such as a frame recur everywhere. The `examples` are only
# shown, and not scored. You can also [use your own icons](../docs/companions.md).

# %%
from haidbook.deepsvg import icons
from haidbook.deepsvg.examples import choose_examples

collection = icons.read_icons(data, paths, commands)
training, test = collection.part("train"), collection.part("test")
example_names, originals = choose_examples(examples, collection, paths, commands)

# %% tags=["remove-input"] mystnb={"image": {"alt": "Some of the training icons"}}
figures.show_data(collection, data)

# %% [markdown]
# ### The model and the recipe
#
# The [`Autoencoder`](../haidbook/deepsvg/autoencoder.py) encodes an icon with one transformer over each path's commands
# and another over the paths, into one *latent vector*. Two more transformers decode that in one pass. It embeds
# coordinates linearly with either head, and joins tokens by a learnt sum where DeepSVG takes their mean. We chose the
# default recipe by a few short runs with regression, on the validation icons.

# %% tags=["plan"]
from haidbook.deepsvg.autoencoder import Autoencoder, Design, decoded, encoded

design = Design(
    width,
    depth,
    zoom=(0.8, 1.05),
    shift=12,
    epochs=epochs,
    learning_rate=learning_rate,
)
small_design = Design(width=64, depth=1, zoom=(0.7, 0.7), epochs=toy_epochs)

# %% [markdown]
# Given a batch, the model returns its own loss: cross-entropy for the paths and the commands, and for the coordinates
# either the absolute error or cross-entropy. In training, each icon is scaled by a random `zoom` and moved by up to
# `shift` pixels. The learning rate rises and then falls to zero.

# %%
import torch

from haidbook.deepsvg.autoencoder import as_dataset, augmented
from haidlib.study.training import train


def trained(stack, design):
    def loss(model, dataset, transform, indices):
        names, coordinates, visibility, fill = dataset[indices]
        return model(names, augmented(coordinates, design), visibility, fill)

    def adamw(parameters):
        rate = design.learning_rate
        return torch.optim.AdamW(parameters, rate, betas=(0.9, 0.98), fused=True)

    model = Autoencoder(*stack.capacity, design)
    steps = {"epochs": design.epochs, "batch_size": design.batch_size}
    last_loss = train(
        model,
        as_dataset(stack),
        None,
        adamw,
        schedule="triangle",
        loss=loss,
        **steps,
    )
    return model, round(last_loss, 4)


# %% [markdown]
# ### The grid
#
# Five settings in DeepSVG's paper and released code could move a line. They are our *ablation factors*:
#
# - **Augmentation.** Its code scales each icon by 0.6 to 0.8 and moves it by up to 27 pixels, so the copies differ.
# - **Classification.** Each coordinate is a separate choice among whole pixels, and the loss is blind to how near a
#   miss is.
# - **A loose fit.** Simplifying moves the curves before training, and subdivides them. Ours here may move them by 3.4
#   pixels, which bends the circle without any model.
# - **Sampling.** The latent vector is drawn at random around the encoder's.
# - **Dropout**, of 0.1.
#
# One *trial* trains one model: on the three shapes with some of these factors, or on the icons with one of the heads.

# %% tags=["plan"]
from haidbook.deepsvg.ablation import FACTORS, recipe_id
from haidlib.study.parameters import check_name
from haidlib.study.trials import grid

all_but_one = [set(FACTORS) - {factor} for factor in FACTORS]
only = [{"augmentation", "classification"}, *({factor} for factor in FACTORS)]
recipes = [FACTORS, *(all_but_one + only if full_ablation else []), ()]
shape_trials = grid(factors=map(recipe_id, recipes), seed=seeds)

HEADS = {"numbers": "regression", "bins": "classification"}
for head in heads:
    check_name("head", head, HEADS)
icon_trials = grid(head=[HEADS[head] for head in heads], seed=seeds)

# %% tags=["plan", "remove-cell"]
from haidbook.deepsvg.costs import make_plan

trials = shape_trials + icon_trials
plan = make_plan(data, trials, paths, commands, design, small_design)

# %% [markdown]
# ### A circle, a square and a star
#
# A model trains on 1,000 copies of each [shape](../haidbook/deepsvg/ablation.py). It then redraws each at 0.7 of its
# size, the middle of the augmentation's range.

# %%
import math

import numpy as np

from haidbook.deepsvg.ablation import SCORED_ZOOM, factors_of, three_shapes
from haidlib import vector

LOOSE_FIT = {"tolerance": 3.4, "relative": 1, "longest": 80}
CHANGES = {
    "augmentation": {"zoom": (0.6, 0.8), "shift": 26.7},
    "classification": {"classifies": True},
    "sampling": {"sampling": True},
    "dropout": {"dropout": 0.1},
}


def redraw_shapes(design, factors, seed):
    for factor in factors_of(factors):
        design = design._replace(**CHANGES.get(factor, {}))
    fit = (
        LOOSE_FIT if "loose_fit" in factors_of(factors) else {"longest": math.inf}
    )
    shapes = [vector.normalise(shape, **fit) for shape in three_shapes().values()]
    copies = icons.zoomed_stack(shapes, 1).chosen(np.arange(3000) % 3)
    model, loss = trained(copies, design)
    drawn = decoded(
        model, encoded(model, icons.zoomed_stack(shapes, SCORED_ZOOM))
    )
    return {"epochs": design.epochs, "loss": loss} | drawn._asdict()


# %% [markdown]
# We measure *displacement*: the farthest that a drawn line lies from the true shape, or the shape from the lines. That
# is the Hausdorff distance. Finished trials are remembered, so a rerun does only what has changed.

# %%
import pandas as pd

from haidlib.study.trials import predictions, run_trials

shape_rows = run_trials(redraw_shapes, shape_trials, design=small_design)
found = []
for row in shape_rows.itertuples():
    drawings = icons.Stack(**predictions(row.trial)).graphics(pen_width=3)
    for (name, shape), drawn in zip(
        three_shapes().items(), drawings, strict=True
    ):
        mean, worst = vector.distances(icons.zoomed(shape, SCORED_ZOOM), drawn)
        found.append((row.factors, row.seed, name, drawn.to_svg(), mean, worst))
columns = ["factors", "seed", "shape", "svg", "mean", "worst"]
ablation = pd.DataFrame(found, columns=columns)

# %% [markdown]
# ### Icons that it has not seen
#
# For each test icon we take the mean distance between its lines and those of its reconstruction, which is the Chamfer
# distance, and also the largest.

# %%
from haidlib.study.trials import keep_weights


def errors(icons, others):
    return np.array(list(map(vector.distances, icons, others)))


def autoencode(training, test, design, head, seed):
    design = design._replace(classifies=head == "classification")
    model, loss = trained(training, design)
    keep_weights(model.state_dict())
    found = errors(
        test.graphics(), decoded(model, encoded(model, test)).graphics()
    )
    row = {"loss": loss, "parameters": sum(map(torch.numel, model.parameters()))}
    return row | {"distance": round(found[:, 0].mean(), 3), "errors": found}


shared = {"training": training, "test": test, "design": design}
icon_rows = run_trials(autoencode, icon_trials, **shared)

# %% [markdown]
# The baseline copies the nearest training icon. Each test family counts once, and the
# [95% intervals](../docs/statistics.md) cover the choice of families and the noise of training.

# %%
from haidlib.study.intervals import resampled_means, tabulate
from haidlib.study.trials import by_seed

trials = by_seed(icon_rows, "head")
scores = {
    head: [predictions(trial)["errors"] for trial in own]
    for head, own in trials.items()
}
nearest = icons.nearest(test.graphics(), training.graphics())
scores["nearest"] = errors(test.graphics(), nearest)

# %%
families = collection.families[collection.splits == "test"]
members = pd.get_dummies(families).to_numpy().T
by_family = [members @ one / members.sum(1)[:, None] for one in scores.values()]
mean, worst = (
    resampled_means([one[..., n] for one in by_family]) for n in (0, 1)
)
summary = tabulate(list(scores), mean=mean, worst=worst)
means = dict(zip(scores, mean.T, strict=True))
rivals = ["nearest", "classification"] if "regression" in means else []
tests = {
    f"over_{one}": means[one] - means["regression"]
    for one in rivals
    if one in means
}

# %% [markdown]
# The first seed's models also reconstruct the examples. The first of these models decodes a straight line from one
# example's latent vector to the next one's.

# %%
from haidlib.study.hardware import device
from haidlib.study.trials import weights

models, versions = {}, {"original": originals}
for head, own in trials.items():
    own_design = design._replace(classifies=head == "classification")
    model = models[head] = Autoencoder(paths, commands, own_design).to(device())
    model.load_state_dict(weights(own[0]))
    versions[head] = decoded(model, encoded(model, originals))
reconstructions = [
    {"by": by, "name": name, "svg": graphic.to_svg()}
    for by, stack in versions.items()
    for name, graphic in zip(example_names, stack.graphics(), strict=True)
]

model = models[HEADS[heads[0]]]
start, end = encoded(model, originals.chosen([0, 1]))
line = torch.lerp(start, end, torch.linspace(0, 1, 24, device=device())[:, None])
frames = [graphic.to_svg() for graphic in decoded(model, line).graphics()]

# %%
from haidbook.shared.rules import differences
from haidlib.study.provenance import Provenance, data_name
from haidlib.study.results import Run

settings = {"size": vector.BOX, "epochs": epochs, "toy_epochs": toy_epochs}
settings["model"] = f"four transformers, {width} wide and {depth} deep"
settings["families"] = len(set(families))
settings["left_out_causes"] = dict(collection.left_out)
provenance = Provenance(
    data_name(data),
    collection.digest,
    images=collection.counts,
    left_out=collection.left_out.total(),
    settings=settings,
)
extra = {"tests": differences(tests), "ablation": ablation}
extra["examples"] = pd.DataFrame(reconstructions)
extra["frames"] = pd.DataFrame({"svg": frames})
rows = pd.concat([shape_rows, icon_rows]).drop(columns=list(shared))
run = page.publish(Run("deepsvg", rows, summary, provenance, extra=extra))

# %% [markdown]
# ## Results
#
# ### What moves a line?
#
# The table gives each shape's displacement, in the worst seed. A square whose corners have moved still has straight
# sides, so we also measure its [*squiggle*](../haidbook/deepsvg/ablation.py). A convex outline always turns one way,
# and its squiggle is the total angle by which it turns the other way. This measure was added post hoc, and no verdict
# rests on it.

# %% tags=["remove-input"] mystnb={"image": {"alt": "The circle, the square and the star as several recipes draw them"}}
figures.show_ablation(run)

# %% [markdown]
# In our recorded run, no factor alone moves a line of the square or the star by a pixel. It takes augmentation together
# with another, such as classification. Our reading is that once the copies differ, each coordinate must be worked out
# from the latent vector and gets an error of its own. The loose fit bends the circle, which no training can undo.
#
# Squiggle has a narrower cause. In that run the square squiggles in every recipe that has both augmentation and the
# loose fit, and in no other. Augmentation makes the predicted points inexact, and only the loose fit adds points along
# a side, where an error bends it. Classification is not needed for that, though the squiggle is larger with it. This is
# our small model under DeepSVG's settings: we have not run DeepSVG itself, which Wichmann trained for about 500 epochs.
#
# ### Unseen icons

# %% tags=["remove-input"] mystnb={"image": {"alt": "The example icons, and each model's reconstructions of them"}}
figures.show_icons(run)

# %% [markdown]
# The six examples of our recorded run are our own drawings. DeepSVG is twice as wide and four times as deep as that
# run's model, and learnt from 100,000 icons.
#
# The line between the first two examples' latent vectors gives an animation. Paths and commands come and go in jumps.

# %% tags=["remove-input"] mystnb={"image": {"alt": "An animation in which the first example turns into the second"}}
figures.show_interpolation(run)

# %% [markdown]
# ### The course of training

# %% tags=["remove-input"] mystnb={"image": {"alt": "Each network's training loss by epoch"}}
page.show_training("head")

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
