"""The claims that the front page lists: the paper's, and our own."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd

from ..datasets.budget import RULES
from . import claims
from .beyond import verdicts as beyond
from .claims import drawings
from .companions import verdicts as companions
from .findings import Claim
from .plots import level_name
from .survey import opinion
from .transfer import verdicts


def _range(measure: str, form: str) -> Callable[[pd.DataFrame], str]:
    """Says a measure at the lowest and the top level, and for any random and raster ones."""

    def say(rows: pd.DataFrame) -> str:
        ends = pd.concat([drawings(rows).iloc[[0, -1]], rows[rows["level"].isin(["random", "raster"])]])
        pairs = zip(ends[measure], ends["level"], strict=True)
        return ", ".join(f"{form.format(value)} ({level_name(level)})" for value, level in pairs)

    return say


def _at(level: Any, sentence: str) -> Callable[[pd.DataFrame], str]:
    """Fills a sentence with a level's row."""
    return lambda rows: "".join(sentence.format(**row) for _, row in rows[rows["level"] == level].iterrows())


def _spread(measure: str, sentence: str) -> Callable[[pd.DataFrame], str]:
    """Fills a sentence with a measure's least and greatest value over the drawn levels."""
    return lambda rows: sentence.format(*drawings(rows)[measure].agg(["min", "max"]))


_ACCURACY, _SCORE, _FULL = _range("accuracy", "{:.0f}%"), _range("score", "{:.1f}"), "share == 1"
PAPER = [
    Claim(
        "embeddings",
        "DINOv2's embeddings of drawings approach the photographs'",
        "a plot",
        claims.rises,
        _range("distance", "distance {:.2f}"),
    ),
    Claim(
        "embeddings",
        "They overlap from 500 shapes",
        "a plot",
        claims.overlap,
        _at(1000, "a probe still spots {probe:.1f}% at 1,000 shapes"),
    ),
    Claim(
        "miniimagenet",
        "Accuracy rises with the level",
        "29% (10 shapes), 69% (1,000), 72% (raster)",
        claims.rises,
        _ACCURACY,
        _FULL,
    ),
    Claim(
        "miniimagenet",
        "500 shapes reach 90% of raster accuracy",
        "91%",
        claims.near_parity,
        _at(500, "{ratio:.0f}%"),
        _FULL,
    ),
    Claim(
        "miniimagenet",
        "More data helps at every level",
        "by 12 to 28 points",
        claims.more_data_helps,
        _spread("gain", "by {:.0f} to {:.0f} points"),
        _FULL,
    ),
    Claim("caltech", "Accuracy also rises on Caltech", "a plot", claims.rises, _ACCURACY, _FULL),
    Claim(
        "cifar10",
        "On CIFAR-10, 100 shapes come close to raster",
        "a gap of 1.9 points",
        claims.small_gap,
        _at(100, "a gap of {gap:.1f} points"),
        "effort == 'primitive'",
    ),
    Claim(
        "modes",
        "Triangles alone cost little accuracy, and save bytes",
        "a plot",
        claims.triangles_cost_little,
        _at("mean", "they cost {cost:.1f} points"),
    ),
    Claim(
        "segmentation",
        "In segmentation, abstract backbones land between random and raster ones",
        "mIoU 45.1 (10 shapes), 50.0 (1,000), 38.5 (random), 50.5 (raster)",
        verdicts.between,
        _SCORE,
    ),
    Claim(
        "segmentation",
        "They rise with the level",
        "by 4.9 points",
        verdicts.rises,
        lambda rows: f"by {drawings(rows)['rise'].iloc[-1]:.1f} points",
    ),
    Claim(
        "detection",
        "In detection, abstract backbones beat random ones",
        "by 15 to 25 points of mAP",
        verdicts.beat_random,
        _spread("gain", "by {:.1f} to {:.1f} points"),
    ),
    Claim(
        "detection",
        "They rise, and then level off",
        "mAP 21.8 (10 shapes), 30.6 (1,000), 6.8 (random), 27.1 (raster)",
        verdicts.levels_off,
        _SCORE,
    ),
    Claim(
        "detection",
        "Faster R-CNN does better from 100 shapes than from raster",
        "raster minus 100 shapes: -4.3",
        verdicts.beats_raster,
        _at(100, "raster minus 100 shapes: {gap:.1f} ({gap_low:.1f} to {gap_high:.1f})"),
    ),
    Claim(
        "attention",
        "Its attention is most on the object at 100 shapes",
        "pictures",
        verdicts.most_concentrated,
        _spread("score", "{:.0f} to {:.0f}% inside the masks, over the levels"),
        "region == 'masks'",
        ["detection"],
    ),
    Claim(
        "perception",
        "People's confidence rises with the level",
        "from 2.0 to 4.8, of 5",
        opinion.confidence_rises,
        lambda rows: _range("mos", "{:.1f}")(rows.query("subset == 'all'")),
    ),
    Claim(
        "perception",
        "Hard images need more shapes",
        "easy ones lead by 0.7",
        opinion.hard_images_need_more,
        _at("mean", "by {mos:.1f}"),
    ),
    Claim(
        "entropy",
        "Images of higher entropy lose more",
        "a plot",
        partial(claims.correlated, measure="loss", what="DINO loss"),
        _spread("loss", "a rank correlation with DINO loss of {:.2f} to {:.2f}"),
    ),
    Claim(
        "entropy",
        "They also lose more right answers",
        "a plot",
        partial(claims.correlated, measure="lost", what="lost answers"),
        _spread("lost", "a rank correlation of {:.2f} to {:.2f}"),
    ),
    Claim(
        "filesize",
        "Primitive's files are smaller than VTracer's",
        "one example",
        claims.smaller_than_vtracer,
        _at(1000, "{percent:.0f}% of the bytes at 1,000 shapes"),
        "format == 'Primitive-style SVG'",
    ),
]


def _ours(chapter: str, text: str, judge: Callable, about: str, part: str = "") -> Claim:
    """A claim that is judged on a run's tests. The table quotes those whose name matches `about`."""

    def say(tests: pd.DataFrame) -> str:
        return beyond.said(tests, _named(tests, about)).replace("95% interval ", "")

    return Claim(chapter, text, "", judge, say, table="tests", part=part)


def _named(tests: pd.DataFrame, pattern: str) -> list[str]:
    return tests["name"][tests["name"].str.contains(pattern)].tolist()


def _beats_webp(measure: str) -> Claim:
    def judge(tests: pd.DataFrame) -> claims.Verdict:
        return beyond.above_zero(tests, *_named(tests, measure)[:1])

    return _ours("compression", f"In the fewest bytes, packed triangles beat WebP in {measure}", judge, measure)


OURS = [
    _ours(
        "fidelity",
        "Better drawings of as many shapes raise accuracy",
        beyond.FIDELITY["tool"],
        "^(?:fast|best).*points",
    ),
    _ours("fidelity", "Blur and JPEG of equal error give the same accuracy", beyond.FIDELITY["loss"], "blur|JPEG"),
    _ours(
        "fidelity",
        "The gap to raster grows with the photograph's size",
        beyond.FIDELITY["size"],
        "growth",
        "Question 3",
    ),
    _ours(
        "fidelity",
        "Fewer shapes of equal error have equal DINO loss",
        beyond.FIDELITY["top"],
        "DINO loss",
        "Question 4",
    ),
    *(
        _ours("budget", f"A budget by {rule} {does}", partial(judge, rule=rule), f"{rule}.*{unit}")
        for does, judge, unit in [
            ("lowers the DINO loss", beyond.lowers_loss, "DINO"),
            ("raises accuracy", beyond.raises_accuracy, "points"),
        ]
        for rule in RULES
    ),
    *map(_beats_webp, ["RMSE", "DINO loss"]),
    _ours("shapes", "A transformer on the shapes keeps up with convolutions on pixels", beyond.keeps_up, "lead"),
]


def _exactly(chapter: str, text: str, judge: Callable, name: str) -> Claim:
    return _ours(chapter, text, judge, f"^{name}$")


COMPANIONS = [
    _ours("strokes", "Sketches are better recognised with more points", companions.more_points_help, "^the step"),
    _exactly("strokes", "Google's simplification costs little", companions.simplifying_is_free, companions.SIMPLIFYING),
    Claim(
        "deepsvg",
        "A circle, a square and a star can come out exact",
        "",
        companions.exact_shapes,
        lambda rows: companions.exact_shapes(rows).reason,
        table="ablation",
        scale="3 shapes",
    ),
    _exactly(
        "deepsvg",
        "Reconstructing an unseen icon beats copying a known one",
        companions.beats_copying,
        companions.OVER_COPY,
    ),
    _exactly("deepsvg", "Coordinates as numbers beat bins", companions.beats_bins, companions.OVER_BINS),
    _exactly(
        "drawing", "What classifiers draw, other classifiers recognise", companions.transfers, companions.TOP_FIVE
    ),
    _exactly("drawing", "It outscores most photographs of its class", companions.amplifies, companions.RANK),
    _exactly("drawing", "DINOv2 recognises it too", companions.crosses_objectives, companions.PROBE),
    Claim(
        "drawing", "People recognise it", "", companions.people_agree, _at("all", "{right:.0f}% right"), table="people"
    ),
    *(
        _exactly("similarity", text, companions.SIMILARITY[rule], name)
        for text, rule, name in [
            ("Two dimensions from people's judgements beat networks", "space", companions.SPACE),
            ("Networks predict those judgements better than pixels", "network", companions.NETWORK),
            ("Five dimensions are enough", "flat", companions.FLAT),
            ("They beat rated features", "features", companions.RATED),
        ]
    ),
    Claim(
        "similarity",
        "DINOv2 predicts them as well from drawings as from photographs",
        "",
        companions.enough_shapes,
        lambda rows: companions.enough_shapes(rows).reason.replace("95% interval ", ""),
        table="levels",
    ),
]
