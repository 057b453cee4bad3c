"""What rules often do with a whole table, for each run."""

from socialbandit.engine._jit.pipelines import compiled
from socialbandit.engine.elementary import exp
from socialbandit.engine.lanes import Lanes
from socialbandit.engine.primitives import fma, in_any_run, running_maximum, running_sum, where
from socialbandit.engine.storage import Table

BLOCK = 64


@compiled
def fill(table: Table, value: Lanes) -> None:
    for j in range(len(table)):
        table[j] = value


@compiled
def copy(source: Table, target: Table) -> None:
    for j in range(len(source)):
        target[j] = source[j]


@compiled
def total(table: Table) -> Lanes:
    result = table[0]
    for j in range(1, len(table)):
        result += table[j]
    return result


@compiled
def dot(left: Table, right: Table) -> Lanes:
    result = left[0] * right[0]
    for j in range(1, len(left)):
        result = fma(left[j], right[j], result)
    return result


@compiled
def largest(table: Table) -> Lanes:
    result = table[0]
    for j in range(1, len(table)):
        result = running_maximum(result, table[j])
    return result


@compiled
def smallest(table: Table) -> Lanes:
    negated = -table[0]
    for j in range(1, len(table)):
        negated = running_maximum(negated, -table[j])
    return -negated


@compiled
def count(table: Table, value: Lanes) -> Lanes:
    """How many rows hold this value."""
    result = 0.0
    for j in range(len(table)):
        result = running_sum(result, where(table[j] == value, 1, 0))
    return result


@compiled
def normalise(weights: Table, mass: Lanes) -> None:
    """Divide the weights by their sum, `mass`. Where that is 0, they become uniform."""
    is_empty = mass < 1e-300
    scale, share = where(is_empty, 0, 1 / mass), where(is_empty, 1 / len(weights), 0)
    for j in range(len(weights)):
        weights[j] = fma(weights[j], scale, share)


@compiled
def softmax(scores: Table, rate: Lanes, probabilities: Table) -> Lanes:
    """Set `probabilities` in proportion to `exp(rate * (score - best score))`; give that sum."""
    best, mass = largest(scores), 0.0
    for j in range(len(scores)):
        exponent = rate * (scores[j] - best)
        # Dropping what is negligible keeps later products clear of slow subnormal numbers.
        probabilities[j] = where(exponent > -400, exp(exponent), 0)
        mass += probabilities[j]
    normalise(probabilities, mass)
    return mass


@compiled
def argmax(table: Table, u: Lanes) -> Lanes:
    """The row with the largest value. The uniform `u` picks one of several that tie."""
    best, offset = largest(table), 2 * len(table)
    marks, last = 0.0, float(offset)
    for j in range(len(table)):  # with at most two that tie, their sum and the last tell both
        mark = where(table[j] == best, offset + j, 0)
        marks, last = running_sum(marks, mark), running_maximum(last, mark)
    if not in_any_run(marks >= 3 * offset):
        return where((marks > last) & (u < 0.5), marks - last, last) - offset
    return _among_ties(table, best, u * count(table, best))


@compiled
def _among_ties(table: Table, best: Lanes, to_pass: Lanes) -> Lanes:
    """The first row by which more than `to_pass` have held the best value."""
    row = 0 * to_pass
    for start in range(0, len(table) - 1, BLOCK):
        stop, ties = min(start + BLOCK, len(table) - 1), 0.0
        for j in range(start, stop):  # counting is quicker than searching
            ties = running_sum(ties, where(table[j] == best, 1, 0))
        if in_any_run((to_pass >= 0) & (to_pass < ties)):
            for j in range(start, stop):
                to_pass -= where(table[j] == best, 1, 0)
                row += where(to_pass >= 0, 1, 0)
        else:
            to_pass -= ties
            row += where(to_pass >= 0, stop - start, 0)
    return row


@compiled
def sample(weights: Table, target: Lanes) -> Lanes:
    """The row whose weight covers `target`, a uniform times the weights' sum."""
    row = 0 * target
    for j in range(len(weights)):
        row = where((target >= 0) & (weights[j] > 0), j, row)
        target -= weights[j]
    return row


@compiled
def accumulate(weights: Table, sums: Table) -> Lanes:
    """Write the running sums of the weights, and give the last."""
    result = 0.0
    for j in range(len(weights)):
        sums[j] = result = result + weights[j]
    return result


@compiled
def locate(sums: Table, u: Lanes) -> Lanes:
    """`sample`, from running sums that are kept between draws, and a uniform `u`."""
    target, row = u * sums[len(sums) - 1], 0.0
    for j in range(len(sums) - 1):
        row = running_sum(row, where(sums[j] <= target, 1, 0))
    return row
