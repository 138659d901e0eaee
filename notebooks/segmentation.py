# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Do backbones from drawings help to segment photographs?
#
# The paper takes the classifiers that it trained on drawings, and trains them further as DeepLabv3 on Pascal VOC's
# photographs. A random start and the raster backbone are the two bounds.
#
# **The claims** (section 4.3) and **our rules**, fixed before the run. *Clearly* means that the 95% interval of a
# paired difference leaves out zero.
#
# 1. Abstract backbones land between random and raster ones. This holds if each is clearly above the random start,
#    and none is clearly above raster.
# 2. They rise with the level. This holds if the top level is clearly above the lowest, and no step is clearly down.
#
# As a control, raster must clearly beat random. Otherwise both are inconclusive.

# %% tags=["remove-input"]
from haidbook.shared import plots
from haidbook.transfer import figures as chapters
from haidbook.transfer import rules as verdicts
from haidlib.study import published
from haidlib.study.results import Run, recorded


def judge(summary):
    for model, rows in summary.groupby("model", sort=False):
        plots.show_verdict(
            verdicts.pretraining_helps(rows), f"**The control.** For `{model}`"
        )
        plots.show_verdict(verdicts.between(rows), f"**Claim 1.** For `{model}`")
        plots.show_verdict(verdicts.rises(rows), f"**Claim 2.** For `{model}`")


plots.use_theme()
record = recorded("segmentation")
judge(record.summary) if record else plots.show_verdict(None, "On real data")

# %% tags=["remove-input"] mystnb={"image": {"alt": "Recorded mIoU by start, beside the paper's"}}
if record:
    chapters.plot_starts(
        record.summary,
        "mIoU",
        chapters.finding(record.summary, "mIoU"),
        published.SEGMENTATION,
    )
    chapters.show_starts(record.summary, "mIoU", published.SEGMENTATION)

# %% [markdown]
# The mIoU is in percent, over 21 classes, from one confusion matrix of all test pixels at the size of the files.
# Intervals join resampled images with Student's t over seeds.
#
# The paper's columns are its table S3, which gives the random and raster starts only as differences. **An erratum:**
# MobileNetV2's differences from raster there repeat ResNet-50's, so its raster figure is unknown.

# %% tags=["remove-input"] mystnb={"image": {"alt": "The recorded networks' masks on three photographs"}}
if record:
    plots.show_jpeg(record.figures["examples"])

# %% [markdown]
# ## How the recorded run departs from the paper

# %% tags=["remove-input"]
if record:
    ours = next(iter(record.about["recipes"].values()))
    recipe = "AdamW at {learning_rate} ({schedule}), batch {batch_size}, {epochs} epochs".format(
        **ours
    )
    own = [
        (
            "Crops",
            "480 pixels, from 520",
            "{crop} pixels, from {size}".format(**ours),
        ),
        (
            "Head",
            "not stated",
            "{width} channels, at a stride of {stride}".format(**ours),
        ),
        ("Recipe", "AdamW at 0.0009, batch 8, 200 epochs", recipe),
    ]
    chapters.show_departures(record, "1,464 train and 1,449 val", own)

# %% [markdown]
# Where the paper is silent we follow torchvision: a head of 256 channels at a stride of 8, and training images at half
# to twice their size, flipped at random. All weights train, batch normalisation included, and the last epoch is
# tested. The small recipe was chosen without the test images ([how](../docs/benchmarks.md#the-small-transfer-recipes)).
#
# ## The run just executed
#
# All that follows comes from the run that made this page. By default that is the `demo` profile, on cut-outs of three
# pictures from scikit-image: it shows that the code works, and supports no claim.
# [Rerun it](../docs/study.md) with `haid run --profile cpu segmentation`.

# %% tags=["parameters"]
data = "demo-voc"  # "voc2007", "voc2012", or a folder that holds a VOCdevkit
train = "train"
test = "val"
pretraining = {}  # parameters of the miniimagenet notebook, such as its data, size and epochs
levels = [10, 30, 50, 100, 500, 1000]
models = ["resnet50", "mobilenet_v2"]
seeds = [0]
size = 520
crop = 480
stride = 8
width = 256
epochs = 200
batch_size = 8
learning_rate = 0.0009
schedule = "constant"  # or "triangle"

# %% [markdown]
# A backbone is the [classifier](miniimagenet.ipynb) of the same model, level and seed. One that is missing is trained.

# %% tags=["plan"]
from haidbook.segmentation import training as segmentation
from haidbook.transfer.comparison import Comparison
from haidbook.transfer.scenes import Split
from haidbook.transfer.starts import Pretraining, starts

recipe = segmentation.Recipe(
    size, crop, stride, width, epochs, batch_size, learning_rate, schedule
)
comparison = Comparison(
    segmentation,
    Pretraining.like_miniimagenet(pretraining),
    Split(data, "masks", train),
    Split(data, "masks", test),
    starts(models, levels, seeds),
    dict.fromkeys(models, recipe),
)
plan = comparison.plan()

# %% mystnb={"image": {"alt": "mIoU by start in the run just executed"}}
rows = comparison.run()
summary = comparison.summarise(rows)
chapters.plot_starts(
    summary, "mIoU", "This run: " + chapters.finding(summary, "mIoU")
)

# %% mystnb={"image": {"alt": "True masks and each network's, on two test images"}}
from haidbook.transfer import examples
from haidlib.datasets.demo import portraits


def paint(network, image):
    return examples.with_mask(
        image,
        segmentation.segment(
            network, examples.pixels(image, size), size, image.size[::-1]
        ),
    )


networks, tested = comparison.networks(rows), comparison.test.read()
shown = {f"test image {n}": tested[n] for n in sorted({0, len(tested) // 2})}
images = {name: image for name, (image, _) in shown.items()}
truths = {name: examples.with_mask(*pair) for name, pair in shown.items()}
plots.show_jpeg(
    examples.figure(images, networks, paint, "This run: masks by start", truths)
)

# %%
figures = {
    "examples": examples.figure(
        portraits(), networks, paint, "Masks by start, with the first seed"
    )
}
run = Run("segmentation", rows, summary, comparison.facts(), figures=figures)
run.save()
if run.is_real:
    judge(summary)
