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
# [Benchmarks](../docs/benchmarks.md). The time is summed over trials, and leaves out drawing the data. A trial that two
# chapters share counts in both.

# %% tags=["remove-input"]
from haidbook import runs

runs.show_runs()

# %% [markdown]
# Our machines could not reach the publishers of the data sets, so we read the public copies that the table names. A
# digest covers the data's contents. The runs that use the `fast` or the `best` effort had version 1 of them, and
# today's draw a little differently. The `primitive` effort, on which the paper's claims rest, still draws the same.
#
# ## What never ran

# %% tags=["remove-input"]
runs.show_what_never_ran()

# %% [markdown]
# We have also never used a GPU, Slurm, a Docker engine, GitHub Pages or the publishers' download addresses. The code
# for them is tested as far as it can be without them.

# %% tags=["remove-input"]
runs.show_this_machine()
