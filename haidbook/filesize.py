"""The chapter on file sizes: its claim, the paper's setup, its answer and its figures."""

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns

from haidlib.study.results import Run

from .shared import plots, tables
from .shared.chapter import Chapter
from .shared.claims import Claim, Verdict, decide, estimate, not_run
from .shared.rules import drawn_levels

PAPER_LEVEL = 1000
PRIMITIVE = "Primitive-style SVG"  # the format that the claim is about


def _smaller_than_vtracer(run: Run) -> Verdict:
    rows = run.summary[(run.summary["format"] == PRIMITIVE) & (run.summary["level"] == PAPER_LEVEL)]
    if rows.empty:
        return not_run(f"{PAPER_LEVEL:,} shapes")
    share = estimate(rows.iloc[0], "percent", f"Size at {PAPER_LEVEL:,} shapes, as a share of VTracer's")
    return decide(share.high < 100, share.low >= 100, [share.below(100)])


def _for_all_images(run: Run) -> pd.DataFrame:
    """Return the summary's rows for the formats in which every image could be written."""
    return run.summary[run.summary["images"] == run.summary["images"].max()]


def _top_level(run: Run) -> pd.DataFrame:
    """Return those rows at the top level, with the source's and VTracer's, by format."""
    rows = _for_all_images(run)
    top = drawn_levels(rows)["level"].max()
    return rows[rows["level"].isin([top, "raster", "traced"])].set_index("format")


def _store_and_webp(run: Run) -> str:
    """Say the size and the error of the top level in our store, beside WebP's error in as many bytes."""
    top = _top_level(run)
    store = top.loc["store"]
    webp = f", and WebP in as many bytes has {top['rmse']['WebP']:.1f}" if "WebP" in top.index else ""
    return (
        f"Our store holds {tables.level_name(store.level)} in {store.kb:,.1f} kB with an RMSE of {store.rmse:.1f}{webp}"
    )


def _answer(run: Run) -> str:
    top = _top_level(run)
    ours, sizes = top.loc[PRIMITIVE], top["kb"]
    return (
        f"At {tables.level_name(ours.level)}, an SVG file in Primitive's style takes {ours.kb:,.1f} kB on average,"
        f" which is {ours.percent:,.0f}% of VTracer's {sizes['VTracer']:,.1f} kB. The source files take"
        f" {sizes['source']:,.1f} kB. {_store_and_webp(run)}."
    )


def show_sizes(run: Run) -> None:
    """Plot each format's error against its size, as written and after gzip, and tabulate them."""
    _, axes = plt.subplots(1, 2, figsize=(10, 4.8), sharey=True)
    colours = plots.palette(run.summary["format"])
    style = {"hue": "format", "style": "format", "markers": True, "dashes": False, "palette": colours}
    for axis, (column, title) in zip(axes, {"kb": "As written", "gzip_kb": "After gzip"}.items(), strict=True):
        sns.lineplot(_for_all_images(run), x=column, y="rmse", legend=axis is axes[1], ax=axis, **style)
        axis.set(xscale="log", xlabel="Mean size (kB)", ylabel="Mean RMSE (0 to 255)", title=title)
    plots.legend_beside(axes[1], title=None)
    plots.show_figure(_store_and_webp(run), run)
    summary = run.summary
    table = {
        "Format": summary["format"],
        "Level": summary["level"].map(tables.level_name),
        "Mean size (kB)": summary["kb"].map("{:,.2f}".format),
        "After gzip (kB)": summary["gzip_kb"].map("{:,.2f}".format),
        "RMSE": summary["rmse"].map("{:.1f}".format),
        "Images": summary["images"],
    }
    tables.show_table(pd.DataFrame(table), run)


def _details(run: Run) -> dict[str, str]:
    return {
        "Images": f"{len(run.rows):,}, from {run.copy}",
        "Drawn by": f"haidlib, with the {run.provenance.effort} effort, written in Primitive's style",
        "VTracer": run.provenance.settings["vtracer"],
    }


CHAPTER = Chapter(
    "filesize",
    [
        Claim(
            "filesize.smaller_than_vtracer",
            "Primitive's SVG files are smaller than those of VTracer, a tool that traces outlines.",
            "%",
            _smaller_than_vtracer,
            f"It holds if at {PAPER_LEVEL:,} shapes, the paper's setting, the interval of the total size lies below"
            " VTracer's. It fails if the interval lies above.",
            paper="single examples, without means",
            digits=0,
        )
    ],
    _answer,
    paper={
        "Images": "a few from miniImageNet",
        "Image size": "full-size photographs",
        "Drawn by": "Primitive",
        "VTracer": "speckle 15, colour precision 6, gradient step 16",
    },
    details=_details,
)
