# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # What ran where
#
# These are the runs on record in `results/`, from which the experiments' numbers come; speeds are in
# [Benchmarks](../docs/benchmarks.md). Hours are summed over trials, and leave out drawing the data. A trial that two
# chapters share counts in both.

# %% tags=["remove-input"]
import pandas as pd

from haidbook.shared import plots
from haidlib.study.project import root
from haidlib.study.results import recorded

records = {path.stem: recorded(path.stem) for path in sorted((root() / "notebooks").glob("*.py"))}
runs = [
    {
        "Chapter": name,
        "Profile": run.profile,
        "Images": run.copy if "digest" in run.about else run.about["data"],
        "Trials": len(run.rows),
        "Hours": f"{run.rows['seconds'].sum() / 3600:.2f}",
        "Device": "; ".join(run.rows["device"].unique()),
        "Commit": ", ".join(map(str, run.rows["commit"].unique())),
    }
    for name, run in records.items()
    if run and "trial" in run.rows
]
plots.show_table(pd.DataFrame(runs))

# %% [markdown]
# Our machines could not reach the publishers of the data sets, so we read the public copies that the table names. A
# digest covers the data's contents.
#
# ## What never ran

# %% tags=["remove-input"]
never = [name for name in ("gpu", "paper") if not (root() / "results" / name).exists()]
lines = [f"- The `{name}` profile, beyond its dry run and single steps of its networks." for name in never]
lines += ["- The perception survey, with participants."] * (not records["perception"])
lines += ["- The survey on the classifiers' prints."] * ("people" not in getattr(records["drawing"], "extra", ()))
plots.show_text("\n".join(lines))

# %% [markdown]
# We have also never used a GPU, Slurm, a Docker engine, GitHub Pages or the publishers' download addresses. The code
# for them is tested as far as it can be without them.

# %% tags=["remove-input"]
import platform

import numba
import torch

import haidlib
from haidlib.study.hardware import device_name

versions = ", ".join(f"{package.__name__} {package.__version__}" for package in (haidlib, numba, torch))
plots.show_text(f"This page was made on {device_name()}, with Python {platform.python_version()}, {versions}.")
