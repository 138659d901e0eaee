"""The chapter on the three data sets: its tables and figures. It judges no claim."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import matplotlib.pyplot as plt
import pandas as pd

from haidlib.datasets import HAID, Store
from haidlib.study.intervals import Level
from haidlib.study.provenance import SPLITS, Provenance
from haidlib.study.results import Run
from haidlib.study.stores import Source

from .shared import pictures, plots, tables
from .shared.chapter import Chapter

_HEADINGS = {
    "store": "Store",
    "classes": "Classes",
    "images": "Training, validation and test images",
    "side": "Median shorter side (px)",
    "shapes": "Shapes",
    "megabytes": "Size (MB)",
    "source_megabytes": "Source files (MB)",
    "build_seconds": "Build (s)",
    "left_out": "Files left out",
}


def store_labels(run: Run) -> dict[str, str]:
    """Label each store by the data that it was drawn from. Its own name is that of the paper's part."""
    labels = {}
    for row in run.rows.itertuples():
        title = run.provenance.parts[row.part].title
        name = title if title.startswith(row.part) else f"{title} in place of {row.part}"
        labels[row.store] = name + row.store.removeprefix(row.part)
    return labels


def _error_and_time(run: Run) -> str:
    """Say the error and the time at the highest level that all stores have."""
    level = run.summary.groupby("store")["level"].max().min()
    rows = run.summary[run.summary["level"] == level]
    return (
        f"At {tables.level_name(level)}, the drawings' root mean squared error is {tables.span(rows['rmse'], '.1f')}"
        f" on a scale of 255, and drawing an image takes {tables.span(rows['ms'], '.1f')} ms on one thread"
    )


def _answer(run: Run) -> str:
    largest = run.rows.loc[run.rows["megabytes"].idxmax()]
    return (
        f"{_error_and_time(run)}. The largest set of drawings is that of {run.provenance.parts[largest.part].title}."
        f" With {tables.level_name(largest.shapes)} an image it takes {largest.megabytes:,.1f} MB, and its photographs"
        f" take {largest.source_megabytes:,.1f} MB."
    )


def show_examples(sources: Mapping[str, Source], stores: Mapping[str, Store], levels: Sequence[Level]) -> None:
    """Show one image of each data set at these levels, with a row for each of its modes."""
    by_data: dict[str, dict[str, Store]] = {}
    for name, source in sources.items():
        by_data.setdefault(source.data, {})[f"mode {source.mode}"] = stores[name]
    for data, modes in by_data.items():
        rows = {
            mode: [HAID(store, level, None)[len(store.rows(None)) // 4][0] for level in levels]
            for mode, store in modes.items()
        }
        pictures.show_pictures(rows, list(map(tables.level_name, levels)), "One image at each level", data)


def show_stores(run: Run) -> None:
    """Tabulate each store's contents, size and time to build."""
    seconds = run.rows["build_seconds"].map("{:,.0f}".format, na_action="ignore")
    rows = run.rows.assign(store=run.rows["store"].map(store_labels(run)), build_seconds=seconds)
    tables.show_table(rows[list(_HEADINGS)].rename(columns=_HEADINGS).fillna(""), run)


def show_error_and_time(run: Run) -> None:
    """Plot each store's error and time by level, and tabulate the error."""
    labels = store_labels(run)
    curves = {labels[store]: rows for store, rows in plots.by_column(run.summary, "store").items()}
    _, (left, right) = plt.subplots(1, 2, figsize=(10, 4.8))
    plots.plot_levels(curves, "rmse", "RMSE (0 to 255), with 95% intervals", left)
    plots.plot_levels(curves, "ms", "Milliseconds an image, on one thread", right).get_legend().remove()
    right.set_yscale("log")
    plots.show_figure(_error_and_time(run), run)
    tables.show_by_level({f"RMSE, {name}": tables.with_intervals(rows, "rmse") for name, rows in curves.items()}, run)


def _details(run: Run) -> dict[str, str]:
    provenance, settings = run.provenance, run.provenance.settings
    machine = f"{settings['cores']} cores of {settings['machine']}"
    return {name: part.copy for name, part in provenance.parts.items()} | {
        "Drawn by": f"haidlib, with the {provenance.effort} effort, on {machine}",
        "Levels": "the first shapes of one drawing",
        "Error": f"on up to {settings['sample']:,} images of each store",
    }


def _part(row: pd.Series) -> Provenance:
    counts = zip(SPLITS, (int(count.replace(",", "")) for count in row["images"].split(", ")), strict=True)
    images = {split: count for split, count in counts if count}
    return Provenance(str(row["data"]), row["digest"], images, row["classes"], row["side"], row["effort"])


def _upgrade(run: Run) -> Run:
    """Release 0.4.0 named only the first data set in its provenance, and the others in its rows."""
    parts = {row["part"]: _part(row) for _, row in run.rows.iterrows()}
    return replace(run, about=replace(run.provenance, parts=parts))


CHAPTER = Chapter(
    "data",
    [],
    _answer,
    paper={
        "miniImageNet": "60,000 full-size images of 100 classes",
        "Caltech": "Caltech-256",
        "CIFAR-10": "60,000 images",
        "Drawn by": "Primitive",
        "Levels": "mostly a separate run for each",
        "Error": "not given",
    },
    details=_details,
    upgrade=_upgrade,
)
