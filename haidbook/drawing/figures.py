"""The figures and tables of the chapter on prints."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from haidlib import Drawing
from haidlib.study.results import Run

from ..shared import pictures, plots, tables
from ..survey.answers import Answers
from ..survey.page import Survey
from .chapter import finished_prints, short

_CLASSES_IN_A_FIGURE = 5


def show_folder(target: Path, is_default: bool) -> None:
    """Say where the SVG files are, without a path of this machine."""
    folder = f"$HAID_HOME/prints/{target.name}" if is_default else target.name
    tables.show_text(f"The SVG files of the prints that this code has just drawn are in “{folder}”.")


def show_survey(survey: Survey, answers: Answers) -> None:
    """Offer the survey's page, and say what its folder of answers holds."""
    tables.show_download(
        survey.page(), "survey.html", "Download the survey on the prints that this code has just drawn"
    )
    tables.show_text(" ".join(answers.notes) if len(answers.table) else "There are no answers so far.")


def show_prints(run: Run) -> None:
    """Show every finished print, below the first seed's unoptimised one."""
    prints = run.summary.query("optimised == 1 or seed == seed.min()")
    names = prints["name"].unique().tolist()
    for start in range(0, len(names), _CLASSES_IN_A_FIGURE):
        shown = names[start : start + _CLASSES_IN_A_FIGURE]
        rows = {
            f"seed {seed}" if optimised else "unoptimised": [Drawing.from_svg(svg).render(256) for svg in svgs]
            for (optimised, seed), svgs in prints[prints["name"].isin(shown)].groupby(["optimised", "seed"])["svg"]
        }
        pictures.show_pictures(rows, shown, "Every print of these classes, failures included", run)


def show_ranks(run: Run) -> None:
    """Tabulate what the models make of each print, after its search and before it."""
    settings = run.provenance.settings
    before, after = (rows.set_index(["name", "seed"]) for _, rows in run.summary.groupby("optimised"))
    headings = {model: f"Rank by {short(model)}" for model in settings["judges"]}
    headings |= {"outscored": "Photographs outscored (%)", "probe": "The probe says"}
    columns = {name: after[name].combine(before[name], _with_unoptimised) for name in headings if name in after}
    table = pd.DataFrame(columns).rename(columns=headings)
    tables.show_table(table.reset_index(names=["Class", "Seed"]), run)
    _name_failures(run)
    if "outscored" in after:
        best = f"{(after['outscored'] == 100).sum()} of {after['outscored'].count()}"
        tables.show_text(f"Prints that outscore every photograph of their class: {best}.")
    if "probe" in after:
        accuracy = f"gets {settings['probe_accuracy']:.1f}% of the validation photographs right"
        tables.show_text(f"The probe chooses among {settings['probed']} classes, and {accuracy}.")


def _with_unoptimised(new: float | str, old: float | str) -> str:
    if isinstance(new, str):
        return f"{new} ({old})" if new else ""
    return "" if pd.isna(new) else f"{new:.0f} ({old:.0f})"


def _name_failures(run: Run) -> None:
    for name, prints in finished_prints(run).groupby("name", sort=False):
        if (prints[run.provenance.settings["judges"]] > 5).all(axis=None):
            best = np.exp(run.rows[run.rows["target"].isin(prints["target"])]["score"].max())
            tables.show_text(
                f"The class “{name}” is a failure: no held-out model has it in the top five for any print. The ensemble"
                f" itself gives the best print a probability of about {best:.1%}."
            )


def show_top_five(run: Run) -> None:
    """Chart each held-out model's five likeliest classes for the first seed's prints."""
    top = run.extra["top"].query("seed == seed.min()")
    rows, columns = top["name"].nunique(), top["model"].nunique()
    size = max(3 * columns, 6), 1.45 * rows + 1.3
    _, axes = plt.subplots(rows, columns, figsize=size, squeeze=False, sharex=True)
    for axis, ((name, model), guesses) in zip(axes.flat, top.groupby(["name", "model"], sort=False), strict=True):
        axis.barh(range(5), 100 * guesses["probability"], color=np.where(guesses["is_right"], "#6c9", "#ccc"))
        for index, guess in enumerate(guesses["guess"]):
            axis.text(2, index, guess, va="center", fontsize=9)
        axis.set(yticks=[], xlim=(0, 100), ylim=(4.6, -0.6))
        axis.set_title(f"{name}, by {short(str(model))}", fontsize=10, parse_math=False)
        axis.grid(False)
    for axis in axes[-1]:
        axis.set_xlabel("Probability (%)")
    found = f"{top['is_right'].sum()} of {rows * columns}"
    plots.show_figure(f"For the first seed, the intended class (green) is in the top five in {found} cases", run)


def show_amplification(run: Run) -> None:
    """Plot the first held-out model's probability of the class for photographs, their drawings and the prints."""
    scores, settings = run.extra["photographs"], run.provenance.settings
    if scores.empty:
        tables.show_text("This run has no photographs of its classes to compare with.")
        return
    axis, rng = plt.subplots(figsize=(8.5, 5.6))[1], np.random.default_rng(0)
    names, kinds = scores["name"].unique().tolist(), plots.by_column(scores, "kind")
    for offset, (kind, rows) in enumerate(kinds.items()):
        x = rows["name"].map(names.index) + 0.25 * (offset - 1) + rng.uniform(-0.07, 0.07, len(rows))
        label = f"their {settings['shapes']}-shape drawings" if kind == "drawings" else kind
        style = {"s": 130, "marker": "*"} if kind == "prints" else {"s": 12, "alpha": 0.6}
        axis.scatter(x, 100 * rows["probability"].clip(lower=1e-5), label=label, **style)
    axis.set_xticks(range(len(names)), names, rotation=30, ha="right")
    axis.set(yscale="log", ylabel=f"Probability of the class by {short(settings['judges'][0])} (%)")
    axis.legend(ncols=3, loc="lower center", bbox_to_anchor=(0.5, 1), frameon=False)
    medians = ", ".join(f"{100 * rows['probability'].median():.3g}% for {kind}" for kind, rows in kinds.items())
    plots.show_figure(f"The median probability of the class is {medians}", run)


def show_people(run: Run) -> None:
    """Tabulate the participants' right answers by class."""
    if "people" in run.extra:
        tables.show_by_level({"Right answers (%)": tables.with_intervals(run.extra["people"], "right")}, run, "Class")
    else:
        tables.show_text("This run has no participants.")
