from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from socialbandit.engine import (
    Batch,
    Purpose,
    Runs,
    Stream,
    beta,
    binomial,
    gamma_pair,
    normal_pair,
    run_key,
    word,
)
from socialbandit.engine.binomial import log_mass_ratio
from socialbandit.engine.streams import word_limits

RUNS, ROWS = 1024, 1000
UNLIKELY = 1e-4


class Draws(Batch):
    def __init__(self, a, b, runs):
        super().__init__(runs)
        keys = run_key(np.array([7], np.uint64), np.arange(runs.count, dtype=np.uint64))
        self.random = Stream(runs, Purpose.POLICY, keys)
        self.a, self.b, self.out = runs.cell(), runs.cell(), runs.table(ROWS)
        self.a.write(np.resize(a, runs.count))
        self.b.write(np.resize(b, runs.count))

    def binomials(self):
        for row in range(len(self.out)):
            self.out[row] = binomial(self.random.split(), self.a, self.b)

    def betas(self):
        for row in range(len(self.out)):
            self.out[row] = beta(self.random.split(), self.a, self.b)

    def gammas(self):
        for row in range(0, len(self.out), 2):
            pair = gamma_pair(self.random.split(), self.a, self.b, self.a > 0)
            self.out[row], self.out[row + 1] = pair

    def normals(self):
        for row in range(0, len(self.out), 2):
            self.out[row], self.out[row + 1] = normal_pair(self.random.split(), 0)

    def mass_ratios(self):
        mode = self.a * self.b
        for row in range(len(self.out)):
            self.out[row] = log_mass_ratio(0 * mode + row, mode, self.a, self.b)


def draw(method, a=0, b=0, runs=Runs.of(RUNS)):  # noqa: B008
    batch = Draws(a, b, runs)
    batch.call(method)
    return batch.out.read()


def assert_law(sample, law):
    """A chi-squared test on cells that reach far into both tails."""
    tail = np.geomspace(2e-5, 0.01, 8)
    edges = np.unique(law.ppf(np.r_[tail, np.linspace(0.02, 0.98, 60), 1 - tail]))
    expected = np.diff(np.r_[0, law.cdf(edges), 1]) * sample.size
    observed = np.bincount(np.searchsorted(edges, sample.ravel()), minlength=len(expected))
    assert observed[expected == 0].sum() == 0
    kept = expected > 0
    assert stats.chisquare(observed[kept], expected[kept]).pvalue > UNLIKELY


class Words(Batch):
    def __init__(self, key):
        super().__init__(Runs(1, 1))
        self.key, self.out = self.runs.cell(key, np.uint64), self.runs.table(5, 0, np.uint64)

    def fill(self):
        for index in range(5):
            self.out[index] = word(self.key, index)


def test_the_generator_gives_splitmix64s_published_answers():
    published = [
        6457827717110365317,
        3203168211198807973,
        9817491932198370423,
        4593380528125082431,
        16408922859458223821,
    ]
    words = Words(1234567)
    words.method("fill")()
    assert words.out.read()[0].tolist() == published
    assert word(np.uint64([1234567]), np.arange(5, dtype=np.uint64)).tolist() == published


@given(st.floats(2**-52, 1, exclude_max=True))
def test_a_words_limit_is_where_its_uniform_reaches_the_chance(chance):
    limit = int(word_limits([chance])[0])
    last, first = (Fraction(2 * (each >> 12) + 1, 2**53) for each in (limit - 1, limit))
    assert last < chance <= first


def test_the_limits_of_the_impossible_and_the_certain():
    assert word_limits([0, 1]).tolist() == [0, 2**64 - 1]


@pytest.mark.parametrize(
    "n, p",
    [
        (1, 0.5), (5, 0.999), (100, 0.003), (128, 0.5), (129, 0.5), (140, 0.53), (1000, 0.066),
        (10**4, 0.3), (10**6, 5e-4), (10**6, 0.9), (10**12, 3e-12), (10**12, 7e-11), (10**12, 0.4),
        (1023, 0.004), (1024, 0.004), (1025, 0.06),
    ],
)  # fmt: skip
def test_binomial_has_its_exact_law(n, p):
    assert_law(draw("binomials", n, p), stats.binom(n, p))


@pytest.mark.parametrize("n, p, only", [(0, 0.3, 0), (9, 0, 0), (9, 1, 9), (10**12, 1, 10**12)])
def test_binomial_edges(n, p, only):
    assert (draw("binomials", n, p) == only).all()


def test_a_binomial_draw_does_not_depend_on_its_neighbours():
    n, p = [3, 100, 10**4, 10**12, 0], [0.5, 0.2, 0.001, 0.9, 0.4, 1]
    assert (draw("binomials", n, p, Runs.of(30)) == draw("binomials", n, p, Runs(30, 1))).all()


@pytest.mark.parametrize("n, p", [(2000, 0.25), (2.0**40, 2.0**-33)])
def test_the_full_rejection_test_is_accurate(n, p):
    k = np.arange(1, ROWS)
    steps = np.r_[0, np.cumsum(np.log((n + 1 - k) * p / (k * (1 - p))))]
    np.testing.assert_allclose(draw("mass_ratios", n, p)[0], steps - steps[int(n * p)], atol=1e-9)


@pytest.mark.parametrize("shape", [1, 1.5, 7, 1e6])
def test_gamma_has_its_exact_law(shape):
    assert_law(draw("gammas", shape, shape), stats.gamma(shape))


@pytest.mark.parametrize("a, b", [(1, 1), (0.5, 0.5), (0.2, 3), (40, 2)])
def test_beta_has_its_exact_law(a, b):
    assert_law(draw("betas", a, b), stats.beta(a, b))


def test_normals_are_normal_and_independent():
    sample = draw("normals")
    assert_law(sample, stats.norm())
    assert_law(sample[:, ::2] ** 2 + sample[:, 1::2] ** 2, stats.chi2(2))
    assert_law(sample[::2] + sample[1::2], stats.norm(0, np.sqrt(2)))
