# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Do drawings fall further behind in larger images?
#
# The paper explains the gap between drawings and photographs by the fine detail that a drawing loses. A network that
# sees only 64 pixels has little such detail to miss, so a study at that size may flatter the drawings. Here we train
# one network on the same images at several sizes, up to the paper's 224 pixels, and ask four questions.
#
# 1. Does the gap between photographs and drawings grow with the size?
# 2. At the largest size, do 500 shapes keep 90% of the accuracy on photographs, as the paper found?
# 3. Is the gap due to a drawing's pixel error, or to its being made of shapes?
# 4. Does a network get better at photographs if half of its training images are replaced by drawings?

# %% tags=["remove-input"]
from haidbook import resolution as chapter
from haidbook.shared.page import Page

page = Page(chapter.CHAPTER)

# %% [markdown]
# ## Method
#
# We train a network from scratch on drawings at each *level*, which is their number of shapes, and test it on drawings
# of the same level. We do the same with the photographs, which we call the level *raster*. The *size* is the side of
# the square that the network sees. The drawings and the photographs are the same at every size.

# %% tags=["parameters"]
data = "demo-photos"  # "imagewoof", or any folder of classes
images = 0  # a seeded choice of so many; 0 takes all
sizes = [64, 128, 224]
levels = [10, 30, 50, 100, 500, 1000]
main_levels = [100, 500]  # they get every seed; the first is the one compared
large_levels = []  # the levels to train at the largest size; [] takes all
with_blur = True
with_best = True
with_mixed = True
mode = "0"
model = "resnet10"
seeds = [0, 1, 2]
epochs = 15
batch_size = 64
learning_rate = 0.003
schedule = "triangle"

# %% [markdown]
# ### The data
#
# Each photograph is drawn once with the `primitive` *effort*, which draws
# [as well as the authors' tool](generator.ipynb). A lower level keeps only its first shapes.

# %% tags=["plan"]
from haidlib.study.stores import Source

sizes, levels = sorted(sizes), sorted({*levels, *main_levels})
compared = main_levels[0]
sources = [Source(data, levels, mode, "primitive", images=images)]
if with_best:
    sources.append(Source(data, [compared], mode, "best", images=images))

# %% [markdown]
# We compare the photographs with the first of the `main_levels`, which is 100 shapes by default. Questions 3 and 4 add
# three conditions, which get a name in place of a level.
#
# - *blurred* is each photograph under a Gaussian blur that gives it the error of its drawing at that level.
#   The error is the root mean squared difference from the photograph. These images have the error without the shapes.
# - *best* has the same number of shapes, fitted more closely by the [`best` effort](best.ipynb).
# - *mixed* is the photograph half of the time, and otherwise its drawing at a random level, chosen anew in each epoch.
#   This network is tested on the photographs.

# %%
from haidbook.shared.equal_error import EqualError
from haidlib.study.baselines import blurred_to
from haidlib.study.classification import held_out, images_at
from haidlib.study.models import check_models
from haidlib.study.stores import check_classes

for size in sizes:
    check_models([model], size)  # before the work of drawing
store, *best_store = (source.store() for source in sources)
check_classes(store.samples(store.rows(None)))
if not store.has_originals or any(one.effort != "best" for one in best_store):
    raise ValueError("data must be photographs, not a store of their drawings")


def dataset(level, split, *transforms):
    if level == "blurred":
        drawings = images_at(store, compared, split)
        return EqualError(drawings, blurred_to, *transforms)
    if level == "best":
        return images_at(best_store[0], compared, split, *transforms)
    if level == "mixed":
        level = (
            levels + ["raster"] * len(levels) if split == "train" else "raster"
        )
    return images_at(store, level, split, *transforms)


# %% tags=["remove-input"] mystnb={"image": {"alt": "One photograph and its drawings at each size"}}
chapter.show_examples(dataset, [*main_levels, "raster"], sizes, data)

# %% [markdown]
# ### The model and the recipe
#
# The network is [`resnet10`](../haidlib/study/models.py), a small ResNet, or [any other model](../docs/extend.md). It
# trains with AdamW and the paper's [augmentation](../haidlib/study/augment.py). The recipe is the one of the
# [miniImageNet chapter](miniimagenet.ipynb), and was not tuned for any size. The last epoch is tested.

# %% tags=["plan"]
from haidlib.study.classification import Recipe

recipes = {
    size: Recipe(size, epochs, batch_size, learning_rate, schedule)
    for size in sizes
}

# %% [markdown]
# ### The grid
#
# One *trial* trains one network. Each condition that a verdict rests on gets every seed. The other levels only fill in
# the curves at the smallest and the largest size, and get the first seed.

# %% tags=["plan"]
from haidlib.study.trials import grid

ends = sorted({sizes[0], sizes[-1]})
others = [level for level in levels if level not in main_levels]
other_large = [level for level in others if level in (large_levels or others)]
wanted = {"blurred": with_blur, "best": with_best, "mixed": with_mixed}
extras = [name for name in wanted if wanted[name]]

trials = grid(size=ends, seed=seeds, level=[*main_levels, "raster"])
trials += grid(size=ends[:-1], seed=seeds[:1], level=others)
trials += grid(size=ends[-1:], seed=seeds[:1], level=other_large)
trials += grid(size=sizes[1:-1], seed=seeds, level=[compared, "raster"])
trials += grid(size=sizes[-1:], seed=seeds, level=extras)

# %% tags=["plan", "remove-cell"]
from haidlib.study.costs import Plan, classifier_work

plan = Plan(
    sources,
    trials,
    lambda trial: classifier_work(recipes[trial["size"]], {"model": model}),
)

# %% [markdown]
# [`train_and_test`](../haidlib/study/classification.py) runs each trial. Finished trials are remembered, so a rerun
# does only what has changed.

# %%
from haidlib.study.classification import Datasets, train_and_test
from haidlib.study.preprocessing import centre_crop
from haidlib.study.trials import run_trials

calls = []
for trial in trials:
    level, size = trial["level"], trial["size"]
    test = dataset(level, held_out(store), centre_crop(size))
    datasets = Datasets(store.classes, dataset(level, "train"), test)
    calls.append(trial | {"datasets": datasets, "recipe": recipes[size]})
rows = run_trials(train_and_test, calls, model=model)
rows = rows.drop(columns=["datasets", "recipe"])

# %% [markdown]
# The [95% intervals](../docs/statistics.md) cover the choice of test images and the noise of training. `accuracies`
# gives each condition's accuracy as measured and then in each resample, so a difference of two has an interval too.

# %%
import pandas as pd

from haidbook.shared.rules import differences
from haidlib.study.classification import accuracies
from haidlib.study.intervals import tabulate_accuracy
from haidlib.study.provenance import Provenance
from haidlib.study.results import Run

accuracy = accuracies(rows, ["size", "level"])
by_size = {
    size: {level: one for (at, level), one in accuracy.items() if at == size}
    for size in sizes
}
curves = {size: tabulate_accuracy(by_size[size]) for size in sizes}
summary = pd.concat(curves, names=["size"]).reset_index("size")

small, large = by_size[sizes[0]], by_size[sizes[-1]]
tests = {"gap": large["raster"] - large[compared]}
if len(sizes) > 1:
    tests["gap_growth"] = tests["gap"] - (small["raster"] - small[compared])
for name in extras:
    tests[name] = large[name] - large["raster" if name == "mixed" else compared]

settings = recipes[sizes[-1]].settings | {"mode": mode, "compared": compared}
provenance = Provenance.of(data, store, **settings)
extra = {"tests": differences(tests)}
run = page.publish(Run("resolution", rows, summary, provenance, extra=extra))

# %% [markdown]
# ## Results

# %% tags=["remove-input"] mystnb={"image": {"alt": "Test accuracy by level at each size, beside the paper's"}}
chapter.show_accuracy(run)

# %% [markdown]
# The paper's curve is for ResNet-50 on miniImageNet's 100 classes after 120 epochs. Its accuracies cannot be set beside
# ours, so the right panel divides each curve by its own accuracy on photographs.
#
# ### The course of training

# %% tags=["remove-input"] mystnb={"image": {"alt": "Each network's training loss by epoch"}}
page.show_training(dashed_by="size")

# %% [markdown]
# ## Verdicts
#
# The rules and the numbers of seeds were fixed before the recorded run, but after a pilot with one seed, which was
# tested on the same images. In the pilot, 100 shapes and the photographs gave 40.6% and 44.1% at 64 pixels, and 43.5%
# and 55.0% at 224. We therefore expected the first claim to hold. The pilot had none of the other conditions, and its
# networks are not part of the run.

# %% tags=["remove-input"]
page.show_verdicts()

# %% [markdown]
# ## How the run departs from the paper

# %% tags=["remove-input"]
page.show_setup()

# %% [markdown]
# Our recorded run is a part of the grid: it leaves out 128 pixels, the three further conditions, and the levels 30, 50
# and 1,000 at 224 pixels. Its network is small and its schedule short. Breeds of dog differ mostly in fine texture, so
# they may lose more in a drawing than miniImageNet's varied classes. Two of its test images have copies among the
# training images, as published. To repeat just that run, add
# `-p sizes 64,224 -p large_levels 10 -p with_blur false -p with_best false -p with_mixed false` to the command below.
#
# ## Rerunning it

# %% tags=["remove-input"]
page.show_how_to_rerun()
