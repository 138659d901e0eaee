"""The DeepSVG chapter's figures and tables."""

import textwrap
from dataclasses import replace

import numpy as np
import pandas as pd
from PIL import Image

from haidlib.study.results import Run
from haidlib.vector import read_svg

from ..shared import pictures, svg_figures, tables
from .ablation import FACTORS, factors_of, recipe_id, squiggle
from .chapter import ALL, NONE
from .icons import Icons

_PICTURED = [ALL, recipe_id(["augmentation", "classification"]), "loose_fit", NONE]


def _recipe_name(recipe: str) -> str:
    present = factors_of(recipe)
    absent = [factor for factor in FACTORS if factor not in present]
    if not present or not absent:
        return "all" if present else "none"
    return (f"all but {absent[0]}" if len(absent) == 1 else f"only {' and '.join(present)}").replace("_", " ")


def _pictures_by(table: pd.DataFrame, column: str) -> dict[str, list[Image.Image]]:
    groups = table.groupby(column, sort=False)["svg"]
    return {str(name): list(map(svg_figures.rendered, svgs)) for name, svgs in groups}


def show_data(icons: Icons, data: str) -> None:
    """Show up to six training icons, as the model gets them."""
    indices = np.random.default_rng(0).permutation(np.flatnonzero(icons.splits == "train"))[:6]
    drawn = [svg_figures.rendered(graphic.to_svg()) for graphic in icons.stack.chosen(indices).graphics()]
    names = [textwrap.fill(icons.names[index], 16) for index in indices]
    pictures.show_pictures({"": drawn}, names, "Training icons", data)


def show_ablation(run: Run) -> None:
    """Tabulate each shape's displacement and the square's squiggle by recipe, and show the shapes of some recipes."""
    ablation, source = run.extra["ablation"], replace(run, about={"data": "a circle, a square and a star"})
    worst = ablation.pivot_table("worst", "factors", "shape", "max", sort=False)
    table = worst.map("{:.2f}".format).rename(columns=lambda name: f"{name.capitalize()} (pixels)")
    squares = ablation[ablation["shape"] == "square"]
    squiggles = squares["svg"].map(lambda svg: squiggle(read_svg(svg))).groupby(squares["factors"]).max()
    table["Squiggle of the square (degrees)"] = squiggles.map("{:.0f}".format)
    table = table.rename(index=_recipe_name)
    tables.show_table(table.rename_axis(columns=None).reset_index(names="Ablation factors in the recipe"), source)
    _name_extremes(worst.max(axis=1))
    shown = ablation[(ablation["seed"] == ablation["seed"].iloc[0]) & ablation["factors"].isin(_PICTURED)]
    names = [textwrap.fill(_recipe_name(recipe), 20) for recipe in shown["factors"].unique()]
    title = "What the model draws, by the ablation factors in its recipe"
    pictures.show_pictures(_pictures_by(shown, "shape"), names, title, source)


def _name_extremes(worst: pd.Series) -> None:
    counts = worst.index.map(lambda recipe: len(factors_of(recipe)))
    lacking_one, with_one = worst[counts == len(FACTORS) - 1], worst[counts == 1]
    if len(lacking_one) and len(with_one):
        tables.show_text(
            f"Of the recipes that lack one factor, “{_recipe_name(str(lacking_one.idxmin()))}” does best, with"
            f" {lacking_one.min():.1f} pixels. Of those with just one, “{_recipe_name(str(with_one.idxmax()))}” does"
            f" worst, with {with_one.max():.1f}."
        )


def show_icons(run: Run) -> None:
    """Tabulate the distances on the test icons, and show the examples with each model's reconstructions."""
    columns = {
        "Mean distance (pixels)": tables.with_intervals(run.summary, "mean"),
        "Largest distance in an icon (pixels)": tables.with_intervals(run.summary, "worst"),
    }
    table = pd.DataFrame(columns).rename(index={"nearest": "copying the nearest training icon"})
    tables.show_table(table.reset_index(names="Unseen icons redrawn by"), run)
    examples = run.extra["examples"]
    names = examples[examples["by"] == "original"]["name"].tolist()
    pictures.show_pictures(_pictures_by(examples, "by"), names, "Reconstructions from the latent vector alone", run)


def show_interpolation(run: Run) -> None:
    """Animate the way from the first example's latent vector to the second's."""
    svg_figures.show_animation(run.extra["frames"]["svg"], run)
