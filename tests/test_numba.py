"""A Numba whose private names have changed gives the same drawings."""

import os
import subprocess
import sys

import numpy as np
import pytest

from haidlib import fit

# Numba's own modules have imported these names by then, so only haidlib misses them.
WITHOUT_PRIVATE_NAMES = """
import numba
from numba.core import caching, cpu
numba.njit(lambda: 0)()
usual = numba.njit

def documented(function, **options):
    assert set(options) <= {"cache", "nogil", "error_model", "forceinline"}
    return usual(function, **options)

def load_overload(self, signature, context, load=caching.Cache._load_overload):
    context.refresh()
    return load(self, signature, context)

numba.njit, caching.Cache.load_overload = documented, load_overload
del caching.FunctionCache, caching.Cache._load_overload, cpu.CPUTargetOptions
"""
WITH_ANOTHER_SIGNATURE = """
from numba.core import caching
load = caching.Cache._load_overload
caching.Cache._load_overload = lambda self, signature, context, added: load(self, signature, context)
caching.Cache.load_overload = lambda self, signature, context: context.refresh() or load(self, signature, context)
"""


def drawn_after(change, **variables):
    code = f"{change}\nimport haidlib, numpy\nprint(haidlib.fit(numpy.tri(40), 20, effort='best').to_svg(), end='')"
    return subprocess.check_output([sys.executable, "-c", code], text=True, env=os.environ | variables)


def test_a_private_method_with_other_arguments():
    assert fit(np.tri(40), 20, effort="best").to_svg() == drawn_after(WITH_ANOTHER_SIGNATURE)


@pytest.mark.slow
def test_no_private_names_at_all(tmp_path):
    svg = drawn_after(WITHOUT_PRIVATE_NAMES, NUMBA_CACHE_DIR=str(tmp_path))
    assert svg == fit(np.tri(40), 20, effort="best").to_svg()
    assert list(tmp_path.rglob("*search*.nbi"))
