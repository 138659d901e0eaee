"""Claims, and the tidy table of their estimates and verdicts that a chapter and the front page both show."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from haidlib.study.results import Run

MIN_SEEDS = 3  # in the conditions that a verdict rests on, if they were trained or optimised
RELEASE = "recorded_by"  # the setting that marks a run of release 0.4.0
_COLUMNS = "claim condition outcome measure label estimate low high unit digits note caveat"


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
    caveat: str = ""  # sentences on how far to trust it, or on what would settle it, which the front page shows too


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
    seeds: Callable[[Run], int | None] = lambda run: None  # behind its verdict, if its conditions were trained
    revised: str = ""  # how its rule was changed after the results of release 0.4.0 were known


def estimate(row: Any, measure: str, label: str, unit: str | None = None, digits: int | None = None) -> Estimate:
    """Take a measure and its interval from a row of a table that `intervals.tabulate` made."""
    key = f"{measure}@{row['level']}".removesuffix(".0") if "level" in row else measure  # pandas may make it a float
    return Estimate(key, label, row[measure], row[f"{measure}_low"], row[f"{measure}_high"], unit, digits)


def all_seeds(run: Run) -> int:
    """Count the seeds of a run in which every main condition gets all of them."""
    return run.rows["seed"].nunique()


def decide(
    holds: bool, fails: bool, estimates: Sequence[Estimate], note: str = "", bounds: Sequence[float] = (0,)
) -> Verdict:
    """Return the verdict. Failing goes before holding.

    `bounds` are what the rule compares the estimates with. An inconclusive verdict says how large a run would decide.
    """
    if fails or holds:
        return Verdict("fails" if fails else "holds", estimates, note)
    return Verdict("inconclusive", estimates, note, _run_to_settle(estimates, bounds))


def _run_to_settle(estimates: Sequence[Estimate], bounds: Sequence[float]) -> str:
    """Say how large a run would move each interval off its bound, four times in five, if the estimates are right."""
    pairs = [
        (one, bound) for one in estimates for bound in bounds if one.low < one.high and one.low <= bound <= one.high
    ]
    if not pairs:
        return ""
    standard_errors = min(abs(one.value - bound) / ((one.high - one.low) / (2 * 1.96)) for one, bound in pairs)
    if standard_errors < 0.1:
        return "An estimate lies so near the rule's bound that even a run 800 times as large might not settle this."
    times = max(2, math.ceil((2.8 / standard_errors) ** 2))
    return f"If the estimates are right, a run about {times} times as large would settle this."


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
                remarks = verdict.note, verdict.caveat
                rows.append((claim.id, condition, verdict.outcome, *one[:2], *numbers, unit, digits, *remarks))
    return pd.DataFrame(rows, columns=_COLUMNS.split())


def _verdicts(claim: Claim, run: Run | None) -> Iterator[tuple[str, Verdict]]:
    if run is None:
        yield "", Verdict("not run", note="No run on real data is on record.")
        return
    tables = [table for table in (run.summary, *run.extra.values()) if claim.by in table]
    for condition in tables[0][claim.by].unique() if claim.by else [""]:
        part = _narrowed(run, claim.by, condition)
        verdict = _qualified(claim, claim.rule(part), part)  # on demo data too, which proves that the rule runs
        yield str(condition), verdict if run.is_real else Verdict("not run", note="Demo data supports no claim.")


def _qualified(claim: Claim, verdict: Verdict, run: Run) -> Verdict:
    """Withhold a verdict that rests on too few seeds, and mark one on a run that is older than its rule."""
    if verdict.outcome == "not run" or (seeds := claim.seeds(run)) is None:
        return verdict
    if seeds < MIN_SEEDS:
        caveat = f"A verdict needs {MIN_SEEDS} seeds, and this run has {seeds}."
        if verdict.outcome != "inconclusive":
            caveat += f" On these estimates the claim {verdict.outcome}; a run with {MIN_SEEDS} seeds should settle it."
        return verdict._replace(outcome="inconclusive", caveat=f"{caveat} {verdict.caveat}".strip())
    if RELEASE in run.about:
        remarks = [f"Judged post hoc: {claim.revised}"] * bool(claim.revised)
        remarks += ["The intervals are those of release 0.4.0, which did not pool the variance between seeds."]
        return verdict._replace(caveat=" ".join([verdict.caveat, *remarks]).strip())
    return verdict


def _narrowed(run: Run, column: str, value: Any) -> Run:
    """Keep only the rows with this value, in each table that has the column."""

    def narrow(table: pd.DataFrame) -> pd.DataFrame:
        return table[table[column] == value] if column in table else table

    extra = {name: narrow(one) for name, one in run.extra.items()}
    return replace(run, rows=narrow(run.rows), summary=narrow(run.summary), extra=extra)


def in_words(row: Any) -> str:
    """Say one row of `judge`'s table: its label, its estimate with the unit, and its interval."""
    value, low, high = (f"{number:,.{row.digits}f}" for number in (row.estimate, row.low, row.high))
    unit = row.unit if row.unit.startswith("%") or not row.unit else f" {row.unit}"
    if math.isnan(row.estimate):
        return f"{row.label}: undefined"
    return f"{row.label}: {value}{unit}" + ("" if math.isnan(row.low) else f" ({low} to {high})")
