# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Can drawings give a better detector than photographs?
#
# The paper's most surprising result: Faster R-CNN finds Pascal VOC's objects better from a backbone that learnt on
# 100 shapes than from one that learnt on photographs, by 31.36 to 27.05 mAP. The authors released no code for it.
#
# **The claims** (section 4.3) and **our rules**, fixed before the run. *Clearly* means that the 95% interval of a
# paired difference leaves out zero.
#
# 1. Abstract backbones beat random ones. This holds if each is clearly above the random start.
# 2. They rise and then level off. This holds if 100 shapes are clearly above the lowest level, and gain clearly more
#    over it than the top level gains over 100.
# 3. Faster R-CNN beats its raster backbone from 50 shapes on, and most at 100. This holds if 100 shapes are clearly
#    above raster. It fails if a level from 50 on is clearly below raster, or any level is clearly above 100.
#
# As a control, raster must clearly beat random. Otherwise all three are inconclusive.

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
        plots.show_verdict(verdicts.beat_random(rows), f"**Claim 1.** For `{model}`")
        plots.show_verdict(verdicts.levels_off(rows), f"**Claim 2.** For `{model}`")
        if not model.startswith("mobilenet"):
            plots.show_verdict(
                verdicts.beats_raster(rows), f"**Claim 3.** For `{model}`"
            )


plots.use_theme()
record = recorded("detection")
judge(record.summary) if record else plots.show_verdict(None, "On real data")

# %% tags=["remove-input"] mystnb={"image": {"alt": "Recorded mAP by start, beside the paper's"}}
if record:
    chapters.plot_starts(
        record.summary,
        "mAP",
        chapters.finding(record.summary, "mAP"),
        published.DETECTION,
    )
    chapters.show_starts(
        record.summary, "mAP", published.DETECTION, record.extra["strict"]
    )

# %% [markdown]
# A ResNet is the backbone of Faster R-CNN, and a MobileNet that of SSD-Lite. The paper's columns are its table S4,
# which gives the random and raster starts only as differences.
#
# The paper does not say which mAP it reports. We chose VOC's own, in percent: at an IoU of 0.5, with 11 points of
# recall for 2007 and all for 2012, and with `difficult` objects counting neither for nor against. The paper credits
# better localisation, so we add the same at an IoU of 0.75. Intervals join resampled images with Student's t over
# seeds.

# %% tags=["remove-input"] mystnb={"image": {"alt": "The recorded detectors' boxes on three photographs"}}
if record:
    plots.show_jpeg(record.figures["examples"])

# %% [markdown]
# ## How the recorded run departs from the paper

# %% tags=["remove-input"]
if record:
    ours = next(iter(record.about["recipes"].values()))
    recipe = "SGD at {learning_rate} ({schedule}), batch {batch_size}, {epochs} epochs".format(
        **ours
    )
    own = [
        (
            "Recipe",
            "Faster R-CNN: SGD at 0.005, 20 epochs. SSD-Lite: SGD at 0.001, 120 epochs",
            recipe,
        )
    ]
    if "anchors" in ours:
        head = "{regions} regions an image, {channels} channels at a stride of {stride}, {width} wide".format(
            **ours
        )
        sides = (
            "at most {size} by {longest} pixels"
            if ours["longest"]
            else "squashed to {size} by {size} pixels"
        )
        own.append(("Sides", "not stated", sides.format(**ours)))
        own.append(
            ("Anchors", "32, 64, 128, 256, 512", ", ".join(map(str, ours["anchors"])))
        )
        own.append(("Head", "not stated", head))
    chapters.show_departures(record, "5,717 train and 5,823 val", own)

# %% [markdown]
# Where the paper is silent we follow torchvision, with batches of 8 and flips for Faster R-CNN, and batches of 32 and
# SSD's usual augmentation at 320 pixels for SSD-Lite. Difficult objects are left out of training. The last epoch is
# tested. The small recipe was chosen without the test images ([how](../docs/benchmarks.md#the-small-transfer-recipes)).
#
# All weights train, batch normalisation included. Detectors often freeze it, which cripples a random start.
#
# ## The run just executed
#
# All that follows comes from the run that made this page. By default that is the `demo` profile, on cut-outs of three
# pictures from scikit-image: it shows that the code works, and supports no claim.
# [Rerun it](../docs/study.md) with `haid run --profile cpu detection`.

# %% tags=["parameters"]
data = "demo-voc"  # "voc2007", "voc2012", or a folder that holds a VOCdevkit
train = "train"
test = "val"
pretraining = {}  # parameters of the miniimagenet notebook, such as its data, size and epochs
levels = [10, 30, 50, 100, 500, 1000]
models = ["resnet50", "mobilenet_v2"]
seeds = [0]

# Faster R-CNN
size = 800
longest = 1333  # 0 squashes each image to a square
stride = 32
anchors = [32, 64, 128, 256, 512]
channels = 0  # narrow the feature map to so many; 0 leaves it
width = 1024
regions = 512
epochs = 20
batch_size = 8
learning_rate = 0.005
schedule = "decay"  # by 0.95 after each quarter; or "constant", or "triangle"

# SSD-Lite
ssd_size = 320
ssd_epochs = 120
ssd_batch_size = 32
ssd_learning_rate = 0.001
ssd_schedule = "drops"  # to a tenth after two thirds, and again after five sixths

# %% [markdown]
# A backbone is the [classifier](miniimagenet.ipynb) of the same model, level and seed. One that is missing is trained.

# %% tags=["plan"]
from haidbook.detection import training as detection
from haidbook.transfer.comparison import Comparison
from haidbook.transfer.scenes import Split
from haidbook.transfer.starts import Pretraining, starts

faster_rcnn = detection.FasterRcnn(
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
ssd_lite = detection.SsdLite(
    ssd_size, ssd_epochs, ssd_batch_size, ssd_learning_rate, ssd_schedule
)
comparison = Comparison(
    detection,
    Pretraining.like_miniimagenet(pretraining),
    Split(data, "boxes", train),
    Split(data, "boxes", test),
    starts(models, levels, seeds),
    {
        model: ssd_lite if str(model).startswith("mobilenet") else faster_rcnn
        for model in models
    },
)
plan = comparison.plan()

# %% mystnb={"image": {"alt": "mAP by start in the run just executed"}}
rows = comparison.run()
summary = comparison.summarise(rows)
strict = comparison.summarise(rows, measure="map75")
chapters.plot_starts(summary, "mAP", "This run: " + chapters.finding(summary, "mAP"))

# %% mystnb={"image": {"alt": "True boxes and each network's, on two test images"}}
from haidbook.transfer import examples
from haidlib.datasets.demo import portraits


def paint(network, image):
    pixels = examples.pixels(image, *comparison.recipes[models[0]].limits)
    best = {
        name: values[:2] for name, values in detection.detect(network, pixels).items()
    }
    return examples.with_boxes(image, best, image.width / pixels.shape[-1])


networks, tested = comparison.networks(rows), comparison.test.read()
shown = {f"test image {n}": tested[n] for n in sorted({0, len(tested) // 2})}
images = {name: image for name, (image, _) in shown.items()}
truths = {name: examples.with_boxes(*pair) for name, pair in shown.items()}
plots.show_jpeg(
    examples.figure(
        images, networks, paint, "This run: the two best boxes by start", truths
    )
)

# %%
figures = {
    "examples": examples.figure(
        portraits(),
        networks,
        paint,
        "The two best boxes by start, with the first seed",
    )
}
run = Run(
    "detection",
    rows,
    summary,
    comparison.facts(),
    extra={"strict": strict},
    figures=figures,
)
run.save()
if run.is_real:
    judge(summary)
