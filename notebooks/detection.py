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
# A *backbone* is a classifier without its last layer. The paper's most surprising result, in its section 4.3, is that
# Faster R-CNN finds Pascal VOC's objects better with a backbone that learnt from drawings of 100 shapes than with one
# that learnt from photographs. Its mean average precision (*mAP*) is 31.36% against 27.05%. The authors released no
# code for this experiment.

# %% tags=["remove-input"]
from haidbook.detection import chapter, figures
from haidbook.shared.page import Page

page = Page(chapter.CHAPTER)

# %% [markdown]
# ## Method
#
# We pretrain a classifier on drawings at each *level*, which is their number of shapes, and on the photographs, which
# we call the level *raster*. Then we fine-tune each in a detector on the same photographs. As in the paper, a ResNet
# goes into Faster R-CNN and a MobileNet into SSD-Lite. The notebook's defaults are the paper's settings, or
# torchvision's where the paper is silent; this cell has the values that the page ran with. Our recorded run trained
# only a small Faster R-CNN, and no SSD-Lite.

# %% tags=["parameters"]
data = "demo-voc"  # "voc2007", "voc2012", or a folder that holds a VOCdevkit
train = "train"
test = "val"
pretraining = {}  # the miniimagenet notebook's data, size, epochs and so on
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
regions = 512  # regions of interest that each image is trained on
epochs = 20
batch_size = 8
learning_rate = 0.005
schedule = "decay"  # "decay" (by 0.95 each quarter), "constant" or "triangle"

# SSD-Lite
ssd_size = 320
ssd_epochs = 120
ssd_batch_size = 32
ssd_learning_rate = 0.001
ssd_schedule = "drops"  # "drops" to a tenth after 2/3, and again after 5/6

# %% [markdown]
# ### The data
#
# Pascal VOC has boxes for 20 classes. `train` and `test` name two of its lists of images, and
# [`checked`](../haidbook/transfer/scenes.py) refuses lists that overlap. The demo data has cut-outs of three pictures
# from scikit-image in the same layout.

# %% tags=["plan"]
from haidbook.transfer.scenes import Split, checked

training_set, test_set = Split(data, "boxes", train), Split(data, "boxes", test)

# %%
training_set, test_set = checked(training_set, test_set)

# %% tags=["remove-input"] mystnb={"image": {"alt": "Test photographs with their true boxes"}}
from haidbook.transfer.examples import show_annotations

show_annotations(test_set)

# %% [markdown]
# ### The backbones
#
# An *initialisation* is a model, a seed and a level, and the level *random* stands for no pretraining. Each other
# backbone is the [miniImageNet chapter's classifier](miniimagenet.ipynb) with the same model, level and seed, trained
# on all the data. The parameter `pretraining` takes that chapter's parameters. If they name demo data, as they do by
# default, the run supports no claim.

# %% tags=["plan"]
from haidbook.transfer.pretraining import classifier_trials, like_miniimagenet
from haidlib.study.trials import grid

source, classifier_recipe = like_miniimagenet(pretraining)
initialisations = grid(
    model=models, seed=seeds, level=["random", "raster", *levels]
)
to_pretrain = classifier_trials(initialisations, source)

# %% [markdown]
# These are the settings of the pretraining. Its recipe can be changed like any classifier's, for instance with
# `classifier_recipe._replace(augmentation=my_augmentation)`.

# %%
classifier_recipe.settings

# %% [markdown]
# ### Faster R-CNN
#
# The [next chapter](attention.ipynb) studies the same detectors, so their code is in a module,
# [`faster_rcnn`](../haidbook/detection/faster_rcnn.py), whose functions we show here. A `Design` holds their sizes.

# %% tags=["plan"]
from haidbook.detection import faster_rcnn

design = faster_rcnn.Design(
    size, longest, stride, tuple(anchors), channels, width, rois_per_image=regions
)

# %% [markdown]
# The detector works on one feature map. [`backbone_layers`](../haidbook/transfer/backbones.py) cuts a classifier after
# its last map, and loads the pretrained weights if there are any. It dilates the late convolutions, so that the map is
# only `stride` times smaller than the image. `MixedPrecision` lets layers run in bfloat16, while boxes stay in float32.

# %% tags=["remove-input"]
from haidbook.shared.tables import show_source

show_source(faster_rcnn.features)

# %% [markdown]
# At each cell of the map, a region proposal network scores *anchors*, which are boxes of fixed sizes and shapes. The
# best become regions of interest. A second head pools the features in each, classifies it and refines its box.

# %% tags=["remove-input"]
show_source(faster_rcnn.proposals, faster_rcnn.box_head)

# %% [markdown]
# torchvision joins the parts. The images are standardised as they were in pretraining.

# %% tags=["remove-input"]
show_source(faster_rcnn.network)

# %% [markdown]
# The recipe is SGD with momentum, and the only augmentation is a flip.

# %% tags=["remove-input"]
show_source(faster_rcnn.recipe)

# %% [markdown]
# To change a part, write your own in a cell and put it into the recipe, as in
# `rcnn_recipe._replace(network=my_detector)`.

# %% tags=["plan"]
rcnn_recipe = faster_rcnn.recipe(
    design,
    epochs=epochs,
    batch_size=batch_size,
    learning_rate=learning_rate,
    schedule=schedule,
)

# %% [markdown]
# ### SSD-Lite
#
# SSD-Lite predicts boxes directly from six feature maps of falling size. The first is the expansion in MobileNet's last
# strided block, the second is MobileNet's output, and four new blocks make the others.

# %% tags=["plan"]
import torch
from torch import nn
from torchvision.models.detection import ssdlite

from haidbook.detection.training import MixedPrecision
from haidbook.transfer.backbones import backbone_layers


def six_maps(model, backbone):
    blocks = backbone_layers(model, backbone)[0].features
    strides = [getattr(block, "stride", 1) for block in blocks]
    last = max(index for index, step in enumerate(strides) if step == 2)
    blocks[last].block = blocks[
        last
    ].conv  # torchvision expects MobileNetV3's name
    maps = ssdlite.SSDLiteFeatureExtractorMobileNet(blocks, last, nn.BatchNorm2d)
    return MixedPrecision(maps)


# %% [markdown]
# Each map gets anchors of its own scale, and a light head for their classes and boxes. A blank image tells us how many
# channels each map has.

# %% tags=["plan"]
from torchvision.models.detection.anchor_utils import DefaultBoxGenerator
from torchvision.models.detection.ssd import SSD

from haidbook.detection.training import (
    AS_IN_PRETRAINING,
    LEAST_SCORE,
    MOST_DETECTIONS,
)
from haidlib.datasets.voc import CLASSES


def ssd_lite(model, backbone):
    layers, sides = six_maps(model, backbone), (ssd_size, ssd_size)
    with torch.no_grad():
        maps = layers.eval()(torch.zeros(1, 3, *sides)).values()
    boxes = DefaultBoxGenerator([[2, 3]] * 6, min_ratio=0.2, max_ratio=0.95)
    depths, counts = (
        [one.shape[1] for one in maps],
        boxes.num_anchors_per_location(),
    )
    head = ssdlite.SSDLiteHead(depths, counts, len(CLASSES), nn.BatchNorm2d)
    options = {"score_thresh": LEAST_SCORE, "detections_per_img": MOST_DETECTIONS}
    options |= AS_IN_PRETRAINING
    return SSD(layers.train(), boxes, sides, len(CLASSES), head=head, **options)


# %% [markdown]
# Its recipe has the same optimiser, and SSD's usual augmentation: changes of colour, a zoom out, a crop that keeps some
# objects, and a flip. The crop zooms in, so images are read at up to twice the network's size.

# %% tags=["plan"]
from torchvision import tv_tensors
from torchvision.transforms import v2

from haidbook.transfer.training import Recipe

steps = [
    v2.RandomPhotometricDistort(),
    v2.RandomZoomOut({tv_tensors.Image: 128, "others": 0}),
    v2.RandomIoUCrop(),
    v2.RandomHorizontalFlip(),
]
ssd_recipe = Recipe(
    network=ssd_lite,
    size=ssd_size,
    limits=(2 * ssd_size, None),
    augmentation=v2.Compose(steps),
    optimiser=rcnn_recipe.optimiser,
    epochs=ssd_epochs,
    batch_size=ssd_batch_size,
    learning_rate=ssd_learning_rate,
    schedule=ssd_schedule,
)

# %% [markdown]
# Each model gets its detector. We build them once before any training, and print the shapes of their feature maps.

# %% tags=["plan"]
recipes = {
    model: ssd_recipe if str(model).startswith("mobilenet") else rcnn_recipe
    for model in models
}

# %% tags=["plan", "remove-cell"]
from haidbook.transfer.plan import transfer_plan

splits = [training_set, test_set]
plan = transfer_plan(source, classifier_recipe, initialisations, recipes, splits)

# %%
for model, recipe in recipes.items():
    detector = recipe.network(model, None).eval()
    with torch.no_grad():
        maps = detector.backbone(torch.zeros(1, 3, recipe.size, recipe.size))
    maps = maps.values() if isinstance(maps, dict) else [maps]
    print(model, type(detector).__name__, [tuple(one.shape[1:]) for one in maps])

# %% [markdown]
# ### Training
#
# One *trial* trains one network, and finished trials are remembered. So
# [`classify`](../haidlib/study/classification.py) trains only the classifiers that no other chapter has trained yet.

# %%
from haidbook.transfer.pretraining import store_with_originals, with_backbones
from haidlib.study.classification import classify
from haidlib.study.models import check_models

check_models(models, classifier_recipe.size)  # before the work of drawing
store = store_with_originals(source)
classifiers = classify(store, to_pretrain, classifier_recipe)

# %% [markdown]
# [`train_and_test`](../haidbook/detection/training.py) then fine-tunes each initialisation, and tests the last epoch.
# All weights train, batch normalisation included: detectors often freeze it, which cripples random weights. Objects
# that VOC marks as `difficult` are left out of training.

# %%
from haidbook.detection.training import scorer, train_and_test
from haidlib.study.trials import run_trials

calls = with_backbones(initialisations, classifiers)
for call in calls:
    call["recipe"] = recipes[call["model"]]
rows = run_trials(train_and_test, calls, training=training_set, test=test_set)
rows = rows.drop(columns=["recipe", "training", "test"])

# %% [markdown]
# The paper does not say which mAP it reports. We chose [VOC's own](../haidbook/detection/average_precision.py), in
# percent. A box is right at an intersection over union (IoU) of 0.5, precision is averaged at 11 points of recall for
# VOC 2007 and at all for 2012, and `difficult` objects count neither for nor against. The paper credits better
# localisation, so we add the same at an IoU of 0.75.
#
# The [95% intervals](../docs/statistics.md) cover the choice of test images and the noise of training.

# %%
from functools import partial

from haidbook.transfer.provenance import provenance_of
from haidbook.transfer.scores import summarise
from haidlib.study.provenance import Provenance
from haidlib.study.results import Run

summary = summarise(rows, scorer, test_set.images())
strict = summarise(rows, partial(scorer, measure="map75"), test_set.images())
backbones = Provenance.of(source.data, store, **classifier_recipe.settings)
about = provenance_of(training_set, test_set, recipes, backbones)
pictures = {"examples": figures.draw_boxes(calls, rows)}
run = page.publish(
    Run(
        "detection",
        rows,
        summary,
        about,
        extra={"strict": strict},
        figures=pictures,
    )
)

# %% [markdown]
# ## Results

# %% tags=["remove-input"] mystnb={"image": {"alt": "The mAP from each initialisation, beside the paper's"}}
from haidbook.transfer.figures import show_predictions, show_scores

show_scores(run, chapter.SCORE, chapter.PUBLISHED)

# %% [markdown]
# The paper's columns are its table S4, which gives the random and raster initialisations only as differences.
#
# These are each detector's two best boxes on three photographs from scikit-image, with a column for each
# initialisation.

# %% tags=["remove-input"] mystnb={"image": {"alt": "Each detector's boxes on three photographs"}}
show_predictions(run)

# %% [markdown]
# ### The course of training

# %% tags=["remove-input"] mystnb={"image": {"alt": "Each network's training loss by epoch"}}
page.show_training(dashed_by="model")

# %% [markdown]
# ## Verdicts
#
# We fixed these rules before our recorded run. We later stopped a failed control from withholding a verdict on a clear
# difference, so the verdicts are post hoc.

# %% tags=["remove-input"]
page.show_verdicts()

# %% [markdown]
# ## How the run departs from the paper
#
# Our recorded run's small recipe was chosen without the test images
# ([how](../docs/benchmarks.md#the-small-transfer-recipes)).

# %% tags=["remove-input"]
page.show_setup()

# %% [markdown]
# ## Rerunning it

# %% tags=["remove-input"]
page.show_how_to_rerun()
