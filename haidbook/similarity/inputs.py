"""Finding a run's tables of judgements and features."""

from pathlib import Path

from haidlib.datasets.sources import image_folder
from haidlib.study.provenance import Provenance, data_name


def find_table(data: str, given: str, *usual: str) -> Path | None:
    """Return the file that a parameter gives, or else the first of the usual names that the data's folder has."""
    if given:
        return Path(given).expanduser()
    return next((path for name in usual if (path := image_folder(data) / name).exists()), None)


def find_judgements(data: str, given: str) -> Path:
    """Return the file or the folder of judgements."""
    if path := find_table(data, given, "judgements", "judgements.csv"):
        return path
    raise ValueError(f"{data} holds no judgements.csv; name the file with `-p judgements FILE`")


def judged_name(data: str, given: str) -> str:
    """Name a run's data. With judgements that a user gave, it is their own, even if the images are the demo's."""
    return f"{Provenance(data_name(data)).title} with {data_name(given)}" if given else data_name(data)
