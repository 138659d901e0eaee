"""The chapter on prints that classifiers draw: its claims and its answer."""

from dataclasses import replace

import pandas as pd

from haidlib.study.results import Run

from ..shared.chapter import Chapter
from ..shared.claims import Claim, Estimate, Verdict, all_seeds, decide, estimate, not_run
from ..shared.rules import tested
from .photographs import NO_PHOTOGRAPHS

MOST = 50.0  # percent
_MOSTLY = (
    f"It holds if the interval of that percentage lies above {MOST:g}, and the gain over the unoptimised prints is"
    f" clearly above zero. It fails if the interval lies below {MOST:g}."
)


def short(model: str) -> str:
    """Return a timm model's name without its source and its training recipe."""
    return model.rpartition("/")[2].partition(".")[0].removesuffix("_patch16_224")


def _mostly(run: Run, id: str, label: str, needs: str = "photographs of two classes") -> Verdict:
    """Judge whether a percentage is clearly above half. As a control, it must be clearly lower before the search."""
    found = tested(run.extra["tests"], {id: label, f"{id}_gain": "Gain over the unoptimised prints"})
    if not found:
        return not_run(needs)
    share, gain = found
    estimates = [share.above(MOST), gain._replace(unit="points")]
    return decide(share.low > MOST and gain.low > 0, share.high < MOST, estimates)


def _people_agree(run: Run) -> Verdict:
    """Judge whether people pick the right class clearly more often than by chance, or clearly less."""
    if "people" not in run.extra:
        return not_run("answers to the survey, and this run has no participants")
    row = run.extra["people"].set_index("level").loc["all"]
    right, chance = estimate(row, "right", "Right answers"), Estimate("chance", "By chance", row["chance"])
    return decide(right.low > chance.value, right.high < chance.value, [right.above(chance.value), chance])


def finished_prints(run: Run) -> pd.DataFrame:
    """Return the summary's rows for the prints at the end of their searches."""
    return run.summary[run.summary["optimised"] == 1]


def _answer(run: Run) -> str:
    models, finished = run.provenance.settings["judges"], finished_prints(run)
    before, after = (100 * (rows[models] <= 5).to_numpy().mean() for _, rows in run.summary.groupby("optimised"))
    sentences = [
        f"Held-out models have a print's class among their top five {after:.0f}% of the time, against {before:.0f}%"
        f" before the search, over {_count_prints(run)}.",
        f"It is their first choice {(finished[models] == 1).to_numpy().mean():.0%} of the time.",
    ]
    if "outscored" in finished:
        outscored = f"{finished['outscored'].mean():.0f}% of its class's photographs"
        sentences += [f"On average, {short(models[0])} scores a print above {outscored}."]
    return " ".join(sentences)


def _count_prints(run: Run) -> str:
    prints, classes = len(run.rows), run.summary["name"].nunique()
    return f"{prints} print{'s' * (prints > 1)} of {classes} class{'es' * (classes > 1)}"


def _details(run: Run) -> dict[str, str]:
    provenance, settings = run.provenance, run.provenance.settings
    compared = f"up to {settings['validation']} of a class, from {provenance.copy}"
    probe = f"among {settings['probed']} classes, fitted on {provenance.images['train']:,} photographs"
    return {
        "Images": "",
        "Input size": "",
        "Prints": f"{_count_prints(run)}, each of {settings['shapes']} shapes in {settings['inks']} inks",
        "Ensemble": f"{', '.join(map(short, settings['ensemble']))}, at {settings['size']} pixels",
        "Search": f"{settings['candidates']:,} candidates in a mean of {run.rows['seconds'].mean():.0f} seconds, of"
        f" which at least {run.rows['in_networks'].min():.1%} were spent in the networks",
        "Held-out models": ", ".join(map(short, settings["judges"])),
        "Photographs": compared if settings["validation"] else "none",
        "Probe": probe if "probe_accuracy" in settings else "",
    }


_OLD_PERCENTAGES = {
    "the percentage in the top 5": "top_five",
    "the percentage of photographs outscored": "outscored",
    "the probe's percentage right": "probe",
}
_OLD_GAINS = {f"the gain over unoptimised prints in {name}": f"{id}_gain" for name, id in _OLD_PERCENTAGES.items()}


def _upgrade(run: Run) -> Run:
    """Release 0.4.0 named the percentages and the drawings in phrases, and named its data even if that went unused."""
    tests, top, scores = (run.extra[name] for name in ("tests", "top", "photographs"))
    extra = {
        "tests": tests.replace({"name": _OLD_PERCENTAGES | _OLD_GAINS}).rename(columns={"name": "id"}),
        "top": top.rename(columns={"judge": "model"}),
        "photographs": scores.replace({"kind": {f"their {run.about['shapes']}-shape drawings": "drawings"}}),
    }
    about = {name: value for name, value in run.about.items() if name != "scale"}
    about |= {} if about["validation"] else {"data": NO_PHOTOGRAPHS}
    return replace(run, about=about, extra=run.extra | extra)


CHAPTER = Chapter(
    "drawing",
    [
        Claim(
            "drawing.transfers",
            "Abstract prints that some ImageNet classifiers draw are recognised by other, held-out classifiers.",
            "%",
            lambda run: _mostly(run, "top_five", "Prints whose class is in a held-out model's top five", "two classes"),
            f"We count how often a held-out model has the print's class among its top five. {_MOSTLY}",
            seeds=all_seeds,
        ),
        Claim(
            "drawing.amplifies",
            "An abstract print that classifiers draw gets a higher probability of its class from a held-out classifier"
            " than most photographs do.",
            "%",
            lambda run: _mostly(run, "outscored", "Photographs of its class that a print outscores"),
            f"We count the validation photographs that the first held-out model scores below the print. {_MOSTLY}",
            seeds=all_seeds,
        ),
        Claim(
            "drawing.crosses_objectives",
            "DINOv2, which was trained without labels, also recognises the prints that classifiers draw.",
            "%",
            lambda run: _mostly(run, "probe", "Prints that a linear probe on DINOv2 gets right"),
            f"We count how often the probe picks the print's class from those of the photographs. {_MOSTLY}",
            seeds=all_seeds,
        ),
        Claim(
            "drawing.people_agree",
            "People pick the right word for the prints that classifiers draw.",
            "%",
            _people_agree,
            "It holds if they are clearly right more often than by chance, and fails if clearly less often.",
        ),
    ],
    _answer,
    details=_details,
    scale=lambda run: f"{run.provenance.title}: {_count_prints(run)}",
    upgrade=_upgrade,
)
