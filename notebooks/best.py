# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # How much can a shape do?
#
# Primitive places one shape at a time, at half opacity, and never looks back. The `best` effort lets every shape move,
# and choose its opacity, until the drawing is done.
#
# **Our question and rule**, fixed before the run. On photographs of 256 pixels, at 100 shapes, does it leave at most
# 0.80 of Primitive's error, in at most a tenth of its time? That must hold in both modes.

# %% tags=["remove-input"] mystnb={"image": {"alt": "Recorded error against time for three efforts and Primitive"}}
import matplotlib.pyplot as plt
import pandas as pd
from haidlib.study.beyond import verdicts

from haidbook.shared import plots
from haidlib.study.project import root
from haidlib.study.tables import read_csv

plots.use_theme()
runs = read_csv(root() / "benchmarks/results/efforts.csv")
usual = runs.query("budget == 1 and effort == 'best'")
plots.show_verdict(
    verdicts.best_is_worth_it(runs), f"On {usual['images'].iloc[0]} photographs"
)

figure, axes = plt.subplots(1, 2, figsize=(10, 4.2), sharey=True)
for axis, (mode, rows) in zip(axes, runs.groupby("mode"), strict=True):
    for effort, line in rows.groupby("effort", sort=False):
        colour, own = plots.colour(effort) or "0.2", line.query("budget == 1")
        axis.plot(line["seconds"], line["error_ratio"], ".-", color=colour)
        axis.plot(
            own["seconds"],
            own["error_ratio"],
            "o",
            color=colour,
            markersize=9,
            label=effort,
        )
    axis.set(
        xscale="log",
        xlabel="Seconds an image, on one thread",
        title=("Mixed shapes", "Triangles")[mode],
    )
axes[0].set(ylabel="RMSE, as a share of Primitive's")
axes[0].legend()
figure.suptitle(
    "{:.0f} to {:.0f} of the best effort's shapes match Primitive's 100".format(
        *usual["shapes_to_match"].agg(["min", "max"])
    )
)
plt.show()
names = {
    "mode": "Mode",
    "effort": "Effort",
    "error_ratio": "Error, of Primitive's",
    "speed_up": "Times as fast",
}
names["shapes_to_match"] = "Shapes for Primitive's error"
table = runs.query("budget == 1").round(
    {"error_ratio": 2, "speed_up": 0, "shapes_to_match": 0}
)
plots.show_table(
    pd.DataFrame(
        {
            title: table[name].map(lambda x: x if isinstance(x, str) else f"{x:,g}")
            for name, title in names.items()
        }
    )
)

# %% [markdown]
# The large dots are the efforts as they come, and the lines follow smaller and larger budgets
# ([method](../docs/benchmarks.md#the-generator)). For comparison, the best figures that we know of are those that
# [primeval](https://github.com/domoarigatomrburato/primeval) publishes, on two paintings at 200 shapes: 0.78 of
# Primitive's error with triangles and 0.82 mixed, at about three times its speed. We have not run it.
#
# ## How it works
#
# 1. **Grow.** The `fast` search adds the shapes in twenty rounds. After each, gradient steps move the corners,
#    colour and opacity of all shapes together.
# 2. **Trade.** A tenth more shapes are added, all settle, and as many are taken away: those whose loss would cost
#    least. Gradients alone cannot carry a shape from where it is idle to where it is needed.
# 3. **Settle.** The steps shrink to nothing, and the numbers are rounded.
#
# One pass from back to front paints the picture. One from front to back peels it again, and gives every shape's
# gradient and the exact cost of removing it. Moving an edge changes only the pixels along it, so the gradient of the
# geometry is a sum along the outline.
#
# The price is that the first shapes no longer make a drawing of their own. So name the levels that you need:
# `fit(image, [10, 100], effort="best")` finishes ten, and then leaves them alone.

# %% tags=["parameters"]
picture = "astronaut"  # of scikit-image's, or a path of your own
levels = [10, 30, 100]
mode = "triangle"

# %% mystnb={"image": {"alt": "A photograph drawn with each effort at each level"}}
import haidlib
from haidlib.datasets import demo

image = demo.picture(picture)
efforts = "primitive", "fast", "best"
rows = {
    plots.level_name(n): [
        haidlib.fit(image, n, mode, effort).render(320) for effort in efforts
    ]
    for n in levels
}
plots.show_pictures(
    rows, efforts, "The same numbers of shapes, drawn as this page was built"
)
