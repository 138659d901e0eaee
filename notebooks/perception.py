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
# For the paper's section 4.4, the authors showed 36 pictures to twelve people, who rated from 1 to 5 how confident they
# were of making out the object. We have not asked anyone ourselves. This chapter builds such a survey for you to hand
# out, and analyses the files that come back.

# %% tags=["remove-input"]
from haidbook.perception import chapter, figures
from haidbook.shared.page import Page

page = Page(chapter.CHAPTER)

# %% [markdown]
# ## Method
#
# Each picture is a drawing at some *level*, which is its number of shapes, or a photograph, which we call the level
# *raster*. Half of the images count as easy to make out, and half as hard. By default they are crops of four pictures
# from scikit-image, which only show what the page is like. [Running a survey](../docs/survey.md) goes through it with
# your own images.

# %% tags=["parameters"]
data = "demo-photos"  # a name from `haid data`, a folder, or a store
levels = [30, 50, 100, 500, 1000]  # the photographs are a further level
mode = "0"  # the kinds of shape; 0 mixes them
effort = "primitive"  # draw as well as Primitive, the authors' tool
each = 3  # easy images at each level, and as many hard ones
easy = []  # file names; without them, a measure picks
hard = []
rotate = True
groups = {}  # optional questions, such as {"Do you draw?": ["often", "seldom"]}
folder = ""  # for the page, key and answers; by default in $HAID_HOME/surveys
build = True  # or only analyse the answers in the folder

# %% [markdown]
# ### The images
#
# Unless you name the easy and the hard images, we draw a seeded sample and let a measure pick from it.
# [`by_clutter`](../haidbook/perception/design.py) takes the size of a small JPEG copy: the least cluttered images count
# as easy, and the most cluttered as hard. The authors judged by eye, so look at the choice below.

# %% tags=["plan"]
from haidlib.study.stores import Source

shown = [*sorted(set(levels)), "raster"]
count = each * len(shown)  # of easy images, and of hard ones
sample = 0 if easy or hard else max(200, 4 * count)  # 0 takes all images
source = Source(data, shown[:-1], mode, effort, images=sample)

# %% tags=["plan", "remove-cell"]
from haidlib.study.costs import Plan

plan = Plan([source] if build else [])

# %%
from haidbook.perception import design

if build:
    store = source.store()
    if easy or hard:
        chosen = design.by_name(store, {"easy": easy, "hard": hard}, count)
    else:
        classes = design.DEMO_OBJECTS if data == "demo-photos" else ()
        chosen = design.by_clutter(store, count, classes)

# %% [markdown]
# ### The question

# %%
instructions = (
    "Rate how clearly you see what each picture shows."
    " There is no need to know what a thing is called."
)
question = "How confident are you that you can make out the object or objects?"
choices = {
    "1": "1: I cannot make out any object",
    "2": "2: Slightly confident",
    "3": "3: Fairly confident",
    "4": "4: Very confident",
    "5": "5: Completely confident",
}

# %% [markdown]
# ### The forms
#
# A *form* is the set of pictures that one participant sees. It has every image once, with as many at each level. The
# images rotate through the levels, so there is a form for each level; `rotate = False` gives the paper's single form.
# A [`Survey`](../haidbook/survey/page.py) saves one web page with all its forms, and a key that says which picture is
# at which level.

# %%
from pathlib import Path

from haidbook.survey.page import Survey
from haidlib.home import home
from haidlib.study.provenance import data_name

directory = Path(folder).expanduser()
if build:
    forms = design.make_forms(store, chosen, shown, rotate)
    survey = Survey(instructions, question, choices, forms, groups)
    if not folder:
        directory = home() / "surveys" / f"{Path(data).name}-{survey.name}"
    survey.save(directory)

# %% tags=["remove-input"] mystnb={"image": {"alt": "One form of the survey: easy and hard images at each level"}}
if build:
    where = directory.name if folder else f"$HAID_HOME/surveys/{directory.name}"
    figures.show_survey(survey, shown, data_name(data), where)

# %% [markdown]
# ### The answers
#
# Put the participants' files into the folder's `answers`, and run the notebook again.
# [`read_answers`](../haidbook/survey/answers.py) checks them against the key. A level's *mean opinion score* is the
# mean of its ratings. The [intervals](../haidbook/perception/opinion.py) are over both people and images, by giving
# each of them random weights.

# %%
from haidbook.perception.opinion import by_picture, summarise
from haidbook.survey.answers import read_answers
from haidlib.study.provenance import Provenance
from haidlib.study.results import Run

answers = read_answers(directory, choices)
if participants := answers.table["participant"].nunique():
    name = data_name(data if build else directory)
    about = Provenance(name, settings={"participants": participants})
    run = page.publish(
        Run("perception", by_picture(answers), summarise(answers), about)
    )
else:
    run = page.show(None)

# %% tags=["remove-input"]
from haidbook.shared.tables import show_text

for note in answers.notes:
    show_text(note)

# %% [markdown]
# ## Results

# %% tags=["remove-input"] mystnb={"image": {"alt": "The participants' mean opinion scores by level and difficulty"}}
figures.show_scores(run)

# %% [markdown]
# For comparison, these are the authors' mean opinion scores. They give no spread.

# %% tags=["remove-input"] mystnb={"image": {"alt": "The authors' mean opinion scores by level and difficulty"}}
figures.show_published()

# %% [markdown]
# ## Verdicts

# %% tags=["remove-input"]
page.show_verdicts()

# %% [markdown]
# ## How the survey departs from the paper
#
# In the paper each image has one level, so a level's score also depends on which six images it got. That may be why
# hard images score lower there at 50 shapes than at 30. Our images rotate through the levels by default, and a measure
# picks the easy and the hard ones.

# %% tags=["remove-input"]
page.show_setup()

# %% [markdown]
# ## Rerunning it

# %% tags=["remove-input"]
page.show_how_to_rerun()
