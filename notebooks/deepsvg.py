# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Why does DeepSVG draw squiggles?
#
# *DeepSVG* (Carlier and others, NeurIPS 2020) encodes an icon with one transformer over each path's commands and
# another over the paths, and decodes it in one pass. Published notes on using it report a puzzle: trained on nothing
# but 1,000 copies each of a circle, a square and a star, it draws all three squiggly. We build a small model of that
# kind on [our tensors](../docs/vector.md), look for the cause, and then try it on icons that it has not seen.
#
# **Our questions and rules**, fixed before the run. *Clearly* means that the 95% interval leaves out zero.
#
# 1. Can the three shapes be exact? This holds if, without the five suspects below, no line strays over 1 pixel of 256
#    in any seed. As a control, with all of them the square's or the star's must.
# 2. Is the model's reconstruction of an unseen icon clearly closer than the nearest training icon?
# 3. Do coordinates as numbers clearly beat DeepSVG's bins on those icons?

# %% tags=["remove-input"]
import pandas as pd

from haidlib.study import plots
from haidlib.study.companions import verdicts
from haidlib.study.companions.showing import rendered, show_animation
from haidlib.study.results import Run, recorded


def show_verdicts(run, setting):
    plots.show_verdict(run and verdicts.exact_shapes(run.extra["ablation"]), f"**Question 1.** {setting}")
    plots.show_verdict(run and verdicts.beats_copying(run.extra["tests"]), f"**Question 2.** {setting}")
    plots.show_verdict(run and verdicts.beats_bins(run.extra["tests"]), f"**Question 3.** {setting}")


def show_ablation(run):
    table = run.extra["ablation"]
    worst = table.pivot_table("worst", "suspects", "shape", "max", sort=False)
    plots.show_table(worst.round(2).add_suffix(" (px)").rename_axis(columns=None).reset_index(names="Suspects"))
    if len(less := worst[worst.index.str.startswith("all but")].max(axis=1)):
        alone = worst[worst.index.str.fullmatch(r"only (?!.* and ).*")].max(axis=1)
        plots.show_text(
            f"Of the recipes that lack one suspect, *{less.idxmin()}* does best, with {less.min():.1f} pixels. Of"
            f" those with just one, *{alone.idxmax()}* does worst, with {alone.max():.1f}."
        )
    first = table[table["seed"] == table["seed"].iloc[0]]
    first = first[first["suspects"].isin(["all", "only augmentation and bins", "only loose fit", "none"])]
    pictures = {shape: list(map(rendered, rows["svg"])) for shape, rows in first.groupby("shape", sort=False)}
    plots.show_pictures(pictures, first["suspects"].unique(), "What the model draws, by the suspects in its recipe")


def show_icons(run):
    columns = {
        "Mean distance (px)": plots.cells(run.summary, "mean"),
        "Worst place (px)": plots.cells(run.summary, "worst"),
    }
    plots.show_by_level(columns, "On unseen icons")
    examples = run.extra["examples"]
    pictures = {name: list(map(rendered, rows["svg"])) for name, rows in examples.groupby("by", sort=False)}
    plots.show_pictures(pictures, examples["name"][: len(pictures["original"])], "Reconstructions, from a code alone")


plots.use_theme()
record = recorded("deepsvg")
show_verdicts(record, "In the recorded run")

# %% [markdown]
# ## A circle, a square and a star
#
# Five things in DeepSVG's paper and released code could bend a line:
#
# - **Augmentation.** Its code scales each icon by 0.6 to 0.8 and moves it by up to 27 pixels, so the copies differ.
# - **Bins.** Each coordinate is a separate choice among whole pixels, whose loss is blind to how near a miss is.
# - **A loose fit.** Simplifying moves the curves before training, and subdivides them. Ours here may move them by 3.4
#   pixels, which bends the circle without any model.
# - **Sampling.** The code is drawn at random around the encoder's.
# - **Dropout**, of 0.1.
#
# The table gives the Hausdorff distance from the true shape: the farthest that a line strays, in the worst seed. The
# shapes are scored at 0.7 of their size, the middle of the augmentation's range.

# %% tags=["remove-input"] mystnb={"image": {"alt": "The recorded circle, square and star under four recipes"}}
if record:
    show_ablation(record)
    plots.show_text("Each model has {toy_epochs} epochs on 3,000 copies, and {seeds} seeds.".format(**record.about))

# %% [markdown]
# In the recorded run, no suspect alone makes a square squiggly. It takes augmentation together with another, such as
# bins. Our reading is that once the copies differ, each coordinate must be worked out from the code and gets an error
# of its own, so the corners no longer agree. The loose fit adds a bent circle, which no training can undo.
#
# This is our small model under DeepSVG's settings. We have not run DeepSVG itself, and the notes trained it for about
# 500 epochs.
#
# ## Icons that it has not seen
#
# Icons whose names start with the same word are a family, and stay in one split. That keeps most near copies together,
# though parts such as a frame recur everywhere. The mean distance is the Chamfer distance between the lines, in pixels
# of 256. Each test family counts once. The six examples are our own.

# %% tags=["remove-input"] mystnb={"image": {"alt": "Six icons, and their recorded reconstructions by both models"}}
if record:
    show_icons(record)
    plots.show_scale(record, {"Both models": record.about}, "families")
    plots.show_text(
        "The test icons are of {families} families. Left out of the data: {left_out}.".format(**record.about)
    )

# %% [markdown]
# A straight walk from one icon's code to another's gives an animation. Paths and commands come and go in jumps.

# %% tags=["remove-input"] mystnb={"image": {"alt": "An animation in which a house turns into an envelope, and back"}}
if record:
    show_animation(record.extra["frames"]["svg"])

# %% [markdown]
# DeepSVG is twice as wide and four times as deep, and learnt from 100,000 icons. Ours embeds coordinates linearly in
# both models, and joins tokens by a learnt sum where DeepSVG takes their mean. The recipe was chosen by a few short
# runs on the validation icons, with numbers.
#
# ## The run just executed
#
# All that follows comes from the run that made this page. By default that is the `demo` profile, with seconds of
# training on the letters of three fonts: it shows that the code works, and supports no claim.
# [Rerun it](../docs/study.md) with `haid run --profile cpu deepsvg`.

# %% tags=["parameters"]
data = "demo"  # "tabler", a font, or a folder of SVG files or fonts
examples = []  # SVG files to reconstruct. The animation joins the first two
paths = 8  # the most in an icon
commands = 16  # the most in a path
heads = ["numbers", "bins"]
seeds = [0, 1]
width = 128
depth = 1
epochs = 80
learning_rate = 0.002
full_ablation = True  # or only the recipes with all suspects and with none
toy_epochs = 20

# %% tags=["plan"]
from functools import partial

import torch

from haidlib.datasets.sources import files
from haidlib.study.companions.autoencoder import Autoencoder, Design, decoded, encoded, trained
from haidlib.study.costs import Plan, Work
from haidlib.study.parameters import check_name
from haidlib.study.trials import by_seed, grid, keep_weights, predictions, run_trials, weights

SUSPECTS = "augmentation", "bins", "loose fit", "sampling", "dropout"
recipes = {"all": SUSPECTS}
if full_ablation:
    recipes |= {f"all but {one}": tuple(other for other in SUSPECTS if other != one) for one in SUSPECTS}
    recipes |= {f"only {' and '.join(some)}": some for some in [SUSPECTS[:2], *zip(SUSPECTS)]}
recipes["none"] = ()
toy_trials, icon_trials = grid(suspects=recipes, seed=seeds), grid(head=heads, seed=seeds)
for head in heads:
    check_name("head", head, ["numbers", "bins"])
design = Design(width, depth, zoom=(0.8, 1.05), shift=12, epochs=epochs, learning_rate=learning_rate)


def rehearse(model, images):
    """The loss on as many icons, each of four paths of four curves."""
    names = torch.full((len(images), paths, commands + 2), 5, device=images.device)
    names[..., :5], flags = 3, torch.arange(paths, device=images.device).expand(len(images), -1) < 4
    return model(names, images.new_ones(*names.shape, 6), flags, flags.long())


def work(trial):
    own = design._replace(bins=trial["head"] == "bins") if "head" in trial else Design(64, 1, epochs=toy_epochs)
    return Work(partial(Autoencoder, paths, commands, own), 8, 60, own.epochs, images=4000, loss=rehearse)


def found():
    return "letters of three fonts" if data == "demo" else f"{data}: {len(files(data, 'svg|ttf|otf')):,} files"


plan = Plan([], toy_trials + icon_trials, work, [found])

# %%
import math

import numpy as np

from haidlib import vector
from haidlib.study.companions import icons


def outlined(elements):
    pen = 'fill="none" stroke="black" stroke-linecap="round" stroke-linejoin="round"'
    return vector.read_svg(f'<svg viewBox="0 0 24 24" {pen}>{elements}</svg>').boxed()


tips = [(12 + r * math.sin(n * math.pi / 5), 12 - r * math.cos(n * math.pi / 5)) for n, r in enumerate([11, 4.2] * 5)]
SHAPES = {
    "circle": outlined('<circle cx="12" cy="12" r="11"/>'),
    "square": outlined('<rect x="2" y="2" width="20" height="20"/>'),
    "star": outlined(f'<polygon points="{" ".join(f"{x},{y}" for x, y in tips)}"/>'),
}
collection = icons.read_icons(data, paths, commands)
own_examples = [icons.prepared(vector.read_svg(file), paths, commands) for file in examples]
if len(examples) == 1:
    raise ValueError("the animation takes two examples")


def three_shapes(suspects, present, seed, epochs):
    """Train on 1,000 copies of each, and reconstruct each at the middle of the augmentation's range."""
    fit = {"tolerance": 3.4, "relative": 1, "longest": 80} if "loose fit" in present else {"longest": math.inf}
    given = [vector.normalise(shape, **fit) for shape in SHAPES.values()]
    longest = max(vector.to_tensors(shape).commands.shape[1] - 2 for shape in given)
    whole, smaller = (
        icons.stacked(vector.to_tensors(icons.zoomed(shape, zoom), 1, longest) for shape in given) for zoom in (1, 0.7)
    )
    own = Design(64, 1, "bins" in present, 0.1 * ("dropout" in present), "sampling" in present, (0.7, 0.7), 0, epochs)
    own = own._replace(zoom=(0.6, 0.8), shift=26.7) if "augmentation" in present else own
    model, loss = trained(whole.chosen(np.arange(3000) % 3), own)
    return {"loss": round(loss, 4)} | decoded(model, encoded(model, smaller))._asdict()


toys = run_trials(three_shapes, [one | {"present": recipes[one["suspects"]]} for one in toy_trials], epochs=toy_epochs)
ablation = pd.DataFrame(
    {"suspects": row.suspects, "seed": row.seed, "shape": name, "svg": drawn.to_svg()}
    | vector.distances(icons.zoomed(SHAPES[name], 0.7), drawn)._asdict()
    for row in toys.itertuples()
    for name, drawn in zip(SHAPES, icons.Stack(**predictions(row.trial)).graphics(3), strict=True)
)

# %%
from haidlib.study.hardware import device


def errors(originals, others):
    return np.array(list(map(vector.distances, originals, others)))


def autoencode(training, test, design, head, seed):
    model, loss = trained(training, design._replace(bins=head == "bins"))
    keep_weights(model.state_dict())
    found = errors(test.graphics(), decoded(model, encoded(model, test)).graphics())
    row = {"loss": round(loss, 4), "parameters": sum(map(torch.numel, model.parameters()))}
    return row | {"distance": round(found[:, 0].mean(), 3), "errors": found}


training, test = (collection.stack.chosen(collection.splits == split) for split in ("train", "test"))
learnt = run_trials(autoencode, icon_trials, training=training, test=test, design=design)
models = {head: Autoencoder(paths, commands, design._replace(bins=head == "bins")).to(device()) for head in heads}
for head, trials in by_seed(learnt, "head").items():
    models[head].load_state_dict(weights(trials[0]))

# %%
OURS = {
    "house": '<path d="M4 11L12 4l8 7v9H4z"/><path d="M10 20v-5h4v5"/>',
    "envelope": '<rect x="3" y="6" width="18" height="12"/><path d="M3 6l9 7 9-7"/>',
    "lens": '<circle cx="10" cy="10" r="6"/><path d="M14.5 14.5L21 21"/>',
    "arrow": '<path d="M4 18L19 6"/><path d="M11 5l8 1-1 8"/>',
    "face": '<circle cx="12" cy="12" r="9"/><path d="M9 8v3M15 8v3M7 14c2 4 8 4 10 0"/>',
    "boat": '<path d="M3 16h18l-4 4H7z"/><path d="M11 16V3c5 2 7 6 7 10h-7"/>',
}
if examples:
    names, shown = [file.rpartition("/")[2] for file in examples], icons.stacked(own_examples)
elif (test.fill[test.visibility] > 0).mean() > 0.5 or paths < 4 or commands < 6:  # ours are unlike its data
    places = [place for split in ("train", "test") for place in np.flatnonzero(collection.splits == split)[:3]]
    names = [f"{collection.names[place]}\n({collection.splits[place]})" for place in places]
    shown = collection.stack.chosen(places)
else:
    names, shown = list(OURS), icons.stacked(icons.prepared(outlined(one), paths, commands) for one in OURS.values())
versions = {"original": shown} | {head: decoded(model, encoded(model, shown)) for head, model in models.items()}
pictures = [
    (by, name, one.to_svg())
    for by, stack in versions.items()
    for name, one in zip(names, stack.graphics(), strict=True)
]
first, second = encoded(models[heads[0]], shown.chosen([0, min(1, len(names) - 1)]))
walk = torch.lerp(first, second, torch.linspace(0, 1, 24, device=device())[:, None])
frames = [graphic.to_svg() for graphic in decoded(models[heads[0]], walk).graphics()]

# %% mystnb={"image": {"alt": "The three shapes, and reconstructions, in the run just executed"}}
from pathlib import Path

from haidlib.study.beyond.verdicts import differences
from haidlib.study.intervals import resampled_means, tabulate

scored = {head: [predictions(trial)["errors"] for trial in trials] for head, trials in by_seed(learnt, "head").items()}
scored["the nearest training icon"] = [
    errors(test.graphics(), icons.nearest(test.graphics(), training.graphics()))
] * len(seeds)
families = collection.families[collection.splits == "test"]
by_family = np.array([[pd.DataFrame(one).groupby(families).mean() for one in own] for own in scored.values()])
mean, worst = resampled_means(by_family[..., 0]), resampled_means(by_family[..., 1])
by = dict(zip(scored, mean.T, strict=True))
rivals = {verdicts.OVER_COPY: "the nearest training icon", verdicts.OVER_BINS: "bins"}
tests = {name: by[rival] - by["numbers"] for name, rival in rivals.items() if {rival, "numbers"} <= set(by)}

about = {"data": Path(data).name, "digest": collection.digest, "size": 256, "epochs": epochs, "seeds": len(seeds)}
about |= {split: int((collection.splits == split).sum()) for split in ("train", "val", "test")}
about |= {"model": f"four transformers, {width} wide and {depth} deep", "toy_epochs": toy_epochs}
about["families"] = len(set(families))
about |= {"left_out": "; ".join(f"{cause}, {count:,}" for cause, count in collection.left_out.items()) or "nothing"}
about |= {"scale": f"{len(collection.names):,} icons, {epochs} epochs"}
extra = {"tests": differences(tests), "ablation": ablation, "frames": pd.DataFrame({"svg": frames})}
extra["examples"] = pd.DataFrame(pictures, columns=["by", "name", "svg"])
rows = pd.concat([toys.drop(columns="present"), learnt.drop(columns=["training", "test", "design"])])
run = Run("deepsvg", rows, tabulate(list(scored), mean=mean, worst=worst), about, extra=extra)
run.save()

show_ablation(run)
show_icons(run)
if run.is_real:
    show_verdicts(run, "In this run")

# %% mystnb={"image": {"alt": "An animation between two icons, from the run just executed"}}
show_animation(frames)
