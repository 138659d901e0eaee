"""Mean opinion scores, with intervals over people and images."""

import numpy as np
import pandas as pd

from haidlib.study.intervals import RESAMPLES, ordered, tabulate

from ..survey.answers import Answers


def reweighted_means(table: pd.DataFrame, values: pd.Series, cells: list[pd.Series]) -> np.ndarray:
    """Average the values in each cell, laid out as `resampled_means`. A cell is a condition on the rows.

    Each participant and each image gets a random weight, and an answer the product of its two (Owen and Eckles,
    2012). Unlike drawing with replacement, that never leaves a small cell empty.
    """
    random, means = np.random.default_rng(0), []
    people, images = (pd.factorize(table[name], sort=True)[0] for name in ("participant", "image"))
    members, numbers = np.array(cells, float), values.to_numpy(float)
    for draw in range(RESAMPLES + 1):
        weights = np.ones(len(table))
        for owners in (people, images) if draw else ():
            weights *= random.exponential(size=owners.max() + 1)[owners]
        with np.errstate(invalid="ignore"):  # a cell may have no answers at all
            means.append(members @ (weights * numbers) / (members @ weights))
    return np.array(means)


def summarise(answers: Answers) -> pd.DataFrame:
    """Tabulate the mean opinion score `mos` by `subset` and level, with its `step`, `rise`, people and answers.

    The subset "easy minus hard" has that difference, and in a last row its mean over the drawn levels.
    """
    table = answers.table
    levels, subsets = ordered(table["level"]), {"all": table["answer"].notna()}
    subsets |= {name: table["difficulty"] == name for name in ("easy", "hard")}
    for group in answers.groups:
        subsets |= {f"{group}: {value}": table[group] == value for value in sorted(table[group].dropna().unique())}
    cells = [rows & (table["level"] == level) for rows in subsets.values() for level in levels]
    means = dict(zip(subsets, np.hsplit(reweighted_means(table, table["answer"], cells), len(subsets)), strict=True))
    parts = [
        tabulate(levels, mos=mos, step=np.diff(mos, prepend=np.nan), rise=mos - mos[:, :1]).assign(subset=name)
        for name, mos in means.items()
    ]
    counts = {"answers": [cell.sum() for cell in cells], "people": [table["participant"][c].nunique() for c in cells]}
    lead = means["easy"] - means["hard"]
    lead = np.column_stack([lead, lead[:, [level != "raster" for level in levels]].mean(1)])
    difference = tabulate([*levels, "mean"], mos=lead).assign(subset="easy minus hard")
    summary = pd.concat([pd.concat(parts).assign(**counts), difference], ignore_index=True)
    summary.loc[summary["people"] < 2, ["mos_low", "mos_high"]] = np.nan  # one person shows no spread among people
    return summary


def by_picture(answers: Answers) -> pd.DataFrame:
    """Tabulate the number of `answers` and their mean for each image at each level. It names no participant."""
    ratings = answers.table.astype({"answer": int}).groupby(["image", "difficulty", "level"], sort=False)["answer"]
    return ratings.agg(answers="size", mos="mean").reset_index()
