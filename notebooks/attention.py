# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Where does the detector look?
#
# To explain its [detection result](detection.ipynb), the paper shows Grad-CAM pictures of Faster R-CNN, and sees
# attention gather on the objects. It gives no numbers. We measure the share of attention inside the true masks and
# boxes, beside their share of the image, and beside a network whose weights are all random.
#
# **The claim** (sections 4.3 and S2.2): attention is most concentrated on the object at 100 shapes.
#
# **Our rule**, fixed before the run: it holds if the share inside the masks is clearly higher at 100 shapes than for
# raster, and fails if it is clearly lower, or clearly higher at another level. *Clearly* means that the 95% interval
# of a paired difference leaves out zero. There are three controls: the raster detector must clearly beat a random
# start in mAP, and its attention must clearly beat both an untrained network's and an even spread.

# %% tags=["remove-input"]
import matplotlib.pyplot as plt

from haidbook.shared import plots
from haidbook.transfer import figures as chapters
from haidbook.transfer import rules as verdicts
from haidlib.study.results import Run, recorded


def judge(run):
    verdict = verdicts.most_concentrated(
        run.summary.query("region == 'masks'"), run.extra["detection"]
    )
    plots.show_verdict(verdict, f"For `{run.rows['model'].iloc[0]}`")


def show(summary, prefix=""):
    figure, axes = plt.subplots(1, 2, figsize=(10, 4.2))
    columns = {}
    for axis, (region, rows) in zip(
        axes, summary.groupby("region", sort=False), strict=True
    ):
        plots.plot_levels(
            {"attention": rows},
            "score",
            f"Inside the {region} (%), with 95% intervals",
            "",
            axis,
        )
        axis.axhline(
            rows["area"].iloc[0],
            color="0.2",
            linestyle=":",
            label="their share of the image",
        )
        axis.set_xlabel("Start: the backbone's level (shapes)")
        axis.legend()
        columns[f"Inside the {region} (%)"] = plots.cells(rows, "score")
        columns[f"Beyond their {rows['area'].iloc[0]:.1f}% of the image"] = (
            plots.cells(rows, "lift")
        )
    masks = summary.query("region == 'masks'").set_index("level")
    low, high = masks["score"].drop("untrained").agg(["min", "max"])
    figure.suptitle(
        f"{prefix}The masks cover {masks['area'].iloc[0]:.0f}% and get {low:.0f} to {high:.0f}% of the attention"
    )
    plt.show()
    plots.show_by_level(columns)
    if not (masks["lift_low"] > 0).any():
        plots.show_text(
            "No network's attention lies clearly more inside the masks than an even spread would."
        )


plots.use_theme()
record = recorded("attention")
judge(record) if record else plots.show_verdict(None, "On real data")

# %% tags=["remove-input"] mystnb={"image": {"alt": "The recorded share of attention on the objects, by start"}}
if record:
    show(record.summary)

# %% [markdown]
# *Random* is a detector that was trained from a random start. *Untrained* never learnt anything.
#
# The paper does not say what its maps explain. We chose the summed scores of a detector's best few boxes, so no label
# goes into a map, and the backbone's last feature map. The [grad-cam](https://github.com/jacobgil/pytorch-grad-cam)
# package scales each map to run from 0 to 1. Grad-CAM averages the gradient over the whole map, which loses the place
# of a box; so a flat result may say as much about the method as about the detector.
# Intervals join resampled images with Student's t over seeds.

# %% tags=["remove-input"] mystnb={"image": {"alt": "The recorded detectors' attention on three photographs"}}
if record:
    plots.show_jpeg(record.figures["examples"])

# %% [markdown]
# ## How the recorded run departs from the paper
#
# Its detectors are those of [the last chapter](detection.ipynb), with all their departures.

# %% tags=["remove-input"]
if record:
    measured = (
        f"{record.rows['images'].iloc[0]:,} held-out images with masks, for the best"
    )
    own = [
        (
            "Attention",
            "a few pictures",
            f"{measured} {record.rows['detections'].iloc[0]} boxes of each",
        )
    ]
    chapters.show_departures(record, "5,717 train and 5,823 val", own)

# %% [markdown]
# ## The run just executed
#
# All that follows comes from the run that made this page. By default that is the `demo` profile, on cut-outs of three
# pictures from scikit-image: it shows that the code works, and supports no claim.
# [Rerun it](../docs/study.md) with `haid run --profile cpu attention`.

# %% tags=["parameters"]
detections = 3  # whose scores a map explains

# These are the detection notebook's, whose finished trials are not run again.
data = "demo-voc"  # "voc2007", "voc2012", or a folder that holds a VOCdevkit
train = "train"
test = "val"
pretraining = {}  # parameters of the miniimagenet notebook, such as its data, size and epochs
levels = [10, 30, 50, 100, 500, 1000]
model = "resnet50"
seeds = [0]
size = 800
longest = 1333
stride = 32
anchors = [32, 64, 128, 256, 512]
channels = 0
width = 1024
regions = 512
epochs = 20
batch_size = 8
learning_rate = 0.005
schedule = "decay"

# %% tags=["plan"]
from haidbook.detection import training as detection
from haidbook.transfer.comparison import Comparison
from haidbook.transfer.scenes import Split
from haidbook.transfer.starts import Pretraining, starts

recipe = detection.FasterRcnn(
    size,
    longest,
    stride,
    tuple(anchors),
    channels,
    width,
    regions,
    epochs,
    batch_size,
    learning_rate,
    schedule,
)
comparison = Comparison(
    detection,
    Pretraining.like_miniimagenet(pretraining),
    Split(data, "boxes", train),
    Split(data, "boxes", test),
    starts([model], levels, seeds),
    {model: recipe},
)
with_masks = Split(data, "masks", test)
plan = comparison.plan(with_masks)

# %% mystnb={"image": {"alt": "The share of attention on the objects in the run just executed"}}
from haidbook.attention import heat_maps as attention

detectors = comparison.run()
rows = attention.measure(comparison, detectors, with_masks, detections)
summary = attention.summarise(rows)
show(summary, "This run. ")

# %% mystnb={"image": {"alt": "True masks and each detector's attention, on two test images"}}
from haidbook.transfer import examples
from haidlib.datasets.demo import portraits


def paint(network, image):
    (found,) = attention.attention_maps(
        network, [examples.pixels(image, *recipe.limits)], detections
    )
    return examples.with_attention(image, found)


networks, tested = comparison.networks(detectors), with_masks.read()
shown = {f"test image {n}": tested[n] for n in sorted({0, len(tested) // 2})}
images = {name: image for name, (image, _) in shown.items()}
truths = {name: examples.with_mask(*pair) for name, pair in shown.items()}
plots.show_jpeg(
    examples.figure(
        images,
        networks,
        paint,
        "This run: Grad-CAM by start, from black to yellow",
        truths,
    )
)

# %%
title = "Grad-CAM by start, from black to yellow, with the first seed"
figures = {"examples": examples.figure(portraits(), networks, paint, title)}
extra = {"detection": comparison.summarise(detectors)}
run = Run(
    "attention", rows, summary, comparison.facts(), extra=extra, figures=figures
)
run.save()
if run.is_real:
    judge(run)
