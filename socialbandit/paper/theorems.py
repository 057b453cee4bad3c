"""The paper's theorems and its lemma: what is measured, beside what is proven."""

import math
from typing import Any

import numpy as np

from socialbandit.display import line_style, number
from socialbandit.paper.study import Lab, Study, line, slope, tally, verdict
from socialbandit.policies import SocialGroup, StochasticMWU
from socialbandit.problems import Bernoulli
from socialbandit.results.statistics import Estimate
from socialbandit.social import bounds, popularity

OPTIONS, GAP = 10, 0.8
# A wide gap, so that a bound has room to say something.
PROBLEM = Bernoulli([0.9] + [0.9 - GAP] * (OPTIONS - 1))
SETTING = f"{OPTIONS} options, qualities 0.9 and 0.1, mu = delta^2/6"


def most_exploring(beta: float) -> StochasticMWU:
    """With `mu = delta**2 / 6`, the most that the theorems allow."""
    return StochasticMWU(beta, StochasticMWU(beta).delta ** 2 / 6)


def shortest_horizon(rule: StochasticMWU, rarest: float = 1 / OPTIONS) -> int:
    return math.ceil(-math.log(rarest) / rule.delta**2)


def infinite_population(lab: Lab) -> Study:
    rows = []
    for beta in (0.51, 0.52, 0.54, 0.56, 0.6, 0.7):
        rule = most_exploring(beta)
        horizon = shortest_horizon(rule)
        result = lab.play(PROBLEM, {"": rule}, horizon, 2048)
        regret, share = Estimate.of(result.regret("") / horizon), Estimate.of(result.best_share(""))
        bound = bounds.infinite_regret(beta, rule.mu, OPTIONS, horizon, gap=GAP)
        least = bounds.best_share(beta, rule.mu, OPTIONS, horizon, GAP)
        rows.append(
            {"beta": beta, "T": horizon, "regret": regret, "3 delta": bound.value}
            | {"verdict": verdict(bound, regret), "on best": share, "at least": least.value}
            | {"its verdict": verdict(least, share)}
        )

    def draw(figure: Any) -> None:
        left, right = figure.subplots(1, 2)
        _against(left, rows, "beta", "regret", "3 delta", "Theorem 4.3: regret a round")
        _against(right, rows, "beta", "on best", "at least", "The best option's share")
        left.axhline(GAP, color="grey", lw=1, label="always the worst option")
        left.set(ylim=(0, 1.3), xlabel="β", xticks=[0.5, 0.55, 0.6, 0.65, 0.7])
        right.set(ylim=(0, 1), xlabel="β", xticks=left.get_xticks())
        left.legend(loc="lower right")

    findings = [
        f"The bound on regret: {tally([str(row['verdict']) for row in rows])}."
        f" On the share: {tally([str(row['its verdict']) for row in rows])}.",
        f"Regret is a round. No policy's exceeds the gap, {GAP}, so a bound above it says nothing.",
    ]
    title = f"Theorem 4.3: the infinite population, at the shortest T allowed ({SETTING})"
    return Study(title, rows, findings, draw)


def unequal_start(lab: Lab) -> Study:
    rows, rule = [], most_exploring(0.53)
    for zeta in (1e-1, 1e-2, 1e-4, 1e-6, 1e-9):
        start = [zeta] + [(1 - zeta) / (OPTIONS - 1)] * (OPTIONS - 1)
        horizon = shortest_horizon(rule, zeta)
        handicapped = StochasticMWU(rule.beta, rule.mu, None, start)
        regret = lab.regrets(PROBLEM, {"": handicapped}, horizon, 2048)[""]
        bound = bounds.regret_from_start(rule.beta, rule.mu, start, horizon, gap=GAP)
        rows.append(
            {"zeta": zeta, "T": horizon, "regret": regret, "3 delta": bound.value}
            | {"verdict": verdict(bound, regret)}
        )

    def draw(figure: Any) -> None:
        _against(ax := figure.subplots(), rows, "zeta", "regret", "3 delta", "Theorem 4.6")
        ax.set(xscale="log", xlabel="ζ, the best option's share at the start", ylim=0)
        ax.set(ylabel="regret a round")

    title = f"Theorem 4.6: the best option starts at zeta (beta = {rule.beta}, {SETTING})"
    return Study(title, rows, [f"The bound: {tally([str(r['verdict']) for r in rows])}."], draw)


def closeness(lab: Lab) -> Study:
    beta, mu, options, times = 0.7, 0.1, 3, (1, 3, 100)
    sizes, problem = [10**k for k in (4, 6, 8, 10, 12)], Bernoulli([0.8, 0.5, 0.5])
    gaps = {}
    for size in sizes:
        seen = popularity(
            problem, SocialGroup(size, beta, mu), times[-1], range(lab.runs(1024)), lab.seed
        )
        gaps[size] = np.expm1(abs(np.log(seen.infinite_shares / seen.shares)).max(axis=2))
    rows: list[dict[str, Any]] = []
    for t in times:
        for size in sizes:
            bound, gap = bounds.closeness(beta, mu, options, t, size), gaps[size][:, t - 1]
            worst = float(gap.max())
            rows.append(
                {"t": t, "N": f"10^{math.log10(size):.0f}", "mean gap": float(gap.mean())}
                | {"largest": worst, "5^t delta''": bound.value if bound.value < 1e3 else None}
                | {"verdict": verdict(bound, Estimate(worst, worst, worst))}
            )
    powers = {t: slope(sizes, [gaps[size][:, t - 1].mean() for size in sizes]) for t in times}
    is_root = all(abs(power + 0.5) < 0.05 for power in powers.values())

    def draw(figure: Any) -> None:
        left, right = figure.subplots(1, 2, sharey=True)
        for k, t in enumerate(times):
            line(left, sizes, [Estimate.of(gaps[n][:, t - 1]) for n in sizes], k, f"t = {t}")
            proven = [bounds.closeness(beta, mu, options, t, size) for size in sizes]
            values = [each.value if each.applies else np.nan for each in proven]
            if np.isfinite(values).any():
                left.plot(sizes, values, **line_style(k) | {"linestyle": "--"}, label="its bound")
        for k, size in enumerate(sizes):
            label = f"N = $10^{{{math.log10(size):.0f}}}$"
            right.plot(
                range(1, times[-1] + 1), gaps[size].mean(axis=0), label=label, **line_style(k + 3)
            )
        left.set(xscale="log", yscale="log", xlabel="N", ylabel="gap between Q and P")
        left.set(title="Lemma 4.5: against the size")
        right.set(xlabel="round", title="Against time")
        left.legend(loc="lower left")
        right.legend(loc="upper left", bbox_to_anchor=(1, 1))

    growth = gaps[sizes[-1]][:, -1].mean() / gaps[sizes[-1]][:, 0].mean()
    findings = [
        f"The gap is max(P/Q, Q/P) - 1. The bound: {tally([row['verdict'] for row in rows])}.",
        f"The gap {'falls' if is_root else 'does not fall'} as 1/sqrt(N): its power of N is "
        + ", ".join(f"{power:.3f} at t = {t}" for t, power in powers.items())
        + f". From round 1 to {times[-1]} it grows {number(growth, 2)} times, where the bound"
        " grows 5 times a round.",
    ]
    title = f"Lemma 4.5: group and population on the same signals (beta = {beta}, mu = {mu}, m = 3)"
    return Study(title, rows, findings, draw)


def finite_group(lab: Lab) -> Study:
    rows: list[dict[str, Any]] = []
    sizes = (10, 100, 300, 1000, 10**4, 10**6, 10**12)
    rules = [most_exploring(b) for b in (0.51, 0.52)]
    for rule in rules:
        horizon = shortest_horizon(rule)
        groups = {size: SocialGroup(size, rule.beta, rule.mu) for size in sizes}
        for size, regret in lab.regrets(PROBLEM, groups, horizon, 512).items():
            bound = bounds.group_regret(rule.beta, rule.mu, OPTIONS, horizon, size, gap=GAP)
            rows.append(
                {"beta": rule.beta, "T": horizon, "N": size, "regret": regret}
                | {"6 delta": bound.value, "below it": "yes" if regret.high < bound.value else "no"}
                | {"verdict": verdict(bound, regret)}
            )

    def draw(figure: Any) -> None:
        for ax, rule in zip(figure.subplots(1, 2, sharey=True), rules, strict=True):
            own = [row for row in rows if row["beta"] == rule.beta]
            _against(ax, own, "N", "regret", "6 delta", f"Theorem 4.4, β = {rule.beta}")
            ax.set(xscale="log", ylim=(0, GAP))
        figure.axes[0].set_ylabel("regret a round")

    findings = [f"The bound: {tally([row['verdict'] for row in rows])}."]
    for rule in rules:
        stated, proven = (
            bounds.log10_size_needed(rule.beta, rule.mu, OPTIONS, p) for p in (False, True)
        )
        above = [r["N"] for r in rows if r["beta"] == rule.beta and r["below it"] == "no"]
        enough = [size for size in sizes if size > max(above, default=0)]
        findings.append(
            f"At beta = {rule.beta} the theorem asks for N >= 10^{stated:.0f} (its proof,"
            f" 10^{proven:.0f}). Of the sizes tried, regret is below 6 delta "
            + (f"from N = {enough[0]:,}." if enough else "for none.")
        )
    return Study(f"Theorem 4.4: the finite group ({SETTING})", rows, findings, draw)


def _against(ax: Any, rows: Any, x: str, measured: str, bound: str, title: str) -> None:
    places = [row[x] for row in rows]
    line(ax, places, [row[measured] for row in rows], 0, "measured")
    label = bound.replace(" delta", "δ").replace("at least", "1 − 3δ/gap")
    ax.plot(
        places, [row[bound] for row in rows], **line_style(1) | {"linestyle": "--"}, label=label
    )
    ax.set(title=title, xlabel=x)
    ax.legend()
