"""`haid run`, and the project's own notebooks and profiles."""

import json
import shutil
import signal
import subprocess
import sys
import time
import warnings
from pathlib import Path

import pandas as pd
import papermill
import psutil
import pytest
import torch
from helpers import hear_ctrl_c

from haidlib.cli import main
from haidlib.datasets import export, import_svgs
from haidlib.study.hardware import device_name
from haidlib.study.notebooks import plan
from haidlib.study.parameters import defaults, typed
from haidlib.study.results import read_run, recorded
from haidlib.study.stores import drawn

ROOT = Path(__file__).parents[1]
NOTEBOOK = """
# %% tags=["parameters"]
rate = 0.5
levels = [10, "raster"]
fail = False

# %%
import pandas as pd
from haidlib.study.results import Run

print("left out a.png: it is damaged")
table = pd.DataFrame({"level": levels})
Run("toy", table, table, {"rate": rate}).save()
assert not fail, "on purpose"
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    for name, text in {"notebooks/toy.py": NOTEBOOK, "profiles/cpu.yml": "toy:\n  rate: 1e-3\n"}.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    ("default", "text", "value"),
    [
        (0.5, "1e-3", 0.001),
        (0.5, "2", 2.0),
        (True, "false", False),
        (False, "True", True),
        (3, "7", 7),
        ("demo", "007", "007"),
        ([0, 1], "5", [5]),
        ([0, 1], "[3, 4]", [3, 4]),
        ([0.1], "1e-3,1", [0.001, 1.0]),
        (["fast"], "fast,primitive", ["fast", "primitive"]),
        ([10, "raster"], "30,raster", [30, "raster"]),
    ],
)
def test_values_take_the_type_of_their_default(default, text, value):
    assert repr(typed({"x": text}, {"x": default})) == repr({"x": value})


@pytest.mark.parametrize(
    ("default", "text"), [(3, "2.5"), (3, "true"), (True, "maybe"), ([1], "a,b"), ([1], ""), (0.5, [1]), ("demo", None)]
)
def test_values_of_another_type_are_refused(default, text):
    with pytest.raises(ValueError, match="takes a value like"):
        typed({"x": text}, {"x": default})


@pytest.mark.parametrize(
    ("notebook", "name", "text"),
    [
        *(("cifar10", "levels", text) for text in ["010,030", "1,000", "0x10", "1:30", "1e3", "1_0", "0", "10,10"]),
        *(("cifar10", "learning_rate", text) for text in ["nan", "inf", ".inf", "1e999", "0", "-0.1", "1,5"]),
        *(("cifar10", "epochs", text) for text in ["-1", "0", "010"]),
        ("cifar10", "batch_size", "0"),
        ("cifar10", "seeds", "0,0,0"),
        ("miniimagenet", "shares", "1,1.0"),
        ("miniimagenet", "models", "resnet10,resnet10"),
        *(("entropy", "recipe", f"{{{text}}}") for text in ["epochs: 0", "epochs: 010", "learning_rate: nan", "a: no"]),
        *(("detection", "pretraining", f"{{{text}}}") for text in ["levels: [10, 10]", "size: 1, size: 2"]),
    ],
)
def test_a_misleading_or_senseless_value_is_refused(notebook, name, text, monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    assert main(["run", notebook, "--dry-run", "-p", name, text]) == 1
    assert f"the parameter {name} takes" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("notebook", "name", "text", "value"),
    [
        ("miniimagenet", "classes", "0", 0),
        ("shapes", "images", "0", 0),
        ("compression", "precisions", "[[4, 4], [7, 5]]", [[4, 4], [7, 5]]),
        ("drawing", "classes", "no,010,1.10", ["no", "010", "1.10"]),
        ("drawing", "folders", "{tabby: 1.10}", {"tabby": "1.10"}),
        ("perception", "groups", '{"Do you draw?": [yes, no]}', {"Do you draw?": ["yes", "no"]}),
        ("perception", "easy", "007,1:30,2024-01-02", ["007", "1:30", "2024-01-02"]),
        ("entropy", "recipe", "{learning_rate: 1e-3, compiled: no}", {"learning_rate": 0.001, "compiled": False}),
        ("detection", "pretraining", "{data: 1.10, levels: [10, '30']}", {"data": "1.10", "levels": [10, 30]}),
    ],
)
def test_a_value_means_what_was_written(notebook, name, text, value, monkeypatch):
    monkeypatch.chdir(ROOT)
    assert repr(plan("demo", [notebook], {name: text})[0].parameters[name]) == repr(value)


def test_no_number_in_our_notebooks_may_be_negative(monkeypatch):
    monkeypatch.chdir(ROOT)
    for known in (defaults(job.notebook) for job in plan("demo", [], {})):
        for name, default in known.items():
            if type(default[0] if isinstance(default, list) and default else default) in (int, float):
                with pytest.raises(ValueError, match=f"{name} must be"):
                    typed({name: "-1"}, known)


def test_a_users_own_parameters_may_be_zero_negative_or_repeated():
    known = {"weight_decay": 0.1, "layer": 3, "widths": [8, 16]}
    values = {"weight_decay": 0.0, "layer": -1, "widths": [8, 8]}
    assert typed(values, known) == values


@pytest.mark.parametrize("profile", ["toy:\n  rate: 1\ntoy:\n  fail: true", "toy:\n  rate: 1\n  rate: 2"])
def test_a_name_that_a_profile_lists_twice_is_refused(project, profile, capsys):
    (project / "profiles/cpu.yml").write_text(profile)
    assert main(["run", "--profile", "cpu"]) == 1
    assert "listed twice, again in line 3" in capsys.readouterr().err


def test_a_profiles_values_reach_the_notebook_as_written(project):
    cells = '# %% tags=["parameters"]\ndata = ""\nmore = {}\n# %%\nopen("seen", "w").write(ascii([data, more]))'
    (project / "notebooks/toy.py").write_text(cells)
    profile = """toy:\n  <<: {data: old}\n  data: 2024_01\n  more: {a: 1e-5, b: '7', c: 0x10, d: 'C:\\"é{x}'}"""
    (project / "profiles/cpu.yml").write_text(profile, "utf-8")
    assert main(["run", "--profile", "cpu"]) == 0
    assert Path("seen").read_text() == ascii(["2024_01", {"a": 1e-5, "b": "7", "c": "0x10", "d": 'C:\\"é{x}'}])


@pytest.mark.parametrize("profile", ["gpu", "paper"])
def test_a_profile_for_a_gpu_starts_without_one_only_when_told_to(project, profile, monkeypatch, capsys):
    def with_an_old_driver():
        warnings.warn("CUDA initialization: The NVIDIA driver on your system is too old", stacklevel=1)
        return False

    (project / f"profiles/{profile}.yml").touch()
    with monkeypatch.context() as patch, warnings.catch_warnings(action="ignore"):
        patch.setattr(torch.cuda, "is_available", with_an_old_driver)
        assert main(["run", "--profile", profile]) == 1
    assert "driver on your system is too old" in capsys.readouterr().err and not (project / "book").exists()
    assert main(["run", "--profile", profile, "--allow-cpu"]) == 0
    assert f"device: {device_name()}" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("line", "hint"),
    [("--profile cpu -p level 5", "'levels'"), ("--profile cpu toys", "'toy'"), ("--profile cpuu", "'cpu'")],
)
def test_a_mistyped_name_gets_a_suggestion(project, line, hint, capsys):
    assert main(["run", *line.split()]) == 1
    assert f"did you mean {hint}" in capsys.readouterr().err
    assert not (project / "book").exists()


def test_a_run_on_demo_data_is_not_recorded(project, capsys):
    (project / "notebooks/toy.py").write_text(
        NOTEBOOK.replace('{"rate": rate}', '{"data": "demo" if rate > 1 else "real"}')
    )
    assert main(["run", "--profile", "cpu", "--record"]) == 0
    assert main(["run", "--profile", "cpu", "--record", "-p", "rate", "2", "-p", "levels", "7"]) == 1
    assert "was not recorded" in capsys.readouterr().err and recorded("toy").rows["level"].tolist() == [10, "raster"]


def test_a_named_run_keeps_its_tables_and_a_downloaded_one_its_settings(project, haid_home, capsys):
    assert main(["run", "--profile", "cpu", "--name", "first try", "-p", "levels", "77"]) == 0
    assert f"77\nthe tables of toy are in {haid_home}/results/first try" in capsys.readouterr().out
    papermill.execute_notebook("book/toy.ipynb", "again.ipynb", {"levels": [5]}, kernel_name="python3")
    named, latest = (read_run(haid_home / "results" / folder, "toy") for folder in ("first try", ""))
    assert (named.rows["level"].tolist(), latest.rows["level"].tolist(), latest.about) == ([77], [5], {"rate": 0.001})


def test_a_notebook_without_a_plan_has_no_estimate(project, capsys):
    assert main(["run", "--profile", "cpu", "--dry-run"]) == 0
    assert capsys.readouterr().out == "toy: it has no plan, so its cost is not estimated\n"


@pytest.mark.slow
def test_a_mistyped_model_is_refused_before_any_image_is_drawn(haid_home, monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    assert main(["run", "miniimagenet", "-p", "models", "resnet10,convnext_atoo"]) == 1
    assert "did you mean 'convnext_atto'" in capsys.readouterr().err and not (haid_home / "stores").exists()


def test_only_a_successful_run_reaches_the_book_and_only_record_the_results(project, haid_home, capsys):
    assert main(["run", "--profile", "cpu", "--record", "-p", "fail", "true"]) == 1
    assert "on purpose" in capsys.readouterr().err
    assert (haid_home / "failed/toy.ipynb").exists()
    assert not (project / "book").exists() and recorded("toy") is None

    assert main(["run", "--profile", "cpu"]) == 0
    assert "left out a.png" in capsys.readouterr().err
    assert json.loads((project / "book/toy.ipynb").read_text())["metadata"]["papermill"]["parameters"] == {
        "rate": 0.001
    }
    assert (haid_home / "results/toy.csv").exists() and recorded("toy") is None

    assert main(["run", "--profile", "cpu", "toy", "--record", "-p", "levels", "30,raster"]) == 0
    record = recorded("toy")
    assert (record.profile, record.about, record.rows["level"].tolist()) == ("cpu", {"rate": 0.001}, [30, "raster"])


SHARING = """
# %%
import time
from haidlib.home import home
from haidlib.parallel import cores
from haidlib.study.stores import drawn
from haidlib.study.trials import run_trials

def slowly(store):
    with open(home() / "calls", "a") as file:
        file.write(f"{cores()} ")
    time.sleep(2)
    return {}

run_trials(slowly, [{}], store=drawn("demo-photos", [3]))
"""


@pytest.mark.slow
def test_notebooks_at_once_share_their_cores_stores_and_trials(project, haid_home, monkeypatch):
    monkeypatch.setenv("HAID_CORES", "7")
    for name in "ab":
        (project / f"notebooks/{name}.py").write_text(SHARING)
    assert main(["run", "--profile", "cpu", "--jobs", "2", "a", "b"]) == 0
    assert (haid_home / "calls").read_text() == "3 "


ENDLESS = """
# %%
import os, time
from haidlib.home import home
from haidlib.study.trials import grid
from haidlib.study.trials import run_trials

def wait(name, seed):
    (home() / f"{os.getpid()}.pid").touch()
    time.sleep(600)

run_trials(wait, grid(name=[os.getpid()], seed=[0, 1]), workers=2)
"""


@pytest.mark.slow
def test_ctrl_c_ends_all_notebooks_and_their_workers(project, haid_home):
    for name in "abc":
        (project / f"notebooks/{name}.py").write_text(ENDLESS)
    command = [sys.executable, "-m", "haidlib", "run", "--profile", "cpu", "--jobs", "2", *"abc"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=hear_ctrl_c) as process:
        while len(list(haid_home.glob("*.pid"))) < 4 and process.poll() is None:
            time.sleep(0.1)
        family = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130 and "failed" not in process.stderr.read()
    assert all(one.status() == psutil.STATUS_ZOMBIE for one in psutil.wait_procs(family, 2)[1])


@pytest.mark.parametrize("profile", ["demo", "cpu", "gpu", "paper"])
def test_each_profile_fits_the_notebooks(profile, monkeypatch):
    monkeypatch.chdir(ROOT)
    jobs = {job.name: job.parameters for job in plan(profile, [], {})}
    assert jobs["cifar10"]["data"] == ("demo" if profile == "demo" else "cifar10")


@pytest.mark.parametrize(
    ("notebook", "keys"),
    [("cifar10", ["effort"]), ("miniimagenet", ["model", "share"]), ("caltech", ["model", "share"])],
)
def test_the_recorded_summary_is_that_of_the_recorded_rows(monkeypatch, notebook, keys):
    monkeypatch.chdir(ROOT)
    record = recorded(notebook)
    for _, row in record.summary.iterrows():
        same = (record.rows[keys] == row[keys]) | (record.rows[keys] == "none")
        trials = record.rows[same.all(axis=1) & (record.rows["level"] == row.level)]
        assert row.accuracy == pytest.approx(trials["accuracy"].mean(), abs=0.01)


@pytest.mark.slow
def test_plain_papermill_runs_a_chapter_as_the_manual_shows(tmp_path, haid_home):
    programs, notebook = Path(sys.executable).parent, tmp_path / "cifar10.ipynb"
    subprocess.run([programs / "jupytext", ROOT / "notebooks/cifar10.py", "--output", notebook], check=True)
    parameters = "{efforts: [fast], levels: [10, 100], seeds: [0], batch_size: 32}"
    subprocess.run(
        [programs / "papermill", notebook, tmp_path / "out.ipynb", "-y", parameters], check=True, cwd=tmp_path
    )
    rows = pd.read_csv(haid_home / "results/cifar10.csv")
    assert rows["level"].tolist() == ["10", "100", "jpeg", "raster"]
    assert (rows["accuracy"] > 50).all()  # chance is 10


@pytest.mark.slow
def test_chapters_run_on_an_imported_release_without_originals(tmp_path, monkeypatch, haid_home):
    for name in "notebooks", "profiles", "results":
        shutil.copytree(ROOT / name, tmp_path / name)
    monkeypatch.chdir(tmp_path)
    export(drawn("demo-photos", [10, 100]), "svgs")
    import_svgs("svgs", "release")
    options = "-p data release -p levels 10,100 -p seeds 0 -p shares 1 -p epochs 2 --record"
    assert main(["run", "cifar10", "miniimagenet", *options.split()]) == 0
    for name in "cifar10", "miniimagenet":
        summary = pd.read_csv(f"results/demo/{name}.summary.csv")
        assert summary["level"].tolist() == [10, 100] and summary["gap"].isna().all()
