"""The baselines of equal error, and the fidelity chapter's rules."""

import pytest
from helpers import rmse
from PIL import Image
from worked_cases import intervals, outcome

from haidbook.fidelity.chapter import CHAPTER
from haidbook.shared.equal_error import EqualError, jpeg_to
from haidlib.datasets import HAID
from haidlib.study.baselines import blurred_to
from haidlib.study.stores import drawn

UP, DOWN, UNCLEAR = (1, 2), (-2, -1), (-1, 1)


@pytest.mark.parametrize("degrade", [blurred_to, jpeg_to])
@pytest.mark.parametrize("error", [10, 20, 35])
def test_a_baseline_has_the_error_asked_for(thumbnail, degrade, error):
    assert rmse(degrade(Image.fromarray(thumbnail), error), thumbnail) == pytest.approx(error, rel=0.06)


def test_a_baseline_follows_each_drawings_error(make_images):
    store = drawn(make_images([f"a/{n}.png" for n in range(8)]), [3])
    drawings, originals = HAID(store, 3), HAID(store, "raster")
    ours, theirs = (
        [rmse(images[n][0], originals[n][0]) for n in range(len(images))]
        for images in (EqualError(drawings, blurred_to), drawings)
    )
    assert ours == pytest.approx(theirs, rel=0.06)


@pytest.mark.parametrize(
    ("claim", "bounds", "expected"),
    [
        ("better_drawings", {"lead.fast": UP, "lead.best": UP}, "holds"),
        ("better_drawings", {"lead.fast": UP, "lead.best": UNCLEAR}, "inconclusive"),
        ("better_drawings", {"lead.fast": DOWN, "lead.best": UP}, "fails"),
        ("only_error_matters", {"lead.blur": DOWN, "lead.JPEG": UP, "control.accuracy": UP}, "holds"),
        ("only_error_matters", {"lead.blur": DOWN, "lead.JPEG": UP, "control.accuracy": UNCLEAR}, "inconclusive"),
        ("only_error_matters", {"lead.blur": (-6, -4), "lead.JPEG": UP, "control.accuracy": UP}, "fails"),
        ("only_error_matters", {"lead.blur": (2, 4), "lead.JPEG": UP, "control.accuracy": UP}, "inconclusive"),
        ("equal_dino_loss", {"extra_loss": (-0.02, 0.02), "control.loss": UP}, "holds"),
        ("equal_dino_loss", {"extra_loss": (-0.02, 0.02), "control.loss": UNCLEAR}, "inconclusive"),
        ("equal_dino_loss", {"extra_loss": (0.04, 0.1), "control.loss": UP}, "fails"),
    ],
)
def test_each_rule(claim, bounds, expected):
    assert outcome(CHAPTER, claim, tests=intervals(bounds)) == expected
