"""The data and settings of a transfer run: recording them, and putting them into words."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from haidlib.study.models import Model
from haidlib.study.provenance import Provenance, data_name
from haidlib.study.results import Run

from ..shared.descriptions import describe
from ..shared.tables import level_name

PAPER_SETUP = {
    "Networks": "resnet50; mobilenet_v2",
    "Pretraining": "miniImageNet (100 classes); 224 pixels; 120 epochs",
    "Initialisations": "random, raster and six levels",
    "Seeds": "one result, without a spread",
    "Hardware": "NVIDIA A100",
}


def provenance_of(training: Any, test: Any, recipes: Mapping[Model, Any], pretraining: Provenance) -> Provenance:
    """Describe a run from its two splits, each model's recipe, and the provenance of its backbones."""
    by_model = {getattr(model, "__name__", model): recipe.settings for model, recipe in recipes.items()}
    return Provenance(
        data_name(training.data),
        training.digest,
        images={"train": training.images(), "test": test.images()},
        settings={"lists": [training.name, test.name], "recipes": by_model},
        parts={"pretraining": pretraining},
    )


def upgrade(run: Run, optimiser: str) -> Run:
    """Convert the provenance of release 0.4.0, which had no parts and always used a chapter's one `optimiser`."""
    settings = dict(run.provenance.settings)
    lists, pretraining = settings.pop("lists"), Provenance.from_dict(settings.pop("pretraining"))
    recipes = {
        model: {"rois_per_image" if name == "regions" else name: value for name, value in recipe.items()}
        | {"optimiser": optimiser}
        for model, recipe in settings["recipes"].items()
    }
    provenance = replace(
        run.provenance,
        images=dict(zip(("train", "test"), lists.values(), strict=True)),
        settings=settings | {"lists": list(lists), "recipes": recipes},
        parts={"pretraining": pretraining},
    )
    return replace(run, about=provenance)


def recipes_of(run: Run) -> list[dict[str, Any]]:
    """Return the settings of each model's recipe."""
    return list(run.provenance.settings["recipes"].values())


def in_words(recipes: list[dict[str, Any]], phrase: str) -> str:
    """Fill a phrase with each recipe's settings, and give each different result once."""
    return "; ".join(dict.fromkeys(phrase.format(**recipe) for recipe in recipes))


def training_in_words(recipes: list[dict[str, Any]]) -> str:
    """Describe how the networks with these recipes were trained."""
    phrase = "{optimiser} at {learning_rate} with the {schedule} schedule, batches of {batch_size}, {epochs} epochs"
    return in_words(recipes, phrase)


def details(run: Run, left_out: str = "the pretraining") -> dict[str, str]:
    """Describe the aspects of the setup that all transfer chapters have. The trials' time has a part `left_out`."""
    provenance = run.provenance
    (training, test), images = provenance.settings["lists"], provenance.images
    counts = f"{images['train']:,} training (the list {training}), {images['test']:,} test (the list {test})"
    return {
        "Images": f"{counts}, from {provenance.copy}",
        "Initialisations": ", ".join(map(level_name, run.rows["level"].unique())),
        "Seeds": f"{run.rows['seed'].nunique()}, each with backbones of its own",
        "Hardware": f"{describe(run)['Hardware']}, not counting {left_out}",
    }


def scale(run: Run) -> str:
    """Say in a few words how large a run was."""
    images = sum(run.provenance.images.values())
    return f"{run.provenance.title}: {images:,} images, {in_words(recipes_of(run), '{size} px, {epochs} epochs')}"
