"""The finished prints: their SVG files, and the classes that each held-out model sees in them."""

from collections.abc import Mapping
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from haidlib.datasets.sources import digest
from haidlib.home import home

from .classifiers import labels


def save_prints(finished: pd.DataFrame, folder: str) -> Path:
    """Write each row's `drawing` as SVG, and return the folder. By default that is a new one in $HAID_HOME/prints."""
    target = Path(folder).expanduser() if folder else home() / "prints" / digest(map(str.encode, finished["svg"]))[:8]
    target.mkdir(parents=True, exist_ok=True)
    for _, row in finished.iterrows():
        row["drawing"].save(target / f"{row['name']}-{row['seed']}-{digest([row['svg'].encode()])[:6]}.svg")
    return target


def top_five(finished: pd.DataFrame, probabilities: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """Tabulate each model's five likeliest classes for each print. The table's index gives a print's probabilities."""
    rows = []
    for (name, of_class), model in product(finished.groupby("name", sort=False), probabilities):
        for index, seed, target in of_class[["seed", "target"]].itertuples():
            seen = probabilities[model][index]
            for guess in np.argsort(-seen)[:5]:
                rows.append((name, seed, model, labels()[guess].names[0], seen[guess], int(guess == target)))
    return pd.DataFrame(rows, columns=["name", "seed", "model", "guess", "probability", "is_right"])
