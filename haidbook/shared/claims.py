"""Claims, and the tidy table of their estimates and verdicts that a chapter and the front page both show."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from haidlib.study.results import Run

MIN_SEEDS = 3  # in the conditions that a verdict rests on, if they were trained or optimised
RELEASE = "recorded_by"  # the setting that marks a run of release 0.4.0
_OLD_INTERVALS = "The intervals are those of release 0.4.0, which did not pool the variance between seeds."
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
    wanted: tuple[float, float] = 0, math.inf  # the range in which its interval must lie for the claim to hold

    def above(self, bound: float) -> "Estimate":
        """Return it with the rule's lower bound."""
        return self._replace(wanted=(bound, math.inf))

    def below(self, bound: float) -> "Estimate":
        """Return it with the rule's upper bound."""
        return self._replace(wanted=(-math.inf, bound))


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


def decide(holds: bool, fails: bool, estimates: Sequence[Estimate], note: str = "") -> Verdict:
    """Return the verdict. Failing goes before holding. An inconclusive one says how large a run would settle it."""
    if fails or holds:
        return Verdict("fails" if fails else "holds", estimates, note)
    return Verdict("inconclusive", estimates, note, _run_to_settle(estimates))


def _run_to_settle(estimates: Sequence[Estimate]) -> str:
    """Say how large a run would decide, four times in five, if the estimates are right.

    To fail takes one interval outside its `wanted` range, and to hold takes all inside.
    """
    inside: list[float] = []
    outside: list[float] = []
    for one in (one for one in estimates if one.low < one.high):
        (least, most), error = one.wanted, (one.high - one.low) / (2 * 1.96)
        if one.low <= least <= one.high or one.low <= most <= one.high:
            distance = min(abs(one.value - least), abs(one.value - most)) / error
            (inside if least < one.value < most else outside).append(distance)
    if not inside + outside:
        return ""
    if (distance := max(outside) if outside else min(inside)) < 0.1:
        return "An estimate lies so near the rule's bound that even a run 800 times as large might not settle this."
    times = max(2, math.ceil((2.8 / distance) ** 2))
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
    for condition, part in _parts(claim, run):
        verdict = _qualified(claim, claim.rule(part), part)  # on demo data too, which proves that the rule runs
        yield condition, verdict if run.is_real else Verdict("not run", note="Demo data supports no claim.")


def _qualified(claim: Claim, verdict: Verdict, run: Run) -> Verdict:
    """Withhold a verdict that rests on too few seeds, and mark one on a run that is older than its rule."""
    if verdict.outcome == "not run" or (seeds := claim.seeds(run)) is None:
        return verdict
    remarks, outcome = [verdict.caveat], verdict.outcome
    if seeds < MIN_SEEDS:
        would = f"Taken as they are, its estimates say that the claim {outcome}." * (outcome != "inconclusive")
        remarks = [f"A verdict needs {MIN_SEEDS} seeds, and this run has {seeds}.", would, *remarks]
        outcome = "inconclusive"
    if RELEASE in run.about:
        remarks += [f"Judged post hoc: {claim.revised}"] * bool(claim.revised)
        remarks += [_OLD_INTERVALS] * bool(seeds > 1)
    return verdict._replace(outcome=outcome, caveat=" ".join(filter(None, remarks)))


def lacks_seeds(claims: Sequence[Claim], run: Run) -> bool:
    """Tell whether any claim would rest on too few seeds."""
    counts = (claim.seeds(part) for claim in claims for _, part in _parts(claim, run))
    return any(count is not None and count < MIN_SEEDS for count in counts)


def _parts(claim: Claim, run: Run) -> list[tuple[str, Run]]:
    """Return each condition that a claim is judged for, with its part of the run."""
    tables = [table for table in (run.summary, *run.extra.values()) if claim.by in table]
    return [(str(one), _narrowed(run, claim.by, one)) for one in (tables[0][claim.by].unique() if claim.by else [""])]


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
