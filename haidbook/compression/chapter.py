"""The compression chapter: its claims, its answer and its setup."""

import re
from functools import partial

import pandas as pd

from haidlib.study.results import Run

from ..shared.chapter import Chapter
from ..shared.claims import Claim, Verdict, not_run
from ..shared.rules import above_zero, tested, with_ids
from .figures import MEASURES, TRIANGLES, complete, least_error


def _beats_webp(run: Run, measure: str, end: str) -> Verdict:
    """Judge the triangles against WebP at the "smallest" or the "largest" budget that was tested."""
    budgets = [int(id.partition("@")[2]) for id in run.extra["tests"]["id"]]
    if not budgets:
        return not_run("a budget that WebP meets for every image")
    budget = min(budgets) if end == "smallest" else max(budgets)
    label = f"WebP's {MEASURES[measure]} minus that of the triangles, in {budget:,} bytes"
    return above_zero(tested(run.extra["tests"], {f"{measure}@{budget}": label}))


def _where_webp_leads(is_ahead: pd.Series) -> str:
    """Say at which budgets, which are the rising index, WebP is ahead."""
    ahead = is_ahead.index[is_ahead].tolist()
    if len(ahead) in (0, len(is_ahead)):
        return "at every size compared" if ahead else "at no size compared"
    if is_ahead.is_monotonic_increasing:
        return f"from {ahead[0]:,} bytes on"
    return f"at {' and '.join(f'{budget:,}' for budget in ahead)} bytes"


def _answer(run: Run) -> str:
    rows = complete(run).set_index("budget").sort_index()
    webp = rows[rows["format"] == "WebP"]
    if webp.empty:
        return f"{least_error(run)}. No budget is large enough for WebP to encode every image."
    ours = rows[rows["format"] == TRIANGLES].loc[webp.index]
    errors = ", and ".join(
        f"{ours['rmse'][budget]:.1f} against WebP's {webp['rmse'][budget]:.1f} in {budget:,} bytes"
        for budget in webp.index[[0, -1]].unique()
    )
    leads = (f"{name} {_where_webp_leads(webp[measure] < ours[measure])}" for measure, name in MEASURES.items())
    return f"Packed triangles leave an RMSE of {errors}. WebP has the lower mean {', and the lower mean '.join(leads)}."


def _details(run: Run) -> dict[str, str]:
    return {
        "Image size": f"a median shorter side of {run.provenance.side} pixels; reduced to at most 256 on the longer",
        "Drawn by": "haidlib, with triangles of the fast and the best effort",
        "DINO loss": f"by {run.provenance.settings['model']}",
    }


def _id_of(name: str) -> str:
    """Release 0.4.0 named each difference in words."""
    budget, words = re.findall(r"WebP minus triangles at ([\d,]+) bytes, in (.*),", name)[0]
    return f"{'rmse' if words == 'RMSE' else 'loss'}@{budget.replace(',', '')}"


def _claim(measure: str, end: str) -> Claim:
    what, unit, digits = {
        "rmse": ("leave less pixel error than WebP", "of 255", 1),
        "loss": ("are closer to the photograph than WebP in DINOv2's embedding", "in cosine distance", 3),
    }[measure]
    return Claim(
        f"compression.{measure}_at_{end}",
        f"At the {end} file size that we compare, tightly packed triangles {what}.",
        unit,
        partial(_beats_webp, measure=measure, end=end),
        f"It holds if WebP's {MEASURES[measure]} is clearly the higher, and fails if it is clearly the lower.",
        digits=digits,
    )


CHAPTER = Chapter(
    "compression",
    [_claim(measure, end) for end in ("smallest", "largest") for measure in MEASURES],
    _answer,
    details=_details,
    upgrade=lambda run: with_ids(run, _id_of),
)
