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
# The paper finds that Faster R-CNN [detects objects best](detection.ipynb) after pretraining on drawings of 100 shapes.
# To explain that, its sections 4.3 and S2.2 show Grad-CAM maps, which mark the parts of an image that raise a network's
# scores. The authors see this *attention* gather on the objects, but give no numbers. We measure it.

# %% tags=["remove-input"]
from haidbook.attention import chapter, figures
from haidbook.shared.page import Page

page = Page(chapter.CHAPTER)

# %% [markdown]
# ## Method
#
# We take the detection chapter's detectors, and measure the share of their attention inside the true masks and
# boxes. There are two baselines: the objects' share of the image, which an even spread of attention would get, and an
# *untrained* detector, whose weights are all random.

# %% tags=["parameters"]
detections = 3  # whose scores a map explains

# These are the detection notebook's, whose finished trials are not run again.
data = "demo-voc"  # "voc2007", "voc2012", or a folder that holds a VOCdevkit
train = "train"
test = "val"
pretraining = {}  # the miniimagenet notebook's data, size, epochs and so on
levels = [10, 30, 50, 100, 500, 1000]
model = "resnet50"
seeds = [0]
size = 800
longest = 1333
stride = 32
anchors = [32, 64, 128, 256, 512]
channels = 0
width = 1024
regions = 512  # regions of interest that each image is trained on
epochs = 20
batch_size = 8
learning_rate = 0.005
schedule = "decay"

# %% [markdown]
# ### The data
#
# The detectors learn from Pascal VOC's boxes. Attention is measured on those test images that also have masks, less any
# that the detectors were trained on. The demo data has cut-outs of three pictures from scikit-image in the same layout.

# %% tags=["plan"]
from haidbook.transfer.scenes import Split, checked

training_set, test_set = Split(data, "boxes", train), Split(data, "boxes", test)
with_masks = Split(data, "masks", test)

# %%
from haidbook.attention.heat_maps import unseen_boxes

training_set, test_set = checked(training_set, test_set)
with_masks = with_masks.with_digest()
boxes = unseen_boxes(with_masks, training_set)

# %% tags=["remove-input"] mystnb={"image": {"alt": "Test photographs with their true masks"}}
from haidbook.transfer.examples import show_annotations

show_annotations(with_masks)

# %% [markdown]
# ### The detectors
#
# A detector's *initialisation* is its *backbone*, a classifier without its last layer. That was pretrained on drawings
# at some *level*, which is their number of shapes, or on the photographs, which we call the level *raster*. At the
# level *random*, the detector is trained from random weights.

# %% tags=["plan"]
from haidbook.transfer.pretraining import classifier_trials, like_miniimagenet
from haidlib.study.trials import grid

source, classifier_recipe = like_miniimagenet(pretraining)
initialisations = grid(
    model=[model], seed=seeds, level=["random", "raster", *levels]
)
to_pretrain = classifier_trials(initialisations, source)

# %% [markdown]
# The network and its recipe are those of [`faster_rcnn`](../haidbook/detection/faster_rcnn.py), which the
# [detection chapter](detection.ipynb) goes through part by part.

# %% tags=["plan"]
from haidbook.detection import faster_rcnn

design = faster_rcnn.Design(
    size, longest, stride, tuple(anchors), channels, width, rois_per_image=regions
)
recipe = faster_rcnn.recipe(
    design,
    epochs=epochs,
    batch_size=batch_size,
    learning_rate=learning_rate,
    schedule=schedule,
)

# %% tags=["plan", "remove-cell"]
from haidbook.transfer.plan import transfer_plan

splits = [training_set, test_set, with_masks]
plan = transfer_plan(
    source, classifier_recipe, initialisations, {model: recipe}, splits
)

# %% [markdown]
# One *trial* trains or measures one network, and finished trials are remembered. Once the detection chapter has run
# with the same parameters, these two cells find its classifiers and detectors, and train nothing.

# %%
from haidbook.transfer.pretraining import store_with_originals, with_backbones
from haidlib.study.classification import classify
from haidlib.study.models import check_models

check_models([model], classifier_recipe.size)  # before the work of drawing
store = store_with_originals(source)
classifiers = classify(store, to_pretrain, classifier_recipe)

# %%
from haidbook.detection.training import scorer, train_and_test
from haidlib.study.trials import run_trials

calls = with_backbones(initialisations, classifiers)
for call in calls:
    call["recipe"] = recipe
detectors = run_trials(
    train_and_test, calls, training=training_set, test=test_set
)

# %% [markdown]
# ### Measuring attention
#
# The paper does not name Grad-CAM's target score or its layer. We chose the summed scores of a detector's best few
# boxes, so no label goes into a map, and the backbone's last feature map. The
# [grad-cam](https://github.com/jacobgil/pytorch-grad-cam) package scales each map to run from 0 to 1.
# [`measure_attention`](../haidbook/attention/heat_maps.py) enlarges it to the image, and takes the share of its weight
# that lies inside the masks, and inside the boxes.

# %%
from haidbook.attention.heat_maps import measure_attention

to_measure = [
    initialisation | {"detector": trial}
    for initialisation, trial in zip(
        initialisations, detectors["trial"], strict=True
    )
]
to_measure += grid(model=[model], seed=seeds, level="untrained", detector=[None])
rows = run_trials(
    measure_attention,
    to_measure,
    recipe=recipe,
    test=with_masks,
    boxes=boxes,
    detections=detections,
).drop(columns=["recipe", "test", "boxes"])

# %% [markdown]
# The [95% intervals](../docs/statistics.md) cover the choice of test images and the noise of training. We also
# keep the detectors' mean average precision (*mAP*), which one of the controls needs.

# %%
from haidbook.attention.shares import summarise_shares
from haidbook.transfer.provenance import provenance_of
from haidbook.transfer.scores import summarise
from haidlib.study.provenance import Provenance
from haidlib.study.results import Run

summary = summarise_shares(rows)
extra = {"detection": summarise(detectors, scorer, test_set.images())}
backbones = Provenance.of(source.data, store, **classifier_recipe.settings)
about = provenance_of(training_set, test_set, {model: recipe}, backbones)
pictures = {"examples": figures.draw_maps(calls, detectors, detections)}
run = page.publish(
    Run("attention", rows, summary, about, extra=extra, figures=pictures)
)

# %% [markdown]
# ## Results

# %% tags=["remove-input"] mystnb={"image": {"alt": "The share of attention on the objects, by initialisation"}}
figures.show_shares(run)

# %% [markdown]
# Grad-CAM averages the gradient over the whole map, which loses the position of a box. So a flat result may say as much
# about the method as about the detector.
#
# These are the maps on three photographs from scikit-image, with a column for each initialisation.

# %% tags=["remove-input"] mystnb={"image": {"alt": "Each detector's attention on three photographs"}}
from haidbook.transfer.figures import show_predictions

show_predictions(run)

# %% [markdown]
# ## Verdict
#
# We fixed this rule before our recorded run. We later stopped a failed control from withholding a verdict on a clear
# difference, so the verdict is post hoc.

# %% tags=["remove-input"]
page.show_verdicts()

# %% [markdown]
# ## How the run departs from the paper
#
# The detectors are those of [the detection chapter](detection.ipynb), with all their departures.

# %% tags=["remove-input"]
page.show_setup()

# %% [markdown]
# ## Rerunning it

# %% tags=["remove-input"]
page.show_how_to_rerun()
