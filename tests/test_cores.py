"""The number of cores follows $HAID_CORES, the affinity mask and a container's quota."""

import os

import pytest

from haidlib import parallel
from haidlib.cli import main


def version_1(folder, quota):
    return {f"{folder}/cpu.cfs_quota_us": quota, f"{folder}/cpu.cfs_period_us": "100000"}


@pytest.mark.parametrize(
    ("groups", "files", "expected"),
    [
        (None, {}, 64),
        ("0::/", {"cpu.max": "max 100000"}, 64),
        ("0::/", {"cpu.max": "200000 100000"}, 2),
        ("0::/", {"cpu.max": "5000 10000"}, 1),
        ("0::/", {"cpu.max": "9900000 100000"}, 64),
        ("0::/pods/a:b", {"pods/cpu.max": "250000 100000", "pods/a:b/cpu.max": "800000 100000"}, 3),
        ("0::/mine", {"other/cpu.max": "100000 100000"}, 64),
        ("3:cpuset:/\n2:cpu,cpuacct:/docker/a\n0::/", version_1("cpu,cpuacct", "400000"), 4),
        ("1:cpu:/job", version_1("cpu", "-1") | version_1("cpu/job", "600000"), 6),
        ("1:cpu:/", version_1("cpu", "-1"), 64),
    ],
)
def test_a_quota_limits_the_cores(groups, files, expected, tmp_path, monkeypatch):
    for name, text in (files | ({"own": groups} if groups else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr(parallel, "OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(parallel, "CGROUP_ROOT", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: range(64), raising=False)
    monkeypatch.delenv("HAID_CORES", raising=False)
    assert parallel.cores() == expected
    monkeypatch.setenv("HAID_CORES", "7")
    assert parallel.cores() == 7


@pytest.mark.parametrize("value", ["0", "-2", "1.5", "all", "1_0"])
def test_a_bad_number_of_cores_is_named(value, make_images, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("HAID_CORES", value)
    assert main(["fit", "-i", str(make_images(["a.png"])), "-o", f"{tmp_path}/out/", "-n", "1"]) == 1
    assert f"$HAID_CORES must be a whole number of at least 1, not {value!r}" in capsys.readouterr().err
