"""Changing a recorded run's differences, to test a chapter's rules on worked cases."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from haidlib.study.results import read_run

OLD = Path(__file__).parents[1] / "records/0.4.0"


def old_run(chapter):
    """The chapter's run of release 0.4.0, in today's form."""
    return chapter.judged(read_run(OLD, chapter.name))


def outcome(chapter, claim, **tables):
    """The claim's outcome on that run, with these tables in place of its own, as if it had enough seeds."""
    run = old_run(chapter)
    chapter = chapter._replace(claims=[one._replace(seeds=lambda run: 3) for one in chapter.claims])
    verdicts = chapter.judged(replace(run, extra=run.extra | tables)).extra["verdicts"]
    (found,) = set(verdicts[verdicts["claim"] == f"{chapter.name}.{claim}"]["outcome"])
    return found


def intervals(bounds):
    """A table of differences, from the bounds of each by its id."""
    rows = [(id, (low + high) / 2, low, high) for id, (low, high) in bounds.items()]
    return pd.DataFrame(rows, columns=["id", "difference", "difference_low", "difference_high"])
