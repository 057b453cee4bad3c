"""The matrices of ridge regression, with vectors along the features of one run.

Each run needs only a few of its matrices in a round, and not those that its neighbours need. So
here a lane is a column, and the runs of a group take turns. The shape alone fixes the order of
every sum.
"""

import numpy as np

from socialbandit.engine import UNCOMPILED, Batch, Fixed, Flat, Runs, Table, fma, sum_over_runs

MOST_COLUMNS_IN_A_BLOCK = 1 if UNCOMPILED else 128
LEAST_FEATURES_TO_SKIP_ZEROS = 33  # with fewer, a row costs less than a wrong guess at a branch


def _blocks(features: int) -> tuple[int, int]:
    """How many blocks of columns there are, and how wide each is: a whole number of registers."""
    blocks = -(-features // MOST_COLUMNS_IN_A_BLOCK)
    register = 1 if UNCOMPILED else 4 if features <= 4 else 8
    return blocks, -(-features // (blocks * register)) * register


def footprint(models: int, options: int, features: int) -> int:
    blocks, columns = _blocks(features)
    return (models * features + options) * blocks * columns


class Covariances(Batch):
    """For each model, a square root `S` of `inverse(A) = S S'`, by Potter's update.

    A variance `|S' x|**2` is never negative, and `S` loses half the digits that `inverse(A)` would
    (Bierman, "Factorization methods for discrete sequential estimation", 1977). There is a model
    for each option, or one that is `shared`, in which case each option has its own `x`.

    Each method is told what to do through tables, and answers through others.
    """

    def __init__(
        self, context: Table, options: int, features: int, shared: bool, ridge: float
    ) -> None:
        super().__init__(runs := context.runs)
        self.options, self.features, self.width = options, Fixed(features), Fixed(runs.width)
        self.models, self.start = 1 if shared else options, ridge**-0.5
        self.blocks, self.columns = map(Fixed, _blocks(features))
        self.context_stride, self.model_stride = map(Fixed, (features, 0) if shared else (0, 1))
        by_column = Runs(runs.groups * self.columns, self.columns)
        self.roots = by_column.table(runs.width * self.models * self.blocks * features)
        self.projections = by_column.table(runs.width * options * self.blocks)
        self.option, self.rate = runs.cell(), runs.cell()
        self.wanted, self.variances = runs.table(options), runs.table(options)
        self.gain = runs.table(features)
        self.queue = Flat(runs.table(options, dtype=np.int32))
        self.each_root, self.each_projection = Flat(self.roots), Flat(self.projections)
        self.each_option, self.each_rate = Flat(self.option), Flat(self.rate)
        self.each_wanted, self.each_variance = Flat(self.wanted), Flat(self.variances)
        self.each_feature, self.each_gain = Flat(context), Flat(self.gain)

    def first_row(self, run: int, option: int) -> int:
        return (run * self.models + option * self.model_stride) * self.blocks * self.features

    def clear(self, model: int) -> None:
        """Where `wanted`, put this model back to its prior."""
        for run in range(self.width):
            if self.each_wanted[model * self.width + run] > 0:
                first = self.first_row(run, model)
                for row in range(first, first + self.blocks * self.features):
                    self.roots[row] = 0
                for i in range(self.features):
                    row = first + i // self.columns * self.features + i
                    self.each_root[row * self.columns + i % self.columns] = self.start

    def project(self, run: int, option: int) -> None:
        """Keep `S' x`, and write its squared length in `variances`."""
        place, row = option * self.width + run, self.first_row(run, option)
        first, squares = option * self.context_stride * self.width + run, 0.0
        for block in range(self.blocks):
            projection = 0.0
            for i in range(self.features):
                x = self.each_feature[first + i * self.width]
                if self.features < LEAST_FEATURES_TO_SKIP_ZEROS or x != 0:
                    projection = fma(x, self.roots[row + i], projection)
            self.projections[place * self.blocks + block] = projection
            squares = fma(projection, projection, squares)
            row += self.features
        self.each_variance[place] = sum_over_runs(squares)

    def project_option(self) -> None:
        for run in range(self.width):
            self.project(run, int(self.each_option[run]))

    def project_wanted(self) -> None:
        waiting = 0
        for place in range(self.options * self.width):  # a branch here would be a coin toss
            self.queue[waiting] = place
            waiting += int(self.each_wanted[place])
        for k in range(waiting):
            place = int(self.queue[k])
            self.project(place % self.width, place // self.width)

    def times_projection(self, row: int, first: int) -> float:
        """A row of `S`, times the projection that starts at `first`."""
        products = self.roots[row] * self.projections[first]
        for block in range(1, self.blocks):
            root = self.roots[row + block * self.features]
            products = fma(root, self.projections[first + block], products)
        return sum_over_runs(products)

    def shrink(self) -> None:
        """Write `inverse(A) x` in `gain`, and take `rate * gain x' S` from the `option`'s `S`."""
        for run in range(self.width):
            option, rate = int(self.each_option[run]), self.each_rate[run]
            first, top = (option * self.width + run) * self.blocks, self.first_row(run, option)
            for i in range(self.features):
                gain = self.times_projection(top + i, first)
                for block in range(self.blocks):
                    row = top + block * self.features + i
                    projection = self.projections[first + block]
                    self.roots[row] = fma(-rate * gain, projection, self.roots[row])
                self.each_gain[i * self.width + run] = gain

    def correlate(self) -> None:
        """Replace `gain` by the first model's `S` times it."""
        for run in range(self.width):
            first, top = run * self.blocks, self.first_row(run, 0)
            for i in range(self.features):
                self.each_projection[first * self.columns + i] = self.each_gain[
                    i * self.width + run
                ]
            for i in range(self.features):
                self.each_gain[i * self.width + run] = self.times_projection(top + i, first)
