import numpy as np
import pytest
from made_up_results import answers, backwards
from PIL import Image, JpegImagePlugin

from haidbook.cifar10 import PUBLISHED, small_gap
from haidbook.shared.codecs import as_jpeg
from haidlib.study.intervals import summarise, tabulate_accuracy


@pytest.mark.parametrize(
    ("accuracy", "images", "outcome"),
    [
        (PUBLISHED, 10_000, "holds"),
        (backwards(PUBLISHED), 10_000, "fails"),
        (PUBLISHED | {"raster": 80}, 10_000, "fails"),
        (PUBLISHED | {"raster": 74}, 10_000, "inconclusive"),
        (PUBLISHED | {50: 70.3}, 10_000, "inconclusive"),
        (PUBLISHED, 300, "inconclusive"),
        ({10: 70, 30: 70.1, 50: 70.2, 100: 70.3, "raster": 70.4}, 10_000, "inconclusive"),  # blind to any gap
        ({10: 60, 30: 67, "raster": 72}, 1000, "not run"),
    ],
)
def test_the_rule_for_a_small_gap(accuracy, images, outcome):
    assert small_gap(summarise(answers(accuracy, images))).outcome == outcome


def test_the_jpeg_copy_is_what_pillow_saves_at_quality_95(thumbnail, tmp_path):
    Image.fromarray(thumbnail).save(tmp_path / "copy.jpg", quality=95)
    saved = Image.open(tmp_path / "copy.jpg")
    assert JpegImagePlugin.get_sampling(saved) == 2  # 4:2:0
    assert as_jpeg(Image.fromarray(thumbnail)).tobytes() == saved.tobytes() != thumbnail.tobytes()


def test_the_gap_is_measured_to_the_baseline():
    resampled = {100: np.full(3, 70.0), "jpeg": np.full(3, 72.0), "raster": np.full(3, 75.0)}
    assert [tabulate_accuracy(resampled, baseline)["gap"][0] for baseline in ("jpeg", "raster")] == [2, 5]
