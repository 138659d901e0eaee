"""Claims, and the tidy table of their estimates and verdicts that a chapter and the front page both show."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from haidlib.study.results import Run

_COLUMNS = ["claim", "condition", "outcome", "measure", "label", "estimate", "low", "high", "unit", "digits", "note"]


class Estimate(NamedTuple):
    """A number that a verdict rests on, with its 95% interval if it has one."""

    measure: str  # a stable id
    label: str  # what the number is, as it would begin a sentence
    value: float
    low: float = math.nan
    high: float = math.nan
    unit: str | None = None  # by default the claim's, as are the digits
    digits: int | None = None


class Verdict(NamedTuple):
    """What a rule found. The outcome is "holds", "fails", "inconclusive" or "not run"."""

    outcome: str
    estimates: Sequence[Estimate] = ()
    note: str = ""  # full sentences on what the estimates alone do not say


class Claim(NamedTuple):
    """A statement that a chapter tests. Its id never changes, so that recorded verdicts stay comparable."""

    id: str  # "<chapter>.<name>"
    wording: str  # a sentence that stands alone
    unit: str  # of its estimates, such as "points" or "%"
    rule: Callable[[Run], Verdict]
    rule_wording: str  # when it holds and fails, in sentences
    paper: str = ""  # the paper's result, if the claim is the paper's
    by: str = ""  # a column of one of its tables, such as "model": the claim is judged for each of its values
    digits: int = 1
    scale: Callable[[Run], str] | None = None  # in place of the chapter's, if the claim rests on part of the run
    context: str = ""  # sentences without which its verdicts would mislead


def estimate(row: Any, measure: str, label: str, unit: str | None = None, digits: int | None = None) -> Estimate:
    """Take a measure and its interval from a row of a table that `intervals.tabulate` made."""
    key = f"{measure}@{row['level']}".removesuffix(".0") if "level" in row else measure  # pandas may make it a float
    return Estimate(key, label, row[measure], row[f"{measure}_low"], row[f"{measure}_high"], unit, digits)


def decide(holds: bool, fails: bool, estimates: Sequence[Estimate], note: str = "") -> Verdict:
    """Return the verdict. Failing goes before holding."""
    return Verdict("fails" if fails else "holds" if holds else "inconclusive", estimates, note)


def not_run(needs: str) -> Verdict:
    """Return the verdict on a run that lacks what the rule `needs`."""
    return Verdict("not run", note=f"The rule needs {needs}.")


def judge(claims: Sequence[Claim], run: Run | None) -> pd.DataFrame:
    """Apply each claim's rule. The table has a row for each estimate, or one for a verdict without any."""
    rows = []
    for claim in claims:
        for condition, verdict in _verdicts(claim, run):
            for one in verdict.estimates or [Estimate("", "", math.nan)]:
                unit = claim.unit if one.unit is None else one.unit
                digits = claim.digits if one.digits is None else one.digits
                numbers = (float(f"{number:.6g}") for number in (one.value, one.low, one.high))  # as they are saved
                rows.append((claim.id, condition, verdict.outcome, *one[:2], *numbers, unit, digits, verdict.note))
    return pd.DataFrame(rows, columns=_COLUMNS)


def _verdicts(claim: Claim, run: Run | None) -> Iterator[tuple[str, Verdict]]:
    if run is None:
        yield "", Verdict("not run", note="No run on real data is on record.")
        return
    tables = [table for table in (run.summary, *run.extra.values()) if claim.by in table]
    for condition in tables[0][claim.by].unique() if claim.by else [""]:
        verdict = claim.rule(_narrowed(run, claim.by, condition))  # on demo data too, which proves that the rule runs
        yield str(condition), verdict if run.is_real else Verdict("not run", note="Demo data supports no claim.")


def _narrowed(run: Run, column: str, value: Any) -> Run:
    """Keep only the rows with this value, in each table that has the column."""

    def narrow(table: pd.DataFrame) -> pd.DataFrame:
        return table[table[column] == value] if column in table else table

    return replace(run, summary=narrow(run.summary), extra={name: narrow(one) for name, one in run.extra.items()})


def in_words(row: Any) -> str:
    """Say one row of `judge`'s table: its label, its estimate with the unit, and its interval."""
    value, low, high = (f"{number:,.{row.digits}f}" for number in (row.estimate, row.low, row.high))
    unit = row.unit if row.unit.startswith("%") or not row.unit else f" {row.unit}"
    if math.isnan(row.estimate):
        return f"{row.label}: undefined"
    return f"{row.label}: {value}{unit}" + ("" if math.isnan(row.low) else f" ({low} to {high})")
