# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # What do vision models learn from simple shapes?
#
# A photograph can be redrawn with a few half-transparent shapes. Ten keep its colours and layout, and a thousand keep
# most of its detail. How many does a network need to learn from, and what does it miss?
#
# :::{figure} ../docs/levels.jpg
# :alt: A cat and a cup of coffee at 10, 100 and 1,000 shapes, and the photographs
#
# Two of scikit-image's photographs (right), drawn with 10, 100 and 1,000 shapes. A drawing's *level* is its number of
# shapes, and the photograph itself is called *raster*. [Try the levels yourself](explorer.ipynb).
# :::
#
# Haotian Li and Jianbo Jiao asked this in *An Exploratory Study on Abstract Images and Visual Representations Learned
# from Them* (BMVC 2025; [its project page](https://fronik-lihaotian.github.io/HAID_page/)), which we call the paper.
# This book reruns their study, independently of them, in notebooks that you can change.
#
# ## What we found

# %% tags=["remove-input"]
from haidbook import findings, index

findings.show_findings()

# %% tags=["remove-input"] mystnb={"image": {"alt": "Our test accuracy by the number of shapes, beside the paper's"}}
findings.show_curves()

# %% [markdown]
# On the left, each curve is divided by its own accuracy on photographs, since our network and data differ from the
# paper's, which trained at 224 pixels. On CIFAR-10 the network is the paper's, and we draw with two *efforts*:
# `primitive` draws as well as the authors' tool, and `fast` comes closer to the photograph.
#
# ## How far to trust that
#
# Most of our runs are much smaller than the paper's, and the tables at the end give both scales. Only
# [one chapter](resolution.ipynb) trains at the paper's 224 pixels. The others have small images, which lack much of the
# detail that the paper is about: they can show a trend, but cannot confirm or refute the paper's numbers. A *verdict*
# comes from a rule that was fixed before the run, unless it is marked *post hoc*, and most rest on
# [95% intervals](../docs/statistics.md). A verdict on trained networks needs three seeds, and several of our runs have
# fewer, so they count as inconclusive. Each chapter says how it departs from the paper. [What ran where](runs.ipynb)
# lists every run.

# %% tags=["remove-input"]
index.show_tally()

# %% [markdown]
# ## Installing it
#
# You need Python 3.11 or later, and for the book at most 3.13. In a clone of the project:
#
# ```sh
# pip install .                          # the generator alone, without torch
# haid fit -i cat.jpg -o cat.svg -n 100  # draw a picture with 100 shapes
# make book                              # run every chapter on demo data, and build this book
# ```
#
# To run a downloaded chapter elsewhere, as on Colab, make a wheel with `pip wheel --no-deps .` in a clone. Install it
# there with `pip install "haidlib-<version>-py3-none-any.whl[study]"`.
#
# ## Reading on
#
# Each chapter gives its question and answer, its method as code that you can change, its results, and its verdicts.
# The results are those of a *recorded run* on real data. If you rerun a chapter with your own data or with another
# *profile* of settings, the same cells show yours. The [glossary](../docs/glossary.md) explains our terms, and
# the [references](../docs/references.md) give our sources.
#
# To go on, [draw your own pictures](../docs/fit.md), [rerun a chapter](../docs/study.md), or
# [run the study on your own images](../docs/own.md).
#
# ## Every claim
#
# First come the paper's claims, then ideas that its authors found too costly to try, and then related questions from
# other work. Brackets hold 95% intervals. A *control* shows whether the run could have seen a difference, and the
# *DINO loss* is the distance between a drawing and its photograph in a pretrained network's embedding.

# %% tags=["remove-input"]
index.show_claims()
