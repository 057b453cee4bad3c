import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from socialbandit.engine import Batch, Runs, argmax

RUNS = 19


class Search(Batch):
    def __init__(self, values, u, width):
        super().__init__(runs := Runs.of(RUNS) if width is None else Runs(RUNS, width))
        self.values, self.u, self.row = runs.table(values.shape[1]), runs.cell(), runs.cell()
        self.values.write(values)
        self.u.write(u)

    def find(self):
        self.row = argmax(self.values, self.u)


@pytest.mark.parametrize("width", [None, 1], ids=["lanes", "one lane"])
@given(
    rows=st.sampled_from([1, 2, 3, 64, 65, 66, 200]),
    ties=st.sampled_from([1, 2, 3, 70, 1000]),
    best=st.sampled_from([-np.inf, 0.0, 1e300, np.inf]),
    seed=st.integers(0, 2**32),
)
def test_argmax_gives_each_tie_an_equal_share_of_the_uniform(width, rows, ties, best, seed):
    random = np.random.default_rng(seed)
    values, u = np.minimum(-random.random((RUNS, rows)), best), random.random(RUNS)
    np.put_along_axis(values, random.integers(rows, size=(RUNS, ties)), best, axis=1)
    search = Search(values, u, width)
    search.call("find")
    tied = [np.flatnonzero(row == best) for row in values]
    expected = [each[int(share * len(each))] for each, share in zip(tied, u, strict=True)]
    assert search.row.read().ravel().tolist() == expected
