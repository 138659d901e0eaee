"""The similarity chapter: its claims and its answer."""

import math
from dataclasses import replace

import pandas as pd

from haidlib.study.results import Run

from ..shared.chapter import Chapter
from ..shared.claims import Claim, Verdict, decide, estimate
from ..shared.rules import above_zero, drawn_levels, tested, within

TAU_MARGIN = 0.02
_UNIT = "in Kendall's tau"
_SPACES = "two people, and spaces of 1, 2, 5 and 10 dimensions"
_LEADS = "It holds if the difference is clearly above zero, and fails if it is clearly below."


def _leads(run: Run, id: str, label: str, needs: str) -> Verdict:
    return above_zero(tested(run.extra["tests"], {id: label}), needs)


def _five_are_enough(run: Run) -> Verdict:
    added = tested(run.extra["tests"], {"ten_over_five": "Ten dimensions minus five"})
    control = tested(run.extra["tests"], {"control": "Control, two dimensions minus one"})
    return within(added, (-math.inf, TAU_MARGIN), control, _SPACES)


def levels_within_margin(levels: pd.DataFrame) -> pd.DataFrame:
    """Return one network's rows for the top levels, as far down as each `gap` is clearly below TAU_MARGIN."""
    drawn = drawn_levels(levels)
    return drawn[(drawn["gap_high"] < TAU_MARGIN)[::-1].cummin()[::-1]]


def enough_shapes(levels: pd.DataFrame) -> Verdict:
    """Judge whether, from some level on, one network's `gap` to the photographs is clearly below TAU_MARGIN.

    It fails if the gap at the top level is clearly above that. As a control, the gap at the lowest must be clearly
    above zero.
    """
    drawn, enough = drawn_levels(levels), levels_within_margin(levels)
    lowest, row = drawn.iloc[0], enough.iloc[0] if len(enough) else drawn.iloc[-1]
    gap = estimate(row, "gap", f"Photographs minus drawings of {row.level:,} shapes")
    is_sensitive = lowest.gap_low > 0
    notes = [f"From {row.level:,} shapes on, the interval lies below the margin."] if len(enough) else []
    notes += ["A negative difference means that the drawings do better."] if gap.value < 0 else []
    notes += [] if is_sensitive else [f"The run cannot tell even {lowest.level:,} shapes from photographs."]
    holds, fails = len(enough) > 0 and is_sensitive, drawn["gap_low"].iloc[-1] >= TAU_MARGIN
    control = estimate(lowest, "gap", f"The same at {lowest.level:,} shapes, as a control")._replace(measure="control")
    return decide(holds, fails, [gap.below(TAU_MARGIN), control], " ".join(notes))


def span(taus: pd.Series) -> str:
    """Say the range of some values of tau, or the one value that they round to."""
    return " to ".join(dict.fromkeys(f"{tau:.2f}" for tau in (taus.min(), taus.max())))


def _answer(run: Run) -> str:
    taus, levels = run.summary.set_index("level")["tau"], run.extra["levels"]
    drawn = drawn_levels(levels)
    top, originals = drawn[drawn["level"] == drawn["level"].max()], levels[levels["level"] == "raster"]
    networks = span(taus[levels["model"].unique()])
    spaces = f"A space reaches up to {drawn_levels(run.summary)['tau'].max():.2f}"
    if "ceiling" in taus:
        spaces += f" when fitted to other people's judgements, which themselves reach {taus['ceiling']:.2f}"
    else:
        spaces += ", on the judgements that it was fitted to"
    return (
        f"With a distance that is tuned to the judgements, a pretrained network reaches a tau of {networks}, and pixels"
        f" {taus['pixels']:.2f}. {spaces}. With plain Euclidean distances, a network gets {span(top['tau'])} from"
        f" drawings of {top['level'].iloc[0]:,} shapes, and {span(originals['tau'])} from the original images."
    )


def _size(run: Run) -> str:
    people = run.provenance.settings["people"]
    matrices = "1 matrix" if people == 1 else f"{people} matrices"
    return f"{sum(run.provenance.images.values()):,} images and {matrices} of judgements"


def _details(run: Run) -> dict[str, str]:
    settings = run.provenance.settings
    return {
        "Images": f"{_size(run)}, from {run.copy}",
        "Networks": "; ".join(run.extra["levels"]["model"].unique()),
        "Pixel baseline": f"images of {settings['pixel_side']} pixels a side",
        "Resamples": f"{settings['draws']:,}",
    }


_OLD_COMPETITORS = {"level": {"the noise ceiling": "ceiling", "rated features": "features"}}
_OLD_TESTS = {
    "two dimensions minus the best network, in tau,": "space_over_networks",
    "the worst network minus pixels, in tau,": "networks_over_pixels",
    "ten dimensions minus five, in tau,": "ten_over_five",
    "five dimensions minus rated features, in tau,": "space_over_features",
}


def _upgrade(run: Run) -> Run:
    """Release 0.4.0 named competitors, differences and the number of people in phrases.

    Its `side` was that of the pixel baseline, and not the images' own.
    """
    tests = run.extra["tests"].replace({"name": _OLD_TESTS}).rename(columns={"name": "id"})
    about = dict(run.about)
    about["people"] = int(about.pop("scale").removesuffix(" matrices of judgements").split()[-1])
    about["pixel_side"] = about.pop("side")
    rows, summary = run.rows.replace(_OLD_COMPETITORS), run.summary.replace(_OLD_COMPETITORS)
    return replace(run, rows=rows, summary=summary, about=about, extra=run.extra | {"tests": tests})


CHAPTER = Chapter(
    "similarity",
    [
        Claim(
            "similarity.space_beats_networks",
            "A two-dimensional space fitted to people's similarity judgements predicts other people's better than any"
            " of our pretrained networks.",
            _UNIT,
            lambda run: _leads(run, "space_over_networks", "Two dimensions minus the best network", _SPACES),
            _LEADS,
            digits=3,
        ),
        Claim(
            "similarity.networks_beat_pixels",
            "Pretrained networks predict people's similarity judgements better than pixels do.",
            _UNIT,
            lambda run: _leads(run, "networks_over_pixels", "The worst network minus pixels", "a network"),
            _LEADS,
            digits=3,
        ),
        Claim(
            "similarity.five_dimensions",
            "Five dimensions are enough for a space that predicts people's similarity judgements.",
            _UNIT,
            _five_are_enough,
            f"It holds if the interval of what ten dimensions add lies below {TAU_MARGIN:g}, and fails if it lies"
            " above. As a control, two dimensions must clearly beat one.",
            digits=3,
        ),
        Claim(
            "similarity.space_beats_features",
            "A five-dimensional space predicts people's similarity judgements better than rated features do.",
            _UNIT,
            lambda run: _leads(
                run, "space_over_features", "Five dimensions minus rated features", f"rated features, {_SPACES}"
            ),
            _LEADS,
            digits=3,
        ),
        Claim(
            "similarity.enough_shapes",
            "With enough shapes, a pretrained network predicts people's similarity judgements as well from drawings as"
            " from photographs.",
            _UNIT,
            lambda run: enough_shapes(run.extra["levels"]),
            f"It holds if, from some level on, the interval of photographs minus drawings lies below {TAU_MARGIN:g}. As"
            " a control, photographs must clearly beat the lowest level. It fails if at the top level the interval lies"
            f" above {TAU_MARGIN:g}.",
            by="model",
            digits=3,
        ),
    ],
    _answer,
    details=_details,
    scale=lambda run: f"{run.provenance.title}: {_size(run)}",
    upgrade=_upgrade,
)
