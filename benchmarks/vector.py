"""`haidlib.vector` beside picosvg and svgelements: how well icons come back, and how fast."""

import argparse
import base64
import io
import math
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import svgelements
from common import report, rmse, seconds
from picosvg.svg import SVG
from PIL import Image

from haidbook.shared.svg_figures import rendered
from haidlib import vector

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from browser import chromium
from svg_cases import CASES

_EMPTY = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1"/>'
_GOOD = 35  # dB
_SAMPLE = 400  # icons of each set
_SHEET = 10  # icons along each side of a screenshot


def through_tensors(text: str, rounded: bool = False) -> str:
    """There and back."""
    return vector.from_tensors(vector.to_tensors(vector.read_svg(text), rounded=rounded)).to_svg()


def by_svgelements(text: str) -> str:
    """Its paths with their transforms applied, and the paint that it finds for them."""
    document, paths = svgelements.SVG.parse(io.StringIO(text)), []
    for shape in (one for one in document.elements() if isinstance(one, svgelements.Shape)):
        (path := abs(svgelements.Path(shape))).approximate_arcs_with_cubics()
        paint = {
            name: shape.values[name]
            for name in ("fill-rule", "stroke-linecap", "stroke-linejoin")
            if name in shape.values
        }
        paint |= {
            "fill": shape.fill.hex or "none",
            "stroke": shape.stroke.hex or "none",
            "stroke-width": path.stroke_width,
        }
        paths.append(f'<path d="{path.d()}" ' + " ".join(f'{name}="{value}"' for name, value in paint.items()) + "/>")
    box = f"0 0 {document.width} {document.height}"
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{box}">{"".join(paths)}</svg>'


READERS: dict[str, Callable[[str], str]] = {
    "haidlib": lambda text: vector.read_svg(text).to_svg(),
    "haidlib, through tensors": through_tensors,
    "picosvg": lambda text: SVG.fromstring(text).topicosvg().tostring(),
    "svgelements": by_svgelements,
}


def converted(reader: Callable[[str], str], text: str) -> str:
    """Nothing, if the reader fails."""
    try:
        return reader(text)
    except Exception:
        return _EMPTY


def pictures(page: object, texts: list[str]) -> Iterator[np.ndarray]:
    """As Chromium draws them, at 256 pixels on white."""
    for start in range(0, len(texts), _SHEET**2):
        addresses = [base64.b64encode(text.encode()).decode() for text in texts[start : start + _SHEET**2]]
        tags = "".join(f'<img width=256 height=256 src="data:image/svg+xml;base64,{one}">' for one in addresses)
        page.set_content(f'<!doctype html><body style="margin:0;display:flex;flex-wrap:wrap">{tags}')
        sheet = np.asarray(Image.open(io.BytesIO(page.screenshot())).convert("RGB"))
        yield from sheet.reshape(_SHEET, 256, _SHEET, 256, 3).swapaxes(1, 2).reshape(-1, 256, 256, 3)[: len(addresses)]


def by_cairo(text: str) -> np.ndarray:
    """Likewise, as CairoSVG does."""
    return np.asarray(rendered(text, 256))


def good(originals: Iterable[np.ndarray], others: Iterable[np.ndarray]) -> np.ndarray:
    """Which pictures reach a PSNR of 35 dB."""
    return psnrs(originals, others) >= _GOOD


def fidelity(icons: list[str]) -> list[dict]:
    """The share of icons that come back by each renderer, and the count of the tests' awkward files."""
    texts, rows = icons + [awkward for awkward, _ in CASES.values()], []
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 256 * _SHEET, "height": 256 * _SHEET})
        in_chromium, in_cairo = list(pictures(page, texts)), list(map(by_cairo, icons))
        for name in list(READERS)[1:]:
            back = [converted(READERS[name], text) for text in texts]
            own, awkward = np.split(good(in_chromium, pictures(page, back)), [len(icons)])
            row = {"reader": name, "icons in CairoSVG (%)": 100 * good(in_cairo, map(by_cairo, back)).mean()}
            row |= {"icons in Chromium (%)": 100 * own.mean(), "awkward files": f"{awkward.sum()} of {len(awkward)}"}
            rows.append(row)
    return rows


def psnrs(originals: Iterable[np.ndarray], others: Iterable[np.ndarray]) -> np.ndarray:
    """Return the PSNR of each pair of pictures in dB. Identical pictures count as 100."""
    return 20 * np.log10(255 / np.maximum(list(map(rmse, originals, others)), 255e-5))


def coverage(folders: list[Path]) -> list[dict]:
    """Return how many files of each folder are read, and the PSNR of those with gradients and of a sample of all."""
    rows = []
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 256 * _SHEET, "height": 256 * _SHEET})
        renderers = {"Chromium": partial(pictures, page), "CairoSVG": partial(map, by_cairo)}
        for folder in folders:
            texts = [path.read_text("utf-8") for path in sorted(folder.rglob("*.svg"))]
            read = [(text, back) for text in texts if (back := converted(through_tensors, text)) != _EMPTY]
            sample = [read[index] for index in np.random.default_rng(0).permutation(len(read))[:_SAMPLE]]
            parts = {"sample": sample, "gradients": [pair for pair in read if "Gradient" in pair[1]]}
            for part, pairs in (item for item in parts.items() if item[1]):
                row = {"set": folder.name, "files": len(texts), "read": len(read), "compared": f"{part}, {len(pairs)}"}
                for name, render in renderers.items():
                    values = psnrs(*(render(list(side)) for side in zip(*pairs, strict=True)))
                    row[f"{name}, median dB"] = round(np.median(values), 1)
                    row[f"{name}, over 35 dB (%)"] = round(100 * np.mean(values >= _GOOD), 1)
                rows.append(row)
    return rows


def distances(icons: list[str]) -> list[dict]:
    """How far rounding and normalising move a line."""
    graphics, rows = list(map(vector.read_svg, icons)), []
    steps = {
        "rounding": lambda one: vector.from_tensors(vector.to_tensors(one, rounded=True)),
        "normalising": vector.normalise,
        "normalising, without subdividing": lambda one: vector.normalise(one, longest=math.inf),
    }
    for name, step in steps.items():
        changed = list(map(step, graphics))
        worst = max(vector.distances(*pair).worst for pair in zip(graphics, changed, strict=True))
        commands = sum(len(list(path.commands())) for one in changed for path in one.paths) / len(icons)
        rows.append({"step": name, "worst_pixels": round(worst, 3), "commands_an_icon": round(commands, 1)})
    return rows


def sheet_of(icons: list[str]) -> str:
    """One large file, with each icon in a group."""
    groups = []
    for number, text in enumerate(icons):
        head, body = re.search(r"<svg(.*?)>(.*)</svg>", text, re.S).groups()
        paint = " ".join(re.findall(r'(?:fill|stroke)[\w-]*=".*?"', head))
        groups.append(f'<g transform="translate({24 * (number % 100)} {24 * (number // 100)})" {paint}>{body}</g>')
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2400 2400">{"".join(groups)}</svg>'


def milliseconds(reader: Callable[[str], str], texts: list[str], repeats: int) -> float:
    """For each file."""
    return 1000 * seconds(lambda: list(map(reader, texts)), repeats) / len(texts)


def speeds(icons: list[str]) -> list[dict]:
    """On small and large files."""
    jobs = {"one icon": icons[::5]} | {
        f"{count:,} icons in one": [sheet_of(icons[:: len(icons) // count])] for count in (200, 2000)
    }
    readers, rows = READERS | {"haidlib, normalised": lambda text: vector.normalise(vector.read_svg(text)).to_svg()}, []
    for job, texts in jobs.items():
        times = {name: milliseconds(reader, texts, 3 if "haidlib" in name else 1) for name, reader in readers.items()}
        row = {"file": job, "kB": round(np.mean(list(map(len, texts))) / 1000, 1)}
        row |= {f"{name} (ms)": round(value, 2) for name, value in times.items()}
        rows.append(row | {"times picosvg's speed": round(times["picosvg"] / times["haidlib"], 1)})
    return rows


def main() -> None:
    """Write results/vector_*.csv."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", help="sets of icons")
    parser.add_argument("--only", choices=["fidelity", "distances", "speeds", "coverage"], nargs="+")
    options = parser.parse_args()
    if "coverage" in (options.only or []):
        report("vector_coverage", coverage(options.folders))
    files = [path for folder in options.folders for path in sorted(folder.rglob("*.svg"))]
    icons = [
        files[index].read_text("utf-8") for index in sorted(np.random.default_rng(0).permutation(len(files))[:2000])
    ]
    for measure in fidelity, distances, speeds:
        if measure.__name__ in (options.only or [measure.__name__]):
            report(f"vector_{measure.__name__}", measure(icons))


if __name__ == "__main__":
    main()
