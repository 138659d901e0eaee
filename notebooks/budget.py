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
# The paper proposes to give complex images more shapes, by their entropy. We try that, and a second rule: give the
# next shape to the image whose error it lowers most. Both get as many shapes in all as a fixed number does.
#
# **Our questions and rules**, fixed before the run. Each rule reads the 95% interval of a paired difference.
#
# 1. Does a rule lower the DINO loss? This holds if it is clearly below that of the fixed number.
# 2. Does it raise accuracy? A class of busy images would get more shapes, and a network could learn just that. So we
#    also deal a rule's counts out at random *within each class*, which keeps all that they tell about the class. This
#    holds only if the rule clearly beats both that and the fixed number.
#
# The winner is the rule with the lower DINO loss, if that clearly beats the fixed number.

# %% tags=["remove-input"]
import matplotlib.pyplot as plt
import numpy as np
from haidlib.study.beyond import verdicts

from haidbook.shared import plots
from haidlib.datasets.budget import RULES
from haidlib.study.results import Run, recorded


def judge(run):
    for rule in RULES:
        plots.show_verdict(
            verdicts.lowers_loss(run.extra["tests"], rule),
            f"**Question 1.** By `{rule}`",
        )
    for rule in RULES:
        plots.show_verdict(
            verdicts.raises_accuracy(run.extra["tests"], rule),
            f"**Question 2.** By `{rule}`",
        )
    winners = [
        rule
        for rule in RULES
        if verdicts.lowers_loss(run.extra["tests"], rule).outcome == "holds"
    ]
    winner = min(
        winners, key=run.summary.set_index("level")["loss"].get, default=None
    )
    plots.show_text(
        f"**The winner** is `haid build --budget {winner}`."
        if winner
        else "**No rule wins.**"
    )


def show(summary):
    figure, axes = plt.subplots(1, 2, figsize=(10, 3.4), sharey=True)
    for axis, measure, label in zip(
        axes, ("loss", "accuracy"), ("DINO loss", "Test accuracy (%)"), strict=True
    ):
        axis.hlines(
            summary["level"], summary[f"{measure}_low"], summary[f"{measure}_high"]
        )
        axis.plot(summary[measure], summary["level"], "o")
        axis.set(xlabel=f"{label}, with 95% intervals")
    axes[0].set(ylabel="Rule")
    axes[0].invert_yaxis()
    loss, accuracy = np.ptp(summary[["loss", "accuracy"]].to_numpy(), axis=0)
    figure.suptitle(
        f"The rules differ by {loss:.3f} in DINO loss, and {accuracy:.1f} points in accuracy"
    )
    plt.show()
    names = {
        "level": "Rule",
        "shapes": "Mean shapes",
        "range": "Middle 90%",
        "rmse": "RMSE",
        "loss": "DINO loss",
    }
    names |= {"accuracy": "Accuracy (%)", "by_count": "From the count alone (%)"}
    plots.show_table(
        summary.round(3)
        .round(dict.fromkeys(set(names) - {"loss"}, 1))[list(names)]
        .rename(columns=names)
    )


plots.use_theme()
record = recorded("budget")
judge(record) if record else plots.show_verdict(None, "On real data")

# %% tags=["remove-input"] mystnb={"image": {"alt": "Recorded DINO loss and accuracy by rule"}}
if record:
    show(record.summary)
    plots.show_scale(
        record, {f"A mean of {record.about['level']} shapes": record.about}
    )

# %% [markdown]
# The last column is the accuracy of a small decision tree that sees only the number of shapes. For the fixed number,
# that is guessing the commonest class. The paired differences are much tighter than the intervals in the figure.
#
# The paper gives no formula, so these are our choices. By **entropy**, the count is proportional to 2 to the power of
# the entropy of the grey values. By **gain**, every image stops where the next shape would remove the same squared
# error. No image gets more than four times the mean. [`haid build --budget`](../docs/store.md#a-budget) does either.
#
# ## The run just executed
#
# All that follows comes from the run that made this page. By default that is the `demo` profile, on crops of ten
# pictures from scikit-image: it shows that the code works, and supports no claim.
# [Rerun it](../docs/study.md) with `haid run --profile cpu budget`.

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

# %% tags=["plan"]
from haidlib.datasets import budget
from haidlib.study import classification, embedding
from haidlib.study.costs import Plan
from haidlib.study.stores import Source, facts, sample_of
from haidlib.study.trials import grid, predictions, run_trials

source = Source(data, [budget.MOST * level], mode, "fast", images=images)
recipe = classification.Recipe(size, epochs, 64, 0.003, "triangle")
rules = [
    "fixed",
    *(rule + ending for rule in budget.RULES for ending in ("", ", shuffled")),
]
trials = grid(seed=seeds, rule=rules)
plan = Plan([source], trials, lambda _: recipe.work({"model": model, "share": 1}))

# %% [markdown]
# The training images, the test images and the embedded ones each share a budget of their own. No rule sees a label.

# %% mystnb={"image": {"alt": "The images that get the fewest and the most shapes by each rule"}}
from PIL import Image

from haidlib.datasets import HAID

store = source.store()
splits = {
    split: HAID(store, "raster", split)
    for split in ("train", classification.held_out(store))
}
test = list(splits)[1]


def allot(originals, places, rule, part, level, mode):
    worths = [
        budget.worths(originals[place][0], rule, level, mode) for place in places
    ]
    prices, labels = budget.prices(worths, [level]), originals.targets[places]
    own = np.array([budget.counts(values, [level], prices)[0] for values in worths])
    shuffled, random = own.copy(), np.random.default_rng(0)
    for label in np.unique(labels):
        shuffled[labels == label] = random.permutation(own[labels == label])
    return {
        "fixed": np.full(len(own), level),
        rule: own,
        f"{rule}, shuffled": shuffled,
    }


parts = {
    split: {"originals": images, "places": list(range(len(images)))}
    for split, images in splits.items()
}
parts["embedded"] = {
    "originals": splits[test],
    "places": sample_of(store, embedded, test),
}
jobs = [job | parts[job["part"]] for job in grid(rule=budget.RULES, part=parts)]
allotted = run_trials(allot, jobs, level=level, mode=mode).itertuples()
counts = {
    (rule, row.part): found
    for row in allotted
    for rule, found in predictions(row.trial).items()
}


class Allotted:
    def __init__(self, store, split, counts, size=None):
        self.store, self.rows, self.counts, self.size = (
            store,
            store.rows(split),
            counts,
            size,
        )

    def __len__(self):
        return len(self.rows)

    def __getitem__(self, index):
        row = self.rows[index]
        return Image.fromarray(
            self.store.drawing(row, self.counts[index]).render(self.size)
        ), self.store.labels[row]


ends = {
    rule: counts[rule, test].argsort()[[0, len(splits[test]) // 2, -1]]
    for rule in budget.RULES
}
shown = {
    f"{rule}: {counts[rule, test][n]} shapes ({n})": Allotted(
        store, test, counts[rule, test]
    )[n][0]
    for rule in ends
    for n in ends[rule]
}
plots.show_captioned(
    shown, "The fewest, the median and the most shapes, with each image's number"
)

# %%
from haidlib.study.baselines import rmse


def one_image(store, split, image, counts, encoder):
    original = store.original(row := store.rows(split)[image])
    pixels = [store.drawing(row, count).render() for count in counts]
    return {
        "found": np.array(
            [
                [rmse(one, original) for one in pixels],
                embedding.dino_losses(original, pixels, encoder),
            ]
        )
    }


sample = enumerate(parts["embedded"]["places"])
places = [
    {"image": image, "counts": [counts[rule, "embedded"][n] for rule in rules]}
    for n, image in sample
]
embeddings = run_trials(one_image, places, store=store, split=test, encoder=encoder)
errors, losses = np.stack(
    [predictions(trial)["found"] for trial in embeddings["trial"]], axis=-1
)
calls = [
    t
    | {
        "datasets": [
            Allotted(store, split, counts[t["rule"], split], 2 * size)
            for split in splits
        ]
    }
    for t in trials
]
rows = classification.classify_any(store, calls, model, recipe)

# %% mystnb={"image": {"alt": "DINO loss and accuracy by rule in the run just executed"}}
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from haidlib.study.intervals import resampled_means, tabulate


def describe(rule):
    tree = DecisionTreeClassifier(max_leaf_nodes=16, random_state=0).fit(
        counts[rule, "train"][:, None], splits["train"].targets
    )
    own = counts[rule, test]
    spread = "{:.0f} to {:.0f}".format(*np.percentile(own, [5, 95]))
    return {
        "shapes": own.mean(),
        "range": spread,
        "by_count": 100 * tree.score(own[:, None], splits[test].targets),
    }


accuracy = {
    rule: values
    for (rule,), values in classification.accuracies(rows, ["rule"]).items()
}
loss = dict(zip(rules, resampled_means(losses).T, strict=True))
summary = tabulate(
    rules,
    loss=np.column_stack(list(loss.values())),
    accuracy=np.column_stack([accuracy[r] for r in rules]),
)
summary = summary.join(pd.DataFrame(map(describe, rules))).assign(rmse=errors.mean(1))
tests = {
    f"fixed minus {rule}, in DINO loss,": loss["fixed"] - loss[rule]
    for rule in budget.RULES
}
for rule in budget.RULES:
    tests[f"{rule} minus fixed, in points,"] = accuracy[rule] - accuracy["fixed"]
    tests[f"{rule} minus shuffled, in points,"] = (
        accuracy[rule] - accuracy[f"{rule}, shuffled"]
    )
about = (
    facts(data, store)
    | recipe.settings
    | {"model": f"{model}, and {encoder} on {len(places):,} test images"}
)
about |= {"level": level, "seeds": len(seeds)}
run = Run(
    "budget", rows, summary, about, extra={"tests": verdicts.differences(tests)}
)
run.save()

show(summary)
if run.is_real:
    judge(run)
