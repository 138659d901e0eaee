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
# A *backbone* is a classifier without its last layer. The paper's section 4.3 takes the backbones that it trained on
# drawings, and fine-tunes them in DeepLabv3 to label each pixel of Pascal VOC's photographs. It compares them with
# random weights, and with a backbone that was trained on photographs. The score is the *mIoU*: the intersection over
# union of the predicted and the true pixels, as a mean over the classes.

# %% tags=["remove-input"]
from haidbook.segmentation import chapter, figures
from haidbook.shared.page import Page

page = Page(chapter.CHAPTER)

# %% [markdown]
# ## Method
#
# We pretrain a classifier on drawings at each *level*, which is their number of shapes, and on the photographs, which
# we call the level *raster*. Then we fine-tune each on the same photographs, with the same recipe. The notebook's
# defaults are the paper's settings, or torchvision's where the paper is silent. This cell has the values that the page
# ran with.

# %% tags=["parameters"]
data = "demo-voc"  # "voc2007", "voc2012", or a folder that holds a VOCdevkit
train = "train"
test = "val"
pretraining = {}  # the miniimagenet notebook's data, size, epochs and so on
levels = [10, 30, 50, 100, 500, 1000]
models = ["resnet50", "mobilenet_v2"]
seeds = [0]
size = 520  # of an image's shorter side
crop = 480
stride = 8
width = 256  # the channels of the head
epochs = 200
batch_size = 8
learning_rate = 0.0009
schedule = "constant"  # "constant", or "triangle": up for a fifth, then down

# %% [markdown]
# ### The data
#
# Pascal VOC has masks for 20 classes and the background. `train` and `test` name two of its lists of images, and
# [`checked`](../haidbook/transfer/scenes.py) refuses lists that overlap. The demo data has cut-outs of three pictures
# from scikit-image in the same layout.

# %% tags=["plan"]
from haidbook.transfer.scenes import Split, checked

training_set, test_set = Split(data, "masks", train), Split(data, "masks", test)

# %%
training_set, test_set = checked(training_set, test_set)

# %% tags=["remove-input"] mystnb={"image": {"alt": "Test photographs with their true masks"}}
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
# ### The model
#
# [`backbone_layers`](../haidbook/transfer/backbones.py) cuts a classifier after its last feature map, and loads the
# pretrained weights if there are any. It dilates the late convolutions, so that the map is only `stride` times smaller
# than the image. The head is torchvision's: atrous spatial pyramid pooling (ASPP), whose dilation rates we scale with
# the size of the crop, and two convolutions.

# %% tags=["plan"]
import torch
from torch import nn
from torchvision.models.segmentation.deeplabv3 import ASPP

from haidbook.segmentation.upsampling import upsampled
from haidbook.transfer.backbones import backbone_layers
from haidlib.datasets.voc import CLASSES


def head(channels):
    rates = [max(1, round(share * crop / stride)) for share in (0.2, 0.4, 0.6)]
    mixing = nn.Conv2d(width, width, 3, padding=1, bias=False)
    return nn.Sequential(
        ASPP(channels, rates, width),
        mixing,
        nn.BatchNorm2d(width),
        nn.ReLU(),
        nn.Conv2d(width, len(CLASSES), 1),
    )


# %% [markdown]
# DeepLabv3 runs the two in sequence, and enlarges the scores to the size of the image.


# %% tags=["plan"]
class DeepLabV3(nn.Module):
    def __init__(self, model, backbone):
        super().__init__()
        self.backbone, channels = backbone_layers(model, backbone, stride)
        self.classifier = head(channels)

    def forward(self, images):
        scores = self.classifier(self.backbone(images))
        return upsampled(scores, images.shape[-2:])  # bilinear


# %%
image = torch.zeros(1, 3, crop, crop)
for model in models:
    network = DeepLabV3(model, backbone=None).eval()
    with torch.no_grad():
        features, scores = network.backbone(image), network(image)
    print(
        f"{model}: features {tuple(features.shape)}, scores {tuple(scores.shape)}"
    )

# %% [markdown]
# ### The recipe
#
# As in torchvision, a training image is resized to between half and twice `size`, flipped at random, and cropped. Where
# it is smaller than the crop, the loss ignores the rest.

# %% tags=["plan"]
from torchvision import tv_tensors
from torchvision.transforms import v2

from haidbook.transfer.scenes import resized_mask
from haidlib.datasets.voc import IGNORE


def resize_at_random(image, target):
    side = torch.randint(size // 2, 2 * size, [1]).tolist()
    image = v2.functional.resize(image, side)
    return image, {"mask": resized_mask(target["mask"], image.shape[1:])}


padding = {tv_tensors.Image: 128, tv_tensors.Mask: IGNORE}
random_crop = v2.RandomCrop(crop, pad_if_needed=True, fill=padding)
augmentation = v2.Compose(
    [resize_at_random, v2.RandomHorizontalFlip(), random_crop]
)

# %% [markdown]
# All weights train, batch normalisation included, and the last epoch is tested.

# %% tags=["plan"]
from functools import partial

from haidbook.transfer.training import Recipe

recipe = Recipe(
    network=DeepLabV3,
    size=size,
    limits=(2 * size, None),
    augmentation=augmentation,
    optimiser=partial(torch.optim.AdamW, weight_decay=0.01, fused=True),
    epochs=epochs,
    batch_size=batch_size,
    learning_rate=learning_rate,
    schedule=schedule,
    architecture={"crop": crop, "stride": stride, "width": width},
)
recipes = dict.fromkeys(models, recipe)

# %% tags=["plan", "remove-cell"]
from haidbook.transfer.plan import transfer_plan

splits = [training_set, test_set]
plan = transfer_plan(source, classifier_recipe, initialisations, recipes, splits)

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
# [`train_and_test`](../haidbook/segmentation/training.py) then fine-tunes each initialisation with the cross-entropy of
# its pixels. The mIoU is in percent, over those of the 21 classes that occur, from one confusion matrix of all test
# pixels at the size of the files.

# %%
from haidbook.segmentation.training import scorer, train_and_test
from haidlib.study.trials import run_trials

calls = with_backbones(initialisations, classifiers)
for call in calls:
    call["recipe"] = recipes[call["model"]]
rows = run_trials(train_and_test, calls, training=training_set, test=test_set)
rows = rows.drop(columns=["recipe", "training", "test"])

# %% [markdown]
# The [95% intervals](../docs/statistics.md) cover the choice of test images and the noise of training.

# %%
from haidbook.transfer.provenance import provenance_of
from haidbook.transfer.scores import summarise
from haidlib.study.provenance import Provenance
from haidlib.study.results import Run

summary = summarise(rows, scorer, test_set.images())
backbones = Provenance.of(source.data, store, **classifier_recipe.settings)
about = provenance_of(training_set, test_set, recipes, backbones)
pictures = {"examples": figures.draw_masks(calls, rows)}
run = page.publish(Run("segmentation", rows, summary, about, figures=pictures))

# %% [markdown]
# ## Results

# %% tags=["remove-input"] mystnb={"image": {"alt": "The mIoU from each initialisation, beside the paper's"}}
from haidbook.transfer.figures import show_predictions, show_scores

show_scores(run, chapter.SCORE, chapter.PUBLISHED)

# %% [markdown]
# The paper's columns are its table S3, which gives the random and raster initialisations only as differences. **An
# erratum:** MobileNetV2's differences from raster there repeat ResNet-50's, so its raster figure is unknown.
#
# These are the predicted masks on three photographs from scikit-image, with a column for each initialisation.

# %% tags=["remove-input"] mystnb={"image": {"alt": "Each network's masks on three photographs"}}
show_predictions(run)

# %% [markdown]
# ### The course of training

# %% tags=["remove-input"] mystnb={"image": {"alt": "Each network's training loss by epoch"}}
page.show_training(dashed_by="model")

# %% [markdown]
# ## Verdicts
#
# We fixed these rules before our recorded run, and later made the first one stricter, so its verdict is post hoc.

# %% tags=["remove-input"]
page.show_verdicts()

# %% [markdown]
# ## How the run departs from the paper
#
# The paper does not state the width of the head or the stride. The notebook's defaults are torchvision's, but our
# recorded run used a narrower head and a longer stride, to run on a CPU. Its small recipe was chosen without the
# test images ([how](../docs/benchmarks.md#the-small-transfer-recipes)).

# %% tags=["remove-input"]
page.show_setup()

# %% [markdown]
# ## Rerunning it

# %% tags=["remove-input"]
page.show_how_to_rerun()
