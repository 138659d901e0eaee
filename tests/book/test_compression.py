"""The packed format, the codecs at equal bytes, and the compression chapter's rules and answer."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import psnr, rmse
from PIL import Image
from worked_cases import OLD, intervals, old_run, outcome

from haidbook.compression.chapter import CHAPTER
from haidbook.compression.figures import TRIANGLES
from haidbook.compression.packing import HEADER_BYTES, Precision, pack, unpack
from haidbook.shared.codecs import decoded, encoded_within
from haidlib import fit
from haidlib.study.results import read_run


@pytest.mark.parametrize("precision", [Precision(4, 3), Precision(7, 5, 3), Precision(12, 8, 8)])
@pytest.mark.parametrize("budget", [HEADER_BYTES, 100, 333])
def test_a_packed_drawing_fills_its_budget_and_comes_back(photo, precision, budget):
    drawing = fit(photo, precision.shapes_in(budget), "triangle", opacity=0 if precision.opacity else 128)
    file = pack(drawing, precision)
    assert len(file) <= budget < len(pack(fit(photo, len(drawing) + 1, "triangle"), precision))
    back = unpack(file)
    ours, theirs = (one.shapes["geometry"] / max(one.extent) for one in (drawing, back))
    assert (back.size, len(back)) == (drawing.size, len(drawing))
    assert np.abs(ours - theirs).max(initial=0) <= 1.1 / (2**precision.coordinate - 1) + 1 / 4096
    colour_errors = np.abs(back.shapes["colour"].astype(int) - drawing.shapes["colour"])
    assert colour_errors.max(initial=0) <= 147 / 2**precision.colour
    assert precision.coordinate < 12 or psnr(back.render(), drawing.render()) > 35


def test_rounding_with_the_image_at_hand_stays_closer(photo):
    drawing, precision = fit(photo, 40, "triangle", opacity=0), Precision(6, 4, 3)
    plain, close = (pack(drawing, precision, image) for image in (None, photo))
    assert len(plain) == len(close) and rmse(unpack(close).render(), photo) < 0.95 * rmse(unpack(plain).render(), photo)


def test_only_triangles_are_packed(photo):
    with pytest.raises(ValueError, match="only triangles"):
        pack(fit(photo, 3, "circle"), Precision(7, 5))


@pytest.mark.parametrize("codec", ["JPEG", "WebP"])
def test_a_codec_keeps_its_budget_or_gives_no_file(thumbnail, codec):
    image = Image.fromarray(thumbnail)
    file, error = encoded_within(image, codec, 400)
    assert len(file) <= 400 and error == pytest.approx(rmse(decoded(file, image.size), thumbnail))
    assert encoded_within(image, codec, 20) is None


def test_each_claim_reads_its_own_measure_and_budget():
    tests = intervals({"rmse@900": (1, 2), "loss@900": (-1, 1), "rmse@1000": (-2, -1), "loss@1000": (1, 2)})
    claims = "rmse_at_smallest", "loss_at_smallest", "rmse_at_largest", "loss_at_largest"
    assert [outcome(CHAPTER, claim, tests=tests) for claim in claims] == ["holds", "inconclusive", "fails", "holds"]


@pytest.mark.parametrize(
    ("names", "outcomes"),
    [([], {"not run"}), (["at 12,000 bytes, in RMSE,", "at 12,000 bytes, in DINO loss,"], {"holds"})],
)
def test_an_old_run_with_other_budgets_opens(names, outcomes):
    tests = intervals({f"WebP minus triangles {name}": (1, 2) for name in names}).rename(columns={"id": "name"})
    run = CHAPTER.judged(replace(read_run(OLD, "compression"), extra={"tests": tests}))
    assert set(run.extra["verdicts"]["outcome"]) == outcomes


@pytest.mark.parametrize(
    ("webp", "words"),
    [
        ({100: 11, 200: 9, 400: 9}, "RMSE from 200 bytes on"),
        ({100: 9, 200: 11, 400: 9}, "RMSE at 100 and 400 bytes"),
        ({200: 9, 400: 9}, "RMSE at every size compared"),
        ({400: 11}, "RMSE at no size compared"),
        ({}, "No budget is large enough for WebP"),
    ],
)
def test_the_answer_says_where_webp_leads(webp, words):
    rows = [(TRIANGLES, budget, 10) for budget in (100, 200, 400)] + [("WebP", *pair) for pair in webp.items()]
    summary = pd.DataFrame(rows, columns=["format", "budget", "rmse"]).assign(loss=0.5, images=3)
    assert words in CHAPTER.answer(replace(old_run(CHAPTER), summary=summary))
