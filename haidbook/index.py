"""The front page: every chapter's claims, with the recorded estimates and verdicts."""

from collections import Counter
from html import escape

import yaml
from IPython.display import HTML, display

from haidlib.study.project import records
from haidlib.study.results import Run

from .shared import tables
from .shared.chapter import Chapter, find_chapter
from .shared.claims import Claim, judge
from .shared.page import verdicts_html


def chapters_by_part() -> dict[str, list[Chapter]]:
    """Return the chapters under each caption of the table of contents."""
    parts = {}
    for part in yaml.safe_load((records() / "_toc.yml").read_bytes())["parts"]:
        pages = (entry["file"].partition("/") for entry in part["chapters"])
        chapters = (find_chapter(name) for folder, _, name in pages if folder == "book")
        parts[part["caption"]] = [chapter for chapter in chapters if chapter]
    return parts


def show_tally() -> None:
    """Count the verdicts on the paper's claims. A claim whose conditions disagree is counted apart."""
    tally: Counter[str] = Counter()
    for chapter in (chapter for chapters in chapters_by_part().values() for chapter in chapters):
        run = chapter.recorded()
        for claim in (claim for claim in chapter.claims if claim.paper):
            outcomes = set(judge([claim], run)["outcome"]) - {"not run"} or {"not run"}
            tally[outcomes.pop() if len(outcomes) == 1 else "differs between networks or efforts"] += 1
    counts = "; ".join(f"{outcome}: {count}" for outcome, count in tally.most_common())
    tables.show_text(
        f"We make {tally.total()} tests of the paper's claims, with these verdicts. {counts.capitalize()}."
    )


def show_claims() -> None:
    """Show a table of claims for each part of the book. Each claim links to its chapter."""
    for caption, chapters in chapters_by_part().items():
        if rows := [row for chapter in chapters for row in _rows(chapter)]:
            names = [name for name in rows[0] if any(row[name] for row in rows)]
            lines = ["".join(f"<th>{name}</th>" for name in names)]
            lines += ["".join(f'<td title="{name}">{row[name]}</td>' for name in names) for row in rows]
            table = f'<table class="findings"><tr>{"</tr><tr>".join(lines)}</tr></table>'
            display(HTML(f"<h3>{escape(caption)}</h3>{table}"))


def _paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>" if text else ""


def _scales(chapter: Chapter, claim: Claim, run: Run | None) -> str:
    """Say how large our run was, and the paper's if it has the experiment."""
    theirs = "; ".join(chapter.paper[aspect] for aspect in ("Images", "Input size") if aspect in chapter.paper)
    lines = [f"<i>Ours:</i> {escape((claim.scale or chapter.scale)(run))}."] if run else []
    lines += [f"<i>The paper's images:</i> {escape(theirs)}."] if theirs else []
    return "<br>".join(lines)


def _rows(chapter: Chapter) -> list[dict[str, str]]:
    """Return each claim's cells as HTML, by their headings."""
    run = chapter.recorded()
    verdicts = run.extra.get("verdicts") if run else judge(chapter.claims, None)
    return [
        {
            "Claim": f'<a href="{escape(chapter.name)}.html#{escape(claim.id)}">{escape(claim.wording)}</a>',
            "The paper found": escape(claim.paper),
            "We found": verdicts_html(verdicts[verdicts["claim"] == claim.id]) + _paragraph(claim.context),
            "Scale": _scales(chapter, claim, run),
        }
        for claim in chapter.claims
        if verdicts is not None
    ]
