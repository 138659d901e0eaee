"""Bringing a store into line with its images, whether they are drawn or imported."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ..progress import bar, note
from .format import COPIES, MANIFEST, StoreError
from .layout import Images, Sample
from .report import some_of, warn, warn_about
from .split_record import KnownSplits, has_record, known_splits, read_record, write_record
from .splits import divide_with_copies
from .store import Store
from .workers import ExecutorConfig, Pool, Unreadable
from .writer import Stored, Writer, writing

_SHAPES_PER_JOB = 1600
_CHECKS_PER_JOB = 200

Rows = list[dict[str, Any]]


class Checked(NamedTuple):
    """What an image's files hold now."""

    digest: int  # of all that its rows are made from
    source_digest: int  # of the image, which its copies share
    misread: bool = False  # whether haidlib 0.4.0 would have drawn it wrongly


class Steps(NamedTuple):
    """Functions that return the tasks for one image. A task may be sent to another process."""

    check: Callable[[Sample, bool], Callable[[], Checked]]  # the flag asks whether it was misread
    make: Callable[[Sample], Callable[[], Rows]]


def read_file(root: Path, path: str) -> bytes:
    """Return a file's content. A folder that has gone as a whole ends the build."""
    try:
        path.encode()
        with open(os.path.join(root, path), "rb", buffering=0) as file:
            return file.read()
    except UnicodeEncodeError:
        raise Unreadable("its name is not valid UTF-8") from None
    except OSError as error:
        if not root.is_dir():
            raise StoreError(f"{root} has gone, or a worker cannot see it") from None
        raise Unreadable(error.strerror) from None


def fill(
    folder: Path,
    settings: dict[str, Any],
    images: Images,
    steps: Steps,
    config: ExecutorConfig,
    splits: KnownSplits | None = None,
    prune: bool = False,
) -> Store:
    """Serve the stored rows that still match an image, make rows for the other images, and set the rest aside."""
    if not images.samples:
        example = "".join(f", such as {path}: {cause}" for path, cause in list(images.unreadable.items())[:1])
        verb = "can no longer" if (folder / MANIFEST).exists() else "cannot"
        raise StoreError(f"the images in {images.root} {verb} be read{example}")
    with config.pool(images.root) as pool, writing(folder, settings, str(images.root)) as writer:
        writer.left_out |= images.unreadable
        writer.classes = list(images.classes)
        samples, checked = images.samples, {}
        if writer.stored or "split" in settings:
            checked = _check(writer, samples, steps, pool, config.progress)
        origins = _origins(writer.stored, checked)
        _refuse_other_source(writer, images, origins, prune)
        if "split" in settings:
            samples = _divide(writer, samples, checked, origins, splits or {}, prune)
        changes, waiting = _rearrange(writer, samples, checked, origins)
        if waiting:
            earlier = f"{len(samples) - len(waiting):,} images drawn earlier"
            note(f"{images.root.name}, {settings['effort']} effort: {earlier}, {len(waiting):,} to draw")
        batch = _SHAPES_PER_JOB // max(1, *settings["levels"])
        results = pool.run(map(steps.make, waiting), len(waiting), batch)
        unmatched = {image.path for image in writer.stored} - {image.path for image in origins.values()}
        results = bar(results, f"drawing {images.root.name}", len(waiting), config.progress, unit="image")
        for rows, sample in zip(results, waiting, strict=True):
            if isinstance(rows, str):
                writer.left_out[sample.path] = rows
            else:
                writer.add(rows)
                changes["redrawn" if sample.path in origins or sample.path in unmatched else "added"] += 1
        changes["pruned"] = _delete_replaced(writer, checked, origins, prune)
    store = Store(folder)
    store.changes = +changes
    warn_about(store, images.other_files)
    return store


def _check(writer: Writer, samples: list[Sample], steps: Steps, pool: Pool, progress: bool) -> dict[str, Checked]:
    """Read each image's files for their digests."""
    tasks = (steps.check(sample, bool(writer.manifest.unchecked)) for sample in samples)
    results, checked = pool.run(tasks, len(samples), _CHECKS_PER_JOB), {}
    results = bar(results, "checking images", len(samples), progress, leave=False, unit="image")
    for result, sample in zip(results, samples, strict=True):
        if isinstance(result, str):
            writer.left_out[sample.path] = result
        else:
            checked[sample.path] = result
    return checked


def _origins(stored: list[Stored], checked: Mapping[str, Checked]) -> dict[str, Stored]:
    """Pair each path with a stored image of the same content, and no stored image with two paths.

    Among copies, the same path goes first, then the same file name, and then the same folder.
    """
    origins: dict[str, Stored] = {}
    unclaimed: list[Stored] = []
    for image in stored:
        if image.path in checked and checked[image.path].digest == image.digest and image.path not in origins:
            origins[image.path] = image
        else:
            unclaimed.append(image)
    for part in os.path.basename, os.path.dirname, lambda _: "":
        candidates = defaultdict(list)
        for image in reversed(unclaimed):
            candidates[image.digest, part(image.path)].append(image)
        for path, found in checked.items() if candidates else ():
            if path not in origins and (twins := candidates.get((found.digest, part(path)))):
                origins[path] = twins.pop()
        unclaimed = [image for twins in candidates.values() for image in reversed(twins)]
    return origins


def _refuse_other_source(writer: Writer, images: Images, origins: Mapping[str, Stored], prune: bool) -> None:
    """Stop if another folder, or a data set, lacks most stored images, which is more likely a slip than a change."""
    served = [image for image in writer.stored if image.shard in writer.manifest.shards]
    if 2 * len(origins) >= len(served):
        return
    if str(images.root) != writer.manifest.source:
        raise StoreError(f"most images in {writer.folder} are not in {images.root}; name a new folder for the store")
    if images.root.name == COPIES and not prune:
        advice = "name a new folder for the store, or pass prune=True to delete their drawings"
        raise StoreError(f"most images in {writer.folder} are not in this data set; {advice}")


def _divide(
    writer: Writer,
    samples: list[Sample],
    checked: Mapping[str, Checked],
    origins: Mapping[str, Stored],
    given: Mapping[Any, str],
    prune: bool,
) -> list[Sample]:
    """Give each image the split that it had, by its content or else by its path, and choose splits for the others."""
    record, settings = read_record(writer.folder, writer.manifest), writer.manifest.settings
    digests = {path: found.source_digest for path, found in checked.items()}
    kept = {path: image.split for path, image in origins.items()}
    if others := [sample.path for sample in samples if sample.path not in kept]:
        if writer.damaged and not has_record(writer.folder) and not record.keys() >= set(others):
            warn(f"the splits in {some_of(writer.damaged)} were lost with it, and are chosen again; they may differ")
        known = {**given, **known_splits([record])}
        kept |= {path: split for path in others if (split := known.get(digests.get(path)) or known.get(path))}
    samples = divide_with_copies(samples, digests, settings["split"], settings["split_seed"], kept)
    if prune:
        record.clear()
    record.update((path, (split, digests[path])) for path, split, _ in samples if path in digests)
    write_record(writer.folder, record)
    return samples


def _rearrange(
    writer: Writer, samples: Iterable[Sample], checked: Mapping[str, Checked], origins: Mapping[str, Stored]
) -> tuple[Counter[str], list[Sample]]:
    """Serve the stored rows that are still right. Return what that changed, and the images that need new rows."""
    served, waiting, changes, unchecked = {}, [], Counter[str](), set(writer.manifest.unchecked)
    for sample in samples:
        image = origins.get(sample.path)
        if image and not (checked[sample.path].misread and image.shard in unchecked):
            served[image] = sample
            if image.shard in writer.manifest.set_aside:
                changes["restored"] += 1
            elif image[:3] != sample:
                changes["moved"] += 1
        elif sample.path not in writer.left_out:
            waiting.append(sample)
    writer.rearrange(served)
    return changes, waiting


def _delete_replaced(writer: Writer, paths: Iterable[str], origins: Mapping[str, Stored], prune: bool) -> int:
    """Delete the rows that have been drawn again. With `prune`, delete those of missing images too, and count them."""
    if not writer.manifest.set_aside:
        return 0
    served = {path for path in paths if path not in writer.left_out}
    replaced = served | {image.path for path, image in origins.items() if path in served}
    pruned = {image.path for image in writer.stored} - replaced if prune else set()
    writer.delete_set_aside([*replaced, *pruned])
    return len(pruned)
