import numpy as np
import pytest
from scipy import special

from socialbandit.engine import Batch, Runs, exp, log, log1p, stirling_error
from socialbandit.engine.elementary import (
    ROUGH_EXP_ERROR,
    crude_exp,
    exp_from_above,
    sine_and_cosine,
)


class Functions(Batch):
    def __init__(self, x):
        super().__init__(Runs.of(len(x)))
        self.tolerates_nan = 1  # each function is also given what is outside its domain
        self.x, self.y = self.runs.cell(), self.runs.table(8)
        self.x.write(x)

    def evaluate(self):
        self.y[0], self.y[1], self.y[2] = exp(self.x), log(self.x), log1p(self.x)
        self.y[3], self.y[4] = sine_and_cosine(self.x)
        self.y[5], self.y[6] = stirling_error(self.x), exp_from_above(self.x)
        self.y[7] = crude_exp(self.x)


def evaluate(row, x):
    batch = Functions(x)
    batch.call("evaluate")
    return batch.y.read()[:, row]


@pytest.mark.parametrize(
    "row, reference, x",
    [
        (0, np.exp, np.linspace(-708, 709, 20001)),
        (1, np.log, np.r_[np.geomspace(1e-300, 1e300, 9001), np.linspace(0.5, 2, 9001)]),
        (2, np.log1p, np.r_[-np.geomspace(1e-30, 0.999, 5001), np.geomspace(1e-30, 1e9, 5001)]),
        (3, np.sin, np.linspace(-np.pi / 2, np.pi / 2, 5001)),
        (4, np.cos, np.linspace(-1.4, 1.4, 5001)),
    ],
)
def test_accurate_to_rounding(row, reference, x):
    np.testing.assert_allclose(evaluate(row, x), reference(x), rtol=2e-15)


def test_exp_underflows_to_zero():
    assert evaluate(0, [-710, -1e300, -np.inf]).tolist() == [0, 0, 0]


def test_stirling_error_completes_the_log_gamma_function():
    z = np.arange(1.0, 200)
    stirling = (z - 0.5) * np.log(z) - z + np.log(2 * np.pi) / 2
    np.testing.assert_allclose(stirling + evaluate(5, z), special.gammaln(z), atol=1e-12)


@pytest.mark.parametrize("row, error", [(6, ROUGH_EXP_ERROR), (7, 0.07)])
def test_a_screening_exponential_errs_upwards_and_slightly(row, error):
    x = np.linspace(-690, 690, 200_001)
    ratio = evaluate(row, x) / np.exp(x)
    assert 1 <= ratio.min() <= ratio.max() <= 1 + error
