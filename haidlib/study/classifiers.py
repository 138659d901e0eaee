"""Trained classifiers, each with its own preprocessing and the names of its classes."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from PIL import Image
from torch import nn
from torchvision.transforms import v2

from ..datasets.labels import imagenet
from ..home import trial_folder
from .hardware import device
from .kept_classifiers import load_kept
from .models import imported
from .preprocessing import Standardise, centre_crop

_IMAGENET = Standardise((0.485, 0.456, 0.406), (0.229, 0.224, 0.225))


class Classifier(NamedTuple):
    """A trained network, with what is needed to use it.

    Args:
        network: a module from a batch of preprocessed images to a score for each class.
        transform: the preprocessing, from a Pillow image to a tensor.
        classes: the name of each class, with commas between synonyms, or None if they are not known.

    Example:
        >>> import torch
        >>> from torchvision.transforms import ToTensor
        >>> from haidlib.study.classifiers import Classifier
        >>> mean_colour = torch.nn.Sequential(torch.nn.AdaptiveAvgPool2d(1), torch.nn.Flatten())
        >>> Classifier(mean_colour, ToTensor(), ["red", "green", "blue"]).classes[2]
        'blue'
    """

    network: nn.Module
    transform: Callable[[Image.Image], torch.Tensor]
    classes: Sequence[str] | None = None


def load_classifier(model: Any) -> Classifier:
    """Load a trained classifier. One that is given by name goes to the GPU if there is one.

    Args:
        model: the name of one of timm's or Hugging Face's classifiers, or the folder of the latter; the identifier or
            the folder of a trial that kept its classifier; a torch module; a :class:`Classifier`; or
            "module:function", where the function takes no argument and returns a module or a `Classifier`.

    Returns:
        The classifier. A model of timm's or Hugging Face's gets its published preprocessing. Any other module gets
        ImageNet's usual one: 256 pixels, a crop of 224, and ImageNet's mean and deviation.

    Example:
        >>> from PIL import Image
        >>> from haidlib.study.classifiers import load_classifier
        >>> network, transform, classes = load_classifier("resnet18.a1_in1k")
        >>> network(transform(Image.new("RGB", (500, 375)))[None].to(network.fc.weight)).shape
        torch.Size([1, 1000])
    """
    if isinstance(model, str | Path):
        loaded = load_classifier(_by_name(str(model)))
        loaded.network.to(device()).eval()
        return loaded
    if isinstance(model, Classifier):
        return model
    if not isinstance(model, nn.Module):
        raise ValueError(f"a model is a name, a torch module or a Classifier, not {type(model).__name__}")
    if isinstance(model, nn.DataParallel | nn.parallel.DistributedDataParallel):
        return load_classifier(model.module)
    if getattr(model, "pretrained_cfg", None):
        return _from_timm(model)
    if hasattr(model, "name_or_path") and hasattr(model, "config"):
        return _from_transformers(model)
    crop = v2.Compose([v2.Resize(256), v2.CenterCrop(224)])
    return Classifier(model, _preprocessing(crop, _IMAGENET), getattr(model, "classes", None))


def _by_name(name: str) -> Any:
    if re.fullmatch("[0-9a-f]{20}", name) or Path(name, "row.json").exists():
        network, classes, size, standardise = load_kept(Path(name) if Path(name).is_dir() else trial_folder(name))
        return Classifier(network, _preprocessing(centre_crop(size), standardise), classes)
    if re.fullmatch(r"[\w./]+:[\w.]+", name):
        try:
            return imported(name)()
        except TypeError as error:
            raise ValueError(f"{name} must take no argument, and return a trained model: {error}") from None
    if Path(name).is_file():
        raise ValueError(f"{name} is a file; load it in a function of your own, and give that as module:function")
    if name.startswith(("timm/", "hf_hub:", "hf-hub:")) or not ("/" in name or Path(name).is_dir()):
        import timm

        try:
            return timm.create_model(name.removeprefix("timm/"), pretrained=True)
        except RuntimeError as error:
            raise ValueError(f"timm cannot load {name}: {error}") from None
    from transformers import AutoModelForImageClassification, logging

    logging.disable_progress_bar()
    model, report = AutoModelForImageClassification.from_pretrained(name, output_loading_info=True)
    if missing := sorted(report["missing_keys"]):
        raise ValueError(f"{name} is no trained classifier: its checkpoint lacks weights, such as {missing[0]}")
    return model


def _from_timm(model: Any) -> Classifier:
    import timm

    published = model.pretrained_cfg
    if not getattr(model, "num_classes", 0):
        raise ValueError(f"{published.get('architecture')} has no classification head; choose weights that have one")
    config = timm.data.resolve_model_data_config(model)
    if published.get("fixed_input_size") and (size := getattr(getattr(model, "patch_embed", None), "img_size", None)):
        config["input_size"] = 3, *size  # it may have been built for another size than the published one
    classes = None
    if model.num_classes == published.get("num_classes"):  # otherwise it has a new head
        classes = published.get("label_names")
        if not classes and model.num_classes > 1000 and (subset := timm.data.infer_imagenet_subset(model)):
            classes = [f"{names}, {code}" for code, names in imagenet(subset)]
    return Classifier(model, timm.data.create_transform(**config), getattr(model, "classes", classes))


def _from_transformers(model: Any) -> Classifier:
    from transformers import AutoImageProcessor

    try:
        processor = AutoImageProcessor.from_pretrained(model.name_or_path)
    except (OSError, ValueError):
        advice = "save one beside the model, or give Classifier(network, transform, classes)"
        raise ValueError(f"{model.name_or_path or 'the model'} has no image processor; {advice}") from None
    names = [name for _, name in sorted(model.config.id2label.items())]
    known = None if names[0] == "LABEL_0" else names  # that is the placeholder of transformers
    return Classifier(model, lambda image: processor(image, return_tensors="pt")["pixel_values"][0], known)


def _preprocessing(crop: Callable, standardise: Callable) -> Callable[[Image.Image], torch.Tensor]:
    return lambda image: standardise(v2.functional.pil_to_tensor(crop(image))[None])[0]
