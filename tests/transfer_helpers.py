"""What the tests of the segmentation, detection and attention chapters share."""

from contextlib import chdir
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from nbformat.v4 import new_code_cell

from haidbook.transfer.scores import compare
from haidlib.study.intervals import ordered
from haidlib.study.notebooks import plan, planned
from haidlib.study.results import read_run

TESTS = Path(__file__).parent


def method(notebook, profile="demo", **parameters):
    """Return all that a notebook's cells tagged `plan` define."""
    with chdir(TESTS.parent):
        (job,) = plan(profile, [notebook], parameters)
    job.notebook.cells.append(new_code_cell("plan = dict(globals())", metadata={"tags": ["plan"]}))
    return SimpleNamespace(**planned(job))


def table(scores, noise=0.2, baseline="random", model="resnet50"):
    """Return the summary of made-up scores, which have this standard error."""
    levels = ordered(scores)
    errors = noise * np.random.default_rng(0).normal(size=(2001, len(levels))) * (np.arange(2001) > 0)[:, None]
    return compare(levels, np.array([scores[level] for level in levels]) + errors, baseline).assign(model=model)


def backwards(scores):
    """Reverse the scores of the drawings, and keep the others."""
    levels = [level for level in scores if isinstance(level, int)]
    return scores | dict(zip(levels, [scores[level] for level in reversed(levels)], strict=True))


def released(chapter):
    """Return the chapter's run as release 0.4.0 recorded it, judged."""
    return chapter.judged(read_run(TESTS / "records/0.4.0", chapter.name))


def outcomes(run):
    """Return each claim's outcome, for a run with one model."""
    return dict(run.extra["verdicts"][["claim", "outcome"]].to_numpy())
