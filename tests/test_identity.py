"""A trial runs again whenever code that it can reach has changed, and only then."""

import importlib
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
import torch

import haidlib
from haidlib.identity.fingerprint import fingerprint
from haidlib.study.trials import grid, run_trials

SUB = '''"""The docstring."""
import functools
from .deep import OFFSET
WIDTH = 1
def f():
    return WIDTH + OFFSET + 100
class Net:
    def forward(self):
        return f()
@functools.cache
def cached():
    return f()
'''
FILES = {
    "lab/__init__.py": "",
    "lab/sub.py": SUB,
    "lab/deep.py": "OFFSET = 10\n",
    "lab/figures.py": "from .sub import f\nCOLOUR = 'red'\n",
    "lab/relative.py": "def g():\n    from . import sub\n    return sub.f()\n",
    "lab/hinted.py": "from .figures import COLOUR\nfrom .sub import f\ndef g(x: COLOUR = 0):\n    return f()\n",
    "lab/space/inner/far.py": "from lab.sub import f\n",
    "exports/__init__.py": "from lab.sub import *\n",
}
FORMS = {
    "dotted": "import lab.sub\ndef trial(): return lab.sub.f()",
    "inner from": "def trial():\n from lab import sub\n return sub.f()",
    "inner dotted": "def trial():\n import lab.sub\n return lab.sub.f()",
    "inner alias": "def trial():\n import lab.sub as s\n return s.f()",
    "relative": "from lab.relative import g\ndef trial(): return g()",
    "annotated": "from lab.hinted import g\ndef trial(): return g()",
    "getattr": "from lab import sub\ndef trial(name='F'): return getattr(sub, name.lower())()",
    "importlib": "import importlib\ndef trial(): return importlib.import_module('lab.sub').f()",
    "re-export": "import exports\ndef trial(): return exports.f()",
    "namespace": "def trial():\n from lab.space.inner import far\n return far.f()",
    "class": "from lab.sub import Net\nclass Mine(Net): pass\ndef trial(): return Mine().forward()",
    "partial": "import functools, lab.sub\ntrial = functools.partial(lab.sub.f)",
    "cache": "from lab.sub import cached as trial",
    "decorator": "import torch, lab.sub\n@torch.no_grad()\ndef trial(): return lab.sub.f()",
    "passed module": "from lab import sub\ndef call(module): return module.f()\ndef trial(): return call(sub)",
    "globals": "from lab.sub import f\ndef trial(name='F'): return globals()[name.lower()]()",
}


def defined(source):
    """Return the function `trial`, as a notebook would define it."""
    exec(source, scope := {"__name__": "__main__"})
    return scope["trial"]


def forget_modules():
    for name in [name for name in sys.modules if name.partition(".")[0] in ("lab", "exports")]:
        del sys.modules[name]
    importlib.invalidate_caches()


def in_new_kernel(source):
    forget_modules()
    return fingerprint(defined(source))


def edit(path, old, new):
    assert old in Path(path).read_text()
    Path(path).write_text(Path(path).read_text().replace(old, new))


def output_of(script, *paths, python=(sys.executable,)):
    variables = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, paths))}
    return subprocess.run([*python, "-c", script], env=variables, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.fixture(autouse=True)
def lab(tmp_path, monkeypatch):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    yield
    forget_modules()


@pytest.mark.parametrize("form", FORMS)
def test_only_edits_to_reachable_code_count(form):
    before = in_new_kernel(FORMS[form])
    edit("lab/sub.py", '"""The docstring."""', '"""Another."""\n\n# A comment.')
    edit("lab/figures.py", "red", "blue")
    assert in_new_kernel("import lab.figures, lab.relative\nunrelated = 1\n" + FORMS[form]) == before
    edit("lab/sub.py", "+ 100", "+ 200")
    edited = in_new_kernel(FORMS[form])
    edit("lab/deep.py", "10", "20")
    assert len({before, edited, in_new_kernel(FORMS[form])}) == 3


@pytest.mark.parametrize("form", FORMS)
def test_an_attribute_that_is_changed_at_run_time_counts(form):
    trial = defined(FORMS[form])
    before = fingerprint(trial)
    importlib.import_module("lab.sub").WIDTH = 2
    assert fingerprint(trial) != before


@pytest.mark.filterwarnings("ignore:.*edited after its import")
@pytest.mark.parametrize("form", FORMS)
def test_old_code_in_memory_does_not_get_the_identity_of_the_new_source(form):
    trial = defined(FORMS[form])
    assert trial() == 111
    edit("lab/sub.py", "+ 100", "+ 200")
    assert fingerprint(trial) != in_new_kernel(FORMS[form])


@pytest.mark.parametrize("call", ["import_module(f'lab.{name}')", "import_module(module)"])
def test_a_module_with_a_computed_name_counts(call):
    source = f"from importlib import import_module\ndef trial(name='sub', module='lab.sub'): return {call}.f()"
    before = in_new_kernel(source)
    edit("lab/sub.py", "+ 100", "+ 200")
    assert in_new_kernel(source) != before


@pytest.mark.parametrize(
    ("body", "old", "new", "changes"),
    [
        ("return dict(a=1)", "a=", "b=", True),
        ("try:\n  a()\n  b()\n except OSError: pass", "try:\n  a()", "a()\n try:", True),
        ("class Net:\n  'One.'\n  width = 1", "One.", "Two.", False),
        ("for x in y:\n  if x: pass\n  z()", "if x: pass", "if x:\n\n   pass", False),
    ],
)
def test_a_notebooks_function_counts_by_what_it_does(body, old, new, changes):
    source = f"def trial():\n {body}"
    assert (in_new_kernel(source) != in_new_kernel(source.replace(old, new))) == changes


def test_a_value_that_the_trial_does_not_read_does_not_count():
    edit("lab/sub.py", "WIDTH = 1", "import time\nSTART = time.time()\nWIDTH = 1")
    assert in_new_kernel(FORMS["dotted"]) == in_new_kernel(FORMS["dotted"])


@pytest.mark.parametrize(("name", "file"), [("model", "model/model.safetensors"), ("model/last.pt", "model/last.pt")])
def test_the_files_of_a_named_model_count(name, file):
    Path("model").mkdir()
    Path("model/config.json").write_text("{}")
    Path(file).write_text("one")
    before = fingerprint(name)
    Path(file).write_text("one")
    assert fingerprint(name) == before
    Path(file).write_text("another")
    assert fingerprint(name) != before


@pytest.mark.slow
def test_workers_compute_what_the_identity_describes():
    source = "import os, lab.sub\ndef trial(seed): return {'value': lab.sub.f(), 'pid': os.getpid()}"

    def run(trial):
        return run_trials(trial, grid(seed=[0, 1]), workers=2)

    trial = defined(source)
    assert os.getpid() not in set(run(trial)["pid"])
    sys.modules["lab.sub"].WIDTH = 2
    with pytest.warns(UserWarning, match="lab.sub.WIDTH"):
        assert run(trial)["value"].tolist() == [112, 112]
    edit("lab/sub.py", "+ 100", "+ 200")
    with pytest.warns(UserWarning, match="edited after its import|one at a time"):
        assert run(trial)["value"].tolist() == [112, 112]
    forget_modules()
    assert run(defined(source))["value"].tolist() == [211, 211]


@pytest.mark.slow
def test_the_installed_study_counts_and_is_the_same_in_every_process(tmp_path):
    site = tmp_path / "site-packages"
    shutil.copytree(Path(haidlib.__file__).parent, site / "haidlib")
    script = "from haidlib.identity.fingerprint import fingerprint\nfrom haidlib.study import training\n"
    script += "print(fingerprint(training.train))"
    before = output_of(script, site)
    for name in "costs", "notebooks", "results":
        with (site / f"haidlib/study/{name}.py").open("a") as file:
            file.write("EDITED = True\n")
    assert output_of(f"import haidlib.study.costs\n{script}", site) == before
    with (site / "haidlib/study/hardware.py").open("a") as file:
        file.write("torch.set_default_dtype(torch.float64)\n")
    assert output_of(script, site) != before


@pytest.mark.slow
def test_torch_may_lie_outside_the_environments_site_packages(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "bare"], check=True)
    site = Path(sysconfig.get_path("purelib", vars={"base": str(tmp_path / "bare")}))
    (site / "elsewhere.pth").write_text(f"{Path(torch.__file__).parents[1]}\n{Path(haidlib.__file__).parents[1]}\n")
    script = "from haidlib.identity import fingerprint\nfrom haidlib.study import models\n"
    script += "print(fingerprint.fingerprint(models.classifier))"
    assert output_of(script, python=["bare/bin/python"]) == output_of(script)


def test_a_library_in_a_folder_of_its_own_counts_by_name():
    Path("lab-1.0.dist-info").mkdir()
    Path("lab-1.0.dist-info/RECORD").write_text("lab/sub.py,,\n")
    before = in_new_kernel(FORMS["dotted"])
    edit("lab/sub.py", "+ 100", "+ 200")
    assert in_new_kernel(FORMS["dotted"]) == before
