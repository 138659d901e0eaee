# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Can classifiers draw?
#
# Our other drawings all copy a photograph. In *Shared Visual Abstractions* (Tom White, 2019) there is none: a few
# strokes in a few inks are moved at random until ImageNet classifiers see a class. The paper reports that other
# networks see it too, at times more strongly than in any photograph, and that twelve people all picked the right word.
#
# **The claims and our rules.** The rules and the classes were fixed before the run. Each rule holds if the 95% interval
# of a percentage lies above 50 and that of its gain over the unoptimised prints above zero. It fails if the first lies
# below 50.
#
# 1. **Transfer.** Judges, which took no part in the drawing, have its class among their top five.
# 2. **Amplification.** The first judge scores it above most validation photographs of its class. The paper shows a
#    print that beats all of them, so we count those too.
# 3. **Another objective.** DINOv2, which never had labels, with a probe fitted on photographs, picks its class from
#    those of the photographs. That is a far smaller choice than the judges have.

# %% tags=["remove-input"]
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from haidlib import Drawing
from haidlib.study import plots
from haidlib.study.companions import verdicts
from haidlib.study.results import Run, recorded


def short(model):
    return model.rpartition("/")[2].partition(".")[0].removesuffix("_patch16_224")


def show_verdicts(run, setting):
    for number, rule in enumerate((verdicts.transfers, verdicts.amplifies, verdicts.crosses_objectives), 1):
        plots.show_verdict(run and rule(run.extra["tests"]), f"**Claim {number}.** {setting}")


def show_prints(run):
    prints = run.summary.query("optimised == 1 or seed == seed.min()")
    for start in range(0, len(names := prints["name"].unique()), 5):
        groups = prints[prints["name"].isin(names[start : start + 5])].groupby(["optimised", "seed"])
        pictures = {
            f"seed {seed}" if optimised else "unoptimised": [Drawing.from_svg(svg).render(256) for svg in rows["svg"]]
            for (optimised, seed), rows in groups
        }
        plots.show_pictures(pictures, names[start : start + 5], "Every print of these classes, failures included")


def show_top_five(run):
    charts = run.extra["top"].query("seed == seed.min()").groupby(["name", "judge"], sort=False)
    names, judges = (run.extra["top"][column].nunique() for column in ("name", "judge"))
    figure, axes = plt.subplots(names, judges, figsize=(3 * judges, 1.45 * names + 0.7), squeeze=False, sharex=True)
    for axis, ((name, judge), rows) in zip(axes.flat, charts, strict=True):
        axis.barh(range(5), 100 * rows["probability"], color=np.where(rows["is_right"], "#6c9", "#ccc"))
        for place, guess in enumerate(rows["guess"]):
            axis.text(2, place, guess, va="center", fontsize=9)
        axis.set(yticks=[], xlim=(0, 100), ylim=(4.6, -0.6))
        axis.set_title(f"{name}, by {short(judge)}", fontsize=10)
        axis.grid(False)
    figure.suptitle("The judges' top five for the first seed, with the intended class in green")
    figure.supxlabel("Probability (%)", fontsize=11)
    plt.show()


def show_ranks(run):
    table = run.summary.rename(columns={"name": "Class", "seed": "Seed"})
    before, after = (rows.set_index(["Class", "Seed"]) for _, rows in table.groupby("optimised"))
    columns = {f"Rank by {short(judge)}": judge for judge in run.about["judges"]}
    columns |= {"Photographs outscored (%)": "outscored", "The probe says": "probe"}
    both = {
        heading: [
            f"{new} ({old})" if pd.notna(new) and new != "" else ""
            for new, old in zip(after[name], before[name], strict=True)
        ]
        for heading, name in columns.items()
        if name in table
    }
    plots.show_table(pd.DataFrame(both, after.index).reset_index())
    plots.show_text("Ranks are among ImageNet's 1,000 classes. The brackets hold the result for the unoptimised print.")
    named = (after[run.about["judges"]] <= 5).any(axis=1).groupby("Class", sort=False).any()
    scores = run.rows["score"].groupby(run.rows["target"].map(dict(zip(table["target"], table["Class"], strict=True))))
    for name in named.index[~named]:
        own = f"Its own ensemble gives the best one about {np.exp(scores.max()[name]):.1%}."
        plots.show_text(f"**{name}** is a failure: no judge has it in the top five for any print. {own}")
    if "outscored" in after:
        plots.show_text(f"Prints that outscore every photograph: {(after['outscored'] == 100).sum()} of {len(after)}.")
    if "probe" in after:
        probe = "The probe chooses among {probed} classes, and gets {probe_accuracy:.1f}% of the photographs right."
        plots.show_text(probe.format(**run.about))


def show_amplification(run):
    if (scores := run.extra["photographs"]).empty:
        return plots.show_text("There are no photographs of these classes to compare with.")
    axis, random = plt.subplots(figsize=(8.5, 5.2))[1], np.random.default_rng(0)
    places = {name: place for place, name in enumerate(scores["name"].unique())}
    for offset, (kind, rows) in enumerate(scores.groupby("kind", sort=False)):
        x = rows["name"].map(places) + 0.25 * (offset - 1) + random.uniform(-0.07, 0.07, len(rows))
        style = {"s": 130, "marker": "*"} if kind == "prints" else {"s": 12, "alpha": 0.6}
        axis.scatter(x, 100 * rows["probability"].clip(lower=1e-5), label=kind, **style)
    axis.set_xticks(list(places.values()), list(places), rotation=30, ha="right")
    axis.set(yscale="log", ylabel=f"Probability of the class by {short(run.about['judges'][0])} (%)")
    axis.figure.legend(ncols=3, loc="outside lower center", frameon=False)
    medians = (100 * scores.groupby("kind", sort=False)["probability"].median()).items()
    axis.set_title("Medians: " + ", ".join(f"{kind} {value:.3g}%" for kind, value in medians))
    return plt.show()


plots.use_theme()
record = recorded("drawing")
show_verdicts(record, "In the recorded run")
asked = record and "people" in record.extra
of_people = verdicts.people_agree(record.extra["people"]) if asked else ("not run", "we have no participants")
plots.show_verdict(of_people, "**People pick the right word.** For this claim")

# %% tags=["remove-input"] mystnb={"image": {"alt": "The recorded prints of each class, and their unoptimised starts"}}
if record:
    show_prints(record)
    show_ranks(record)

# %% tags=["remove-input"] mystnb={"image": {"alt": "Bar charts of each judge's five likeliest classes for each print"}}
if record:
    show_top_five(record)

# %% [markdown]
# ## Beside photographs
#
# Each dot is a validation photograph, or its HAID drawing with as many shapes as a print has. Those may take any colour
# for each shape, but aim at the pixels and not at the class. Probabilities under 0.001% are drawn at that height.

# %% tags=["remove-input"] mystnb={"image": {"alt": "The class's probability for photographs, drawings and prints"}}
if record:
    show_amplification(record)
    about, rows = record.about, record.rows
    departures = [
        ("Drawn by", "six networks", f"{', '.join(map(short, about['ensemble']))}, at {about['size']} px"),
        ("Judged by", "seven others", ", ".join(map(short, about["judges"]))),
        ("Judged on", "a photograph of the ink print", "the rendered drawing; nothing was printed"),
        ("Prints", "ten that it shows", f"all {len(rows)}, of {about['shapes']} shapes in {about['inks']} inks"),
        ("Photographs", "ImageNet's 50 of a class", f"{about['validation']} of those, from {record.copy}"),
        (
            "Other training",
            "a commercial service",
            f"a probe among {about['probed']} classes, on {about['train']} images",
        ),
    ]
    plots.show_departures(departures, record.profile)
    plots.show_text(
        f"The searches scored {about['candidates']:,} candidates each, in {rows['seconds'].mean():.0f} seconds"
        f" on {rows['device'].iloc[0]}. At least {rows['in_networks'].min():.1%} of that was in the networks."
    )

# %% [markdown]
# The intervals are Student's, over the classes, since a class's prints may be alike. The search's settings were chosen
# on a starfish and a cello, with a ResNet-34 that is no judge. A judge never picks a print: each is its search's last
# step.
#
# ## The run just executed
#
# All that follows comes from the run that made this page. By default that is the `demo` profile, with seconds of search
# and crops of scikit-image's pictures as photographs: it shows that the code works, and supports no claim.
# [Draw a class of your own](../docs/companions.md) with the full search.

# %% tags=["parameters"]
classes = ["espresso", "tabby"]  # ImageNet's names or WordNet codes
ensemble = [  # timm's names
    "mobilenetv3_small_100.lamb_in1k",
    "mobilenetv3_large_100.ra_in1k",
    "efficientnet_b0.ra_in1k",
    "resnet18.a1_in1k",
]
judges = ["resnet50.a1_in1k", "convnext_tiny.fb_in1k", "vit_small_patch16_224.augreg_in21k_ft_in1k"]
seeds = [0, 1]
shapes = 20
inks = 3
steps = 700
size = 160
data = "demo-photos"  # photographs, in folders that have the classes' names or codes
folders = {"espresso": "coffee", "tabby": "chelsea"}  # where they have others
photographs = 50  # of each class to compare with, and as many for the probe
encoder = "facebook/dinov2-small"
folder = ""  # for the SVG files, the survey and its answers; by default in $HAID_HOME/prints

# %% tags=["plan"]
from functools import partial

from haidlib.datasets.sources import find
from haidlib.study.companions.classifiers import check_apart, classifier, label, labels
from haidlib.study.companions.prints import Search, as_drawings, improve
from haidlib.study.costs import Plan, Work
from haidlib.study.trials import grid, predictions, run_trials

wanted = {one.number: one for one in map(label, classes)}
names = {number: one.names[0] for number, one in wanted.items()}
if len(set(names.values())) < len(names):  # a crane is a bird and a machine
    names = {number: f"{one.names[0]} {one.wordnet}" for number, one in wanted.items()}
search, trials = Search(shapes, inks, steps, size=size), grid(target=wanted, seed=seeds)
candidates = 2 * search.pairs * steps * len(ensemble)
work = Work(partial(classifier, ensemble[-1]), size, 2 * search.pairs, 1, trains=False, images=candidates)
plan = Plan([], trials, lambda trial: work, [lambda: f"{data}: {len(find(data).samples):,} photographs"])

# %% [markdown]
# At each step, every network scores a batch of candidates around the drawing. Each is turned, scaled, shifted and lit
# at random, as a photograph of a print would be.

# %%
from pathlib import Path

from haidlib.datasets.sources import digest
from haidlib.home import home
from haidlib.study.companions.photographs import Photographs


def draw(ensemble, search, target, seed):
    found = improve(list(map(classifier, ensemble)), target, search, seed)
    return found._asdict() | {"score": round(found.scores[-10:].mean(), 3), "in_networks": round(found.in_networks, 3)}


check_apart(ensemble, judges)
photos = Photographs(data, wanted.values(), folders, photographs)
rows = run_trials(draw, trials, ensemble=ensemble, search=search).drop(columns=["ensemble", "search"]).round(3)
prints = pd.DataFrame(
    {"name": names[row.target], "target": row.target, "seed": row.seed, "optimised": optimised, "drawing": drawing}
    for row in rows.itertuples()
    for optimised, end in enumerate(("start", "end"))
    for drawing in as_drawings(predictions(row.trial)[end][None], search)
)
prints["svg"] = [drawing.to_svg() for drawing in prints["drawing"]]
finished = prints.query("optimised == 1")

name = f"prints/{digest(map(str.encode, finished['svg']))[:8]}"
place = Path(folder).expanduser() if folder else home() / name
place.mkdir(parents=True, exist_ok=True)
for row in finished.itertuples():
    row.drawing.save(place / f"{row.name}-{row.seed}-{digest([row.svg.encode()])[:6]}.svg")
plots.show_text(f"The SVG files are in `{Path(folder).name or '$HAID_HOME/' + name}`.")

# %%
from PIL import Image

images, top = [Image.fromarray(drawing.render(384)) for drawing in prints["drawing"]], []
for judge in judges[::-1]:
    seen = classifier(judge).probabilities(images)
    prints["probability"] = seen[np.arange(len(prints)), prints["target"]]  # the first judge's stays
    prints[judge] = (seen >= prints[["probability"]].to_numpy()).sum(1)
    for index, row in finished.iterrows():
        best = np.argsort(-seen[index])[:5]
        top += [
            (row["name"], row.seed, judge, labels()[n].names[0], seen[index, n], int(n == row.target)) for n in best
        ]
top = pd.DataFrame(top, columns=["name", "seed", "judge", "guess", "probability", "is_right"])
top = top.sort_values(["name", "judge"], key=lambda column: column.map([*names.values(), *judges].index), kind="stable")

# %%
from haidlib import fit
from haidlib.study.embedding import fitted_probe, vectors

scores, checked = [], {}
for target, files in photos.validation.items():
    originals = photos.opened(files)
    drawn = [Image.fromarray(fit(image, shapes, effort="primitive").render()) for image in originals]
    kinds = {"photographs": originals, f"their {shapes}-shape drawings": drawn}
    values = {kind: classifier(judges[0]).probabilities(some)[:, target] for kind, some in kinds.items()}
    own = prints["target"] == target
    prints.loc[own, "outscored"] = [
        100 * (values["photographs"] < one).sum() // len(files) for one in prints["probability"][own]
    ]
    values["prints"] = prints[own].query("optimised == 1")["probability"]
    scores += [(names[target], kind, value) for kind, some in values.items() for value in some]

if len(photos.training) > 1 and photos.validation:
    features = vectors((image for files in photos.training.values() for image in photos.opened(files)), encoder)
    probe = fitted_probe(features, [name for name, files in photos.training.items() for _ in files])
    right = [
        photos.targets.get(folder) == target
        for target, files in photos.validation.items()
        for folder in probe.predict(vectors(photos.opened(files), encoder))
    ]
    checked = {"probe_accuracy": 100 * np.mean(right)}
    said = pd.Series(probe.predict(vectors(images, encoder)))[prints["target"].isin(photos.validation)]
    prints["probe"] = said.map(lambda folder: names.get(photos.targets.get(folder), photos.title(folder)))

# %% mystnb={"image": {"alt": "The prints of the run just executed, and what the judges make of them"}}
from haidlib.study.beyond.verdicts import differences

percentages = {verdicts.TOP_FIVE: 100 * (prints[judges] <= 5).mean(axis=1), verdicts.RANK: prints.get("outscored")}
if "probe" in prints:
    percentages[verdicts.PROBE] = 100.0 * (prints["probe"] == prints["name"]).where(prints["probe"].notna()).astype(
        float
    )
tests = differences({})
for what, values in percentages.items():
    by_class = prints.assign(value=values).astype({"value": float}).pivot_table("value", "name", "optimised")
    if len(by_class) > 1:
        tests = pd.concat([tests, verdicts.percentage_tests(what, by_class.to_numpy())])

about = {"data": Path(data).name, "digest": photos.digest, "ensemble": ensemble, "judges": judges} | search._asdict()
about |= {"candidates": candidates, "validation": max(map(len, photos.validation.values()), default=0)}
about |= {"probed": len(photos.training), "train": sum(map(len, photos.training.values()))}
about |= {"scale": f"{len(finished)} prints of {len(names)} classes"} | checked
extra = {
    "tests": tests,
    "top": top,
    "photographs": pd.DataFrame(scores, columns=["name", "kind", "probability"]),
}
run = Run("drawing", rows, prints.drop(columns="drawing"), about, extra=extra)
run.save()

for show in show_prints, show_ranks, show_top_five, show_amplification:
    show(run)
if run.is_real:
    show_verdicts(run, "In this run")

# %% [markdown]
# ## Ask people
#
# The paper's survey shows a class's prints side by side, and offers the words of all classes. It is
# [handed out and collected](../docs/survey.md) like the perception survey. Its claim holds if people clearly beat
# chance.

# %%
from haidlib.study.survey import choice
from haidlib.study.survey.answers import read_answers

if len(names) > 1:
    survey = choice.choice_survey(
        {name: [one.render(320) for one in own] for name, own in finished.groupby("name")["drawing"]}
    )
    survey.save(place / f"survey-{survey.name}")
    plots.show_download(survey.page(), "survey.html", "Download the page, and try it")
    answers = read_answers(place / f"survey-{survey.name}", survey.choices)
    plots.show_text(" ".join(answers.notes) if len(answers.table) else "There are no answers so far.")
    if len(answers.table):
        run.extra["people"] = people = choice.summarise(answers, len(names))
        run.save()
        plots.show_by_level({"Right answers (%)": plots.cells(people, "right")}, "Class")
        plots.show_verdict(verdicts.people_agree(people), "For these participants")
