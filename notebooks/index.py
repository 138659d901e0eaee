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
from collections import Counter

from haidbook.shared import plots
from haidlib.study import findings, front_page

found = list(map(findings.find, front_page.PAPER))
tally = Counter(one.verdict for one in found).most_common()
plots.show_text(f"**Our verdicts on its {len(found)} claims:** {', '.join(f'*{name}* {n}' for name, n in tally)}.")

# %% [markdown]
# **How far to trust that.** Each verdict comes from a rule that was fixed before the run, and from 95% intervals. The
# scale is in the table. A small run has small images, which lack much of the detail that the paper is about: it can
# show a trend, but cannot confirm or refute the paper's numbers. Each chapter tabulates how it departs from the paper,
# and [What ran where](runs.ipynb) lists every run.

# %% tags=["remove-input"]
findings.show(found, "The paper's claim")

# %% [markdown]
# ## Beyond the paper
#
# The paper ends with ideas that were too costly to try. The brackets hold 95% intervals.

# %% tags=["remove-input"]
from haidlib.study.beyond.verdicts import best_is_worth_it

from haidlib.study.project import root
from haidlib.study.tables import read_csv

verdict = best_is_worth_it(read_csv(root() / "benchmarks/results/efforts.csv"))
claim = findings.Claim("best", "100 shapes can leave a fifth less error than Primitive's", "", None, None)
best = findings.Finding(claim, verdict.reason, "photographs of 256 px", verdict.outcome)
findings.show([best, *map(findings.find, front_page.OURS)], "Our claim")

# %% [markdown]
# ## Companion studies
#
# Other work asks related questions of sketches, icons, and pictures that networks draw.

# %% tags=["remove-input"]
findings.show(list(map(findings.find, front_page.COMPANIONS)), "The claim")

# %% [markdown]
# ## Reading on
#
# A chapter opens with its **recorded run** on real data, beside the paper's figures. Its second half has the code, and
# the output of the run that made the page. By default that is a demonstration on small data, and supports no claim.
#
# To go on, [draw your own pictures](../docs/fit.md), [rerun a chapter](../docs/study.md), or
# [run the study on your own images](../docs/own.md).
