# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Should each image get its own number of shapes?
#
# The paper proposes to give complex images more shapes, by their *entropy*. We try that, and a second rule, by *gain*:
# give the next shape to the image whose error it lowers most. Both spend as many shapes in all as a fixed number does.
#
# Does a rule raise the accuracy of a classifier? And does it lower the *DINO loss*, which is the cosine distance
# between the embeddings that DINOv2 gives a drawing and its photograph?

# %% tags=["remove-input"]
from haidbook import budget as chapter
from haidbook.shared.page import Page

page = Page(chapter.CHAPTER)

# %% [markdown]
# ## Method

# %% tags=["parameters"]
data = "demo-photos"  # a name from `haid data`, or any folder of classes
images = 0  # a seeded choice from its own splits; 0 takes all
level = 50  # the mean number of shapes
mode = "0"
model = "resnet10"
seeds = [0, 1, 2]
size = 64
epochs = 15
embedded = 1000  # test images for the DINO loss
encoder = "facebook/dinov2-small"

# %% [markdown]
# ### The data
#
# No image gets more than four times the mean number of shapes. So each is drawn once with that many, by our generator's
# `fast` effort, and a rule takes the first shapes of that drawing.

# %% tags=["plan"]
from haidlib.datasets import budget
from haidlib.study.stores import Source

source = Source(data, [budget.MOST * level], mode, "fast", images=images)

# %% [markdown]
# The training images, the test images, and the sample of test images whose DINO loss we measure each share a budget of
# their own.

# %%
from haidlib.datasets import HAID
from haidlib.study.classification import held_out
from haidlib.study.models import check_models
from haidlib.study.stores import check_classes, sample_of

check_models([model], size)  # before the work of drawing
store = source.store()
check_classes(store.samples(store.rows(None)))
test_split = held_out(store)
training, test = HAID(store, "raster", "train"), HAID(store, "raster", test_split)
sample = sample_of(store, embedded, test_split)
parts = {
    "train": {"originals": training, "indices": range(len(training))},
    "test": {"originals": test, "indices": range(len(test))},
    "embedded": {"originals": test, "indices": sample},
}

# %% [markdown]
# ### The rules
#
# The paper gives no formula, so these are our choices. By **entropy**, an image's count is proportional to 2 to the
# power of the entropy of its grey values. By **gain**, every image stops where the next shape would remove the same
# squared error. For both, [`budget`](../haidlib/datasets/budget.py) says what each further shape is worth to an image,
# and sets one threshold on that worth, so that the mean count comes to `level`. No rule sees a label.
# [`haid build --budget`](../docs/store.md#a-budget) builds a data set by either.
#
# A class of busy images gets more shapes, and a network could learn just that. So as a control we also shuffle a rule's
# counts *within each class*, which keeps all that they tell about the class.

# %%
import numpy as np


def allot(originals, indices, rule, part, level, mode):
    photographs = (originals[index][0] for index in indices)
    worths = [budget.worths(image, rule, level, mode) for image in photographs]
    prices = budget.prices(worths, [level])
    own = np.array(
        [budget.counts(values, [level], prices)[0] for values in worths]
    )
    labels, shuffled = originals.targets[indices], own.copy()
    rng = np.random.default_rng(0)
    for label in np.unique(labels):
        shuffled[labels == label] = rng.permutation(own[labels == label])
    return {
        "fixed": np.full(len(own), level),
        rule: own,
        f"{rule}, shuffled": shuffled,
    }


# %% [markdown]
# One *trial* allots the shapes of one of the three sets of images by one rule. Finished trials are remembered, so a
# rerun does only what has changed.

# %%
from haidlib.study.trials import grid, predictions, run_trials

calls = [
    call | parts[call["part"]] for call in grid(rule=budget.RULES, part=parts)
]
counts = {
    (rule, row.part): found
    for row in run_trials(
        allot, calls, uses_gpu=False, level=level, mode=mode
    ).itertuples()
    for rule, found in predictions(row.trial).items()
}

# %% [markdown]
# This data set renders each drawing with its own count.

# %%
from PIL import Image


class Allotted:
    def __init__(self, store, split, counts, size=None, transform=None):
        self.store, self.rows, self.counts = store, store.rows(split), counts
        self.size, self.transform = size, transform

    def __len__(self):
        return len(self.rows)

    def __getitem__(self, index):
        row = self.rows[index]
        drawing = self.store.drawing(row, self.counts[index])
        image = Image.fromarray(drawing.render(self.size))
        if self.transform:
            image = self.transform(image)
        return image, self.store.labels[row]


# %% tags=["remove-input"] mystnb={"image": {"alt": "The images that get the fewest and the most shapes by each rule"}}
chapter.show_examples(
    {
        rule: Allotted(store, test_split, counts[rule, "test"])
        for rule in budget.RULES
    },
    data,
)

# %% [markdown]
# ### The recipe and the grid
#
# For each rule and seed, [`train_and_test`](../haidlib/study/classification.py) trains a network with AdamW and the
# paper's [augmentation](../haidlib/study/augment.py), and tests its last epoch on drawings of the same rule.

# %% tags=["plan"]
from haidlib.study.classification import Recipe
from haidlib.study.trials import grid

recipe = Recipe(
    size, epochs, batch_size=64, learning_rate=0.003, schedule="triangle"
)
rules = ["fixed", "gain", "gain, shuffled", "entropy", "entropy, shuffled"]
trials = grid(seed=seeds, rule=rules)

# %% tags=["plan", "remove-cell"]
from haidlib.study.costs import Plan, classifier_work

plan = Plan([source], trials, lambda _: classifier_work(recipe, {"model": model}))

# %%
from haidlib.study.classification import Datasets, train_and_test
from haidlib.study.preprocessing import centre_crop


def datasets(rule):
    return Datasets(
        store.classes,
        Allotted(store, "train", counts[rule, "train"], 2 * size),
        Allotted(
            store, test_split, counts[rule, "test"], 2 * size, centre_crop(size)
        ),
    )


calls = [trial | {"datasets": datasets(trial["rule"])} for trial in trials]
rows = run_trials(train_and_test, calls, model=model, recipe=recipe)
rows = rows.drop(columns=["datasets", "recipe"])

# %% [markdown]
# ### The measures
#
# For each image of the sample and each rule, we measure the DINO loss and the root mean squared error (RMSE).

# %%
from haidbook.shared.embedding import dino_losses
from haidlib.study.baselines import rmse


def measure(store, split, image, counts, encoder):
    row = store.rows(split)[image]
    original = store.original(row)
    pixels = [store.drawing(row, count).render() for count in counts]
    errors = np.array([rmse(one, original) for one in pixels])
    return {"rmse": errors, "loss": dino_losses(original, pixels, encoder)}


calls = [
    {"image": image, "counts": [counts[rule, "embedded"][n] for rule in rules]}
    for n, image in enumerate(sample)
]
measured = run_trials(
    measure, calls, store=store, split=test_split, encoder=encoder
)
found = [predictions(trial) for trial in measured["trial"]]
errors = np.column_stack([one["rmse"] for one in found])
losses = np.column_stack([one["loss"] for one in found])

# %% [markdown]
# To see how much the counts tell about the class, we fit a small decision tree that sees only the number of shapes. For
# the fixed number, it can only guess the commonest class.

# %%
from sklearn.tree import DecisionTreeClassifier


def describe_counts(rule):
    tree = DecisionTreeClassifier(max_leaf_nodes=16, random_state=0)
    tree.fit(counts[rule, "train"][:, None], training.targets)
    own = counts[rule, "test"]
    return {
        "shapes": own.mean(),
        "range": "{:.0f} to {:.0f}".format(*np.percentile(own, [5, 95])),
        "by_count": 100 * tree.score(own[:, None], test.targets),
    }


# %% [markdown]
# The [95% intervals](../docs/statistics.md) cover the choice of test images and the noise of training.

# %%
import pandas as pd

from haidlib.study.classification import accuracies
from haidlib.study.intervals import resampled_means, tabulate

accuracy = {
    rule: values for (rule,), values in accuracies(rows, ["rule"]).items()
}
loss = dict(zip(rules, resampled_means(losses).T, strict=True))
summary = tabulate(
    rules,
    loss=np.column_stack([loss[rule] for rule in rules]),
    accuracy=np.column_stack([accuracy[rule] for rule in rules]),
)
summary = summary.join(pd.DataFrame(map(describe_counts, rules)))
summary["rmse"] = errors.mean(1)

tests = {}
for rule in budget.RULES:
    tests[f"{rule}.loss"] = loss["fixed"] - loss[rule]
    tests[f"{rule}.over_fixed"] = accuracy[rule] - accuracy["fixed"]
    tests[f"{rule}.over_shuffled"] = (
        accuracy[rule] - accuracy[f"{rule}, shuffled"]
    )

# %%
from haidbook.shared.rules import differences
from haidlib.study.provenance import Provenance
from haidlib.study.results import Run

settings = {"level": level, "encoder": encoder, "embedded": len(sample)}
provenance = Provenance.of(data, store, **recipe.settings, **settings)
extra = {"tests": differences(tests)}
run = page.publish(Run("budget", rows, summary, provenance, extra=extra))

# %% [markdown]
# ## Results

# %% tags=["remove-input"] mystnb={"image": {"alt": "DINO loss and test accuracy by rule, with their intervals"}}
chapter.show_rules(run)

# %% [markdown]
# The differences below compare the same images, so their intervals can be narrower than those in the figure.
#
# ### The course of training

# %% tags=["remove-input"] mystnb={"image": {"alt": "Each network's training loss by epoch"}}
page.show_training("rule")

# %% [markdown]
# ## Verdicts
#
# These claims are ours, and the tests for them were fixed before our recorded run. We prefer the rule with the lower
# DINO loss, if it clearly beats the fixed number.

# %% tags=["remove-input"]
page.show_verdicts()

# %% [markdown]
# ## The setup

# %% tags=["remove-input"]
page.show_setup()

# %% [markdown]
# ## Rerunning it

# %% tags=["remove-input"]
page.show_how_to_rerun()
