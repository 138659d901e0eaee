"""The robustness chapter's figures and tables."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import matplotlib.pyplot as plt
import pandas as pd

from haidlib.datasets import HAID, Store
from haidlib.study.baselines import blurred_to
from haidlib.study.results import Run

from ..shared import plots, tables
from ..shared.equal_error import EqualError
from ..shared.pictures import show_pictures
from ..shared.rules import drawn_levels

CONFLICTS = "Cue conflict"  # the part of a run that has its own data
_BIAS, _KAPPA = "Shape bias (%)", "Error consistency (kappa)"


def show_examples(stores: Mapping[str, Store], levels: Sequence[int], data: str) -> None:
    """Show one image at each level, from each effort's store, and under the blur that matches the first effort."""
    index, first = len(next(iter(stores.values()))) // 2, next(iter(stores.values()))
    rows = {effort: [HAID(store, level, None)[index][0] for level in levels] for effort, store in stores.items()}
    rows["blur"] = [EqualError(HAID(first, level, None), blurred_to)[index][0] for level in levels]
    pictures = {name: [*row, HAID(first, "raster", None)[index][0]] for name, row in rows.items()}
    show_pictures(pictures, [*map(tables.level_name, levels), "raster"], "What the classifiers are shown", data)


def _top(table: pd.DataFrame, measure: str) -> tuple[str, str, dict[str, float]]:
    """Return the first model, the top level's name, and that model's measure there and on raster, by `made_by`."""
    rows = table[table["model"] == (model := table["model"].iloc[0])]
    level = drawn_levels(rows)["level"].max()
    values = rows[rows["level"].isin([level, "raster"])].set_index("made_by")[measure]
    return model, tables.level_name(level), values.to_dict()


def accuracy_in_words(run: Run) -> str:
    """Say the first model's accuracy on photographs, on the most shapes and under their blur, without a full stop."""
    model, level, accuracy = _top(run.summary, "accuracy")
    return (
        f"{model} gets {accuracy['raster']:.0f}% of the photographs right, {accuracy[run.provenance.effort]:.0f}% of"
        f" their drawings of {level}, and {accuracy['blur']:.0f}% under blur of the same error"
    )


def bias_in_words(run: Run) -> str:
    """Say the same of the shape bias."""
    model, level, bias = _top(run.extra["conflicts"], "bias")
    return (
        f"The shape bias of {model} is {bias['raster']:.0f}% on the originals, {bias[run.provenance.effort]:.0f}% on"
        f" drawings of {level}, and {bias['blur']:.0f}% under blur of the same error"
    )


def _show_by_model(table: pd.DataFrame, measure: str, label: str, title: str, run: Run, digits: int = 1) -> None:
    """Plot a measure by level with a panel for each model, and tabulate it."""
    models = plots.by_column(table, "model")
    columns = min(len(models), 3 if len(models) % 2 else 2)
    rows = -(-len(models) // columns)
    figure, axes = plt.subplots(rows, columns, figsize=(3 + 3 * columns, 1.2 + 3 * rows), sharey=True, squeeze=False)
    for axis, (model, own) in zip(axes.flat, models.items(), strict=False):
        plots.plot_levels(plots.by_column(own, "made_by"), measure, label, axis).get_legend().remove()
        axis.set_title(model, parse_math=False)
    for axis in axes.flat[len(models) :]:
        axis.remove()
    figure.legend(*axes.flat[0].get_legend_handles_labels(), loc="outside right center")
    plots.show_figure(title, run)
    texts = {
        model: tables.with_intervals(own, measure, digits).set_axis(own.dropna(subset=measure)[["made_by", "level"]])
        for model, own in models.items()
    }
    tables.show_table(_with_headings(pd.DataFrame(texts)), run)


def _with_headings(table: pd.DataFrame) -> pd.DataFrame:
    named = pd.DataFrame([(by, tables.level_name(level)) for by, level in table.index], columns=["Made by", "Level"])
    return named.join(table.reset_index(drop=True))


def show_accuracy(run: Run) -> None:
    """Plot and tabulate each model's accuracy by level, for each effort and for blur."""
    first_part = replace(run, about=replace(run.provenance, parts={}))
    _show_by_model(run.summary, "accuracy", "Top-1 accuracy (%)", accuracy_in_words(run), first_part)


def show_conflicts(run: Run) -> None:
    """Plot and tabulate each model's shape bias and its error consistency with people."""
    if "conflicts" not in run.extra:
        return tables.show_text("This run has no cue-conflict images.")
    table, part = run.extra["conflicts"], replace(run, about=run.provenance.parts[CONFLICTS])
    _show_by_model(table, "bias", _BIAS, bias_in_words(run), part)
    if "consistency" not in table:
        return tables.show_text("These images come without people's answers, so there is no error consistency.")
    settings = part.provenance.settings
    _show_by_model(table, "consistency", _KAPPA, "How far the networks' errors agree with people's", part, 2)
    return tables.show_text(
        f"On the originals, the {settings['people']} people have a shape bias of {settings['peoples_bias']:.0f}%, and"
        f" an error consistency of {settings['peoples_consistency']:.2f} with each other."
    )
