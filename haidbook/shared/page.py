"""The flow of a chapter's page: the answer, the run that it shows, its verdicts, its setup, and how to rerun it."""

import os
from collections.abc import Callable
from html import escape
from typing import Any

import pandas as pd
from IPython.display import HTML, display

from haidlib.progress import note
from haidlib.study.results import SHOW_RECORD, Run

from . import plots, tables
from .chapter import Chapter
from .claims import MIN_SEEDS, in_words, judge, lacks_seeds
from .descriptions import data_caption, describe
from .history import show_history, with_history

_RERUN = """\
To rerun this chapter on real data, [get the data](../docs/data.md) and run `haid run --profile cpu {name}` in a clone.
Add `-p NAME VALUE` to change [any parameter](../docs/study.md), for instance to use [your own images](../docs/own.md).
"""
_DOWNLOAD = """\
The download button at the top gives this notebook, which needs only haidlib: install it with `pip install ".[study]"`
in a clone, or with `pip install "haidlib-<version>-py3-none-any.whl[study]"` from a wheel."""


class Page:
    """A chapter's page. Create it below the question: the answer appears there once `publish` has been called."""

    def __init__(self, chapter: Chapter) -> None:
        plots.use_theme()
        self.chapter = chapter
        self.run: Run | None = None
        self._made: Run | None = None
        self._answer = display(HTML("<p>The answer will appear here when the run has ended.</p>"), display_id=True)

    def publish(self, run: Run) -> Run:
        """Judge and save the run that the notebook has made, and return the run that the page shows.

        That is the same run, unless `haid run` executes the unchanged demo profile and a run on real data is on record.
        """
        self._made = run = self.chapter.judged(with_history(run))
        run.save()
        if run.is_real:
            note(self.chapter.answer(run))
        return self.show(run)

    def show(self, run: Run | None) -> Any:
        """Choose the run to show, as `publish` does, but save nothing. `run` is None if the notebook has made none."""
        record = self.chapter.recorded() if run is None or (os.environ.get(SHOW_RECORD) and not run.is_real) else None
        self.run = shown = record or run
        if self._answer:  # outside a notebook there is nothing to update
            self._answer.update(HTML(self._answer_for(shown, was_tried=bool(record and run))))
        return shown

    def _answer_for(self, run: Run | None, was_tried: bool) -> str:
        if run is None or not run.is_real:
            ran = "This page ran on demo data, which shows that the code works and supports no claim."
            return f'<p class="answer"><b>No answer yet.</b> {ran if run else "No run on real data is on record."}</p>'
        source = data_caption(run)
        if was_tried:
            source += " The code below ran with the demo's small settings, only to show that it works;"
            source += " the results are the recorded run's, and its settings are tabulated at the end."
        answer = escape(self.chapter.answer(run))
        if lacks_seeds(self.chapter.claims, run):
            answer += f" <i>All or part of this run has fewer than the {MIN_SEEDS} seeds that a verdict needs.</i>"
        return f'<p class="answer"><b>Answer.</b> {answer}</p><p class="data-source">{escape(source)}</p>'

    def show_training(self, by: str = "level", dashed_by: str = "", name: Callable = tables.level_name) -> None:
        """Plot each trial's loss and validation score by epoch. The arguments are those of `show_history`."""
        if self.run and "history" in self.run.extra:
            show_history(self.run, by, dashed_by, name)
        elif self._made and "history" in self._made.extra:
            tables.show_text(
                "The recorded run did not keep its losses by epoch. This figure shows the small demo run in its place,"
                " so it is not the training behind the results above, and supports no claim."
            )
            show_history(self._made, by, dashed_by, name)

    def show_verdicts(self) -> None:
        """Show each claim with its rule, and the estimates and verdict of each condition."""
        verdicts = self.run.extra["verdicts"] if self.run else judge(self.chapter.claims, None)
        blocks = []
        for claim in self.chapter.claims:
            paper = f" <i>The paper:</i> {escape(claim.paper)}." if claim.paper else ""
            found = verdicts_html(verdicts[verdicts["claim"] == claim.id], with_notes=True)
            blocks.append(f'<div class="claim" id="{escape(claim.id)}"><p><b>{escape(claim.wording)}</b>{paper}</p>')
            blocks.append(f"<p>{escape(claim.context)}</p>" if claim.context else "")
            blocks.append(f"<p><i>Our rule:</i> {escape(claim.rule_wording)}</p>{found}</div>")
        key = "Brackets hold 95% intervals. “Clearly” means that the interval of a difference leaves out zero."
        key += ' <a href="../docs/statistics.html">Intervals and verdicts</a> gives the method.'
        source = data_caption(self.run) if self.run else ""
        display(HTML(f'{"".join(blocks)}<p class="data-source">{key} {escape(source)}</p>'))

    def show_setup(self) -> None:
        """Tabulate the setup of the run that the page shows, beside the paper's if it has the experiment."""
        if self.run is None:
            return
        ours, paper = describe(self.run) | dict(self.chapter.details(self.run)), self.chapter.paper
        columns = {"The paper": dict(paper)} if paper else {}
        aspects = [name for name in paper or ours if ours.get(name)]
        table = pd.DataFrame(columns | {"This run": ours}).loc[aspects]
        tables.show_table(table.reset_index(names=""), self.run)

    def show_how_to_rerun(self, with_profile: bool = True) -> None:
        """Say how to rerun the chapter as a downloaded notebook, and in a clone if a profile gives it real data."""
        tables.show_markdown((_RERUN.format(name=self.chapter.name) if with_profile else "") + _DOWNLOAD)


def verdicts_html(rows: pd.DataFrame, with_notes: bool = False) -> str:
    """Write one claim's rows of the table `verdicts` as HTML, with a paragraph for each condition."""
    paragraphs = []
    for condition, found in rows.groupby("condition", sort=False):
        outcome, remark, caveat = found[["outcome", "note", "caveat"]].iloc[0]
        sentences = [f"{in_words(row)}." for row in found.itertuples() if row.measure]
        badge = f'<span class="verdict {outcome.replace(" ", "-")}">{outcome}</span>'
        name = f" <code>{escape(str(condition))}</code>" if condition else ""
        remarks = f" <i>{escape(caveat)}</i>" if caveat else ""
        remarks += f" {escape(remark)}" if with_notes and remark else ""
        paragraphs.append(f"<p>{badge}{name}{escape(''.join(f' {one}' for one in sentences))}{remarks}</p>")
    return "".join(paragraphs)
