import io
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from helpers import hear_ctrl_c, rmse
from PIL import Image

from haidlib import Drawing, fit
from haidlib.cli import main

HAID = [sys.executable, "-m", "haidlib"]


@pytest.fixture(autouse=True)
def cat(tmp_path, monkeypatch, photo):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(photo).save("cat.png")


def haid(line):
    try:
        return main(["fit", *line.split()])
    except SystemExit as stop:
        return stop.code


def files():
    return sorted(path.as_posix() for path in Path().rglob("*") if path.is_file() and path.name != "cat.png")


def test_primitives_defaults(photo):
    assert haid("-i cat.png -o a.svg -o a.png -o a.jpg -o a.gif -n 12") == 0
    drawing = Drawing.from_svg("a.svg")
    assert drawing == fit(photo, 12, mode=1, opacity=128, resolution=256, size=1024)
    assert [Image.open(f"a.{suffix}").size for suffix in ("png", "jpg", "gif")] == [(1024, 680)] * 3
    assert (np.asarray(Image.open("a.png")) == drawing.render()).all()


def test_every_spelling_of_the_flags(photo):
    lines = [
        "-i cat.png -o a.svg -n 9 -m 3 -a 200 -r 64 -s 99 -bg 102030 -j 1 -nth 2 -rep 1 --seed 5",
        "--i=cat.png --o a.svg -m=3 --a=200 -r=64 --s 99 -bg=#102030ff --rep 1 -n=9 -seed 5 -v=false",
        "--input cat.png --output a.svg --shapes 18 --mode ellipse --alpha 200 --resolution 64 --size 99"
        " --background 102030 --workers 2 --nth-frame 2 --repeat 0 --effort fast --seed 5",
    ]
    expected = fit(photo, 18, 3, seed=5, opacity=200, resolution=64, size=99, background=(16, 32, 48))
    for line in lines:
        assert haid(line) == 0
        assert Path("a.svg").read_text() == expected.to_svg()


def test_each_count_takes_the_flags_before_it():
    assert haid("-i cat.png -o a.svg -n 2 -m 4 -a 60 -n 3 -m 2 -rep 1 -n 2 -m 8") == 0
    shapes = Drawing.from_svg("a.svg").shapes
    assert shapes[["kind", "opacity"]].tolist() == [(1, 128)] * 2 + [(4, 60)] * 3 + [(2, 60)] * 4


def test_frames():
    assert haid("-i cat.png -o f%03d.png -o f%d.svg -o g%d.gif -o 100%.svg -n 7 -rep 1 -nth 3 -s 64") == 0
    assert files() == ["100%.svg", "f003.png", "f006.png", "f007.png", "f3.svg", "f6.svg", "f7.svg", "g7.gif"]
    whole = Drawing.from_svg("100%.svg")
    assert Drawing.from_svg("f3.svg") == whole[:6]
    assert (np.asarray(Image.open("f006.png")) == whole[:12].render()).all()


def test_pipes_carry_only_the_svg(photo):
    command = [*HAID, "fit", "-i", "-", "-o", "-", "-n", "5", "-vv"]
    result = subprocess.run(command, input=Path("cat.png").read_bytes(), capture_output=True, check=True)
    assert Drawing.from_svg(io.BytesIO(result.stdout)) == fit(photo, 5, 1, size=1024)
    assert f"5 shapes, error {rmse(fit(photo, 5, 1).render(), photo):.2f}" in result.stderr.decode()


def test_stops_weights_and_continuing(photo, capsys):
    assert haid("-i cat.png -o a.svg --max-bytes 1000") == 0
    assert 940 < os.path.getsize("a.svg") <= 1000
    start = Drawing.from_svg("a.svg")
    assert haid("-i cat.png -o a.svg --continue a.svg --weights cat.png -n 5 --target-error 1") == 0
    assert Drawing.from_svg("a.svg") == fit(photo, 5, 1, start=start, weights=photo, size=1024)
    assert "short of the target" in capsys.readouterr().err


@pytest.mark.parametrize("outputs", ["-o a.png", "-o a.jpg -o a.gif", "-o a%d.png -n 5"])
def test_a_byte_limit_without_an_svg_is_refused(outputs, capsys):
    assert haid(f"-i cat.png {outputs} --max-bytes 1000") == 1
    assert "--max-bytes limits the size of an SVG" in capsys.readouterr().err and not files()


@pytest.mark.parametrize("svg", ["-", "out/", "a.SVG"])
def test_other_outputs_show_the_svg_within_the_byte_limit(photo, svg):
    assert haid(f"-i cat.png -o a.png -o {svg} --max-bytes 1000") == 0
    assert (np.asarray(Image.open("a.png")) == fit(photo, mode=1, size=1024, max_bytes=1000).render()).all()


@pytest.mark.parametrize(
    ("flags", "is_ignored"),
    [("-n 4 -nth 2", True), ("-n 2 -n 2 -m 3", True), ("-n 4 -m 3", False), ("-n 2 -m 3 -n 2 -nth 2 -o %d.svg", False)],
)
def test_flags_without_an_effect_are_reported(flags, is_ignored, capsys):
    assert haid(f"-i cat.png -o a.svg {flags}") == 0
    assert ("no effect" in capsys.readouterr().err) == is_ignored


def test_a_folder_with_a_bad_file(make_images, capsys):
    folder = make_images(["a.jpg", "a.png", "more/b 50%d.PNG", "c.png", ".hidden.png"])
    (folder / "bad.jpg").write_text("<html>")
    (folder / "notes.txt").write_text("notes")
    assert haid("-i images -o out/ -n 3") == 1
    assert [name for name in files() if name.startswith("out")] == [
        "out/a.jpg.svg",
        "out/a.png.svg",
        "out/c.svg",
        "out/more/b 50%d.svg",
    ]
    assert Drawing.from_svg("out/c.svg") == fit(folder / "c.png", 3, 1, size=1024)
    messages = capsys.readouterr().err
    assert "bad.jpg: it is not an image" in messages and "1 of 5 images failed" in messages


def test_clashing_outputs_stop_a_batch_before_it_starts(make_images, capsys):
    make_images(["a.png", "a1.png", "out/a.png"])
    before = {name: Path(name).read_bytes() for name in files()}
    for output, message in ("images/out/{name}.png", "is an input"), ("frames/{name}%d.svg", "would both go to"):
        assert haid(f"-i images -o {output} -n 12") == 1
        assert message in capsys.readouterr().err
    assert {name: Path(name).read_bytes() for name in files()} == before


def test_an_empty_folder_does_not_stop_the_rest(capsys):
    Path("empty").mkdir()
    assert haid("-i empty cat.png -o out/ -n 2") == 1
    assert files() == ["out/cat.svg"] and "empty holds no images" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("-i cat.png -o a.svg", "-n"),
        ("-i cat.png -n 5", "-o"),
        ("-i cat.png -o a.svg -n 0", "-n must be"),
        ("-i cat.png -o a.svg -n many", "invalid int"),
        ("-i cat.png -o a.svg -n 5 -m 9", "unknown mode"),
        ("-i cat.png -o a.svg -n 5 -n 5 -m bogus", "unknown mode"),
        ("-i cat.png -o a.svg -n 5 -a 300", "opacity"),
        ("-i cat.png -o a.svg -n 5 -s 99999", "16,384"),
        ("-i cat.png -o a.svg -n 5 -nth 0", "-nth"),
        ("-i cat.png -o a.svg -n 5 -bg plaid", "not a colour"),
        ("-i cat.png -o a.svg -n 5 --effort best-ever", "unknown effort"),
        ("-i cat.png -o a.svg --target-error nan", "target error"),
        ("-i cat.png -o a.svg -n 60000 -rep 1", "100,000"),
        ("-i cat.png -o a.svg -n 5 --continue cat.png", "as a drawing"),
        ("-i cat.png -o a.svg -o a.bmp -n 5", "must end in"),
        ("-i cat.png -o a.svg -o nowhere/a.svg -n 5", "cannot be written"),
        ("-i cat.png -o a.svg -o ./cat.png -n 5", "is an input"),
        ("-i cat.png -o {name}.png -n 5", "is an input"),
        ("-i dog.png -o a.svg -n 5", "dog.png: No such file"),
        ("-i cat.png dog.png -o a.svg -n 5", "several images"),
    ],
)
def test_mistakes_give_one_line_and_change_nothing(line, message, capsys):
    before = Path("cat.png").read_bytes()
    assert haid(line) in (1, 2)
    (said,) = capsys.readouterr().err.splitlines()
    assert message in said
    assert files() == [] and Path("cat.png").read_bytes() == before


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_a_link_to_the_input_is_no_output(link):
    link("cat.png", "alias.png")
    assert haid("-i cat.png -o alias.png -n 2") == 1


def test_ctrl_c_leaves_the_old_output():
    Path("a.gif").write_text("precious")
    command = [*HAID, "fit", "-i", "cat.png", "-o", "a.gif", "-n", "500", "-s", "4000"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=hear_ctrl_c) as process:
        while process.poll() is None and len(files()) < 2:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert process.stderr.read().splitlines()[-1:] == ["haid: interrupted"]
    assert process.returncode == 130
    assert files() == ["a.gif"] and Path("a.gif").read_text() == "precious"


def test_help_loads_no_numerical_library():
    result = subprocess.run(
        [sys.executable, "-X", "importtime", *HAID[1:], "fit", "--help"], capture_output=True, text=True
    )
    assert "--target-error" in result.stdout
    assert "numpy" not in result.stderr
