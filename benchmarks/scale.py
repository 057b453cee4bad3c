"""More cores, stored pieces, sweeps and Dask; peak memory; and start-up.

A ratio of 0.91 is a cost of 10% more. Peak memory is the whole process's, beside a limit of
1,000 MB. The commands are `socialbandit compare` with its defaults; the least process imports
Numba and Gymnasium, and compiles an empty function.
"""

import os
import subprocess
import sys
import tempfile
import time

import numpy as np

from benchmarks.timing import Figure, best_seconds, markdown, one_core
from benchmarks.yardsticks.workload import qualities
from socialbandit import Experiment, Sweep, compare, policies, problems

PROBLEM = problems.Bernoulli(qualities(10))
FOUR = [policies.SocialGroup(), policies.StochasticMWU(), policies.UCB1(), policies.Thompson()]
LEAST = "import gymnasium, numba; numba.njit(lambda: 0)()"
PEAK = """
import re
from socialbandit import compare, problems
from socialbandit.policies import *
compare(problems.Bernoulli([0.8, 0.5, 0.5]), {policies}, horizon={horizon}, runs={runs})
print(int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1000)
"""


def seconds(work) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def two_workers() -> Figure:
    one, two = (
        best_seconds(lambda n=n: compare(PROBLEM, FOUR, 2000, 1024, workers=n), 5) for n in (1, 2)
    )
    return Figure("two workers", two * 1e3, "one", one * 1e3, "ms")


def stored_pieces() -> Figure:
    pilot = best_seconds(Experiment(PROBLEM, FOUR, 10_000, 2048).run, 1)
    minute = Experiment(PROBLEM, FOUR, 10_000, int(2048 * 60 / pilot))
    with tempfile.TemporaryDirectory() as folder:
        stored = seconds(lambda: minute.run(folder))
    return Figure("storing pieces", stored, "in memory", seconds(minute.run), "s")


def sweep() -> Figure:
    swept = Experiment(
        PROBLEM, Sweep(policies.StochasticMWU, beta=np.linspace(0.51, 0.9, 500)), 2000, 256
    )
    single = Experiment(PROBLEM, policies.StochasticMWU(), 2000, 500 * 256)
    with one_core():
        return Figure(
            "500 settings",
            best_seconds(swept.run),
            "500 times the runs",
            best_seconds(single.run),
            "s",
        )


def dask() -> Figure:
    from distributed import Client, LocalCluster

    def timed(workers: int) -> float:
        loopback = {
            "host": "127.0.0.1",
            "dashboard_address": "127.0.0.1:0",
            "worker_dashboard_address": "127.0.0.1:0",
        }
        with (
            LocalCluster(n_workers=workers, threads_per_worker=1, **loopback) as cluster,
            Client(cluster) as client,
        ):
            return best_seconds(
                lambda: compare(
                    PROBLEM, FOUR, 10_000, 4096, executor=client.get_executor(pure=False)
                ),
                1,
            )

    return Figure("two Dask workers", timed(2), "one", timed(1), "s")


def peak_memory(what: str, entrants: str, horizon: int, runs: int) -> Figure:
    script = PEAK.format(policies=entrants, horizon=horizon, runs=runs)
    return Figure(
        what, float(subprocess.check_output([sys.executable, "-c", script])), "limit", 1000, "MB"
    )


def start_up() -> list[Figure]:
    def process(*arguments: str) -> float:
        command = [sys.executable, *arguments]
        return seconds(lambda: subprocess.run(command, env=own, capture_output=True, check=True))

    with tempfile.TemporaryDirectory() as cache:
        own = os.environ | {"NUMBA_CACHE_DIR": cache}
        least = min(process("-c", LEAST) for _ in range(3))
        first, *later = (process("-m", "socialbandit", "compare") for _ in range(4))
    return [
        Figure("the first command, which compiles", first, "the least process", least, "s"),
        Figure("a later command", min(later), "the least process", least, "s"),
    ]


def figures() -> list[Figure]:
    compare(PROBLEM, FOUR, 10, 1)  # or the peak of one run would be the compiler's
    four = "[SocialGroup(), StochasticMWU(), UCB1(), Thompson()]"
    return [
        two_workers(),
        stored_pieces(),
        sweep(),
        dask(),
        peak_memory("10⁶ runs of four policies", four, 100, 10**6),
        peak_memory("one run of 10³ rounds", "[StochasticMWU()]", 10**3, 1),
        peak_memory("one run of 10⁹ rounds", "[StochasticMWU()]", 10**9, 1),
        *start_up(),
    ]


if __name__ == "__main__":
    print(markdown(figures()))
