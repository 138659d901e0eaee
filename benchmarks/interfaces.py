"""The time of every command but `haid fit`, at two sizes, and of every notebook on the demo profile."""

import argparse
import json
import os
import re
import subprocess
import tempfile
import time
from contextlib import chdir
from pathlib import Path

from common import HAID, linked, process_cost, report, spread

COMMANDS = {
    "build": "build photos store --quiet",
    "build again": "build photos store --quiet",
    "info": "info store",
    "export": "export store svgs --quiet",
    "export as PNG": "export store pngs --format png --size 224 --quiet",
    "export a tree": "export store tree --layout levels --size 224 --quiet",
    "import": "import svgs imported --quiet",
    "data --from": "data imagewoof --from photos",
    "evaluate": "evaluate photos --model resnet18.a1_in1k --levels 10 --class-map map.json -o evaluated",
    "info of the home": "info",
    "clean --dry-run": "clean --dry-run",
    "run --dry-run": "run --profile cpu --dry-run caltech -p data photos",
}


def commands(photos: Path) -> list[dict]:
    """Each on a usual folder, and on ten times as many images."""
    rows = {name: {"command": name} for name in COMMANDS}
    for count in 200, 2000:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            linked(spread(photos, count), Path("photos"))
            Path("map.json").write_text(json.dumps({folder: folder for folder in range(10)}))
            for name, line in COMMANDS.items():
                elapsed, megabytes = process_cost([*HAID, *line.split()], HAID_HOME=f"{folder}/home")
                rows[name] |= {f"seconds, {count:,}": round(elapsed, 1), f"MB, {count:,}": round(megabytes)}
    return list(rows.values())


def notebooks() -> list[dict]:
    """The slowest first. This also writes them to the book."""
    with tempfile.TemporaryDirectory() as folder:
        start, variables = time.perf_counter(), {"HAID_HOME": folder, "NUMBA_CACHE_DIR": f"{folder}/compiled"}
        said = subprocess.check_output([*HAID, "run"], env=os.environ | variables, text=True)
    times = [("all", round(time.perf_counter() - start)), *re.findall(r"(\w+)\.ipynb after (\d+) s", said)]
    return [{"notebook": name, "seconds": int(time)} for name, time in sorted(times, key=lambda pair: -int(pair[1]))]


def main() -> None:
    """Write results/commands.csv and results/notebooks.csv."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=lambda text: Path(text).resolve(), required=True)
    report("commands", commands(parser.parse_args().photos))
    report("notebooks", notebooks())


if __name__ == "__main__":
    main()
