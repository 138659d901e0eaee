"""The perception chapter: its claims, the paper's numbers, and its answer."""

import pandas as pd

from haidlib.study.intervals import Level, ordered
from haidlib.study.results import Run

from ..shared import rules
from ..shared.chapter import Chapter
from ..shared.claims import Claim, Verdict, estimate
from ..shared.tables import level_name

_LEVELS: tuple[Level, ...] = 30, 50, 100, 500, 1000, "raster"
_TABLE_S5 = {  # mean opinion scores of twelve people, from 1 to 5
    "all": (2.01, 2.44, 3.46, 4.60, 4.78, 4.96),
    "easy": (2.22, 3.39, 3.81, 4.75, 4.89, 4.97),
    "hard": (1.81, 1.50, 3.11, 4.44, 4.67, 4.94),
    "men": (2.20, 2.47, 3.47, 4.75, 4.81, 4.92),
    "women": (1.84, 2.42, 3.44, 4.45, 4.75, 5.00),
}
PUBLISHED = {subset: dict(zip(_LEVELS, row, strict=True)) for subset, row in _TABLE_S5.items()}
_ENOUGH = "The rule needs two participants at each level and difficulty."


def _too_few(summary: pd.DataFrame) -> Verdict | None:
    rows = summary.query("subset in ['easy', 'hard']")
    return Verdict("inconclusive", note=_ENOUGH) if rows["people"].min() < 2 else None


def _lead_of_easy(summary: pd.DataFrame) -> pd.Series:
    return summary.query("level == 'mean'").iloc[0]


def confidence_rises(summary: pd.DataFrame) -> Verdict:
    """Judge whether the mean of all the answers rises with the level."""
    return _too_few(summary) or rules.rises(summary.query("subset == 'all'"), "confidence")


def hard_images_need_more(summary: pd.DataFrame) -> Verdict:
    """Judge whether easy images are clearly rated above hard ones, over the levels of drawings."""
    lead = estimate(_lead_of_easy(summary), "mos", "Lead of easy images over hard ones, as a mean over the levels")
    return _too_few(summary) or rules.above_zero([lead])


def finding(run: Run) -> str:
    """Say the mean confidence at the lowest level, at the top level and for photographs."""
    scores = run.summary.query("subset == 'all'").set_index("level")["mos"]
    drawn = [level for level in scores.index if level != "raster"]
    phrases = [f"{scores.loc[level]:.1f} at {level_name(level)}" for level in dict.fromkeys(drawn[:1] + drawn[-1:])]
    phrases += [f"{scores['raster']:.1f} for photographs"] if "raster" in scores else []
    return f"Mean confidence, from 1 to 5, is {', '.join(phrases)}"


def _participants(run: Run) -> str:
    count = run.provenance.settings["participants"]
    return f"{count:,} participant{'' if count == 1 else 's'}"


def _answer(run: Run) -> str:
    lead = _lead_of_easy(run.summary)["mos"]
    sentences = [f"The survey had {_participants(run)}.", f"{finding(run)}."]
    if pd.notna(lead):
        side = "above" if lead >= 0 else "below"
        sentences.append(f"Drawings of easy images are rated {abs(lead):.1f} points {side} those of hard ones.")
    return " ".join(sentences)


def _details(run: Run) -> dict[str, str]:
    return {
        "Participants": str(run.provenance.settings["participants"]),
        "Images": f"{run.rows['image'].nunique():,}, from {run.copy}",
        "Levels": ", ".join(map(level_name, ordered(run.rows["level"]))),
        "Levels rated for each image": f"at most {run.rows.groupby('image')['level'].nunique().max()}",
    }


CHAPTER = Chapter(
    "perception",
    [
        Claim(
            "perception.confidence_rises",
            "People's confidence that they can make out a drawing's object rises with the number of shapes.",
            "points",
            lambda run: confidence_rises(run.summary),
            f"{rules.RISES} {_ENOUGH}",
            paper="from 2.0 at 30 shapes to 4.8 at 1,000, on a scale from 1 to 5",
            digits=2,
        ),
        Claim(
            "perception.hard_images_need_more",
            "People need more shapes to make out a hard image, such as a cluttered scene, than an easy one.",
            "points",
            lambda run: hard_images_need_more(run.summary),
            "It holds if easy images are clearly rated above hard ones, over the levels of drawings, and fails if they"
            f" are clearly rated below. {_ENOUGH}",
            paper="easy images lead by 0.7 points, on a scale from 1 to 5",
            digits=2,
        ),
    ],
    _answer,
    paper={
        "Participants": "12",
        "Images": "36",
        "Levels": ", ".join(map(level_name, _LEVELS)),
        "Levels rated for each image": "1",
    },
    details=_details,
    scale=lambda run: f"{run.provenance.title}: {_participants(run)}",
)
