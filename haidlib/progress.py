"""What a running notebook is doing. It appends messages to a file, which `haid run` shows as they come."""

import io
import json
import os
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, Timeout
from tqdm import tqdm

from .datasets.report import printable

PROGRESS = "HAID_PROGRESS"  # the variable that names the file
NOTEBOOK = "HAID_NOTEBOOK"  # and the one that names the notebook, which its trials remember for `haid info`
_SECONDS_BETWEEN_LINES = 30  # of a status in a log
_STATUS = "{desc}: {percentage:.0f}% after {elapsed}, {remaining} left{postfix}"


def note(text: str, is_status: bool = False) -> None:
    """Tell `haid run` something, if it is watching. A status stands only until the next one."""
    if path := os.environ.get(PROGRESS):
        with suppress(OSError), open(path, "a", encoding="ascii") as file:
            file.write(json.dumps([text, is_status]) + "\n")


class _Status(io.StringIO):
    def write(self, text: str) -> int:
        if text.strip():
            note(text.strip(), is_status=True)
        return len(text)


def bar(items: Iterable | None, doing: str, total: float, shown: bool = False, **options: Any) -> tqdm:
    """Return a progress bar, which reports to `haid run` if that is watching, and is otherwise drawn if `shown`."""
    if os.environ.get(PROGRESS):
        options |= {"file": _Status(), "bar_format": _STATUS, "mininterval": 0.5, "delay": 0.5, "smoothing": 0}
    return tqdm(items, doing, total, disable=not (total and (shown or "file" in options)), **options)


@contextmanager
def waiting_for(lock: BaseFileLock, what: str) -> Iterator[None]:
    """Hold a lock, and say so if another process has it first."""
    try:
        held = lock.acquire(timeout=0)
    except Timeout:
        note(f"waiting for {what}, which another process is making")
        held = lock.acquire()
    with held:
        yield


@contextmanager
def _polling(look: Callable[[], None], seconds: float) -> Iterator[None]:
    """Call a function again and again while the block runs, and once more at its end."""
    done = threading.Event()

    def loop() -> None:
        while not done.wait(seconds):
            look()
        look()

    (thread := threading.Thread(target=loop, daemon=True)).start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def histories(trial: Path) -> list[dict[str, Any]]:
    """Return, for each training of a trial so far, its number of `epochs` and the `rows` of the finished ones."""
    return [
        json.loads(path.read_bytes()) for path in sorted(trial.glob("history-*.json"), key=lambda p: (len(p.name), p))
    ]


@contextmanager
def watching_trials(due: Sequence[Path], finished: int) -> Iterator[None]:
    """Report on the trials in these folders while the block runs them, here or on other machines."""
    if not os.environ.get(PROGRESS):
        yield
        return

    def running() -> tuple[int, list[tuple[int, int]]]:
        unfinished = [folder for folder in due if not (folder / "row.json").exists()]
        latest = (trainings[-1] for trainings in map(histories, unfinished) if trainings)
        return len(due) - len(unfinished), [(len(one["rows"]), one["epochs"]) for one in latest]

    def look() -> None:
        done, epochs = running()
        at = f"; finished epochs: {', '.join(f'{count} of {total}' for count, total in epochs[:4])}" if epochs else ""
        trials.set_postfix_str(f"{finished + done} of {finished + len(due)} trials done{at}", refresh=False)
        trials.update(done + sum(count / total for count, total in epochs) - trials.n)

    resumed = running()[1]
    resuming = "".join(f"; one resumes after epoch {count} of {total}" for count, total in resumed)
    note(f"trials: {finished} finished earlier, {len(due)} to run{resuming}")
    start = sum(count / total for count, total in resumed)
    with bar(None, "trials", len(due), initial=start, miniters=0) as trials, _polling(look, 1):
        yield


@contextmanager
def showing(path: Path, name: str) -> Iterator[None]:
    """Show the messages that arrive in a file: a status in one changing line, or in a log only now and then."""
    path.touch()
    line = tqdm(bar_format="{desc}", leave=False, dynamic_ncols=True, file=sys.stdout, disable=not sys.stdout.isatty())
    printed = time.monotonic()

    def look() -> None:
        nonlocal printed
        while (message := file.readline()).endswith(b"\n"):
            text, is_status = json.loads(message)
            line.set_description_str(printable(f"{name}: {text}") if is_status else "")
            if not is_status or (line.disable and time.monotonic() - printed > _SECONDS_BETWEEN_LINES):
                say(printable(f"{name}: {text}"))
                printed = time.monotonic()
        file.seek(-len(message), os.SEEK_CUR)  # a line that is still being written

    with path.open("rb") as file, line, _polling(look, 0.2):
        yield


def say(text: str) -> None:
    """Print lines above any changing ones, at once."""
    tqdm.write(text, sys.stdout)
    sys.stdout.flush()
