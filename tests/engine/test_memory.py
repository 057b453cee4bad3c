import gc
import itertools
import weakref

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from socialbandit.engine import Batch, Block, Program, Runs
from socialbandit.engine.memory import zeros


@given(st.lists(st.integers(1, 1500), max_size=40))
def test_tables_start_on_a_cache_line_and_share_no_memory(sizes):
    made = [zeros((1, size, 1), np.dtype(np.float64)) for size in sizes]
    assert all(array.ctypes.data == address and address % 64 == 0 for array, address in made)
    assert not any(np.shares_memory(a, b) for (a, _), (b, _) in itertools.combinations(made, 2))


class Counter(Batch):
    def __init__(self):
        super().__init__(Runs(1, 1))
        self.count = self.runs.cell()

    def add(self):
        self.count += 1


def test_a_programs_step_keeps_its_state_alive():
    counter = Counter()
    once, reference = Program([Block([(counter, "add")])]).once, weakref.ref(counter)
    del counter
    gc.collect()
    assert reference() is not None
    once()
    assert reference().count.read().item() == 1
