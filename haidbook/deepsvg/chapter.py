"""The DeepSVG chapter: its claims and its answer."""

from dataclasses import replace

import pandas as pd

from haidlib.study.results import Run

from ..shared.chapter import Chapter
from ..shared.claims import Claim, Estimate, Verdict, all_seeds, decide, not_run
from ..shared.rules import above_zero, tested
from .ablation import FACTORS, recipe_id

EXACT = 1.0  # pixels of 256
ALL, NONE = recipe_id(FACTORS), recipe_id([])


def exact_shapes(ablation: pd.DataFrame) -> Verdict:
    """Judge whether, without any factor, every shape is within EXACT in every seed.

    As a control, with all factors the square or the star is not. The circle is left out of the control, because the
    loose fit alone bends it.
    """
    counted = ablation[(ablation["factors"] == NONE) | (ablation["shape"] != "circle")]
    worst = counted.groupby("factors")["worst"].max()
    if not {NONE, ALL} <= set(worst.index):
        return not_run("the recipes with none of the factors and with all")
    estimates = [
        Estimate("worst", "Largest displacement without the five ablation factors", worst[NONE]),
        Estimate("control", "Control, that of the square or the star with all five", worst[ALL]),
    ]
    return decide(worst[ALL] > EXACT, worst[NONE] > EXACT, estimates)


def _beats_copying(run: Run) -> Verdict:
    labels = {"over_nearest": "Mean distance of the nearest training icon minus that of the reconstruction"}
    return above_zero(tested(run.extra["tests"], labels), "the model with regression")


def _regression_beats_classification(run: Run) -> Verdict:
    labels = {"over_classification": "Mean distance with classification minus that with regression"}
    return above_zero(tested(run.extra["tests"], labels), "both models")


def _answer(run: Run) -> str:
    worst = run.extra["ablation"].groupby("factors")["worst"].max()
    means = run.summary.set_index("level")["mean"]
    models = " and ".join(f"{mean:.1f} pixels with {head}" for head, mean in means.drop("nearest").items())
    return (
        f"Our model redraws a circle, a square and a star to within {worst[NONE]:.2f} pixels of 256, and with five of"
        f" DeepSVG's settings their lines move by up to {worst[ALL]:.1f}. On unseen icons, its lines are off by a mean"
        f" of {models} of the coordinates. Copying the nearest training icon is off by {means['nearest']:.1f}."
    )


def _details(run: Run) -> dict[str, str]:
    settings = run.provenance.settings
    causes = "; ".join(f"{cause}: {count:,}" for cause, count in settings["left_out_causes"].items())
    return {
        "Input size": f"coordinates in a box of {settings['size']} pixels",
        "Networks": settings["model"],
        "Families of test icons": f"{settings['families']:,}",
        "Icons left out": causes or "none",
        "The three shapes": f"{settings['toy_epochs']} epochs on 3,000 copies",
    }


def _scale(run: Run) -> str:
    provenance = run.provenance
    return f"{provenance.title}: {sum(provenance.images.values()):,} icons, {provenance.settings['epochs']} epochs"


_OLD_HEADS = {"numbers": "regression", "bins": "classification", "the nearest training icon": "nearest"}
_OLD_FACTORS = dict(zip(("augmentation", "bins", "loose fit", "sampling", "dropout"), FACTORS, strict=True))
_OLD_TESTS = {
    "the nearest training icon minus the model, in pixels,": "over_nearest",
    "bins minus numbers, in pixels,": "over_classification",
}


def _upgraded_recipe(name: str) -> str:
    """Return the id of a recipe that release 0.4.0 called "all", "all but ...", "only ..." or "none"."""
    named = {factor for old, factor in _OLD_FACTORS.items() if old in name}
    return recipe_id(set(FACTORS) - named if name.startswith("all") else named) if name else ""


def _upgraded_table(table: pd.DataFrame) -> pd.DataFrame:
    if "suspects" in table:
        table = table.assign(suspects=table["suspects"].map(_upgraded_recipe)).rename(columns={"suspects": "factors"})
    return table.replace(dict.fromkeys(["head", "by", "level"], _OLD_HEADS))


def _upgrade(run: Run) -> Run:
    """Release 0.4.0 named the recipes, the models, the differences and the icons left out in English phrases."""
    extra = {name: _upgraded_table(table) for name, table in run.extra.items()}
    extra["tests"] = extra["tests"].replace({"name": _OLD_TESTS}).rename(columns={"name": "id"})
    phrases = (phrase.rpartition(", ") for phrase in run.about["left_out"].split("; "))
    causes = {cause: int(count.replace(",", "")) for cause, _, count in phrases if cause}
    about = {name: value for name, value in run.about.items() if name != "scale"}
    about |= {"left_out": sum(causes.values()), "left_out_causes": causes}
    return replace(run, rows=_upgraded_table(run.rows), summary=_upgraded_table(run.summary), about=about, extra=extra)


CHAPTER = Chapter(
    "deepsvg",
    [
        Claim(
            "deepsvg.exact_shapes",
            "A small autoencoder like DeepSVG can redraw a circle, a square and a star to within a pixel.",
            "pixels",
            lambda run: exact_shapes(run.extra["ablation"]),
            f"It holds if, without the five ablation factors, no line moves by more than {EXACT:g} pixel of 256 in any"
            " seed, and fails otherwise. As a control, with all five a line of the square or the star must move by"
            " more.",
            digits=2,
            scale=lambda run: f"3 shapes, {run.provenance.settings['toy_epochs']} epochs",
            seeds=all_seeds,
        ),
        Claim(
            "deepsvg.beats_copying",
            "The autoencoder's reconstruction of an unseen icon is closer to it than the nearest training icon is.",
            "pixels",
            _beats_copying,
            "It holds if the model with regression is clearly closer, and fails if it is clearly further.",
            seeds=all_seeds,
        ),
        Claim(
            "deepsvg.regression_beats_classification",
            "Regressing the coordinates reconstructs unseen icons better than DeepSVG's way of classifying them.",
            "pixels",
            _regression_beats_classification,
            "It holds if the model with regression is clearly closer, and fails if it is clearly further.",
            seeds=all_seeds,
        ),
    ],
    _answer,
    details=_details,
    scale=_scale,
    upgrade=_upgrade,
)
