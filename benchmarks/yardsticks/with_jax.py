"""What a careful JAX user writes: one jitted scan over rounds, batched over runs, in float32."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax.scipy.special import rel_entr

from benchmarks.yardsticks.workload import BETA, GROUP, KL_STEPS, MU, exp3_rate, hedge_rate


def regret(policy: str, quality: np.ndarray, horizon: int, runs: int, seed: int) -> np.ndarray:
    """Cumulative pseudo-regret of each run."""
    full = policy in ("hedge", "stochastic-mwu") or policy in GROUP
    simulate = _full_information if full else _bandit
    return np.asarray(simulate(policy, horizon, runs, jnp.asarray(quality), jax.random.key(seed)))


@partial(jax.jit, static_argnums=(0, 1, 2))
def _full_information(policy, horizon, runs, quality, key):
    m = len(quality)
    gap = quality.max() - quality

    def step(carry, key):
        p, total = carry
        signals, people = jax.random.split(key)
        good = jax.random.uniform(signals, (runs, m)) < quality
        if policy == "hedge":
            w = p * jnp.where(good, np.exp(hedge_rate(m, horizon)), 1.0)
        else:
            w = ((1 - MU) * p + MU / m) * jnp.where(good, BETA, 1 - BETA)
        if policy in GROUP:
            cells = jnp.concatenate([w, 1 - w.sum(1, keepdims=True)], 1)
            w = jax.random.multinomial(people, GROUP[policy], cells)[:, :m]
            w = jnp.where(w.sum(1, keepdims=True) == 0, 1.0, w)
        return (w / w.sum(1, keepdims=True), total + p @ gap), None

    start = (jnp.full((runs, m), 1 / m), jnp.zeros(runs))
    return jax.lax.scan(step, start, jax.random.split(key, horizon))[0][1]


@partial(jax.jit, static_argnums=(0, 1, 2))
def _bandit(policy, horizon, runs, quality, key):
    m = len(quality)

    def step(carry, turn):
        pulls, wins, loss = carry
        t, key = turn
        choice, signal = jax.random.split(key)
        if policy == "exp3":
            p = jax.nn.softmax(-exp3_rate(m, horizon) * loss)
            arm = jnp.minimum((p.cumsum(1) < jax.random.uniform(choice, (runs, 1))).sum(1), m - 1)
        elif policy == "thompson":
            arm = jax.random.beta(choice, 1 + wins, 1 + pulls - wins).argmax(1)
        else:
            mean = wins / jnp.maximum(pulls, 1)
            level = jnp.log(jnp.maximum(t, 1)) / jnp.maximum(pulls, 1)
            index = mean + jnp.sqrt(2 * level) if policy == "ucb1" else _kl_index(mean, level)
            arm = jnp.where(t < m, t, index.argmax(1))
        good = (jax.random.uniform(signal, (runs,)) < quality[arm])[:, None]
        hot = jax.nn.one_hot(arm, m)
        if policy == "exp3":
            loss += jnp.where((hot > 0) & ~good, 1 / p, 0.0)
        return (pulls + hot, wins + hot * good, loss), None

    turns = (jnp.arange(horizon), jax.random.split(key, horizon))
    pulls = jax.lax.scan(step, (jnp.zeros((runs, m)),) * 3, turns)[0][0]
    return pulls @ (quality.max() - quality)


def _kl_index(mean, level):
    def halve(_, bounds):
        low, high = bounds
        mid = (low + high) / 2
        inside = rel_entr(mean, mid) + rel_entr(1 - mean, 1 - mid) <= level
        return jnp.where(inside, mid, low), jnp.where(inside, high, mid)

    return jax.lax.fori_loop(0, KL_STEPS, halve, (mean, jnp.ones_like(mean)))[0]
