# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # How the generator works
#
# The paper's drawings come from [Primitive](https://github.com/fogleman/primitive), which takes seconds for one
# image. Ours solves the same problem: add the one shape that lowers the squared error most, and repeat.

# %% tags=["remove-input"]
import matplotlib.pyplot as plt
import seaborn as sns
from IPython.display import Markdown

from haidlib.study import plots
from haidlib.study.frames import read_csv
from haidlib.study.project import root

plots.use_theme()
measured = read_csv(root() / "benchmarks/results/generator.csv")
usual = measured.query("budget == 1")
headline = usual.query("effort == 'fast' and level == 100 and mode < 2")
Markdown(
    f"At 100 shapes it is **{headline.speed_up.min():,.0f} to {headline.speed_up.max():,.0f} times as fast**,"
    f" with {headline.error_ratio.min():.2f} to {headline.error_ratio.max():.2f} of Primitive's error."
)

# %% [markdown]
# ## Error against speed
#
# These figures are recorded by [a benchmark](../docs/benchmarks.md), which runs both tools on one thread. Error is
# the RMSE between an image and its SVG, as CairoSVG renders it. The line follows the `fast` effort from a quarter of
# its usual number of candidates to sixteen times as many.

# %% tags=["remove-input"] mystnb={"image": {"alt": "Error against speed-up, for photographs and for CIFAR-10"}}
figure, axes = plt.subplots(1, 2, figsize=(9, 4), sharex=True)
for axis, (name, rows) in zip(axes, measured.query("level == 100 and mode < 2").groupby("set"), strict=True):
    axis.axhline(1, color="0.2", linestyle="--", label="Primitive's error")
    for (effort, mode), line in rows.groupby(["effort", "mode"]):
        style = {"color": plots.colour(effort), "marker": "o^"[mode]}
        label = f"{effort}, {('mixed', 'triangles')[mode]}"
        axis.plot("speed_up", "error_ratio", data=line, markerfacecolor="white", **style, label="_")
        axis.plot("speed_up", "error_ratio", data=line.query("budget == 1"), markersize=9, **style, label=label)
    axis.set(title=name, xscale="log", xlabel="Speed (times Primitive's)", ylabel="Error (share of Primitive's)")
    axis.set_xticks([300, 1000, 3000, 10_000], ["300", "1,000", "3,000", "10,000"])
figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=5, fontsize=9)
figure.suptitle("At 100 shapes, more search buys little (filled marks are the defaults)")
plt.show()

# %% [markdown]
# Each cell below gives our error as a share of Primitive's, and then the speed-up.

# %% tags=["remove-input"]
cells = usual.assign(cell=[f"{row.error_ratio:.2f}, {row.speed_up:,.0f}×" for row in usual.itertuples()])
cells = cells.query("mode < 2 or level == 100").assign(column=lambda rows: rows["set"] + ", " + rows["effort"])
table = cells.pivot(index=["mode", "level", "images"], columns="column", values="cell").rename_axis(columns=None)
plots.show_table(table.reset_index().rename(columns={"mode": "Mode", "level": "Shapes", "images": "Images"}))

# %% [markdown]
# ## Scoring without painting
#
# Primitive paints each candidate and compares pixels, about 20,000 times for each shape. Neither is needed.
# With canvas `c`, target `t` and opacity `a`, define at each pixel
#
#     u = t - (1 - a) c        q = |u|² - |t - c|²
#
# For a shape of `n` pixels, over which these add up to `U` and `Q`, the best colour is `k = U / (a n)`. Painting it
# changes the squared error by
#
#     Q - 2 a k·U + n a² |k|²
#
# So a shape needs only its sums. With running sums along each row, a row of any length takes two look-ups. The cell
# below checks the formula against painting, for a disc.

# %% tags=["parameters"]
picture = "chelsea"  # one of scikit-image's
seed = 0

# %%
import numpy as np
import skimage.data
from PIL import Image

import haidlib

source = Image.fromarray(haidlib.read_image(getattr(skimage.data, picture)()))
source.thumbnail((256, 256))
drawing = haidlib.fit(source, 100, "triangle", seed=seed)

t, c, a = np.asarray(source, float), drawing[:10].render().astype(float), 0.5
y, x = np.indices(t.shape[:2])
disc = np.hypot(x - 98, y - 65) < 14
u = t - (1 - a) * c
U, Q, n = u[disc].sum(0), (u**2 - (t - c) ** 2)[disc].sum(), disc.sum()
k = np.clip(U / (a * n), 0, 255)

painted = np.where(disc[..., None], (1 - a) * c + a * k, c)
print(f"by the formula: {Q - 2 * a * k @ U + n * a**2 * k @ k:,.0f}")
print(f"by painting:    {((t - painted) ** 2 - (t - c) ** 2).sum():,.0f}")

# %% [markdown]
# Two more steps make the cost of a candidate small and fixed. The sums are also kept as means over 2, 4, ... 32
# rows, so a tall shape is cut into a few thick bands. And since every candidate then takes the same steps,
# sixteen are scored at once, in the lanes of the processor's vector instructions.
#
# ## Scoring fewer candidates
#
# 1. **Propose** candidates where the error is high, at sizes that follow the recent winners'.
# 2. **Climb**: slide the ends of an edge, or move one end of an axis. Go further where that helps, and back where not.
# 3. **Keep the runners-up**. Most are still good after the next shape is placed, so no climb is wasted.
# 4. **Polish** the best with ever thinner bands and smaller moves. Here a span takes its share of the pixels at its
#    ends, or the search would fit the rounding.
# 5. **Place** it anti-aliased, at the coordinates that will be stored, so the canvas is what a viewer shows.
#
# In the mixed mode a kind is tried only while its last gain could still win. The first shapes get a larger budget,
# because all the others are painted over them. While shapes are large, the sums of single rows are not kept.

# %% tags=["hide-input"] mystnb={"image": {"alt": "The drawing and its error at five levels"}}
levels = [0, 3, 10, 30, 100]
frames = list(drawing.frames(levels))
heat = sns.color_palette("rocket", as_cmap=True)
plots.show_pictures(
    {"drawing": frames, "error (light is high)": [heat(np.abs(t - frame).mean(2) / 70) for frame in frames]},
    [plots.level_name(level) for level in levels],
    "Shapes go where the error is, and leave the texture",
)

# %% [markdown]
# ## Why there is a `primitive` effort
#
# Primitive keeps most shapes on whole pixels and scores them without anti-aliasing. Its SVG, moved by half a pixel
# and drawn smoothly, is then not the picture that it scored. The smaller the shapes, the more that costs, and at 32
# pixels all shapes are small. The paper's results include this loss.
#
# To reproduce them we need drawings as good as the authors' and no better. The `primitive` effort is the same search
# under Primitive's grid, limits and way of scoring, with its sizes of proposals and moves. Nothing is degraded
# afterwards.

# %% tags=["hide-input"] mystnb={"image": {"alt": "A 32-pixel image drawn with both efforts"}}
tiny = np.asarray(source.resize((32, 32)))
levels = [10, 30, 100]
both = {effort: haidlib.fit(tiny, levels, effort=effort, seed=seed) for effort in ("primitive", "fast")}
errors = [np.sqrt(np.mean((each.render() - tiny.astype(float)) ** 2)) for each in both.values()]
plots.show_pictures(
    {effort: [*each.frames(levels), tiny] for effort, each in both.items()},
    [*map(plots.level_name, levels), "original"],
    "At 32 pixels, 100 shapes leave an RMSE of {:.1f} (primitive) or {:.1f} (fast)".format(*errors),
)

# %% [markdown]
# Its budget for each kind is set so that the mix comes out like Primitive's. From the same benchmark, for the first
# 100 shapes in the mixed mode:

# %% tags=["remove-input"]
mix = read_csv(root() / "benchmarks/results/mix.csv")
mix.index = mix.pop("set") + ", " + mix.pop("tool")
units = {name: f"{name.replace('_', ' ')} ({'pixels' if name == 'median_area' else '%'})" for name in mix}
plots.show_table(mix.rename(columns=units).T.astype(int).reset_index(names=""))
