"""The chapter on the best effort: its claim, its answer and its figure, all from the benchmark of the efforts."""

import matplotlib.pyplot as plt
import pandas as pd

from haidlib.study.project import records
from haidlib.study.provenance import Provenance
from haidlib.study.results import Run
from haidlib.tables import read_csv

from .shared import plots, tables
from .shared.chapter import Chapter
from .shared.claims import Claim, Estimate, Verdict, decide
from .shared.descriptions import BENCHMARK

MOST_ERROR, LEAST_SPEED = 0.80, 10  # of the best effort, against Primitive
PUBLISHED_ON_KODAK = {  # PSNR by the number of shapes, from arXiv 2605.11913
    "Bézier Splatting": {256: 24.19, 512: 25.61, 1024: 26.91},
    "Vector Scaffolding": {256: 25.18, 512: 26.68, 1024: 28.30},
}
_METHODS = {"best": "our best effort", "fast": "our fast effort", "VTracer": "VTracer, at the best effort's bytes"}
_MODES = {0: "mixed shapes", 1: "triangles"}


def _record() -> Run | None:
    path = records() / "benchmarks" / "results" / "efforts.csv"
    if not path.exists():
        return None
    rows = read_csv(path)
    provenance = Provenance("imagenet-samples", images={"test": int(rows["images"].iloc[0])})
    return Run("best", rows, _at_default_budget(rows), provenance, BENCHMARK)


def _at_default_budget(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["budget"] == 1]


def _best(run: Run) -> pd.DataFrame:
    """Return the best effort's row for each mode."""
    return run.summary[run.summary["effort"] == "best"]


def _beats_primitive(run: Run) -> Verdict:
    rows, estimates = _best(run), []
    for row in rows.itertuples():
        estimates += [
            Estimate(f"error_ratio@{row.mode}", f"Error with {_MODES[row.mode]}", row.error_ratio),
            Estimate(f"speed_up@{row.mode}", "Speed", row.speed_up, digits=0),
        ]
    holds = (rows["error_ratio"] <= MOST_ERROR).all() and (rows["speed_up"] >= LEAST_SPEED).all()
    return decide(holds, not holds, estimates)


def _shapes_to_match(run: Run) -> str:
    counts = " or ".join(f"{row.shapes_to_match:.0f} {_MODES[row.mode]}" for row in _best(run).itertuples())
    return f"The best effort reaches the error of Primitive's 100 shapes with {counts}"


def _answer(run: Run) -> str:
    results = ", and ".join(
        f"{row.error_ratio:.2f} of Primitive's error at {row.speed_up:.0f} times its speed with {_MODES[row.mode]}"
        for row in _best(run).itertuples()
    )
    return f"{_shapes_to_match(run)}. At 100 shapes it leaves {results}."


def show_efforts(run: Run) -> None:
    """Plot each effort's error against its time, and tabulate the efforts at their default budgets."""
    _, axes = plt.subplots(1, len(_MODES), figsize=(9, 4.4), sharey=True)
    for axis, (mode, rows) in zip(axes, run.rows.groupby("mode"), strict=True):
        for effort, line in plots.by_column(rows, "effort").items():
            colour, default = plots.colour(effort) or "0.2", _at_default_budget(line)
            axis.plot(line["seconds"], line["error_ratio"], ".-", color=colour)
            axis.plot(default["seconds"], default["error_ratio"], "o", color=colour, markersize=9, label=effort)
        axis.set(xscale="log", xlabel="Seconds an image, on one thread", title=_MODES[mode].capitalize())
    axes[0].set(ylabel="RMSE, as a share of Primitive's")
    axes[-1].legend(loc="upper left", bbox_to_anchor=(1, 1))
    plots.show_figure(_shapes_to_match(run), run)
    table = {
        "Shapes": run.summary["mode"].map(_MODES),
        "Tool or effort": run.summary["effort"],
        "Error, as a share of Primitive's": run.summary["error_ratio"].map("{:.2f}".format),
        "Times as fast": run.summary["speed_up"].map("{:,.0f}".format),
        "Shapes for Primitive's error": run.summary["shapes_to_match"].map("{:.0f}".format),
    }
    tables.show_table(pd.DataFrame(table), run)


def show_kodak() -> None:
    """Tabulate the PSNR and the time on the Kodak photographs, beside the published figures."""
    measured = plots.by_column(read_csv(records() / "benchmarks" / "results" / "kodak.csv"), "method")
    rows = {
        name: {row.shapes: f"{row.psnr:.2f} dB in {row.seconds:.2g} s" for row in measured[method].itertuples()}
        for method, name in _METHODS.items()
    }
    for name, values in PUBLISHED_ON_KODAK.items():
        rows[f"{name} (published)"] = {shapes: f"{psnr:.2f} dB" for shapes, psnr in values.items()}
    table = pd.DataFrame.from_dict(rows, "index").rename(columns=tables.level_name)
    tables.show_table(table.reset_index(names="Method"), "the 24 Kodak photographs")


CHAPTER = Chapter(
    "best",
    [
        Claim(
            "best.beats_primitive",
            "With the same 100 shapes, our best effort leaves much less error than Primitive, in much less time.",
            "times Primitive's",
            _beats_primitive,
            f"It holds if the effort leaves at most {MOST_ERROR:.2f} of Primitive's error and is at least {LEAST_SPEED}"
            " times as fast, both with mixed shapes and with triangles. Otherwise it fails.",
            digits=2,
        )
    ],
    _answer,
    details=lambda run: {"Image size": "reduced to 256 pixels", "Threads": "one for each tool"},
    record=_record,
)
