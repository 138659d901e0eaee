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
# The paper measures abstraction by the number of shapes in a drawing, which we call its *level*. But a better tool gets
# [far more](best.ipynb) from the same number. So what the paper found may belong to Primitive, the authors' tool, or
# only to how much of the photograph is lost.
#
# Our generator has three *efforts*: `primitive` draws as well as Primitive, `fast` comes closer to the photograph, and
# `best` comes closest. A drawing's *error* is its root mean squared error (RMSE) from the photograph. Its *DINO loss*
# is the cosine distance between the embeddings that DINOv2 gives the two. We ask three questions.
#
# 1. With as many shapes, do `fast` and `best` drawings give higher accuracy than `primitive` ones?
# 2. Does accuracy depend only on the error, so that blur or JPEG of the same error gives the same accuracy?
# 3. Do fewer `fast` shapes, with the error of many `primitive` ones, also have their DINO loss?

# %% tags=["remove-input"]
from haidbook.fidelity import chapter, figures
from haidbook.shared.page import Page

page = Page(chapter.CHAPTER)

# %% [markdown]
# ## Method
#
# Each network is tested on the kind of image that it was trained on. We call the photographs the level *raster*. No
# network was tuned for this chapter, and the last epoch is tested.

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
top_images = 1000  # a seeded choice of those photographs, at their own size
top_levels = [100, 200, 500, 1000]  # `best` draws the first two
encoder = "facebook/dinov2-small"

# %% [markdown]
# ### Questions 1 and 2: other tools, and baselines of equal error
#
# Each image is drawn once with each effort, and a lower level keeps only the first shapes of that drawing. That makes
# `best` less exact at the higher levels, because it may not revise the shapes of the lower ones.

# %% tags=["plan"]
from haidlib.study.stores import Source

levels, top_levels = sorted(set(levels)), sorted(set(top_levels))
efforts = ["primitive", "fast", "best"]
sources = [
    Source(data, levels, mode, effort, images=images) for effort in efforts
]

# %% [markdown]
# For the two baselines, [`EqualError`](../haidbook/shared/equal_error.py) blurs each photograph, or compresses it as
# JPEG, until it has the error of its `primitive` drawing. They match errors and not bytes, since a JPEG's header alone
# outweighs ten shapes. The chapter on [compression](compression.ipynb) compares equal bytes.

# %%
from haidbook.shared.equal_error import EqualError, jpeg_to
from haidlib.study.baselines import blurred_to
from haidlib.study.classification import held_out, images_at
from haidlib.study.preprocessing import centre_crop
from haidlib.study.stores import check_classes

stores = {store.effort: store for store in (source.store() for source in sources)}
if list(stores) != efforts:
    raise ValueError(
        "data must be images, which each effort can draw, not a store"
    )
store = stores["primitive"]
check_classes(store.samples(store.rows(None)))
test_split = held_out(store)
baselines = {"blur": blurred_to, "JPEG": jpeg_to}


def thumbnails(made_by, level, split=test_split):
    dataset = images_at(stores.get(made_by, store), level, split, centre_crop(32))
    if made_by in baselines:
        return EqualError(dataset, baselines[made_by])
    return dataset


# %% tags=["remove-input"] mystnb={"image": {"alt": "One test image from each effort and baseline, at each level"}}
figures.show_examples(thumbnails, [*efforts, *baselines], levels, data)

# %% [markdown]
# The network is the [three convolutions](cifar10.ipynb) that the paper uses for CIFAR-10, trained with AdamW and
# without augmentation. One *trial* trains one network.

# %% tags=["plan"]
from haidlib.study.classification import Recipe
from haidlib.study.trials import grid

tool_model = "three_convolutions"
tool_recipe = Recipe(32, epochs, 64, 0.003, schedule, augmentation=None)
tool_trials = grid(made_by=[*efforts, "blur", "JPEG"], level=levels, seed=seeds)
tool_trials += grid(made_by="raster", level="raster", seed=seeds)

# %% [markdown]
# [`train_and_test`](../haidlib/study/classification.py) runs each trial. Finished trials are remembered, so a rerun
# does only what has changed.

# %%
from haidlib.study.classification import Datasets, train_and_test
from haidlib.study.trials import run_trials

calls = []
for trial in tool_trials:
    kind = trial["made_by"], trial["level"]
    datasets = Datasets(
        store.classes, thumbnails(*kind, "train"), thumbnails(*kind)
    )
    calls.append(trial | {"datasets": datasets})
tool_rows = run_trials(
    train_and_test, calls, model=tool_model, recipe=tool_recipe
)

# %% [markdown]
# The [95% intervals](../docs/statistics.md) cover the choice of test images and the noise of training.
# Each lead over the `primitive` drawings is a mean over the levels. Before we call a lead small, as a control, the run
# must be able to see the lead of the photographs over the lowest level.

# %%
import numpy as np

from haidlib.study.baselines import mean_error
from haidlib.study.classification import accuracies
from haidlib.study.intervals import tabulate

accuracy = accuracies(tool_rows, ["made_by", "level"])
originals = list(thumbnails("raster", "raster"))
summary = tabulate(
    [level for _, level in accuracy],
    accuracy=np.column_stack([*accuracy.values()]),
)
summary["made_by"] = [made_by for made_by, _ in accuracy]
summary["rmse"] = [mean_error(thumbnails(*kind), originals) for kind in accuracy]

tests = {}
for name in "fast", "best", *baselines:
    leads = [
        accuracy[name, level] - accuracy["primitive", level] for level in levels
    ]
    tests[f"lead.{name}"] = np.mean(leads, axis=0)
lowest = accuracy["primitive", levels[0]]
tests["control.accuracy"] = accuracy["raster", "raster"] - lowest

# %% [markdown]
# ### Question 3: equal error with fewer shapes
#
# Here a trial draws one photograph with each effort at several levels. It also draws it with `fast` until the error is
# that of the top `primitive` level.

# %% tags=["plan", "remove-cell"]
from haidlib.study.costs import Plan, classifier_work

plan = Plan(
    sources,
    tool_trials,
    lambda _: classifier_work(tool_recipe, {"model": tool_model}),
    needs=[
        lambda: "Question 3 trains no network, and its cost is not estimated."
    ],
)

# %%
from haidbook.shared.embedding import dino_losses
from haidlib import fit
from haidlib.study.baselines import rmse


def draw_every_way(store, image, mode, encoder):
    row = store.rows(None)[image]
    original, primitive = store.original(row), store[row]
    fast = fit(original, top_levels, mode)
    drawings = [one[:level] for one in (primitive, fast) for level in top_levels]
    drawings += [fit(original, level, mode, "best") for level in top_levels[:2]]
    top_error = rmse(primitive.render(), original)
    drawings.append(fit(original, mode=mode, target_error=top_error))
    pixels = [drawing.render() for drawing in drawings]
    return {
        "shapes": np.array([len(drawing) for drawing in drawings]),
        "rmse": np.array([rmse(one, original) for one in pixels]),
        "loss": dino_losses(original, pixels, encoder),
    }


# %% [markdown]
# As a control, the run must see the difference in DINO loss between the lowest and the top `primitive` level.

# %%
from haidlib.study.intervals import resampled_means
from haidlib.study.trials import predictions

top_store = Source(photos, top_levels, mode, images=top_images).store()
shared = {"store": top_store, "mode": mode, "encoder": encoder}
top_rows = run_trials(
    draw_every_way, grid(image=range(len(top_store))), uses_gpu=False, **shared
)
found = [predictions(trial) for trial in top_rows["trial"]]
shapes, errors, losses = (
    np.column_stack([one[name] for one in found])
    for name in ("shapes", "rmse", "loss")
)
loss, count = resampled_means(losses), len(top_levels)
top_table = tabulate(shapes.mean(1), loss=loss).rename(
    columns={"level": "shapes"}
)
top_table["effort"] = np.repeat(
    [*efforts, "fast"], [count, count, min(count, 2), 1]
)
top_table["rmse"] = errors.mean(1)
top_table["equal_error"] = top_table.index == top_table.index[-1]
tests["extra_loss"] = loss[:, -1] - loss[:, count - 1]
tests["control.loss"] = loss[:, 0] - loss[:, count - 1]

# %% [markdown]
# The two experiments make one run.

# %%
import pandas as pd

from haidbook.shared.rules import differences
from haidlib.study.provenance import Provenance
from haidlib.study.results import Run

parts = {figures.EQUAL_ERROR: Provenance.of(photos, top_store, model=encoder)}
settings = tool_recipe.settings | {"model": tool_model, "seeds": len(seeds)}
provenance = Provenance.of(data, store, parts, **settings)
rows = pd.concat([tool_rows, top_rows])
rows = rows.drop(columns=["datasets", "recipe", "store"])
extra = {"top": top_table, "tests": differences(tests)}
run = page.publish(Run("fidelity", rows, summary, provenance, extra=extra))

# %% [markdown]
# ## Results
#
# ### Other tools, and baselines of equal error

# %% tags=["remove-input"] mystnb={"image": {"alt": "Test accuracy by level and by error, for each tool"}}
figures.show_accuracy(run)

# %% [markdown]
# ### Equal error with fewer shapes

# %% tags=["remove-input"] mystnb={"image": {"alt": "DINO loss against error, for each effort"}}
figures.show_dino_loss(run)

# %% [markdown]
# ### The course of training

# %% tags=["remove-input"] mystnb={"image": {"alt": "Each network's training loss by epoch"}}
page.show_training("made_by", dashed_by="level")

# %% [markdown]
# ## Verdicts
#
# These claims are ours, and their rules were fixed before our recorded run. That run also asked, with one seed, whether
# the gap grows with the size of the photographs, and could not tell. The [chapter on resolution](resolution.ipynb) has
# taken over that question.

# %% tags=["remove-input"]
page.show_verdicts()

# %% [markdown]
# ## The setup
#
# The rows without a question's number describe questions 1 and 2, and the hardware is that of the whole run.

# %% tags=["remove-input"]
page.show_setup()

# %% [markdown]
# ## Rerunning it

# %% tags=["remove-input"]
page.show_how_to_rerun()
