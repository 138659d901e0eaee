"""The perception chapter's figures."""

from collections.abc import Sequence

import pandas as pd

from haidlib.study.intervals import Level
from haidlib.study.results import Run

from ..shared import pictures, plots, tables
from ..survey.page import Survey
from .chapter import PUBLISHED, finding

_PLOTTED = "all", "easy", "hard"
_HEADINGS = {"all": "All answers", "easy": "Easy images", "hard": "Hard images"}


def _heading(subset: str) -> str:
    return _HEADINGS.get(subset, subset[:1].upper() + subset[1:])


def show_survey(survey: Survey, levels: Sequence[Level], data: str, folder: str) -> None:
    """Say in which folder the survey is, offer its page, and show its first form with a column for each level."""
    tables.show_text(f"The page and its key are in the folder {folder}.")
    tables.show_download(survey.page(), "survey.html", "Download the page, and try it")
    rows = {}
    for difficulty in "easy", "hard":
        images = [one.image for one in survey.forms[0] if one.facts["difficulty"] == difficulty]
        for number, start in enumerate(range(0, len(images), len(levels)), 1):
            rows[f"{difficulty} {number}"] = images[start : start + len(levels)]
    title = "The first form, which a participant sees shuffled"
    pictures.show_pictures(rows, list(map(tables.level_name, levels)), title, data)


def show_scores(run: Run | None) -> None:
    """Plot and tabulate the participants' mean opinion scores, or say that there are none."""
    if run is None:
        tables.show_text("There are no answers yet.")
        return
    subsets = plots.by_column(run.summary, "subset")
    curves = {_heading(name): subsets[name] for name in _PLOTTED}
    plots.plot_levels(curves, "mos", "Confidence (1 to 5), with 95% intervals")
    plots.show_figure(finding(run), run)
    tables.show_by_level({_heading(name): tables.with_intervals(rows, "mos", 2) for name, rows in subsets.items()}, run)


def show_published() -> None:
    """Plot and tabulate the authors' mean opinion scores."""
    source = "the paper's table S5"
    curves = {_heading(name): plots.as_table(PUBLISHED[name], "mos") for name in _PLOTTED}
    plots.plot_levels(curves, "mos", "Confidence (1 to 5)")
    plots.show_figure("In the paper, confidence comes near that for photographs from 500 shapes on", source)
    columns = {_heading(name): pd.Series(scores).map("{:.2f}".format) for name, scores in PUBLISHED.items()}
    tables.show_by_level(columns, source)
