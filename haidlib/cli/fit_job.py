"""What `haid fit` does with its options."""

import argparse
import io
import os
import sys
from bisect import bisect_left
from collections.abc import Iterator
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from ..files import check_writable
from ..parallel import cores, in_order, threads
from ..primitive.drawing import Drawing
from ..primitive.fit import SHAPES_WITH_A_STOP, check_stops, fit, open_target
from ..primitive.images import ImageError, open_image, parse_colour
from ..primitive.limits import MAX_OUTPUT_SIZE, MAX_SHAPES, whole_number
from ..primitive.saving import save_frames
from ..primitive.settings import Settings
from ..primitive.stops import errors
from .fit_paths import STREAM, Clashes, Input, Output, find_inputs
from .messages import describe


class Stage(NamedTuple):
    """One -n with its -m, -a and -rep. Each of its steps is a frame, of one shape and those that -rep adds."""

    steps: int
    mode: str
    opacity: int | None
    repeat: int


def fit_all(options: argparse.Namespace) -> int:
    """Draw every input, and return the exit status."""
    job = Job(options)
    workers = whole_number("-j", max(options.workers, 0), 0, 4096) or cores()
    with threads(workers) as pool:
        problems = in_order(pool, partial(_attempt, job), job.inputs, 4 * workers)
        if len(job.inputs) > 1 and not options.quiet:
            from tqdm import tqdm  # one image should not wait for this import

            problems = iter(tqdm(problems, total=len(job.inputs), unit="image"))
        failures = list(filter(None, problems))
    for problem in [*map(describe, job.unlisted), *failures]:
        _say(problem)
    if failures and len(job.inputs) > 1:
        _say(f"{len(failures):,} of {len(job.inputs):,} images failed")
    return 1 if failures or job.unlisted else 0


def _say(message: str) -> None:
    sys.stderr.write(f"haid fit: {message}\n")


def _print(text: str) -> None:
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except OSError as problem:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python would fail again at exit
        raise OSError(problem.errno, problem.strerror, "standard output") from None


def _attempt(job: "Job", image: Input) -> str | None:
    try:
        job.run(image)
    except (OSError, ValueError) as problem:
        return describe(problem) if image.path in describe(problem) else f"{image.path}: {describe(problem)}"
    return None


def _stages(options: argparse.Namespace) -> list[Stage]:
    counts = [count for count, *_ in options.stages]
    if not counts and options.target_error is None and options.max_bytes is None:
        raise ValueError("say when to stop, with -n, --target-error or --max-bytes")
    stages = [Stage(*stage) for stage in options.stages]
    if len(stages) < 2:  # a lone -n takes the others wherever they stand
        steps = counts[0] if counts else max(SHAPES_WITH_A_STOP // (1 + max(options.repeat, 0)), 1)
        stages = [Stage(steps, options.mode, options.opacity, options.repeat)]
    for stage in *stages, Stage(1, options.mode, options.opacity, options.repeat):
        whole_number("-n", stage.steps, 1, MAX_SHAPES)
        whole_number("-rep", stage.repeat, 0, MAX_SHAPES)
        Settings.parse(stage.mode, options.effort, options.seed, stage.opacity, options.resolution)
    whole_number("the number of shapes in all", sum(s.steps * (1 + s.repeat) for s in stages), 1, MAX_SHAPES)
    return stages


def _check_effects(options: argparse.Namespace, stages: list[Stage], outputs: list[Output]) -> None:
    """Refuse a limit that would apply to no output. Flags that Primitive also ignores are only reported."""
    if options.max_bytes is not None and not any(output.is_svg for output in outputs):
        raise ValueError("--max-bytes limits the size of an SVG, and no output is one; add an -o that ends in .svg")
    if options.nth_frame > 1 and not any(output.has_frames for output in outputs):
        _say("-nth has no effect, since no .svg, .png or .jpg output has %d in its name")
    if stages[-1][1:] != (options.mode, options.opacity, options.repeat):
        _say("-m, -a and -rep have no effect after the last of several -n; put them before it")


class Job:
    """One run of the command. It checks all options before any image is drawn."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.options, self.stages = options, _stages(options)
        whole_number("-s", options.size, 1, MAX_OUTPUT_SIZE)
        whole_number("-nth", options.nth_frame, 1, MAX_SHAPES)
        check_stops(options.target_error, options.max_bytes)
        self.background = parse_colour(options.background) if options.background else None
        self.outputs = [Output(text) for text in options.output]
        _check_effects(options, self.stages, self.outputs)
        self.unlisted: list[OSError] = []  # of folders that are empty or cannot be listed
        self.inputs = find_inputs(options.input, self.unlisted.append)
        for output in self.outputs:
            if len(self.inputs) > 1 and not output.is_named:
                raise ValueError(f"several images cannot all go to {output.text}; name a folder/, or use {{name}}")
        if options.start and len(self.inputs) > 1:
            raise ValueError("--continue takes one image")
        self.start = Drawing.from_svg(options.start) if options.start else None
        self.weights = open_image(options.weights, "black") if options.weights else None
        steps = [1 + stage.repeat for stage in self.stages for _ in range(stage.steps)]
        self.levels = list(accumulate(steps, initial=len(self.start or ())))  # by frame
        self.clashes = Clashes([image.path for image in self.inputs] + ([options.weights] if options.weights else []))
        for image in self.inputs:
            for _, paths in self._files(image, self.levels[-1]):
                for path in paths.values():
                    self.clashes.check(image, path)

    def run(self, image: Input) -> None:
        """Draw one image, and write its outputs."""
        source = self._read(image.path)
        self._prepare(image, self.levels[-1])  # fail before the work, not after it
        drawing = self._draw(source)
        files = self._prepare(image, len(drawing))
        self._report(image, source, drawing)
        for paths in files:
            save_frames(drawing, paths, None)
            if self.options.verbose:
                _say("\nhaid fit: ".join(f"wrote {path}" for path in paths.values()))
        if any(output.is_stream for output in self.outputs):
            _print(drawing.to_svg())

    def _read(self, path: str) -> Image.Image:
        try:
            file = io.BytesIO(sys.stdin.buffer.read()) if path == STREAM else path
            return open_target(file, self.background, self.start)
        except ImageError as problem:
            raise ImageError(problem.cause, "standard input (-)" if path == STREAM else path) from None

    def _draw(self, source: Image.Image) -> Drawing:
        names = "effort", "seed", "resolution", "size", "target_error", "max_bytes"
        shared = {name: getattr(self.options, name) for name in names}
        drawing = self.start
        for stage in self.stages:
            count = stage.steps * (1 + stage.repeat)
            drawing = fit(
                source,
                count,
                stage.mode,
                opacity=stage.opacity,
                background=self.background,
                start=drawing,
                weights=self.weights,
                **shared,
            )
        assert drawing is not None
        return drawing

    def _frames(self, shapes: int, nth: int) -> dict[int, int]:
        """The levels of every nth frame and of the last, by frame."""
        last = bisect_left(self.levels, shapes)
        return {frame: self.levels[frame] for frame in range(nth, last, nth)} | {last: shapes}

    def _files(self, image: Input, shapes: int) -> Iterator[tuple[Output, dict[int, Path]]]:
        """Each output with its files, by level."""
        for output in self.outputs:
            if not output.is_stream:
                frames = self._frames(shapes, self.options.nth_frame if output.has_frames else len(self.levels))
                yield output, {level: output.path(image.name, frame) for frame, level in frames.items()}

    def _prepare(self, image: Input, shapes: int) -> list[dict[int, Path]]:
        """Return the files of each output, after checking that they can be written."""
        files = list(self._files(image, shapes))
        for output, paths in files:
            for path in paths.values():
                self.clashes.check(image, path)
                if output.is_named:
                    path.parent.mkdir(parents=True, exist_ok=True)
                check_writable(path)
        return [paths for _, paths in files]

    def _report(self, image: Input, source: Image.Image, drawing: Drawing) -> None:
        target, verbose = self.options.target_error, self.options.verbose
        if verbose > 1:
            frames = self._frames(len(drawing), 1)
            for frame, value in zip(frames, errors(drawing, source, list(frames.values())), strict=True):
                _say(f"{image.path}: frame {frame}, error {value:.2f}")
        if verbose or target is not None:
            value = next(errors(drawing, source, [len(drawing)]))
            missed = target is not None and value > target
            if verbose or missed:
                _say(
                    f"{image.path}: {len(drawing):,} shapes, error {value:.2f}"
                    + (", short of the target" if missed else "")
                )
