"""What we take from the insides of numba and llvmlite. A new version of either must pass these."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numba.core.errors import NumbaError

from nerclust.compiled.intrinsics import atomic_add, prefetch
from nerclust.compiled.jit import helper, kernel, vector_kernel
from nerclust.io.executors import ThreadPool
from tests.helpers import write

MODULE = """
import sys
from nerclust.compiled.jit import kernel

@kernel
def double(number):
    return 2 * number

print(double(21), len(double.stats.cache_hits), "numba.np.linalg" in sys.modules)
"""


def test_a_cached_kernel_loads_without_the_compiler(tmp_path):
    script, environment = write("module.py", MODULE), os.environ | {"NUMBA_CACHE_DIR": "cache"}
    runs = [subprocess.check_output([sys.executable, script], env=environment) for _ in range(2)]
    assert runs == [b"42 0 True\n", b"42 1 False\n"]


def test_a_cache_that_names_a_class_which_has_since_moved_is_made_again():
    script = MODULE.replace("2 * number", "2 * number[0]").replace("(21)", "(Box(21))")
    for home in "old", "new":
        write(f"{home}.py", "import typing\nclass Box(typing.NamedTuple):\n    number: int")
        write("module.py", f"from {home} import Box{script}")
        assert subprocess.check_output([sys.executable, "module.py"]).startswith(b"42 0")
        os.remove(f"{home}.py")  # noqa: PTH107


def test_kernels_run_without_reference_counting_and_so_cannot_allocate():
    with pytest.raises((NumbaError, RuntimeError), match="NRT"):
        kernel(lambda size: np.empty(size).size)(3)


def test_a_helper_rounds_alike_whichever_kernel_calls_it_first():
    @helper
    def rounded(small, large):
        return small + large - large

    vector_kernel(lambda small, large: rounded(small, large))(1.0, 1e20)
    assert kernel(lambda small, large: rounded(small, large))(1.0, 1e20) == 0


def test_threads_lose_no_atomic_addition_and_a_prefetch_may_lie_outside():
    @kernel
    def count(totals, times):
        for _ in range(times):
            prefetch(totals, 1 << 40)
            atomic_add(totals, 1, 3)

    totals = np.zeros(2, np.int64)
    with ThreadPool(4) as pool:
        pool.on_each_thread(lambda _: count(totals, 1_000_000))
    assert totals.tolist() == [0, 12_000_000]


def run_module():
    return subprocess.check_output([sys.executable, "-B", "-c", "import package.module"]).split()[
        :2
    ]


@pytest.fixture
def package():
    Path("package").mkdir()
    write("package/__init__.py", "")
    write("package/constants.py", "FACTOR = 2")
    write(
        "package/module.py",
        "from package.constants import FACTOR" + MODULE.replace("2 *", "FACTOR *"),
    )


def test_a_change_in_another_file_is_compiled_anew(package):
    assert [run_module(), run_module()] == [[b"42", b"0"], [b"42", b"1"]]
    write("package/constants.py", "FACTOR = 3")
    assert run_module() == [b"63", b"0"]


@pytest.mark.parametrize("damage", [lambda path: path.write_bytes(b""), Path.mkdir])
def test_a_damaged_or_unwritable_cache_costs_only_a_compile(package, monkeypatch, damage):
    monkeypatch.setenv("NUMBA_CACHE_DIR", "cache")
    run_module()
    for path in list(Path("cache").rglob("*.nb?")):
        path.unlink()
        damage(path)
    assert run_module() == [b"42", b"0"]
