"""A whole call, and how its time and memory grow with ten times the runs, rounds or options.

A small job is one run of 100 rounds, and the usual one 256 runs of 1,000, both with 10 options. The
policy is UCB1 unless another is named. Each cell of growth gives the factor of the time, then of
the memory, which is the peak of what Python and NumPy allocate.
"""

import tempfile
import tracemalloc
from collections.abc import Callable
from functools import partial

import gymnasium
import numpy as np
from scipy import stats

from benchmarks.timing import best_seconds, one_core, short
from socialbandit import compare, envs, identify, policies, problems, trace, traces

SMALL, USUAL = (1, 100, 10), np.array([256, 1000, 10])
LOGISTIC = partial(problems.Linear, logistic=True)
Job = Callable[[int, int, int], Callable[[], object]]


def coins(options: int) -> problems.Problem:
    return problems.Bernoulli(np.linspace(0.1, 0.9, options))


def compared(problem=coins, policy=policies.UCB1(), **settings) -> Job:  # noqa: B008
    return lambda runs, rounds, options: partial(
        compare, problem(options), [policy], rounds, runs, progress=False, **settings
    )


def laws(law) -> Job:
    return compared(
        lambda options: problems.Stochastic([law(loc=j) for j in range(options)]),
        policies.EpsilonGreedy(),
    )


def custom(options: int) -> problems.Problem:
    return problems.Custom(lambda t, runs, rng: rng.random((runs, options)), (0, 1))


def labelled(runs: int, rounds: int, options: int):
    random = np.random.default_rng(0)
    table = problems.Classification(random.random((rounds, 10)), np.arange(rounds) % options)
    return compared(lambda _: table, policies.LinUCB())(runs, rounds, options)


def identified(policy) -> Job:
    return lambda runs, rounds, options: partial(
        identify, coins(options), [policy], budget=rounds, runs=runs, progress=False
    )


def traced(runs: int, rounds: int, options: int):
    return partial(trace, coins(options), policies.UCB1(), rounds, runs, progress=False)


def streamed(runs: int, rounds: int, options: int):
    def write() -> None:
        with tempfile.TemporaryDirectory() as folder:
            parts = traces.stream(coins(options), policies.UCB1(), rounds, runs, progress=False)
            parts.to_parquet(f"{folder}/trace.parquet")

    return write


def network(runs: int, rounds: int, options: int):
    env = gymnasium.make("socialbandit/Redrawn-v0", options=options, horizon=rounds)
    policy = envs.NetworkPolicy(lambda seen: seen[:, options:-1], env, gives="logits")
    return compared(problems.Redrawn, policy)(runs, rounds, options)


JOBS: dict[str, Job] = {
    "`compare`": compared(),
    "`detail`": compared(detail=True),
    "`delay`": compared(delay=20),
    "A random `delay`": compared(delay=stats.geom(0.05)),
    "`batch`": compared(batch=100),
    "`Sleeping`": compared(lambda options: problems.Sleeping(coins(options), 0.7)),
    "`turnover`": compared(partial(problems.Redrawn, turnover=0.01)),
    "`Shuffled`": compared(lambda options: problems.Shuffled(coins(options))),
    "Exponential rewards, epsilon-greedy": laws(stats.expon),
    "Lognormal rewards, epsilon-greedy": laws(partial(stats.lognorm, 1)),
    "`Custom`": compared(custom),
    "`Linear`, LinUCB": compared(problems.Linear, policies.LinUCB()),
    "Logistic `Linear`, its UCB": compared(LOGISTIC, policies.LogisticUCB()),
    "Logistic `Linear`, EXP4": compared(LOGISTIC, policies.EXP4()),
    "`Classification`, LinUCB": labelled,
    "`identify`, sequential halving": identified(policies.SequentialHalving()),
    "`identify`, top-two Thompson": identified(policies.TopTwoThompson()),
    "`trace`": traced,
    "`stream` to Parquet": streamed,
    "`NetworkPolicy`": network,
}


def cost(work: Callable[[], object]) -> np.ndarray:
    """In ms and MB."""
    seconds = best_seconds(work, 1)
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return np.array([seconds * 1e3, peak / 1e6])


def row(name: str, job: Job) -> str:
    small, usual = cost(job(*SMALL)), cost(job(*USUAL.tolist()))
    grown = [cost(job(*size.tolist())) / usual for size in USUAL * (1 + 9 * np.eye(3, dtype=int))]
    factors = " | ".join(f"{time:.1f}, {memory:.1f}" for time, memory in grown)
    return f"| {name} | {short(small[0])} | {short(usual[0])} | {short(usual[1])} | {factors} |"


if __name__ == "__main__":
    print("| | Small, ms | Usual, ms | Usual, MB | 10 × runs | 10 × rounds | 10 × options |")
    print("|---" + "|--:" * 6 + "|")
    with one_core():
        for each in JOBS.items():
            print(row(*each), flush=True)
