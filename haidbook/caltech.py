"""The Caltech chapter: its claim and its figure. The paper gives its result as a plot only."""

from haidlib.study.results import Run

from .shared import curves
from .shared.chapter import Chapter
from .shared.claims import Claim
from .shared.rules import RISES, drawn_levels


def _answer(run: Run) -> str:
    drawn = drawn_levels(curves.first_curve(run))
    lowest, top = drawn.iloc[0], drawn.iloc[-1]
    change = (
        f"From {lowest.level:,} to {top.level:,} shapes it changes by {top.rise:+.1f} points, with a 95% interval of"
        f" {top.rise_low:+.1f} to {top.rise_high:+.1f}."
        if len(drawn) > 1
        else "A single number of shapes cannot show a trend."
    )
    return f"{curves.accuracy_in_words(run)}. {change} On Caltech-256, the paper's accuracy rises with more shapes."


def show_accuracy(run: Run) -> None:
    """Plot and tabulate accuracy by level and share for each model."""
    curves.show_curves(run, curves.accuracy_in_words(run))


CHAPTER = Chapter(
    "caltech",
    [
        Claim(
            "caltech.rises",
            "On Caltech, a classifier that is trained and tested on drawings gains accuracy with more shapes.",
            "points",
            curves.accuracy_rises,
            RISES,
            paper="rising curves on Caltech-256, in a plot without numbers",
            by="model",
            seeds=curves.seeds_on_all_data,
        )
    ],
    _answer,
    paper=curves.PAPER_SETUP | {"Images": "Caltech-256, split 9:1"},
    details=curves.details,
)
