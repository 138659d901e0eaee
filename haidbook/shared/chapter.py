"""What a chapter declares, and finding that by the chapter's name."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from importlib import import_module
from importlib.util import find_spec
from typing import NamedTuple

from haidlib.study.results import FORMAT, Run, recorded

from .claims import RELEASE, Claim, judge
from .descriptions import scale


class Chapter(NamedTuple):
    """A chapter's claims, and how to put its run into words. Its module calls it `CHAPTER`."""

    name: str  # of its notebook
    claims: Sequence[Claim]
    answer: Callable[[Run], str]  # two or three plain sentences, with the numbers of a run on real data
    paper: Mapping[str, str] = {}  # the paper's setup, by aspects of `descriptions.describe` or of `details`
    details: Callable[[Run], Mapping[str, str]] = lambda run: {}  # aspects of our setup, beside or over the usual
    scale: Callable[[Run], str] = scale  # the run's size in a few words, for the front page
    upgrade: Callable[[Run], Run] = lambda run: run  # brings the tables of release 0.4.0 into today's form
    record: Callable[[], Run | None] | None = None  # reads its record, if that is not in results/

    def judged(self, run: Run) -> Run:
        """Return the run in today's form, with the table `verdicts` from today's rules."""
        if run.format < FORMAT:
            run = self.upgrade(run)
            run = replace(run, about=run.about | {RELEASE: "0.4.0"}, format=FORMAT)
        return replace(run, extra=run.extra | {"verdicts": judge(self.claims, run)}) if self.claims else run

    def recorded(self) -> Run | None:
        """Return its run on record, `judged`, if there is one."""
        run = self.record() if self.record else recorded(self.name)
        return run and self.judged(run)


def find_chapter(name: str) -> Chapter | None:
    """Return the `CHAPTER` of haidbook/<name>.py or haidbook/<name>/chapter.py, if the notebook has one."""
    spec = find_spec(f"haidbook.{name}") if name.isidentifier() else None
    if spec and spec.submodule_search_locations:
        spec = find_spec(f"{spec.name}.chapter")
    return getattr(import_module(spec.name), "CHAPTER", None) if spec else None
