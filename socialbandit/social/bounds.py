"""The paper's bounds. Each says whether its conditions hold, and whether it says anything.

Regret here is the average a round. `gap` is the most by which two qualities differ: no policy's
regret can exceed it, so a bound at or above it says nothing.

>>> infinite_regret(beta=0.55, mu=0.005, options=10, horizon=1000)
Theorem 4.3: regret <= 0.602
>>> infinite_regret(beta=0.6, mu=0.05, options=10, horizon=1000)
Theorem 4.3: regret <= 1.216 (does not apply: needs 6 mu <= delta^2)
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from socialbandit import checks
from socialbandit.display import number
from socialbandit.policies import StochasticMWU


@dataclass(frozen=True, repr=False)
class Guarantee:
    source: str
    claim: str
    """What is bounded, ending in "<=" or ">="."""
    value: float
    conditions: Mapping[str, bool]
    trivial: float
    """The value that would be true of any policy."""

    @property
    def applies(self) -> bool:
        """Whether all of its conditions hold."""
        return all(self.conditions.values())

    @property
    def informative(self) -> bool:
        """Whether it applies, and rules anything out."""
        return self.applies and self.excludes(self.trivial)

    @property
    def caveat(self) -> str:
        if unmet := [name for name, holds in self.conditions.items() if not holds]:
            return f"does not apply: needs {', '.join(unmet)}"
        return "" if self.informative else "says nothing"

    def excludes(self, measured: float) -> bool:
        """Whether this value is on the wrong side of the bound."""
        return measured > self.value if self.claim.endswith("<=") else measured < self.value

    def __repr__(self) -> str:
        caveat = f" ({self.caveat})" if self.caveat else ""
        return f"{self.source}: {self.claim} {number(self.value)}{caveat}"


class _Case:
    def __init__(self, beta: float, mu: float, alpha: float | None, options: int, horizon: int):
        rule = StochasticMWU(beta, mu, alpha)
        self.options = checks.whole("options", options)
        self.horizon = checks.whole("horizon", horizon)
        self.delta, self.mu, self.alpha = rule.delta, rule.mu, float(rule.if_bad)
        self.conditions = rule.conditions
        self.of_groups = {
            "alpha = 1 - beta": math.isclose(self.alpha, 1 - beta),
            "mu > 0": self.mu > 0,
        }

    def is_long(self, log_rarity: float) -> bool:
        return self.horizon * self.delta**2 >= log_rarity

    def from_uniform(self) -> dict[str, bool]:
        return self.conditions | {"T >= ln m / delta^2": self.is_long(math.log(self.options))}


def infinite_regret(
    beta: float, mu: float, options: int, horizon: int, alpha: float | None = None, gap: float = 1.0
) -> Guarantee:
    """Theorem 4.3: the infinite population's regret is at most `3 delta`."""
    case = _Case(beta, mu, alpha, options, horizon)
    return _regret("Theorem 4.3", 3 * case.delta, case.from_uniform(), gap)


def infinite_regret_at_any_horizon(
    beta: float, mu: float, options: int, horizon: int, alpha: float | None = None, gap: float = 1.0
) -> Guarantee:
    """The proof of Theorem 4.3: at most `ln m / (delta T) + delta + 6 mu / delta`."""
    case = _Case(beta, mu, alpha, options, horizon)
    value = (
        (math.log(options) / horizon + 6 * mu) / case.delta + case.delta if case.delta else math.inf
    )
    return _regret("Theorem 4.3's proof", value, case.conditions, gap)


def best_share(
    beta: float, mu: float, options: int, horizon: int, lead: float, alpha: float | None = None
) -> Guarantee:
    """Theorem 4.3: the best option, `lead` above the next, has a share of `1 - 3 delta / lead`."""
    case, lead = _Case(beta, mu, alpha, options, horizon), checks.probability("lead", lead)
    value = 1 - 3 * case.delta / lead if lead else -math.inf
    conditions = case.from_uniform() | {"one best option": lead > 0}
    return Guarantee("Theorem 4.3", "best share >=", value, conditions, 0.0)


def regret_from_start(
    beta: float,
    mu: float,
    start: Sequence[float],
    horizon: int,
    alpha: float | None = None,
    gap: float = 1.0,
) -> Guarantee:
    """Theorem 4.6: `3 delta` again, from a start whose least share is `zeta`."""
    zeta = min(checks.distribution("start", start))
    case = _Case(beta, mu, alpha, len(start), horizon)
    is_long = zeta > 0 and case.is_long(-math.log(zeta))
    conditions = case.conditions | {"T >= ln(1/zeta) / delta^2": is_long}
    return _regret("Theorem 4.6", 3 * case.delta, conditions, gap)


def closeness(
    beta: float, mu: float, options: int, rounds: int, size: int, alpha: float | None = None
) -> Guarantee:
    """Lemma 4.5: after `rounds`, `P_j / Q_j` is within a factor `1 + 5^t delta''` of 1.

    That fails with probability at most `6 t m / N^10`.
    """
    case, size = _Case(beta, mu, alpha, options, rounds), checks.whole("size", size, 2)
    rarest = case.alpha * case.mu
    step = math.sqrt(60 * options * math.log(size) * (1 / size) / rarest) if rarest else math.inf
    drift = math.exp(min(rounds * math.log(5) + math.log(step), 700)) if step else 0.0
    conditions = case.of_groups | {
        "delta'' <= 1/40": step <= 1 / 40,
        "5^t delta'' <= 1": drift <= 1,
    }
    return Guarantee("Lemma 4.5", "max(P/Q, Q/P) - 1 <=", drift, conditions, math.inf)


def group_regret(
    beta: float,
    mu: float,
    options: int,
    horizon: int,
    size: int,
    alpha: float | None = None,
    gap: float = 1.0,
) -> Guarantee:
    """Theorem 4.4: a large enough group's regret is at most `6 delta`. `size` has no limit."""
    case = _Case(beta, mu, alpha, options, horizon)
    digits, needed = math.log10(checks.whole("size", size)), log10_size_needed(beta, mu, options)
    conditions = case.from_uniform() | case.of_groups
    conditions[f"N >= 10^{needed:.0f}"] = digits >= needed
    conditions["T <= N^10 / (m delta)"] = (
        math.log10(horizon * options * case.delta or 1) <= 10 * digits
    )
    return _regret("Theorem 4.4", 6 * case.delta, conditions, gap)


def log10_size_needed(beta: float, mu: float, options: int, as_in_proof: bool = False) -> float:
    """`log10` of the least `N` for Theorem 4.4; infinite if there is none.

    The theorem prints `N / ln N >= (c / zeta)^(2 ln 5 / delta^2) / delta''^2`, in which `N`
    cancels. Its proof needs `delta^2` as the divisor, and that is used here. The proof also
    leaves `c` outside the power: `as_in_proof` gives that smaller size.
    """
    case = _Case(beta, mu, None if beta >= 0.5 else 0, options, 1)
    if beta <= 0.5 or not case.alpha * mu:
        return math.inf
    scale = math.log(options) - math.log(case.alpha * mu)
    c, rarity, power = math.log(240) + scale, math.log(4) + scale, 2 * math.log(5) / case.delta**2
    log_ratio = (c if as_in_proof else c * power) + rarity * power - 2 * math.log(case.delta)
    log_size = log_ratio = max(log_ratio, 1.0)
    for _ in range(20):
        log_size = log_ratio + math.log(log_size)
    return log_size / math.log(10)


def _regret(source: str, value: float, conditions: Mapping[str, bool], gap: float) -> Guarantee:
    return Guarantee(source, "regret <=", value, conditions, checks.probability("gap", gap))
