import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import socialbandit

SCRIPT = """
import logging
logging.basicConfig(level=logging.INFO)
from socialbandit import policies
agent = policies.Uniform().agent(1000, 10)
print([agent.act() for _ in range(5)])
"""


def run(cache, before="", cwd=None, **variables):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)} | variables
    command = [sys.executable, "-c", before + SCRIPT]
    return subprocess.run(
        command, cwd=cwd, env=environment, capture_output=True, text=True, check=True
    )


def files_in(cache):
    return {path: path.read_bytes() for path in cache.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    cache = tmp_path_factory.mktemp("cache")
    return cache, run(cache).stdout


def test_a_second_process_compiles_nothing(first_run):
    cache, actions = first_run
    second = run(cache)
    assert (second.stdout, "Compiling" in second.stderr) == (actions, False)


def test_an_edited_callee_is_never_stale(tmp_path):
    shutil.copytree(Path(socialbandit.__file__).parent, tmp_path / "socialbandit")

    def run_the_copy():
        return run(tmp_path / "cache", cwd=tmp_path, PYTHONPATH="")

    assert "Compiling" in run_the_copy().stderr
    assert "Compiling" not in run_the_copy().stderr
    callee = tmp_path / "socialbandit" / "engine" / "streams.py"
    callee.write_text(callee.read_text().replace("to_unit_interval(word(key, index))", "0.5"))
    assert run_the_copy().stdout.strip() == str([500] * 5)


@pytest.mark.parametrize(
    "damage",
    [lambda code: b"", lambda code: code[:-100], lambda code: code[:900] + bytes(99) + code[999:]],
    ids=["empty", "truncated", "zeroed"],
)
def test_a_damaged_file_is_compiled_again_and_replaced(tmp_path, first_run, damage):
    cache, actions = first_run
    shutil.copytree(cache, tmp_path, dirs_exist_ok=True)
    for path, code in files_in(tmp_path).items():
        path.write_bytes(damage(code))
    assert run(tmp_path).stdout == actions
    assert "Compiling" not in run(tmp_path).stderr


def test_with_no_room_for_the_cache_it_runs_uncached(tmp_path, first_run):
    pytest.importorskip("resource")
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (512, 512))"
    assert run(tmp_path, before=limit, PYTHONDONTWRITEBYTECODE="1").stdout == first_run[1]


@pytest.mark.parametrize("cpu", [{"NUMBA_CPU_NAME": "generic"}, {"NUMBA_CPU_FEATURES": ""}])
def test_each_kind_of_cpu_has_a_cache_of_its_own(tmp_path, first_run, cpu):
    shutil.copytree(first_run[0], tmp_path, dirs_exist_ok=True)
    before = files_in(tmp_path)
    run(tmp_path, **cpu)
    after = files_in(tmp_path)
    assert before.items() <= after.items()
    assert len({path.parent for path in after}) == 2
