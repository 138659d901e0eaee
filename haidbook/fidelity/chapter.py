"""The fidelity chapter: its three claims, its answer and its setup."""

from dataclasses import replace
from functools import partial

from haidlib.study.results import Run

from ..shared.chapter import Chapter
from ..shared.claims import Claim, Verdict, all_seeds
from ..shared.descriptions import scale, summarise
from ..shared.rules import ACCURACY_MARGIN, above_zero, tested, with_ids, within
from .figures import EQUAL_ERROR, equal_error_pair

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
        f" {best}, while blur and JPEG of the same error change it by {blur} and {jpeg}. On average"
        f" {fewer.shapes:,.0f} fast shapes reach the error of {top.shapes:,.0f} primitive ones, with a DINO loss of"
        f" {fewer.loss:.2f} against {top.loss:.2f}."
    )


def _details(run: Run) -> dict[str, str]:
    first, equal_error = run.provenance, run.provenance.parts[EQUAL_ERROR]
    return {
        "Drawn by": "haidlib, with each effort",
        "Networks": first.settings["model"],
        "Seeds": str(first.settings["seeds"]),
        EQUAL_ERROR: f"{summarise(equal_error)}; encoder: {equal_error.settings['model']}",
    }


def _upgrade(run: Run) -> Run:
    """Release 0.4.0 named the differences, and the drawings of equal error, in words. It had one more question."""
    ids = {f"{name} minus primitive, in points,": f"lead.{name}" for name in ("fast", "best", "blur", "JPEG")}
    ids |= {"control": "control.accuracy", "the gap's growth, in points,": "gap_growth"}
    ids |= {"fast minus primitive, in DINO loss,": "extra_loss", "DINO control": "control.loss"}
    top = run.extra["top"]
    is_matched = top["effort"] == "fast, of equal error"
    top = top.assign(effort=top["effort"].mask(is_matched, "fast"), equal_error=is_matched)
    old = run.about["parts"]
    about = run.about | {"parts": {EQUAL_ERROR: old["Question 4"]}, "question_on_size": old["Question 3"]}
    return with_ids(replace(run, about=about, extra=run.extra | {"top": top}), ids.__getitem__)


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
            seeds=all_seeds,
        ),
        Claim(
            "fidelity.only_error_matters",
            "Photographs that are blurred or compressed to the pixel error of drawings give the drawings' accuracy.",
            "points",
            _only_error_matters,
            f"It holds if both intervals lie within {ACCURACY_MARGIN:g} points of zero, as a mean over the levels, and"
            " fails if one lies wholly outside. As a control, the photographs must clearly lead the lowest level.",
            seeds=all_seeds,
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
