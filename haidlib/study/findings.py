"""The front page's table: each claim, what the recorded run found, and the verdict of its chapter's rule."""

from collections.abc import Callable, Sequence
from html import escape
from typing import Any, NamedTuple

import pandas as pd
from IPython.display import HTML, display

from ..datasets.registry import lookup
from .claims import Verdict
from .results import recorded


class Claim(NamedTuple):
    """A chapter's claim. `judge` and `say` read the rows of its summary that `where` picks, for the first model."""

    chapter: str
    text: str
    paper: str
    judge: Callable[..., Verdict]
    say: Callable[[pd.DataFrame], str]
    where: str = ""
    extra: Sequence[str] = ()  # further tables that `judge` takes
    table: str = ""  # that is read in place of the summary
    part: str = ""  # of the run, whose scale is shown
    scale: str = ""  # in place of the run's


class Finding(NamedTuple):
    """A row of the table."""

    claim: Claim
    ours: str
    scale: str
    verdict: str


def find(claim: Claim) -> Finding:
    """What the largest run on record says of a claim."""
    if not (run := recorded(claim.chapter)) or (claim.table and claim.table not in run.extra):
        return Finding(claim, "", "", "not run")
    rows = run.extra.get(claim.table, run.summary)
    rows = rows.query(claim.where) if claim.where else rows
    if "model" in rows:
        rows = rows[rows["model"] == rows["model"].iloc[0]]
    outcome = claim.judge(rows, *(run.extra[name] for name in claim.extra)).outcome if len(rows) else "not run"
    scale = claim.scale or _scale(run.about["parts"][claim.part] if claim.part else run.about)
    return Finding(claim, "" if outcome == "not run" else claim.say(rows), scale, outcome)


def _scale(about: dict[str, Any]) -> str:
    if "scale" in about:
        return f"{lookup(about['data']).title}: {about['scale']}"
    about = about | next(iter(about.get("recipes", {}).values()), {})
    images = sum(about.get("lists", {}).values()) + sum(about.get(name, 0) for name in ("train", "val", "test"))
    parts = [f"{about['participants']} people" if "participants" in about else f"{images:,} images"]
    parts += [f"{about['size']} px"] if "size" in about else []
    parts += [f"{about['epochs']} epochs"] if "epochs" in about else []
    return f"{lookup(about['data']).title}: {', '.join(parts)}"


def show(findings: Sequence[Finding], heading: str) -> None:
    """The table, with each claim a link to its chapter."""
    has_paper = any(one.claim.paper for one in findings)
    names = [heading, *["Its result"] * has_paper, "Ours", "Scale of our run", "Verdict"]
    lines = ["".join(f"<th>{escape(name)}</th>" for name in names)]
    for claim, ours, scale, verdict in findings:
        cells = (
            f'<a href="{claim.chapter}.html">{escape(claim.text)}</a>',
            *map(escape, (*[claim.paper] * has_paper, ours, scale)),
        )
        cells += (f'<span class="verdict {verdict.replace(" ", "-")}">{verdict}</span>',)
        lines.append("".join(f'<td title="{escape(n)}">{cell}</td>' for n, cell in zip(names, cells, strict=True)))
    display(HTML(f'<table class="findings"><tr>{"</tr><tr>".join(lines)}</tr></table>'))
