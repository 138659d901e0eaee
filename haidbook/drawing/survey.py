"""The survey's second type of question: which class do these pictures show?"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from PIL import Image
from scipy.stats import binomtest

from ..survey.answers import Answers
from ..survey.page import Picture, Survey

_INSTRUCTIONS = "Each picture has drawings that stand for one kind of real thing. Guess if you are not sure."
_QUESTION = "Which word fits these drawings best?"
_GAP = 24  # pixels


def choice_survey(pictures: Mapping[str, Sequence[np.ndarray]]) -> Survey:
    """Ask one question for each class, which shows its pictures side by side and offers all classes."""
    if len(pictures) < 2:
        raise ValueError("a multiple-choice survey takes two classes")
    form = []
    for name, own in pictures.items():
        row = np.hstack([np.pad(pixels, ((0, 0), (0, _GAP), (0, 0)), constant_values=119) for pixels in own])
        form.append(Picture(Image.fromarray(row[:, :-_GAP]), {"image": name}))
    return Survey(_INSTRUCTIONS, _QUESTION, {name: name for name in sorted(pictures, key=str.lower)}, [form])


def summarise(answers: Answers, choices: int) -> pd.DataFrame:
    """Tabulate the percentage of `right` answers for each class and for "all", with Wilson's interval.

    One person's answers depend on each other, so the interval counts each person once, with their share of right ones.
    """
    table = answers.table.assign(right=answers.table["answer"] == answers.table["image"])
    rows = []
    for name, part in [*table.groupby("image"), ("all", table)]:
        shares = part.groupby("participant")["right"].mean()
        low, high = (
            binomtest(int(whole(shares.sum())), len(shares)).proportion_ci(method="wilson")[end]
            for end, whole in enumerate((np.floor, np.ceil))
        )
        rows.append((name, len(shares), 100 * shares.mean(), 100 * low, 100 * high, 100 / choices))
    return pd.DataFrame(rows, columns=["level", "people", "right", "right_low", "right_high", "chance"])
