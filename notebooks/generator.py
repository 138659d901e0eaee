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
from haidbook import generator as figures
from haidbook.shared.plots import use_theme

use_theme()
figures.show_speed_up()

# %% [markdown]
# ## Scoring without painting
#
# Primitive paints each candidate and compares pixels, about 20,000 times for each shape. Neither is needed.
# Let $c$ be a pixel's colour on the canvas, $t$ its colour in the target, and $a$ the opacity. Define
#
# $$u = t - (1 - a)\,c, \qquad q = {\|u\|}^2 - {\|t - c\|}^2.$$
#
# For a shape of $n$ pixels, over which these add up to $U$ and $Q$, the best colour is $k = U / (a n)$. Painting it
# changes the squared error by
#
# $$Q - 2 a\, k \cdot U + n a^2 {\|k\|}^2.$$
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

# %% tags=["remove-input"] mystnb={"image": {"alt": "The drawing and its error at five levels"}}
figures.show_remaining_error(drawing, t, picture)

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

# %%
tiny, levels = np.asarray(source.resize((32, 32))), [10, 30, 100]
by_effort = {
    effort: haidlib.fit(tiny, levels, effort=effort, seed=seed)
    for effort in ("primitive", "fast")
}

# %% tags=["remove-input"] mystnb={"image": {"alt": "A 32-pixel image drawn with both efforts"}}
figures.show_efforts(by_effort, levels, tiny, picture)

# %% [markdown]
# Its budget for each kind is set so that the mix comes out like Primitive's. From [a benchmark](../docs/benchmarks.md),
# for the first 100 shapes in the mixed *mode*:

# %% tags=["remove-input"]
figures.show_mix()

# %% [markdown]
# ## Error against speed
#
# These figures are recorded by [a benchmark](../docs/benchmarks.md), which runs both tools on one thread. Error is the
# *RMSE* between an image and its SVG, as CairoSVG renders it. The line follows the `fast` *effort* from a quarter of
# its usual number of candidates to sixteen times as many.

# %% tags=["remove-input"] mystnb={"image": {"alt": "Error against speed-up, for photographs and for CIFAR-10"}}
figures.show_error_against_speed()

# %% [markdown]
# Each cell below gives our error as a share of Primitive's, and then the speed-up.

# %% tags=["remove-input"]
figures.show_benchmark()
