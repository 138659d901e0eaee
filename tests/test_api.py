"""Every name on the API page documents its arguments and its result, and has an example that runs."""

import doctest
import inspect
import re
from pathlib import Path
from pkgutil import resolve_name

import pytest

PAGE = (Path(__file__).parents[1] / "docs/api.md").read_text()


def documented():
    for kind, name, members in re.findall(r"\.\. auto(\w+):: ([\w.]+)(?:\(\))?\n(?: +:members:(.*))?", PAGE):
        if kind == "module":
            yield from (f"{name}.{member.strip()}" for member in members.split(","))
        else:
            yield name


def methods(value):
    public = {name: member for name, member in vars(value).items() if not name.startswith("_")}
    return [
        getattr(value, name)
        for name, member in public.items()
        if isinstance(member, classmethod) or inspect.isfunction(member)
    ]


@pytest.mark.parametrize("name", list(documented()))
def test_arguments_and_result_are_documented(name):
    value = resolve_name(name)
    is_made_for_you = f"{name}()" in PAGE  # the page hides its constructor
    for member in [value] * (not is_made_for_you) + (methods(value) if inspect.isclass(value) else []):
        signature, text = inspect.signature(member), inspect.getdoc(member)
        for parameter in signature.parameters.keys() - {"self"}:
            assert re.search(rf"^ +\W*{parameter}:", text, re.M), (member, parameter)
        if not inspect.isclass(member) and signature.return_annotation is not None:
            assert re.search("^(Returns|Yields):", text, re.M), member


@pytest.mark.slow
@pytest.mark.parametrize("name", list(documented()))
def test_the_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    value, runner = resolve_name(name), doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
    for example in doctest.DocTestFinder().find(value, name, globs={}):  # so it must import all that it uses
        runner.run(example)
    assert runner.tries and not runner.failures
