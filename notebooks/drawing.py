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
# Our other drawings all copy a photograph. In *Shared Visual Abstractions* ([White, 2019](../docs/references.md)) there
# is none: a few strokes in a few inks are moved at random until an *ensemble* of ImageNet classifiers sees a class. We
# call the result a *print*. White reports that *held-out models*, which took no part in the drawing, see the class too,
# at times more strongly than in any photograph, and that twelve people all picked the right word.

# %% tags=["remove-input"]
from haidbook.drawing import figures
from haidbook.drawing.chapter import CHAPTER
from haidbook.shared.page import Page

page = Page(CHAPTER)

# %% [markdown]
# ## Method
#
# We search for prints of each class, and show them to the held-out models, which the parameter `judges` names. You can
# also [draw a class of your own](../docs/companions.md).

# %% tags=["parameters"]
classes = ["espresso", "tabby"]  # ImageNet's names or WordNet codes
ensemble = [  # timm's names
    "mobilenetv3_small_100.lamb_in1k",
    "mobilenetv3_large_100.ra_in1k",
    "efficientnet_b0.ra_in1k",
    "resnet18.a1_in1k",
]
judges = [
    "resnet50.a1_in1k",
    "convnext_tiny.fb_in1k",
    "vit_small_patch16_224.augreg_in21k_ft_in1k",
]
seeds = [0, 1, 2]
shapes = 20
inks = 3
steps = 700
size = 160
data = "demo-photos"  # photographs, in folders with the classes' names or codes
folders = {"espresso": "coffee", "tabby": "chelsea"}  # where they have others
photographs = 50  # of each class to compare with, and as many for the probe
encoder = "facebook/dinov2-small"
folder = ""  # for the SVG files and the survey; by default in $HAID_HOME/prints

# %% [markdown]
# ### The classes and the grid
#
# One *trial* is one search, for one class from one random start.

# %% tags=["plan"]
from haidbook.drawing.classifiers import classifier, distinct_names, label
from haidbook.drawing.prints import Search
from haidlib.study.trials import grid

wanted = [label(name) for name in classes]
names = distinct_names(wanted)
search = Search(shapes, inks, steps, size=size)
trials = grid(target=names, seed=seeds)
candidates = 2 * search.pairs * steps * len(ensemble)

# %% tags=["plan", "remove-cell"]
from functools import partial

from haidlib.datasets.sources import find
from haidlib.study.costs import Plan, Work

network = partial(classifier, ensemble[-1])
work = Work(network, size, 2 * search.pairs, 1, trains=False, images=candidates)
needs = [lambda: f"{data}: {len(find(data).samples):,} photographs"]
plan = Plan([], trials, lambda trial: work, needs)

# %% [markdown]
# Photographs play no part in the search. [`Photographs`](../haidbook/drawing/photographs.py) picks some of each class
# to compare the prints with, which we call *validation* photographs, and others for training. Our recorded run takes
# them from Imagenette, which has ten of ImageNet's classes. The demo has crops of scikit-image's pictures.

# %%
from haidbook.drawing.photographs import Photographs

photos = Photographs(data, wanted, folders, photographs)

# %% [markdown]
# ### The search
#
# At each step of [`improve`](../haidbook/drawing/prints.py), every network of the ensemble scores a batch of candidates
# around the print. Each is turned, scaled, shifted and lit at random, as a photograph of a print would be. The print
# then moves toward the candidates with a higher probability of the class. We chose the search's settings on a starfish
# and a cello, with a ResNet-34 that is not one of the held-out models.

# %%
from haidbook.drawing.classifiers import check_apart
from haidbook.drawing.prints import improve
from haidlib.study.trials import run_trials


def draw(ensemble, search, target, seed):
    found = improve([classifier(name) for name in ensemble], target, search, seed)
    return found._asdict() | {"score": found.scores[-10:].mean()}


check_apart(ensemble, judges)
rows = run_trials(draw, trials, ensemble=ensemble, search=search)
rows = rows.drop(columns=["ensemble", "search"]).round(3)

# %% [markdown]
# A held-out model never picks a print: each is its search's last step. The random start is kept as a control, which we
# call the *unoptimised* print.

# %%
import pandas as pd

from haidbook.drawing.finished import save_prints
from haidbook.drawing.prints import as_drawings
from haidlib.study.trials import predictions

found = []
for row in rows.itertuples():
    for optimised, end in enumerate(["start", "end"]):
        (drawing,) = as_drawings(predictions(row.trial)[end][None], search)
        found.append(
            (names[row.target], row.target, row.seed, optimised, drawing)
        )
columns = ["name", "target", "seed", "optimised", "drawing"]
prints = pd.DataFrame(found, columns=columns)
prints["svg"] = [drawing.to_svg() for drawing in prints["drawing"]]
finished = prints[prints["optimised"] == 1]
saved_in = save_prints(finished, folder)

# %% tags=["remove-input"]
figures.show_folder(saved_in, is_default=not folder)

# %% [markdown]
# ### The held-out models
#
# Each ranks a print's class among ImageNet's 1,000, where rank 1 is its first choice.

# %%
from PIL import Image

images = [Image.fromarray(drawing.render(384)) for drawing in prints["drawing"]]
seen = {model: classifier(model).probabilities(images) for model in judges}
of_class = {
    model: seen[model][prints.index, prints["target"]] for model in judges
}
for model in judges:
    prints[model] = (seen[model] >= of_class[model][:, None]).sum(1)
prints["probability"] = of_class[judges[0]]
percentages = {"top_five": 100 * (prints[judges] <= 5).mean(axis=1)}

# %% [markdown]
# A print *outscores* a validation photograph if the first held-out model gives it the higher probability of their
# class. For comparison, that model also scores each photograph's HAID drawing with as many shapes as a print has. Those
# drawings may use any colours, but are fitted to the photograph and not to a class's score.

# %%
from haidlib import fit

scores = []
for target, files in photos.validation.items():
    originals = photos.opened(files)
    drawings = [
        fit(image, shapes, effort="primitive").render() for image in originals
    ]
    kinds = {"photographs": originals, "drawings": map(Image.fromarray, drawings)}
    values = {
        kind: classifier(judges[0]).probabilities(some)[:, target]
        for kind, some in kinds.items()
    }
    own = prints[prints["target"] == target]
    below = (values["photographs"] < own[["probability"]].to_numpy()).sum(1)
    prints.loc[own.index, "outscored"] = 100 * below // len(files)
    percentages["outscored"] = prints["outscored"]
    values["prints"] = own[own["optimised"] == 1]["probability"]
    scores += [
        (names[target], kind, one) for kind in values for one in values[kind]
    ]

# %% [markdown]
# ### A network that never had labels
#
# DINOv2 was trained without labels. We fit a *probe*, which is a linear classifier of its features, on the training
# photographs, and ask it for each print's class. It chooses among the classes of the photographs, which is a far
# smaller choice than the held-out models have.

# %%
from itertools import chain

import numpy as np

from haidbook.shared.embedding import fitted_probe, vectors

probed = {"probed": len(photos.training)}
if len(photos.training) > 1 and photos.validation:
    training = chain.from_iterable(map(photos.opened, photos.training.values()))
    classes_of = [name for name, files in photos.training.items() for _ in files]
    probe = fitted_probe(vectors(training, encoder), classes_of)
    is_right = [
        photos.targets.get(said) == target
        for target, files in photos.validation.items()
        for said in probe.predict(vectors(photos.opened(files), encoder))
    ]
    probed["probe_accuracy"] = 100 * np.mean(is_right)
    said = pd.Series(probe.predict(vectors(images, encoder)))
    said = said[prints["target"].isin(photos.validation)].map(photos.title)
    prints["probe"] = said
    percentages["probe"] = 100 * (said == prints["name"][said.index])

# %% [markdown]
# ### People
#
# White's survey shows a class's prints side by side, and offers the words of all classes.
# [Ours](../haidbook/drawing/survey.py) does the same. It is [handed out and collected](../docs/survey.md) like the
# perception survey, and any answers in its folder are read here.

# %%
from haidbook.drawing.survey import choice_survey, summarise
from haidbook.survey.answers import read_answers

extra = {}
if len(names) > 1:
    by_class = finished.groupby("name")["drawing"]
    survey = choice_survey(
        {name: [drawing.render(320) for drawing in own] for name, own in by_class}
    )
    survey.save(survey_folder := saved_in / f"survey-{survey.name}")
    answers = read_answers(survey_folder, survey.choices)
    if len(answers.table):
        extra["people"] = summarise(answers, len(names))

# %% tags=["remove-input"]
if len(names) > 1:
    figures.show_survey(survey, answers)

# %% [markdown]
# ### The intervals
#
# [`percentage_tests`](../haidbook/drawing/percentages.py) gives Student's intervals over the classes, since the prints
# of one class may be alike.

# %%
from haidbook.drawing.finished import top_five
from haidbook.drawing.percentages import percentage_tests
from haidlib.study.provenance import Provenance
from haidlib.study.results import Run

extra["tests"] = percentage_tests(prints, percentages)
extra["top"] = top_five(finished, seen)
extra["photographs"] = pd.DataFrame(
    scores, columns=["name", "kind", "probability"]
)

settings = {"ensemble": ensemble, "judges": judges, "candidates": candidates}
settings["validation"] = max(map(len, photos.validation.values()), default=0)
provenance = Provenance(
    photos.name,
    photos.digest,
    images={"train": sum(map(len, photos.training.values()))},
    settings=settings | search._asdict() | probed,
)
summary = prints.drop(columns="drawing")
run = page.publish(Run("drawing", rows, summary, provenance, extra=extra))

# %% [markdown]
# ## Results

# %% tags=["remove-input"] mystnb={"image": {"alt": "The prints of each class, below an unoptimised one"}}
figures.show_prints(run)

# %% [markdown]
# The table gives each print's results, and in brackets those of its unoptimised start.

# %% tags=["remove-input"]
figures.show_ranks(run)

# %% tags=["remove-input"] mystnb={"image": {"alt": "Bar charts of each held-out model's five likeliest classes"}}
figures.show_top_five(run)

# %% [markdown]
# ### Beside photographs
#
# Each dot is a validation photograph or its drawing, and each star is a print. Probabilities under 0.001% are drawn at
# that height.

# %% tags=["remove-input"] mystnb={"image": {"alt": "The class's probability for photographs, drawings and prints"}}
figures.show_amplification(run)

# %% [markdown]
# ### What people see

# %% tags=["remove-input"]
figures.show_people(run)

# %% [markdown]
# ### How this departs from White's study
#
# White draws with six networks and tests on seven others, and on a commercial service where we have the probe. His
# networks see a photograph of the ink print; ours see the rendered drawing, and nothing was printed. He shows ten
# prints, and we show all that we drew. He compares with ImageNet's 50 validation photographs of a class, and shows a
# print that beats all of them, which is why we count such prints too.
#
# ## Verdicts
#
# The claims follow White's, and the rules are ours. The rules and the classes were fixed before the recorded run.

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
