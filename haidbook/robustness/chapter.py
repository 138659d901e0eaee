"""The robustness chapter: its claims, its answer and its setup."""

from collections.abc import Callable
from functools import partial

from haidlib.study.results import Run

from ..shared.chapter import Chapter
from ..shared.claims import Claim, Estimate, Verdict
from ..shared.descriptions import scale, summarise
from ..shared.rules import above_zero, drawn_levels, tested, within
from ..shared.tables import level_name
from .figures import CONFLICTS, accuracy_in_words, bias_in_words

BIAS_MARGIN = 10.0  # points of shape bias: a smaller difference counts as none
_NEEDS_CONFLICTS = "cue-conflict images, and a model with ImageNet's classes"


def _tested(run: Run, id: str, label: str) -> list[Estimate]:
    """Take a difference, whose label may name the `top` level."""
    return tested(run.extra["tests"], {id: label.format(top=level_name(drawn_levels(run.summary)["level"].max()))})


def _above_zero(id: str, label: str, needs: str) -> Callable[[Run], Verdict]:
    return lambda run: above_zero(_tested(run, id, label), needs)


def _blur_does_as_much(run: Run) -> Verdict:
    lead = _tested(run, "bias_over_blur", "Shape bias at {top} minus that under blur of the same error")
    control = _tested(run, "bias_gain", "As a control, gain in shape bias from drawing with {top}")
    return within(lead, (-BIAS_MARGIN, BIAS_MARGIN), control, _NEEDS_CONFLICTS)


def _answer(run: Run) -> str:
    return f"{accuracy_in_words(run)}." + (f" {bias_in_words(run)}." if "conflicts" in run.extra else "")


def _details(run: Run) -> dict[str, str]:
    settings, conflicts = run.provenance.settings, run.provenance.parts.get(CONFLICTS)
    probe = f"fitted on up to {settings['probe_images']} other photographs of each class"
    return {
        "Drawn by": f"haidlib, with the efforts {', '.join(settings['efforts'])}",
        "File names": f"beginning with {settings['prefix']}, if any does" if settings["prefix"] else "",
        "Probe": probe if settings["encoder"] else "",
        CONFLICTS: summarise(conflicts) if conflicts else "",
    }


def _conflict_scale(run: Run) -> str:
    return scale(run, CONFLICTS) if CONFLICTS in run.provenance.parts else "no cue-conflict images"


_claim = partial(Claim, by="model")
CHAPTER = Chapter(
    "robustness",
    [
        _claim(
            "robustness.worse_than_blur",
            "A classifier that was trained on photographs does worse on drawings than on blur of the same pixel error.",
            "points",
            _above_zero("blur_lead", "Lead of blurred photographs over drawings of {top} in accuracy", "a level"),
            "At the top level, it holds if the blurred photographs clearly lead, and fails if they clearly trail.",
        ),
        _claim(
            "robustness.better_drawings",
            "A classifier that was trained on photographs does better on drawings of the best effort than on those of"
            " the primitive one.",
            "points",
            _above_zero("best_lead", "Lead of the best effort in accuracy, as a mean over the levels", "both efforts"),
            "It holds if the best effort clearly leads, as a mean over the levels, and fails if it clearly trails.",
        ),
        _claim(
            "robustness.turns_to_shape",
            "Drawing a picture turns a pretrained classifier from its texture to its shape.",
            "points",
            _above_zero("bias_gain", "Gain in shape bias from drawing with {top}", _NEEDS_CONFLICTS),
            "It holds if the shape bias at the top level is clearly above that on the originals, and fails if it is"
            " clearly below.",
            scale=_conflict_scale,
        ),
        _claim(
            "robustness.blur_does_as_much",
            "Blur of the same pixel error turns a pretrained classifier towards shape as much as drawing does.",
            "points",
            _blur_does_as_much,
            f"At the top level, it holds if the interval of the difference lies within {BIAS_MARGIN:g} points of zero,"
            " and fails if it lies wholly outside. To hold, drawing must also clearly raise the shape bias, as a"
            " control.",
            scale=_conflict_scale,
        ),
        _claim(
            "robustness.closer_to_people",
            "On drawings, a pretrained classifier's errors agree better with those of people who saw the originals.",
            "in kappa",
            _above_zero(
                "consistency_gain",
                "Gain in error consistency from drawing with {top}",
                "people's answers, and a model with ImageNet's classes",
            ),
            "It holds if the error consistency at the top level is clearly above that on the originals, and fails if"
            " it is clearly below.",
            digits=3,
            scale=_conflict_scale,
        ),
    ],
    _answer,
    details=_details,
)
