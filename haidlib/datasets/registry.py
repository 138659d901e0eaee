"""The named data sets: what each is called, where it comes from, and how it is laid out."""

from collections.abc import Mapping
from typing import NamedTuple


class DataSet(NamedTuple):
    """All that haidlib knows about one named data set."""

    title: str
    downloads: Mapping[str, str] = {}  # addresses, with their MD5 sums
    by_hand: str = ""  # why it cannot be downloaded, and how to get it
    demo: str = ""  # the function of `demo` that makes it
    size: tuple[int, int] | None = None  # the published numbers of images and classes
    split: tuple[int, ...] | None = None  # the shares in which the paper divides each class
    parent: str = ""  # the publisher's folder around the class folders
    classes: str = ""  # a pattern for the class folders, where others have to be left out
    voc_year: str = ""
    extension: str = ""  # of its files, if it is not a set of raster images to be drawn


_CALTECH = "https://data.caltech.edu/records"
_VOC = "https://thor.robots.ox.ac.uk/pascal/VOC"
_RSA = (
    "https://raw.githubusercontent.com/rsagroup/rsatoolbox/f1f83cadb7243492a1aae7460466e0f0140b20ac/demos/92imageData"
)
_LISTS = "https://raw.githubusercontent.com/yaoyao-liu/mini-imagenet-tools/870196f97fbe588102b123c7e0364cdd3128fa1a"
_FASTAI = "we have no checksum for it. Get the 320 px archive from github.com/fastai/imagenette and unpack it"

DATA_SETS = {
    "cifar10": DataSet("CIFAR-10", size=(60_000, 10)),  # torchvision knows its address
    "miniimagenet": DataSet(
        "miniImageNet",
        downloads={  # only the lists that pick its images
            f"{_LISTS}/csv_files/train.csv": "9525e1538f67719f18f1936bf8d0782d",
            f"{_LISTS}/csv_files/val.csv": "ce315ce99b41fbf84fa6acd69315d918",
            f"{_LISTS}/csv_files/test.csv": "5b89df877c6cbe5d291e43118a2a9591",
        },
        by_hand="it is part of ImageNet. Register at image-net.org, get ILSVRC2012_img_train.tar, and unpack it and"
        " each archive in it to a folder for each class. A folder of miniImageNet's own classes will also do",
        size=(60_000, 100),
        split=(8, 1, 1),
    ),
    "caltech256": DataSet(
        "Caltech-256",
        downloads={f"{_CALTECH}/nyy15-4j048/files/256_ObjectCategories.tar": "67b4f42ca05d46448c6bb8ecd2220f6d"},
        size=(29_780, 256),
        split=(9, 1),
        parent="256_ObjectCategories",
        classes=r"(?!257\.)\d{3}\..+",
    ),
    "caltech101": DataSet(
        "Caltech-101",
        downloads={f"{_CALTECH}/mzrjq-6wc02/files/caltech-101.zip": "3138e1922a9193bfa496528edbbc45d0"},
        size=(8677, 101),
        split=(9, 1),
        parent="101_ObjectCategories",
        classes=r"(?!BACKGROUND_Google|\d{3}\.).+",
    ),
    "imagewoof": DataSet("Imagewoof", by_hand=_FASTAI),
    "imagenette": DataSet("Imagenette", by_hand=_FASTAI),
    "imagenet-samples": DataSet(
        "The ImageNet sample", by_hand="it is a repository. Clone github.com/EliSchwartz/imagenet-sample-images"
    ),
    "cue-conflict": DataSet(
        "The cue-conflict set",
        by_hand="it is in a repository. Clone github.com/rgeirhos/texture-vs-shape",
        size=(1280, 16),
        parent="stimuli/style-transfer-preprocessed-512",
        classes=r"[a-z]+$",
    ),
    "voc2007": DataSet(
        "Pascal VOC 2007",
        downloads={
            f"{_VOC}/voc2007/VOCtrainval_06-Nov-2007.tar": "c52e279531787c972589f7e41ab4ae64",
            f"{_VOC}/voc2007/VOCtest_06-Nov-2007.tar": "b6e924de25625d8de591ea690078ad9f",
        },
        voc_year="2007",
    ),
    "voc2012": DataSet(
        "Pascal VOC 2012",
        downloads={f"{_VOC}/voc2012/VOCtrainval_11-May-2012.tar": "6cd6e144f989b92b3379bac3b3de84fd"},
        voc_year="2012",
    ),
    "quickdraw": DataSet(
        "Quick, Draw!",
        by_hand="each word has a large file. Put the raw and the simplified .ndjson files of the words that you want"
        " below one folder; github.com/googlecreativelab/quickdraw-dataset says where they are",
        extension="ndjson",
    ),
    "tabler": DataSet(
        "Tabler Icons",
        by_hand="it is a package. Unpack what `npm pack @tabler/icons` gives; the icons are in package/icons/outline",
        extension="svg",
    ),
    "objects92": DataSet(
        "The set of 92 objects",
        downloads={
            f"{_RSA}/92_behavRDMs.mat": "79813942c9fe965707ef1ce33aafcac4",
            f"{_RSA}/Kriegeskorte_Neuron2008_supplementalData.mat": "d680895b747044338f32fdbd3e96074b",
        },
        extension="png",
    ),
    "demo": DataSet("demo", demo="thumbnails"),
    "demo-photos": DataSet("demo-photos", demo="photographs"),
    "demo-imagenet": DataSet("demo-imagenet", demo="named_as_in_imagenet"),
    "demo-conflict": DataSet("demo-conflict", demo="conflicts"),
    "demo-voc": DataSet("demo-voc", demo="scenes"),
    "demo-planted": DataSet("demo-planted", demo="planted"),
}


def lookup(name: str) -> DataSet:
    """Return a named data set's entry. Any other name gets a blank entry, with that name as its title."""
    return DATA_SETS.get(name) or DataSet(name)
