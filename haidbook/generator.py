"""The page on how the generator works: its recorded benchmarks, and its figures."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns

from haidlib import Drawing
from haidlib.study.baselines import rmse
from haidlib.study.project import records
from haidlib.tables import read_csv

from .shared import pictures, plots, tables

_BENCHMARK = "photographs and CIFAR-10 images, in the recorded benchmark of the generator"
_MODES = {0: ("mixed", "o"), 1: ("triangles", "^")}  # the name and the marker of each of the paper's modes


def _benchmark(name: str) -> pd.DataFrame:
    return read_csv(records() / "benchmarks" / "results" / f"{name}.csv")


def _at_100_shapes() -> pd.DataFrame:
    """Return the benchmark's rows for 100 shapes in the paper's modes."""
    return _benchmark("generator").query("level == 100 and mode < 2")


def show_speed_up() -> None:
    """Say how the default effort compares with Primitive."""
    rows = _at_100_shapes().query("effort == 'fast' and budget == 1")
    speed, error = tables.span(rows["speed_up"], ",.0f"), tables.span(rows["error_ratio"], ".2f")
    tables.show_markdown(f"At 100 shapes it is **{speed} times as fast**, with {error} of Primitive's error.")


def show_error_against_speed() -> None:
    """Plot the error against the speed of each effort and budget, with a panel for each set of images."""
    _, axes = plt.subplots(1, 2, figsize=(10, 4.2), sharex=True)
    for axis, (name, rows) in zip(axes, _at_100_shapes().groupby("set"), strict=True):
        axis.axhline(1, color="0.2", linestyle="--", label="Primitive's error")
        for (effort, mode), line in rows.groupby(["effort", "mode"]):
            shapes, marker = _MODES[mode]
            style, usual = {"color": plots.colour(effort), "marker": marker}, line.query("budget == 1")
            axis.plot(line["speed_up"], line["error_ratio"], markerfacecolor="white", **style)
            axis.plot(usual["speed_up"], usual["error_ratio"], markersize=9, label=f"{effort}, {shapes}", **style)
        axis.set(title=name, xscale="log", xlabel="Speed (times Primitive's)", ylabel="Error (share of Primitive's)")
        axis.set_xticks([300, 1000, 3000, 10_000], ["300", "1,000", "3,000", "10,000"])
    axes[-1].legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize=9)
    plots.show_figure("At 100 shapes, more search buys little (filled marks are the defaults)", _BENCHMARK)


def show_benchmark() -> None:
    """Tabulate the error and the speed of the usual budget, by mode and level."""
    rows = _benchmark("generator").query("budget == 1 and (mode < 2 or level == 100)")
    cells = [f"{row.error_ratio:.2f}, {row.speed_up:,.0f}\N{MULTIPLICATION SIGN}" for row in rows.itertuples()]
    headings = {"mode": "Mode", "level": "Shapes", "images": "Images"}
    rows = rows.assign(cell=cells, column=rows["set"] + ", " + rows["effort"])
    table = rows.pivot(index=list(headings), columns="column", values="cell").rename_axis(columns=None)
    tables.show_table(table.reset_index().rename(columns=headings), _BENCHMARK)


def show_mix() -> None:
    """Tabulate the share of each kind of shape in Primitive's drawings and in ours."""
    mix = _benchmark("mix")
    mix.index = mix.pop("set") + ", " + mix.pop("tool")
    units = {name: f"{name.replace('_', ' ')} ({'pixels' if name == 'median_area' else '%'})" for name in mix}
    tables.show_table(mix.rename(columns=units).T.astype(int).reset_index(names=""), _BENCHMARK)


def show_remaining_error(drawing: Drawing, original: np.ndarray, picture: str) -> None:
    """Show a drawing at five levels, each above a heat map of its error."""
    levels, heat = [0, 3, 10, 30, 100], sns.color_palette("rocket", as_cmap=True)
    frames = list(drawing.frames(levels))
    errors = [heat(np.abs(original - frame).mean(2) / 70) for frame in frames]
    rows: dict[str, Sequence] = {"drawing": frames, "error (light is high)": errors}
    title = "Shapes go where the error is, and leave the texture"
    pictures.show_pictures(rows, list(map(tables.level_name, levels)), title, f"scikit-image's picture “{picture}”")


def show_efforts(drawings: Mapping[str, Drawing], levels: Sequence[int], original: np.ndarray, picture: str) -> None:
    """Show a small image's drawing by each effort, beside the original."""
    errors = " or ".join(f"{rmse(drawing.render(), original):.1f} ({effort})" for effort, drawing in drawings.items())
    pictures.show_pictures(
        {effort: [*drawing.frames(levels), original] for effort, drawing in drawings.items()},
        [*map(tables.level_name, levels), "original"],
        f"At {len(original)} pixels, {tables.level_name(max(levels))} leave an RMSE of {errors}",
        f"scikit-image's picture “{picture}”",
    )
