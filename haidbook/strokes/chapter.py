"""The sketch chapter: its claims and its answer."""

import math
import re
from dataclasses import replace
from itertools import pairwise

import pandas as pd

from haidlib.study.results import Run

from ..shared.chapter import Chapter
from ..shared.claims import Claim, Verdict, all_seeds
from ..shared.rules import ACCURACY_MARGIN, above_zero, drawn_levels, tested, within


def own_curve(run: Run) -> pd.DataFrame:
    """Return the summary's rows for the networks that were tested at the level of their training."""
    return run.summary[run.summary["trained"] == "own"]


def _more_points_help(run: Run) -> Verdict:
    steps = pairwise(drawn_levels(own_curve(run))["level"])
    labels = {f"step@{more}": f"Gain in accuracy from {fewer} to {more} points a sketch" for fewer, more in steps}
    return above_zero(tested(run.extra["tests"], labels), "two numbers of points")


def _simplifying_costs_little(run: Run) -> Verdict:
    cost = tested(run.extra["tests"], {"simplifying": "Accuracy on raw sketches minus that on simplified ones"})
    control = tested(run.extra["tests"], {"control": "Control, raw sketches minus those with the fewest points"})
    return within(cost, (-math.inf, ACCURACY_MARGIN), control)


def _answer(run: Run) -> str:
    own = own_curve(run).set_index("level", drop=False)
    limited = [f"{row.accuracy:.1f}% with {row.level} points" for row in drawn_levels(own).itertuples()]
    simple, raw = own.loc["epsilon 2"], own.loc["raw"]
    return (
        f"Among {run.provenance.classes:,} words, a small network's accuracy on thinned sketches is"
        f" {', '.join(limited)}. It is {simple.accuracy:.1f}% after Google's simplification, which keeps"
        f" {simple.points:.0f} points on average, and {raw.accuracy:.1f}% on the raw sketches, which have"
        f" {raw.points:.0f}."
    )


def _scale(run: Run) -> str:
    provenance = run.provenance
    return f"{provenance.title}: {sum(provenance.images.values()):,} sketches, {provenance.settings['size']} px"


def _upgrade(run: Run) -> Run:
    """Release 0.4.0 named the differences and the curves in sentences, and kept part of the recipe in the rows."""
    tests = run.extra["tests"].rename(columns={"name": "id"})
    ids = [re.sub(r"the step from \d+ to ", "step@", name) for name in tests["id"]]
    tests["id"] = ["simplifying" if name.startswith("raw minus") else name for name in ids]
    trained = run.summary["trained"].map({"trained at this level": "own", "trained on raw": "raw"})
    about = {name: value for name, value in run.about.items() if name != "scale"}
    about |= {name: run.rows[name].iloc[0].item() for name in ("batch_size", "learning_rate")}
    return replace(run, summary=run.summary.assign(trained=trained), about=about, extra=run.extra | {"tests": tests})


CHAPTER = Chapter(
    "strokes",
    [
        Claim(
            "strokes.more_points_help",
            "A network recognises pen sketches better the more points they have.",
            "percentage points",
            _more_points_help,
            "It holds if every step from one number of points to the next is clearly up, and fails if one is clearly"
            " down.",
            seeds=all_seeds,
        ),
        Claim(
            "strokes.simplifying_costs_little",
            "Simplifying sketches as Google does for Quick, Draw! costs little accuracy.",
            "percentage points",
            _simplifying_costs_little,
            f"It holds if the interval of the cost lies below {ACCURACY_MARGIN:g} percentage points, and fails if it"
            " lies above. As a control, raw sketches must clearly beat those with the fewest points.",
            seeds=all_seeds,
        ),
    ],
    _answer,
    details=lambda run: {"Networks": run.provenance.settings["model"]},
    scale=_scale,
    upgrade=_upgrade,
)
