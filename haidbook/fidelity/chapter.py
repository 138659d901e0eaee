"""The fidelity chapter: its four claims, its answer and its setup."""

from dataclasses import replace
from functools import partial

from haidlib.study.results import Run

from ..shared.chapter import Chapter
from ..shared.claims import Claim, Verdict
from ..shared.descriptions import scale, summarise
from ..shared.rules import ACCURACY_MARGIN, above_zero, tested, with_ids, within
from .figures import EQUAL_ERROR, SIZES, equal_error_pair, gap_by_size

DINO_MARGIN = 0.03  # of cosine distance: a smaller difference counts as none


def _better_drawings(run: Run) -> Verdict:
    labels = {f"lead.{effort}": f"Lead of {effort} over primitive drawings in accuracy" for effort in ("fast", "best")}
    return above_zero(tested(run.extra["tests"], labels))


def _only_error_matters(run: Run) -> Verdict:
    labels = {
        "lead.blur": "Lead of blurred photographs over primitive drawings in accuracy",
        "lead.JPEG": "Lead of JPEG files",
    }
    control = {"control.accuracy": "As a control, lead of photographs over the fewest shapes"}
    tests = run.extra["tests"]
    return within(tested(tests, labels), (-ACCURACY_MARGIN, ACCURACY_MARGIN), tested(tests, control))


def _gap_grows(run: Run) -> Verdict:
    smallest, largest = run.extra["sizes"]["level"].iloc[[0, -1]]
    label = f"Growth of the photographs' lead in accuracy, from sources of {smallest} pixels to sources of {largest}"
    verdict, side = above_zero(tested(run.extra["tests"], {"gap_growth": label})), run.provenance.parts[SIZES].side
    if side and side < largest:
        note = f"The photographs' median shorter side is only {side} pixels, so larger sources may add no detail."
        return verdict._replace(note=note)
    return verdict


def _equal_dino_loss(run: Run) -> Verdict:
    fast, primitive = equal_error_pair(run)
    label = f"Extra DINO loss of {fast.shapes:,.0f} fast shapes over {primitive.shapes:,.0f} primitive ones"
    control = {"control.loss": "As a control, extra DINO loss of the fewest primitive shapes over the most"}
    tests = run.extra["tests"]
    return within(tested(tests, {"extra_loss": label}), (-DINO_MARGIN, DINO_MARGIN), tested(tests, control))


def _answer(run: Run) -> str:
    differences = run.extra["tests"].set_index("id")["difference"]
    fast, best, blur, jpeg = (f"{differences[f'lead.{name}']:+.1f}" for name in ("fast", "best", "blur", "JPEG"))
    fewer, top = equal_error_pair(run)
    return (
        f"Against primitive drawings, as many fast shapes change accuracy by {fast} points and as many best shapes by"
        f" {best}, while blur and JPEG of the same error change it by {blur} and {jpeg}. {gap_by_size(run)}. On average"
        f" {fewer.shapes:,.0f} fast shapes reach the error of {top.shapes:,.0f} primitive ones, with a DINO loss of"
        f" {fewer.loss:.2f} against {top.loss:.2f}."
    )


def _details(run: Run) -> dict[str, str]:
    first, sizes, equal_error = run.provenance, run.provenance.parts[SIZES], run.provenance.parts[EQUAL_ERROR]
    return {
        "Drawn by": "haidlib, with each effort",
        "Networks": first.settings["model"],
        "Seeds": str(first.settings["seeds"]),
        SIZES: f"{summarise(sizes)}; network: {sizes.settings['model']}; seeds: {sizes.settings['seeds']}; the"
        f" photographs' median shorter side is {sizes.side} pixels",
        EQUAL_ERROR: f"{summarise(equal_error)}; encoder: {equal_error.settings['model']}",
    }


def _upgrade(run: Run) -> Run:
    """Release 0.4.0 named the differences, and the drawings of equal error, in words."""
    ids = {f"{name} minus primitive, in points,": f"lead.{name}" for name in ("fast", "best", "blur", "JPEG")}
    ids |= {"control": "control.accuracy", "the gap's growth, in points,": "gap_growth"}
    ids |= {"fast minus primitive, in DINO loss,": "extra_loss", "DINO control": "control.loss"}
    top = run.extra["top"]
    is_matched = top["effort"] == "fast, of equal error"
    top = top.assign(effort=top["effort"].mask(is_matched, "fast"), equal_error=is_matched)
    return with_ids(replace(run, extra=run.extra | {"top": top}), ids.__getitem__)


CHAPTER = Chapter(
    "fidelity",
    [
        Claim(
            "fidelity.better_drawings",
            "With the same number of shapes, drawings that are closer to their photographs give higher accuracy.",
            "points",
            _better_drawings,
            "It holds if both the fast and the best effort clearly lead the primitive one, as a mean over the levels."
            " It fails if either clearly trails.",
        ),
        Claim(
            "fidelity.only_error_matters",
            "Photographs that are blurred or compressed to the pixel error of drawings give the drawings' accuracy.",
            "points",
            _only_error_matters,
            f"It holds if both intervals lie within {ACCURACY_MARGIN:g} points of zero, as a mean over the levels, and"
            " fails if one lies wholly outside. As a control, the photographs must clearly lead the lowest level.",
        ),
        Claim(
            "fidelity.gap_grows",
            "The larger the photographs, the further drawings fall behind them in accuracy.",
            "points",
            _gap_grows,
            "It holds if the gap is clearly larger at the largest size than at the smallest, and fails if it is clearly"
            " smaller.",
            scale=partial(scale, part=SIZES),
        ),
        Claim(
            "fidelity.equal_dino_loss",
            "Fewer but better shapes, with the same pixel error, are as close to the photograph in DINOv2's embedding.",
            "in cosine distance",
            _equal_dino_loss,
            f"It holds if the interval lies within {DINO_MARGIN:g} of zero, and fails if it lies wholly outside. As a"
            " control, the lowest primitive level must have a clearly higher DINO loss than the top one.",
            digits=3,
            scale=partial(scale, part=EQUAL_ERROR),
        ),
    ],
    _answer,
    details=_details,
    upgrade=_upgrade,
)
