# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Do networks see the similarities that people see?
#
# People can say how unlike two pictures are. Multidimensional scaling turns those judgements into a space, with a point
# for each picture. The post *A Similarity Space for Shapes (Part 2)* compares such spaces with pixels, a pretrained
# network and rated features, by how well their distances rank the pairs: Kendall's tau. Its drawings are unpublished,
# so we use 92 photographs of objects that 16 people arranged (Mur and others, 2013; Kriegeskorte and others, 2008).
#
# **The claims and our rules**, fixed before the run. *Clearly* means that the 95% interval leaves out zero.
#
# 1. A space of two dimensions clearly beats the best network.
# 2. Every network clearly beats pixels.
# 3. Five dimensions are enough: the interval of what ten add lies below 0.02. As a control, two clearly beat one.
# 4. A space of five dimensions clearly beats rated features.

# %% tags=["remove-input"]
import matplotlib.pyplot as plt
import pandas as pd

from haidlib.study import plots
from haidlib.study.claims import drawings
from haidlib.study.companions import verdicts
from haidlib.study.companions.spaces import METRICS
from haidlib.study.results import Run, recorded

CEILING = "the noise ceiling"


def show_verdicts(run, setting):
    for number, rule in enumerate(verdicts.SIMILARITY.values(), 1):
        plots.show_verdict(run and rule(run.extra["tests"]), f"**Claim {number}.** {setting}")


def show_competitors(run):
    spaces = drawings(run.summary)  # the rows whose level is a number
    others, best = run.summary.drop(spaces.index), spaces.loc[spaces["tau"].idxmax()]
    title = f"Spaces reach a tau of {best.tau:.2f}, with {best.level} dimensions"
    axis = plots.plot_levels({"similarity spaces": spaces}, "tau", "Kendall's tau, with 95% intervals", title)
    for number, row in enumerate(others.itertuples(), 1):
        style = {"color": "0.3", "linestyle": "--"} if row.level == CEILING else {"color": f"C{number}"}
        axis.axhline(row.tau, label=row.level, **style)
    axis.set(xlabel="Dimensions", ylim=(min(0, others["tau"].min()), None))
    axis.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, fontsize=9)
    plt.show()

    rows = run.rows.dropna(subset="Euclidean").groupby("level", sort=False)
    columns = {"Tau, as chosen": plots.cells(run.summary, "tau", 2)}
    for metric in METRICS:
        unweighted, weighted = (rows[name].mean().map("{:.2f}".format) for name in (metric, f"{metric}, weighted"))
        columns[f"{metric.capitalize()} (weighted)"] = unweighted + " (" + weighted + ")"
    plots.show_by_level(columns, "Competitor", lambda level: level if isinstance(level, str) else f"{level}-D space")
    blocks = ", ".join(f"{size:.0f}" for size in rows.get_group("pixels")["setting"])
    plots.show_text(f"The pixels' blocks, as chosen in each split, have a side of {blocks}.")


def show_levels(run, judged=True):
    curves = dict(list(run.extra["levels"].groupby("model", sort=False)))
    title = "How well a network's distances between drawings follow the judgements"
    plots.plot_levels(curves, "tau", "Kendall's tau, with 95% intervals", title)
    plt.show()
    for name, rows in curves.items() if judged else ():
        plots.show_verdict(verdicts.enough_shapes(rows), f"For {name}")


plots.use_theme()
record = recorded("similarity")
show_verdicts(record, "On real data")

# %% tags=["remove-input"] mystnb={"image": {"alt": "Kendall's tau of the recorded spaces, beside the baselines"}}
if record:
    show_competitors(record)
    plots.show_text(f"The data are {record.about['scale']}, from {record.copy}.")

# %% [markdown]
# The post scores its spaces on the judgements that they were fitted to. We do not:
#
# - **People** are split in half. All fitting uses one half's mean, and all scoring the other's. The dashed line is the
#   noise ceiling: how well the first half's own judgements do. A space can pass it a little, by smoothing their noise.
# - **Images** are split in half too. Weights, the distance and the block size come from one half, and the pairs of the
#   other are scored. A space needs the fitted people's judgements of all images, so unlike the baselines it cannot
#   place a new one.
# - Each figure is the mean of the four ways to pair those halves. Intervals resample the scored people and images, and
#   leave out the noise of fitting.
#
# We use tau-a, in which a tie is neither right nor wrong; tau-b would favour the categories, which have few different
# distances. That choice came after a run with tau-b, whose verdicts were the same. *Pixels* is the darkest grey in each
# block, for every size of block. Weights are by least squares, and none is negative. The categories, such as animate or
# face, are the data set's own labels, and are no ratings.
#
# ## At how many shapes?
#
# Now each network sees our drawings in place of the photographs, with plain Euclidean distances. A level does as well
# as the originals if, from there on, the interval of their lead lies below 0.02. As a control, they must clearly beat
# the lowest level. It fails if at the top level that interval lies above 0.02.

# %% tags=["remove-input"] mystnb={"image": {"alt": "Each network's recorded tau by the number of shapes"}}
if record:
    show_levels(record)

# %% [markdown]
# ## The run just executed
#
# All that follows comes from the run that made this page. By default that is the `demo` profile, which is **a check of
# the method** and involves no people. Ellipses differ in width and height, their "judgements" are noisy copies of the
# distances in those two, and a space must find them again. [Use your own judgements](../docs/companions.md).

# %% tags=["parameters"]
data = "demo-planted"  # "objects92", or a folder of images
judgements = ""  # a CSV file, or a folder with one for each person; by default the data's judgements(.csv)
features = ""  # rated features; by default any `features.csv` in the data
categories = ""  # likewise
dimensions = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
encoders = ["facebook/dinov2-small", "microsoft/resnet-50"]
side = 175  # the images' size for the pixel baseline
levels = [10, 30, 50, 100, 500, 1000]
mode = "0"
effort = "primitive"
draws = 1000  # resamples, at most 2,000

# %% tags=["plan"]
from pathlib import Path

from haidlib.datasets.sources import image_folder
from haidlib.study import embedding
from haidlib.study.costs import Plan
from haidlib.study.stores import Source, facts
from haidlib.study.trials import grid, predictions, run_trials

levels, dimensions = [*sorted(set(levels)), "raster"], sorted(set(dimensions))
source, looks = Source(data, levels[:-1], mode, effort), grid(encoder=encoders, level=levels)
plan = Plan([source], looks, embedding.work)

# %%
from haidlib.datasets.sources import digest
from haidlib.study.companions import spaces
from haidlib.study.companions.judgements import extreme_pairs, read_features, read_judgements


def table_of(given, *usual):
    there = (image_folder(data) / name for name in usual)
    return Path(given).expanduser() if given else next((path for path in there if path.exists()), None)


store = source.store()
names = [sample.path for sample in store.samples(store.rows(None))]
if not (judged := table_of(judgements, "judgements", "judgements.csv")):
    raise ValueError(f"{data} holds no judgements.csv; name the file with `-p judgements FILE`")
people = read_judgements(judged, names)
plots.show_text("Larger values are read as less alike. If these two columns look swapped, the file holds similarities.")
plots.show_table(extreme_pairs(people, names))
tables = {"rated features": table_of(features, "features.csv"), "categories": table_of(categories, "categories.csv")}
tables = {name: read_features(path, names) for name, path in tables.items() if path}
ways = spaces.splits(len(people), len(names))
if len(people) == 1:
    plots.show_text("With one matrix there is no noise ceiling, and the spaces are scored on what they were fitted to.")

# %%
from haidlib.datasets import HAID


def look(dataset, encoder, level):
    return {"activations": embedding.activations(map(dataset.image, range(len(dataset))), encoder).numpy()}


def compete(level, settings, people, split, way):
    if not settings:
        settings = {level: spaces.space(people[split.people].mean(0), level)}
    return spaces.compete(settings, people, split)


looked = run_trials(look, [trial | {"dataset": HAID(store, trial["level"], None)} for trial in looks])
seen = {(row.encoder, row.level): predictions(row.trial)["activations"] for row in looked.itertuples()}
originals = [image.resize((side, side)) for image, _ in HAID(store, "raster", None)]
competitors = {"pixels": spaces.block_minima(originals)} | {name: {0: seen[name, "raster"]} for name in encoders}
competitors |= {name: {0: values} for name, values in tables.items()} | dict.fromkeys(dimensions)
trials = [
    {"level": name, "way": number, "settings": settings, "split": split}
    for name, settings in competitors.items()
    for number, split in enumerate(ways)
]
rows = run_trials(compete, trials, people=people).drop(columns=["settings", "split", "people"])

# %%
import numpy as np

from haidlib.study.intervals import tabulate

groups = rows.groupby("level", sort=False)["trial"]
predicted = {name: [predictions(trial)["distances"] for trial in own] for name, own in groups}
if len(people) > 1:
    predicted[CEILING] = [spaces.among(people[way.people].mean(0), way.scored_images) for way in ways]
plain = {
    key: [spaces.distances(values[way.scored_images], "Euclidean") for way in ways] for key, values in seen.items()
}
taus = spaces.resampled_taus(predicted | plain, people, ways, draws)
summary = tabulate(list(predicted), tau=np.column_stack([taus[name] for name in predicted]))
curves = {name: np.column_stack([taus[name, level] for level in levels]) for name in encoders}
by_level = pd.concat(
    tabulate(levels, tau=tau, gap=tau[:, -1:] - tau).assign(model=name) for name, tau in curves.items()
)

networks = [taus[name] for name in encoders]
tests = {verdicts.NETWORK: np.min(networks, 0) - taus["pixels"]}
if len(people) > 1 and {1, 2, 5, 10} <= set(dimensions):
    tests |= {
        verdicts.SPACE: taus[2] - np.max(networks, 0),
        verdicts.FLAT: taus[10] - taus[5],
        "control": taus[2] - taus[1],
    }
    tests |= {verdicts.RATED: taus[5] - taus["rated features"]} if "rated features" in taus else {}

# %% mystnb={"image": {"alt": "Kendall's tau by dimension and by level in the run just executed"}}
from haidlib.study.beyond.verdicts import differences

about = facts(data, store) | {"judgements": digest([people.round(9).tobytes()]), "draws": draws, "side": side}
about["scale"] = f"{len(names)} images and {len(people)} matrices of judgements"
extra = {"tests": differences(tests), "levels": by_level}
run = Run("similarity", pd.concat([rows, looked.drop(columns="dataset")]), summary, about, extra=extra)
run.save()

show_competitors(run)
show_levels(run, run.is_real)
if run.is_real:
    show_verdicts(run, "In this run")

# %% mystnb={"image": {"alt": "The images at their places in the space of two dimensions"}}
from matplotlib.offsetbox import AnnotationBbox, OffsetImage
from scipy.spatial import procrustes

points, title = spaces.space(people.mean(0), 2), "The space of two dimensions, from all judgements"
if data == "demo-planted":
    _, points, unexplained = procrustes(tables["rated features"], points)
    title = f"The space recovers {100 * (1 - unexplained):.1f}% of the planted configuration's variance"
axis = plt.subplots(figsize=(7.5, 6.5))[1]
axis.scatter(*points.T)
for point, image in zip(points, originals, strict=True):
    axis.add_artist(AnnotationBbox(OffsetImage(image, zoom=26 / side), point, frameon=False))
axis.set(title=title, xlabel="First dimension", ylabel="Second dimension", aspect="equal", xticks=[], yticks=[])
plt.show()
