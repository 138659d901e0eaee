# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # How many shapes does a person need?
#
# The authors showed 36 pictures to twelve people, who rated from 1 to 5 how confident they were of making out the
# object. This chapter builds such a survey for you to hand out, and analyses the files that come back.
#
# **The claims** (section 4.4) and **our rules**. *Clearly* means that the 95% interval leaves out zero.
#
# 1. Confidence rises with the level. This holds if the top level is clearly above the lowest, and no step is clearly
#    down.
# 2. Hard images need more shapes. This holds if easy images are clearly rated above hard ones, over the drawn levels.

# %% tags=["remove-input"]
import matplotlib.pyplot as plt
import pandas as pd

from haidbook.perception import opinion
from haidbook.shared import plots
from haidlib.study import published
from haidlib.study.results import Run, recorded


def show(summary):
    plots.show_verdict(
        opinion.confidence_rises(summary), "**Claim 1.** For these participants"
    )
    plots.show_verdict(
        opinion.hard_images_need_more(summary), "**Claim 2.** For these participants"
    )
    subsets = dict(list(summary.groupby("subset", sort=False)))
    curves = {name: subsets[name] for name in ("all", "easy", "hard")}
    title = f"Mean opinion scores of {summary['people'].max():.0f} participants"
    plots.plot_levels(curves, "mos", "Confidence (1 to 5), with 95% intervals", title)
    plt.show()
    plots.show_by_level(
        {name: plots.cells(rows, "mos", 2) for name, rows in subsets.items()}
    )


plots.use_theme()
record = recorded("perception")
show(record.summary) if record else plots.show_verdict(
    ("not run", "we have no participants"), "For both claims"
)

# %% tags=["remove-input"] mystnb={"image": {"alt": "The authors' mean opinion scores by level and difficulty"}}
theirs = {
    name: plots.as_curve(published.PERCEPTION[name])
    for name in ("all", "easy", "hard")
}
plots.plot_levels(
    theirs,
    "accuracy",
    "Confidence (1 to 5)",
    "The authors' data: near the photographs from 500 shapes",
)
plt.show()
plots.show_by_level(
    {
        f"The paper, {name}": pd.Series(row).map("{:.2f}".format)
        for name, row in published.PERCEPTION.items()
    }
)

# %% [markdown]
# These are the authors' data, from their table S5. They give no spread.
#
# ## How our survey departs from the paper
#
# - **Images rotate through the levels.** In the paper each image has one level, so a level's score also depends on
#   which six images it got. That may be why hard images score lower at 50 shapes than at 30. We make one form for each
#   level, and each participant gets one. `rotate = False` gives the paper's design.
# - **A measure picks the easy and hard images**, unless you name them. It is the size of a small JPEG copy: the least
#   cluttered images count as easy, and the most as hard. The authors judged by eye, so look at the choice below.
# - Intervals are over both people and images, by giving each of them random weights.
#
# ## The survey just built
#
# By default it is made of crops of ten pictures from scikit-image, to show the page.
# [Run a survey](../docs/survey.md) goes through it with your own images.

# %% tags=["parameters"]
data = "demo-photos"  # a name from `haid data`, any folder of images, or a store with its originals
levels = [30, 50, 100, 500, 1000]  # the originals are a further level
mode = "0"
effort = "primitive"
each = 3  # easy images at each level, and as many hard ones
easy = []  # file names; without them, a measure picks
hard = []
rotate = True
groups = {}  # optional questions, such as {"Do you draw?": ["often", "seldom"]}
folder = ""  # for the page, its key and the answers; by default in $HAID_HOME/surveys
build = True  # or only analyse the answers in the folder

# %% tags=["plan"]
from haidlib.study.costs import Plan
from haidlib.study.stores import Source

shown = [*sorted(set(levels)), "raster"]
count = each * len(shown)
source = Source(
    data, shown[:-1], mode, effort, images=0 if easy or hard else max(200, 4 * count)
)
plan = Plan([source] if build else [])

# %% mystnb={"image": {"alt": "One form of the survey: easy and hard images at each level"}}
from pathlib import Path

from haidbook.perception import design
from haidlib.home import home

place = Path(folder).expanduser()
if build:
    store = source.store()
    chosen = (
        design.by_name(store, {"easy": easy, "hard": hard}, count)
        if easy or hard
        else design.by_clutter(store, count)
    )
    survey = design.confidence_survey(store, chosen, shown, rotate)._replace(
        groups=groups
    )
    name = f"surveys/{Path(data).name}-{survey.name}"
    place = place if folder else home() / name
    survey.save(place)
    plots.show_text(
        f"The page and its key are in `{Path(folder).name or '$HAID_HOME/' + name}`."
    )
    plots.show_download(survey.page(), "survey.html", "Download the page, and try it")

    form = [picture.image for picture in survey.forms[0]]
    starts = range(0, len(form), len(shown))
    rows = {
        f"{'easy' if n < each else 'hard'} {n % each + 1}": form[at : at + len(shown)]
        for n, at in enumerate(starts)
    }
    plots.show_pictures(
        rows,
        list(map(plots.level_name, shown)),
        "The first form. A participant sees it shuffled",
    )

# %% [markdown]
# ## The answers so far
#
# Put the participants' files into the folder's `answers`, and run the notebook again.

# %% mystnb={"image": {"alt": "Mean opinion scores of the answers so far"}}
from haidbook.survey.answers import read_answers

answers = read_answers(place, design.SCALE)
if len(answers.table):
    summary = opinion.summarise(answers)
    ratings = answers.table.astype({"answer": int}).groupby(
        ["image", "difficulty", "level"], sort=False
    )["answer"]
    about = {
        "data": Path(data).name if build else place.name,
        "participants": answers.table["participant"].nunique(),
    }
    Run(
        "perception",
        ratings.agg(answers="size", mos="mean").reset_index(),
        summary,
        about,
    ).save()
    plots.show_text(" ".join(answers.notes))
    show(summary)
else:
    plots.show_text("There are none.")
