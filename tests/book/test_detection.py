"""The detection chapter's rules and its record."""

import pytest
from transfer_helpers import backwards, outcomes, released, table

from haidbook.detection.chapter import CHAPTER, PUBLISHED, beats_random, beats_raster, levels_off

RCNN, SSD = PUBLISHED["resnet50"], PUBLISHED["mobilenet_v2"]


@pytest.mark.parametrize(
    ("rule", "scores", "outcome"),
    [
        (beats_random, RCNN, "holds"),
        (beats_random, SSD, "holds"),
        (beats_random, RCNN | {10: 2}, "fails"),
        (levels_off, RCNN, "holds"),
        (levels_off, SSD, "holds"),
        (levels_off, backwards(RCNN), "fails"),
        (levels_off, RCNN | {1000: 50}, "fails"),
        (levels_off, {"random": 1, 100: 2, "raster": 3}, "not run"),
        (beats_raster, RCNN, "holds"),
        (beats_raster, backwards(RCNN), "fails"),
        (beats_raster, SSD, "fails"),
        (beats_raster, RCNN | {1000: 35}, "fails"),
        (beats_raster, {"random": 1, 100: 3.1, "raster": 3}, "inconclusive"),
    ],
)
def test_each_rule(rule, scores, outcome):
    assert rule(table(scores)).outcome == outcome


def test_faster_rcnns_claim_is_not_judged_on_ssd_lite():
    assert beats_raster(table(SSD, model="mobilenet_v2")).outcome == "not run"


def test_the_record_of_0_4_0_is_judged_anew_and_says_what_did_not_run():
    run = released(CHAPTER)
    assert list(outcomes(run).values()) == ["fails", "inconclusive", "fails"]
    assert run.provenance.settings["recipes"]["resnet10"]["rois_per_image"] == 32
    assert CHAPTER.details(run)["SSD-Lite"] == "not run"
    assert "may miss" in CHAPTER.answer(run) and "worse than them at 10 shapes" in CHAPTER.answer(run)
