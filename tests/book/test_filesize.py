"""The rule and the answer of the chapter on file sizes."""

from dataclasses import replace

import pandas as pd
import pytest
from worked_cases import old_run

from haidbook.filesize import CHAPTER, PRIMITIVE


@pytest.mark.parametrize(
    ("level", "low", "high", "expected"),
    [(1000, 20, 40, "holds"), (1000, 90, 110, "inconclusive"), (1000, 200, 400, "fails"), (10, 1, 2, "not run")],
)
def test_the_rule_for_file_sizes(level, low, high, expected):
    row = {"format": PRIMITIVE, "level": level, "percent": (low + high) / 2, "percent_low": low, "percent_high": high}
    (claim,) = CHAPTER.claims
    assert claim.rule(replace(old_run(CHAPTER), summary=pd.DataFrame([row]))).outcome == expected


def test_the_answer_leaves_out_a_codec_that_fits_only_some_images():
    run = old_run(CHAPTER)
    summary = run.summary.assign(images=run.summary["images"].mask(run.summary["format"] == "WebP", 1))
    assert "WebP" in CHAPTER.answer(run) and "WebP" not in CHAPTER.answer(replace(run, summary=summary))
