"""The front page's main findings, in words and in one figure. Their outcomes and numbers are the recorded runs'."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import NamedTuple

import matplotlib.pyplot as plt
from IPython.display import HTML, display

from . import cifar10, embeddings, miniimagenet
from .detection import chapter as detection
from .fidelity import chapter as fidelity
from .segmentation import chapter as segmentation
from .shared import curves, plots
from .shared.chapter import Chapter
from .shared.descriptions import scale


class Finding(NamedTuple):
    """One claim's verdict in plain words."""

    chapter: Chapter
    claim: str  # its id
    headlines: Mapping[str, str]  # by outcome
    evidence: str  # a format, which gets a row of the table `verdicts` for each measure
    measures: Sequence[str]
    condition: str = ""  # by default the first, which the evidence then names


FINDINGS = [
    Finding(
        miniimagenet.CHAPTER,
        "miniimagenet.rises",
        {
            "holds": "Classifiers learn more from drawings with more shapes.",
            "fails": "More shapes do not always make a better classifier.",
            "inconclusive": "We cannot tell whether more shapes make a better classifier.",
        },
        "Trained and tested on miniImageNet drawn with 10 shapes, {0.condition} gets {0.estimate:.1f}% right. It gets"
        " {1.estimate:.1f}% with 1,000 shapes, and {2.estimate:.1f}% with the photographs.",
        ["accuracy@10", "accuracy@1000", "accuracy@raster"],
    ),
    Finding(
        cifar10.CHAPTER,
        "cifar10.small_gap",
        {
            "holds": "On small images, drawings come close to photographs, as the paper reports.",
            "fails": "On small images, drawings do not come as close to photographs as the paper reports.",
            "inconclusive": "We cannot tell whether drawings come close to photographs on small images.",
        },
        "On CIFAR-10, drawings of 100 shapes that are made like the authors' trail the photographs by"
        " {0.estimate:.1f} points of accuracy. Our photographs are the original files, and the authors' were JPEG"
        " copies, which may account for some of that.",
        ["gap@100"],
        "primitive",
    ),
    Finding(
        embeddings.CHAPTER,
        "embeddings.overlap",
        {
            "holds": "A pretrained network can hardly tell detailed drawings from photographs.",
            "fails": "A pretrained network still tells detailed drawings from photographs.",
            "inconclusive": "We cannot tell whether a pretrained network takes detailed drawings for photographs.",
        },
        "At 1,000 shapes, a linear classifier on DINOv2's embeddings tells the two apart {0.estimate:.1f}% of the"
        " time.",
        ["probe@1000"],
    ),
    Finding(
        segmentation.CHAPTER,
        "segmentation.between",
        {
            "holds": "Pretraining on drawings helps a network to segment photographs.",
            "fails": "In segmentation, pretraining on drawings does not land between random weights and photographs.",
            "inconclusive": "We cannot tell whether pretraining on drawings helps to segment photographs.",
        },
        "With {0.condition} on Pascal VOC, drawings of only 10 shapes gain {0.estimate:.1f} points of mean intersection"
        " over union (mIoU) over random weights, and photographs gain {1.estimate:.1f}.",
        ["gain@10", "pretraining_helps"],
    ),
    Finding(
        detection.CHAPTER,
        "detection.beats_raster",
        {
            "holds": "Pretraining on drawings gives a better detector than pretraining on photographs.",
            "fails": "Pretraining on drawings of 100 shapes does not give the best detector.",
            "inconclusive": "We cannot tell whether drawings give a better detector than photographs do.",
        },
        "With {0.condition}, photographs lead drawings of 100 shapes by {0.estimate:.1f} points of mean average"
        " precision (mAP), with a 95% interval of {0.low:.1f} to {0.high:.1f}.",
        ["gap@100"],
    ),
    Finding(
        fidelity.CHAPTER,
        "fidelity.only_error_matters",
        {
            "holds": "Blur and JPEG of the same pixel error cost about as much accuracy as drawing does.",
            "fails": "Drawings do not give the accuracy of blur and JPEG of the same pixel error.",
            "inconclusive": "We cannot tell whether drawings give the accuracy of blur and JPEG of the same error.",
        },
        "On CIFAR-10, as a mean over the numbers of shapes, blurred photographs in place of drawings change accuracy"
        " by {0.estimate:.1f} points, and JPEG files by {1.estimate:.1f}. The paper does not test this.",
        ["lead.blur", "lead.JPEG"],
    ),
]


def finding_html(finding: Finding) -> str:
    """Write a finding as a list item. It is left out if the recorded run does not have its estimates."""
    run = finding.chapter.recorded()
    if run is None:
        return ""
    rows = run.extra["verdicts"][run.extra["verdicts"]["claim"] == finding.claim]
    rows = rows[rows["condition"] == (finding.condition or rows["condition"].iloc[0])]
    by_measure = {row.measure: row for row in rows.itertuples()}
    if not set(finding.measures) <= set(by_measure):
        return ""
    claim = next(claim for claim in finding.chapter.claims if claim.id == finding.claim)
    evidence = finding.evidence.format(*(by_measure[measure] for measure in finding.measures))
    paper = f" <i>The paper:</i> {escape(claim.paper)}." if claim.paper else ""
    headline = escape(finding.headlines[rows["outcome"].iloc[0]])
    link = f'<a href="{finding.chapter.name}.html#{claim.id}">{headline}</a>'
    return f"<li><p><b>{link}</b> <span>{escape(evidence)}{paper}</span></p></li>"


def show_findings() -> None:
    """List the findings, each with a link to its claim."""
    display(HTML(f'<ul class="main-findings">{"".join(map(finding_html, FINDINGS))}</ul>'))


def show_curves() -> None:
    """Plot our accuracy by level beside the paper's, for miniImageNet and CIFAR-10."""
    large, small = miniimagenet.CHAPTER.recorded(), cifar10.CHAPTER.recorded()
    if large is None or small is None:
        return
    plots.use_theme()
    _, (left, right) = plt.subplots(1, 2, figsize=(10, 5.4))
    curve = curves.first_curve(large).query("level != 'blurred'")
    model = curve["model"].iloc[0]
    published = miniimagenet.PUBLISHED[curves.family(model), 1.0]
    plots.plot_levels({f"ours, {model}": curve}, "accuracy", plots.ACCURACY, left, published)
    plots.plot_levels(plots.by_column(small.summary, "effort"), "accuracy", plots.ACCURACY, right, cifar10.PUBLISHED)
    for axis, run in (left, large), (right, small):
        axis.set_title(f"{scale(run)} in our run", fontsize=11, parse_math=False)
        axis.set_xlabel("Number of shapes; raster is the photograph")
        plots.legend_below(axis)
    source = f"{large.provenance.title} and {small.provenance.title}, in our recorded runs and in the paper"
    plots.show_figure("Accuracy by the number of shapes, in our runs and in the paper", source)
