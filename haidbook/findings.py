"""The front page's main findings, in words and in one figure. Their outcomes and numbers are the recorded runs'."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import NamedTuple

import matplotlib.pyplot as plt
from IPython.display import HTML, display

from . import cifar10, embeddings, miniimagenet, resolution
from .segmentation import chapter as segmentation
from .shared import plots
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
        "Trained and tested on small miniImageNet images of 10 shapes, {0.condition} gets {0.estimate:.1f}% right. It"
        " gets {1.estimate:.1f}% with 1,000 shapes, and {2.estimate:.1f}% with the photographs.",
        ["accuracy@10", "accuracy@1000", "accuracy@raster"],
    ),
    Finding(
        resolution.CHAPTER,
        "resolution.gap_grows",
        {
            "holds": "Drawings fall further behind photographs when the network sees larger images.",
            "fails": "Drawings come closer to photographs when the network sees larger images.",
            "inconclusive": "We cannot tell whether drawings fall further behind photographs in larger images.",
        },
        "On Imagewoof's ten breeds of dog, photographs lead drawings of 100 shapes by {0.estimate:.1f} points of"
        " accuracy at 64 pixels, and by {1.estimate:.1f} at the paper's 224.",
        ["gap@64px", "gap@224px"],
    ),
    Finding(
        resolution.CHAPTER,
        "resolution.near_parity",
        {
            "holds": "At the paper's image size, 500 shapes keep nine tenths of the accuracy on photographs.",
            "fails": "At the paper's image size, 500 shapes keep less than nine tenths of the accuracy on photographs.",
            "inconclusive": "We cannot tell whether 500 shapes keep nine tenths of the accuracy at the paper's size.",
        },
        "On Imagewoof at 224 pixels they keep {0.estimate:.1f}%, with a 95% interval of {0.low:.1f} to {0.high:.1f}.",
        ["ratio@500"],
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
        "segmentation.rises",
        {
            "holds": "Pretraining on drawings with more shapes gives a better segmentation of photographs.",
            "fails": "Pretraining on more shapes does not always give a better segmentation of photographs.",
            "inconclusive": "We cannot tell whether pretraining on more shapes gives a better segmentation.",
        },
        "With {0.condition} on small Pascal VOC images, 1,000 shapes gain {0.estimate:.1f} points of mean intersection"
        " over union (mIoU) over 10 shapes. Photographs gain {1.estimate:.1f} over random weights.",
        ["rise@1000", "pretraining_helps"],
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
    """Plot our curves beside the paper's: Imagewoof's at each size, and CIFAR-10's."""
    large, small = resolution.CHAPTER.recorded(), cifar10.CHAPTER.recorded()
    if large is None or small is None:
        return
    plots.use_theme()
    _, (left, right) = plt.subplots(1, 2, figsize=(10, 5.4))
    resolution.plot_ratios(large, left)
    plots.plot_levels(plots.by_column(small.summary, "effort"), "accuracy", plots.ACCURACY, right, cifar10.PUBLISHED)
    left.set_title(f"Ours on {large.provenance.title}; the paper's on miniImageNet", fontsize=11, parse_math=False)
    right.set_title(f"{scale(small)} in our run", fontsize=11, parse_math=False)
    left.set_xlabel("Number of shapes")
    right.set_xlabel("Number of shapes; raster is the photograph")
    for axis in left, right:
        plots.legend_below(axis)
    source = f"{large.provenance.title} and {small.provenance.title}, in our recorded runs and in the paper"
    plots.show_figure("Accuracy by the number of shapes, in our runs and in the paper", source)
