"""The CIFAR-10 chapter: its claim, the paper's numbers, and its figures."""

from dataclasses import replace

import pandas as pd

from haidlib.study.intervals import Level
from haidlib.study.results import Run

from .shared import plots, tables
from .shared.chapter import Chapter
from .shared.claims import Claim, Verdict, all_seeds, decide, estimate, not_run
from .shared.rules import drawn_levels

PUBLISHED: dict[Level, float] = {10: 60.01, 30: 67.02, 50: 68.48, 100: 70.17, "raster": 72.10}  # section 4.2
SMALL_GAP = 4.0  # points of accuracy, between raster and drawings
TOP_LEVEL = 100


def small_gap(summary: pd.DataFrame) -> Verdict:
    """Judge whether accuracy rises up to TOP_LEVEL, and ends within SMALL_GAP of raster."""
    drawn = drawn_levels(summary).query("level <= @TOP_LEVEL")
    if len(drawn) < 2 or drawn["level"].iloc[-1] != TOP_LEVEL or drawn["gap"].isna().any():
        return not_run(f"{TOP_LEVEL} shapes, a lower level and the photographs")
    lowest, steps = drawn.iloc[0], drawn.iloc[1:]
    gap = estimate(drawn.iloc[-1], "gap", f"Lead of photographs over {TOP_LEVEL} shapes")
    rises, falls, is_sensitive = (steps["step"] > 0).all(), (steps["step_high"] < 0).any(), lowest.gap_low > 0
    notes = [f"Accuracy {'rises at every level' if rises else 'does not rise at every level'}."]
    notes += ["It clearly falls at one."] if falls else []
    notes += [] if is_sensitive else [f"The run cannot tell even {lowest.level} shapes from photographs."]
    holds = rises and is_sensitive and gap.high < SMALL_GAP
    return decide(holds, falls or gap.low >= SMALL_GAP, [gap.below(SMALL_GAP)], " ".join(notes))


def _gaps(run: Run) -> str:
    """Say each effort's gap to raster at the top level."""
    top = drawn_levels(run.summary).groupby("effort", sort=False).last()
    if top["gap"].isna().any():
        return f"At {top['level'].iloc[0]} shapes, accuracy is {top['accuracy'].iloc[0]:.1f}%"
    gaps = " and by ".join(f"{row.gap:.1f} points with the {effort} effort" for effort, row in top.iterrows())
    return f"At {top['level'].iloc[0]} shapes, drawings trail photographs by {gaps}"


def _answer(run: Run) -> str:
    published_gap = PUBLISHED["raster"] - PUBLISHED[TOP_LEVEL]
    return f"{_gaps(run)}. The paper reports a gap of {published_gap:.1f} points at {TOP_LEVEL} shapes on CIFAR-10."


def show_accuracy(run: Run) -> None:
    """Plot and tabulate accuracy by level for each effort, beside the paper's."""
    curves = plots.by_column(run.summary, "effort")
    plots.plot_levels(curves, "accuracy", plots.ACCURACY, paper=PUBLISHED)
    plots.show_figure(_gaps(run), run)
    columns = {"The paper (%)": pd.Series(PUBLISHED).map("{:.2f}".format)}
    for effort, rows in curves.items():
        columns[f"Accuracy, {effort} (%)"] = tables.with_intervals(rows, "accuracy")
        columns[f"Gap to the photographs, {effort} (points)"] = tables.with_intervals(drawn_levels(rows), "gap")
    tables.show_by_level(columns, run)
    _compare_with_paper(run)


def _compare_with_paper(run: Run) -> None:
    ours = run.summary.query("effort == 'primitive'").set_index("level")["accuracy"]
    if run.provenance.data == "cifar10" and set(PUBLISHED) <= set(ours.index):
        lead = ours[list(PUBLISHED)] - pd.Series(PUBLISHED)
        least, most = lead.drop("raster").agg(["min", "max"])
        originals = f"on the original photographs by {lead['raster']:+.1f}"
        copies = "This run did not train on JPEG copies like the authors', so it cannot say how much those explain."
        if "jpeg" in ours:
            copies = f"On JPEG copies like the authors', it differs by {ours['jpeg'] - PUBLISHED['raster']:+.1f}."
        tables.show_text(
            f"With the primitive effort, our accuracy on drawings differs from the paper's by {least:+.1f} to"
            f" {most:+.1f} points, and {originals}. {copies}"
        )


def _details(run: Run) -> dict[str, str]:
    rows = run.rows[run.rows["level"] == TOP_LEVEL].dropna(subset="rmse")
    errors = rows.groupby("effort", sort=False)["rmse"].mean()
    drawn, raster = drawn_levels(run.rows)["seed"].nunique(), run.rows["seed"].nunique()
    return {
        "Drawn by": f"haidlib, in mode {run.provenance.settings['mode']}",
        "Seeds": f"{drawn}, and {raster} for the photographs" if raster > drawn else str(drawn),
        "Levels": "the first shapes of one drawing",
        "Error at 100 shapes": ", ".join(f"an RMSE of {value:.1f} ({effort})" for effort, value in errors.items()),
        "Photographs": "JPEG copies" if run.about.get("baseline") == "jpeg" else "the original files",
        "Rasteriser": "haidlib's, once",
    }


def _upgrade(run: Run) -> Run:
    """Release 0.4.0 had no column for the error if the store had no originals."""
    return run if "rmse" in run.rows else replace(run, rows=run.rows.assign(rmse=float("nan")))


CHAPTER = Chapter(
    "cifar10",
    [
        Claim(
            "cifar10.small_gap",
            "On CIFAR-10's small images, drawings of 100 shapes come close to photographs in accuracy.",
            "points",
            lambda run: small_gap(run.summary),
            f"It holds if accuracy rises at every level, and the interval of the gap lies below {SMALL_GAP:g} points."
            " As a control, the gap at the lowest level must be clearly above zero. It fails if the interval lies above"
            f" {SMALL_GAP:g} points, or if a step is clearly down.",
            paper="a gap of 1.9 points",
            by="effort",
            seeds=all_seeds,
            context="The primitive effort draws like the authors' tool, so its verdict is the one on the paper. The"
            " fast effort draws more exactly. The authors' photographs were JPEG copies, and those of our"
            " recorded run are the originals, which may widen our gap. That run did not test it.",
        )
    ],
    _answer,
    paper={
        "Images": "50,000 training, 10,000 test (10 classes)",
        "Drawn by": "Primitive, in mode 0",
        "Levels": "mostly a separate run for each",
        "Error at 100 shapes": "not given",
        "Photographs": "JPEG copies",
        "Rasteriser": "an SVG library, on each access",
        "Training": "10 epochs, batches of 256, a learning rate of 0.001",
        "Seeds": "one result, without a spread",
        "Hardware": "NVIDIA A100",
    },
    details=_details,
    upgrade=_upgrade,
)
