"""The manual's examples work as they stand."""

import argparse
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from browser import chromium, open_page
from helpers import cairo, rmse
from PIL import Image
from svg_cases import CASES, square, svg

from haidbook.strokes.doodles import DEMO_FONTS
from haidlib import Drawing, fit, read_image
from haidlib.cli import main, run
from haidlib.datasets.sources import image_folder
from haidlib.primitive.efforts import EFFORTS
from haidlib.study.notebooks import plan
from haidlib.study.results import read_run

ROOT = Path(__file__).parents[1]


def commands(page, pattern):
    lines = re.findall(rf"^haid ((?:{pattern}) .*)", (ROOT / page).read_text(), re.M)
    return [shlex.split(line, comments=True) for line in lines]


@pytest.mark.parametrize(
    "page",
    [
        pytest.param("README.md", marks=pytest.mark.slow),
        pytest.param("docs/model.md", marks=pytest.mark.slow),
        "docs/fit.md",
        "docs/store.md",
        "docs/data.md",
        "docs/vector.md",
        "docs/statistics.md",
        pytest.param("docs/extend.md", marks=pytest.mark.slow),
    ],
)
def test_examples(page, photo, make_images, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "cat.jpg", "face.png":
        Image.fromarray(photo).save(name)
    make_images(["tabby/a.jpg", "beagle/b.jpg"], "photos")
    Path("icon.svg").write_text(CASES["rounded corners"][0])
    Path("cat.ndjson").write_text('{"word": "cat", "key_id": "1", "drawing": [[[0, 5, 9], [0, 7, 1]]]}')
    shutil.copy(DEMO_FONTS / "DejaVuSans.ttf", "font.ttf")
    lines = commands(page, "fit|build(?! mini)|info|export|import|evaluate")
    programs = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.S)
    assert lines or programs
    for command in lines:
        assert main(command) == 0
    for program in programs:
        exec(program, {"__name__": "__main__"})


@pytest.fixture
def clone(tmp_path, monkeypatch):
    for name in "notebooks", "profiles", "results":
        shutil.copytree(ROOT / name, tmp_path / name)
    monkeypatch.chdir(tmp_path)


def companion(number, *more):
    """The page's command, at the demo's effort."""
    return main([word.replace("cpu", "demo") for word in commands("docs/companions.md", "run")[number]] + list(more))


@pytest.mark.slow
def test_your_own_classes_give_prints_and_a_survey(clone, haid_home):
    assert companion(0, "-p", "steps", "2") == 0
    assert sorted(len(Drawing.from_svg(path)) for path in Path("prints").glob("*.svg")) == [20, 20]
    (folder,) = Path("prints").glob("survey-*")
    with chromium() as browser:  # its answers are made up
        page, faults = open_page(browser, "phone")
        page.goto((folder / "survey.html").absolute().as_uri())
        page.get_by_role("button", name="Start").click()
        for _ in range(2):
            page.get_by_label("starfish").check()
            page.get_by_role("button", name="Next").click()
        with page.expect_download() as saving:
            page.get_by_role("button", name="Save").click()
        saving.value.save_as(folder / "answers/one.csv")
    assert not faults and companion(0, "-p", "steps", "2") == 0
    people = pd.read_csv(haid_home / "results/drawing.people.csv").set_index("level")["right"]
    assert people.to_dict() == {"cello": 0, "starfish": 100, "all": 50}
    assert "over 2 prints of 2 classes" in Path("book/drawing.ipynb").read_text("utf-8")


@pytest.mark.slow
def test_your_own_icons_give_an_animation(clone, haid_home):
    Path("icons").mkdir()
    for number, name in enumerate(["first", "second", *(f"icons/a{n}" for n in range(5))]):
        Path(f"{name}.svg").write_text(svg(square(number, 0, 50)))
    assert companion(1, "-p", "epochs", "2") == 0
    assert len(pd.read_csv(haid_home / "results/deepsvg.frames.csv")) == 24
    assert set(pd.read_csv(haid_home / "results/deepsvg.examples.csv")["name"]) == {"first.svg", "second.svg"}
    assert "Data: icons, in the run that made this page" in Path("book/deepsvg.ipynb").read_text("utf-8")


@pytest.mark.slow
def test_your_own_judgements_give_a_space(clone, make_images, haid_home):
    make_images([f"{number}.png" for number in range(16)], "pictures")
    pairs = [f"{first};{second};{first - second},5" for first in range(16) for second in range(first)]
    Path("judgements.csv").write_text("\n".join(["a;b;dissimilarity", *pairs]))
    assert companion(2) == 0
    taus = pd.read_csv(haid_home / "results/similarity.summary.csv").set_index("level")["tau"]
    assert taus["1"] > 0.8 > taus["pixels"] and "ceiling" not in taus
    page = Path("book/similarity.ipynb").read_text("utf-8")
    assert "Data: pictures with judgements.csv, in the run that made this page" in page and "0.png and 15.png" in page


@pytest.mark.slow
def test_your_own_images_give_a_chapter_and_a_survey(make_images, clone, haid_home):
    make_images([f"{label}/{number}.jpg" for label in ("cat", "dog") for number in range(20)], "photos")
    (classify,), (build, analyse) = (commands(page, "run") for page in ("docs/own.md", "docs/survey.md"))
    assert main(classify) == main(build) == 0
    assert pd.read_csv(haid_home / "results/miniimagenet.csv")["level"].tolist() == ["10", "100", "blurred", "raster"]
    key = pd.read_csv("my-survey/key.csv")
    made_up = key.assign(participant=key["form"], answer=4 - 2 * (key["difficulty"] == "hard"))
    made_up[["participant", "picture", "answer"]].to_csv("my-survey/answers/all.csv", index=False, sep=";")
    for command in build, analyse:
        assert main(command) == 0
        scores = pd.read_csv(haid_home / "results/perception.summary.csv").groupby("subset")["mos"].mean()
        assert scores.to_dict() == {"all": 3, "easy": 4, "hard": 2, "easy minus hard": 2}
        (haid_home / "results/perception.summary.csv").unlink()


@pytest.mark.parametrize(
    "page", ["docs/study.md", "docs/gpu.md", "docs/cluster.md", "docs/data.md", "docs/companions.md"]
)
def test_commands_that_need_real_data_name_what_exists(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    run.add_arguments(parser := argparse.ArgumentParser())
    jobs = []
    for options in (parser.parse_args(command[1:]) for command in commands(page, "run")):
        jobs += plan(options.profile, options.notebooks, dict(options.parameter))
    assert jobs


@pytest.mark.slow
def test_the_small_chapter_reaches_the_front_page(clone, make_images, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path.cwd()), prepend=os.pathsep)
    shutil.copytree(ROOT / "haidbook", "haidbook")
    contents = (ROOT / "_toc.yml").read_text()
    Path("_toc.yml").write_text(
        contents.replace("- file: book/shapes", "- file: book/contrast\n      - file: book/shapes")
    )
    for name, text in re.findall(r":caption: (\S+)\n(.*?)```", (ROOT / "docs/extend.md").read_text(), re.S):
        with open(name, "a", encoding="utf-8") as file:
            file.write(text)
    make_images([f"{number}.png" for number in range(12)], "photos")
    for command in commands("docs/extend.md", "run")[0], ["run", "contrast", "index"]:
        subprocess.run([sys.executable, "-m", "haidlib", *command], check=True)
    (verdict,) = pd.read_csv("results/cpu/contrast.verdicts.csv").itertuples()
    images = [Image.open(path) for path in Path("photos").iterdir()]
    drawn = [Image.fromarray(fit(image, 10, effort="primitive").render()) for image in images]
    before, after = (np.mean([np.std(one.convert("L")) for one in group]) for group in (images, drawn))
    assert verdict.estimate == pytest.approx(before - after, abs=1e-3) and verdict.outcome == "holds"
    for page in "contrast", "index":
        assert f"{verdict.estimate:.1f} grey levels" in Path(f"book/{page}.ipynb").read_text()


TINY = "-p seeds 0 -p epochs 1"
OWN_DATA = {
    "miniimagenet caltech cifar10 modes shapes": f"-p data photos {TINY} -p levels 5,10",
    "embeddings entropy": "-p data photos -p levels 5,10",
    "budget": f"-p data photos {TINY}",
    "resolution": f"-p data photos {TINY} -p levels 5 -p main_levels 10 -p sizes 32,48",
    "robustness": "-p data photos -p levels 5 -p models resnet18.a1_in1k -p conflicts '' -p encoder ''",
    "fidelity": f"-p data photos -p photos photos {TINY} -p levels 5,10 -p top_levels 5,10",
    "filesize compression": "-p data photos/cat",
    "segmentation detection attention": f"-p data voc -p train train -p test val {TINY} -p levels 10"
    " -p pretraining '{data: photos, size: 32, epochs: 1, levels: [10]}'",
}


@pytest.mark.slow
@pytest.mark.parametrize("names", OWN_DATA)
def test_each_chapter_takes_a_small_folder_under_the_cpu_profile(names, clone, make_images, haid_home):
    """The photographs are fewer and smaller than the profile asks for, and have no splits."""
    make_images([f"{label}/{number}.jpg" for label in ("cat", "dog") for number in range(8)], "photos")
    shutil.copytree(image_folder("demo-voc"), "voc")
    if names == "robustness":  # its classes must be the model's
        Path("photos/cat").rename("photos/tabby")
        Path("photos/dog").rename("photos/beagle")
    assert main(["run", "--profile", "cpu", "--jobs", "2", *names.split(), *shlex.split(OWN_DATA[names])]) == 0
    for name in names.split():
        run = read_run(haid_home / "results", name)
        assert run.is_real and len(run.rows) and "the run that made this page" in Path(f"book/{name}.ipynb").read_text()


@pytest.mark.slow
def test_a_new_kind_of_shape(photo, tmp_path):
    shutil.copytree(ROOT / "haidlib", tmp_path / "haidlib", ignore=shutil.ignore_patterns("__pycache__"))
    for name, lines in re.findall(r"^--- (.*)\n((?:(?!---)[ +-].*\n)+)", (ROOT / "docs/shape.md").read_text(), re.M):
        old, new = ("".join(line[1:] for line in lines.splitlines(True) if line[0] != other) for other in "+-")
        text = (tmp_path / name).read_text()
        assert text.count(old) == 1
        (tmp_path / name).write_text(text.replace(old, new))
    Image.fromarray(photo).save(tmp_path / "cat.jpg")
    (command,) = commands("docs/shape.md", "fit")
    subprocess.run([sys.executable, "-m", "haidlib", *command, "-s", "256", "-o", "cat.png"], cwd=tmp_path, check=True)
    painted, shown = read_image(tmp_path / "cat.png"), cairo((tmp_path / "cat.svg").read_text())
    assert rmse(painted, shown) < 1.5 and rmse(Drawing.from_svg(tmp_path / "cat.svg").render(), shown) < 1.5
    as_many_candidates = EFFORTS["fast"]._replace(alone=(1.0,) * 8)
    alike = fit(photo, 100, "rotated rectangle", as_many_candidates)
    assert rmse(shown, photo) < 1.05 * rmse(alike.render(), photo)
