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
# ![A cat and a cup of coffee at 10, 100 and 1,000 shapes, and the photographs](../docs/levels.jpg)
#
# *An Exploratory Study on Abstract Images and Visual Representations Learned from Them* (Haotian Li and Jianbo
# Jiao, BMVC 2025) redrew photographs with 10 to 1,000 shapes, and asked how much networks and people still get from
# them. This book reruns that study, independently of its authors, in notebooks that you can change.
# [Try the levels yourself](explorer.ipynb).

# %% tags=["remove-input"]
from haidbook import index

index.show_tally()

# %% [markdown]
# **How far to trust that.** Each verdict comes from a rule that was fixed before the run, and from 95% intervals. The
# scale is in the table. A small run has small images, which lack much of the detail that the paper is about: it can
# show a trend, but cannot confirm or refute the paper's numbers. Each chapter tabulates how it departs from the paper,
# and [What ran where](runs.ipynb) lists every run.

# %% [markdown]
# ## The claims
#
# First come the paper's claims, then ideas that its authors found too costly to try, and then related questions from
# other work. A drawing's *level* is its number of shapes, and *raster* is the photograph. Brackets hold 95% intervals.

# %% tags=["remove-input"]
index.show_claims()

# %% [markdown]
# ## Reading on
#
# Each chapter gives its question and answer, its method as code that you can change, its results, and its verdicts.
# The results are those of a **recorded run** on real data. If you rerun a chapter with your own data or settings, the
# same cells show yours.
#
# To go on, [draw your own pictures](../docs/fit.md), [rerun a chapter](../docs/study.md), or
# [run the study on your own images](../docs/own.md).
