import numpy as np
import pytest
from helpers import assert_mean, draw
from scipy import stats

from socialbandit import compare, policies, problems
from socialbandit.engine import where


def test_bernoulli_signals_are_independent_with_the_right_means():
    rewards, _ = draw(problems.Bernoulli([0.8, 0.3, 0, 1]), 50)
    assert_mean(rewards[..., 0].ravel(), 0.8)
    assert_mean((rewards[..., 0] * rewards[..., 1]).ravel(), 0.24)
    assert_mean((rewards[::2, :, 0] * rewards[1::2, :, 0]).ravel(), 0.64)
    assert_mean((rewards[:, ::2, 0] * rewards[:, 1::2, 0]).ravel(), 0.64)


def test_qualities_of_0_and_1_are_certain():
    assert (draw(problems.Bernoulli([0, 1]), 50)[0] == [0, 1]).all()


def test_redrawn_qualities_follow_the_prior_and_last_the_run():
    _, qualities = draw(problems.Redrawn(3, prior=(2, 5)), 2)
    assert (qualities[0] == qualities[1]).all()
    assert stats.kstest(qualities[0].ravel(), stats.beta(2, 5).cdf).pvalue > 1e-3


def test_gaussian_rewards():
    rewards, _ = draw(problems.Gaussian([5, -1, 0], noise=2), 10)
    assert stats.kstest(((rewards - [5, -1, 0]) / 2).ravel(), "norm").pvalue > 1e-3


def test_switching_cycles_through_its_rows():
    rewards, _ = draw(problems.Switching([[1, 0], [0, 1]], period=2), 6, runs=3)
    assert rewards[:, 0, 0].tolist() == [1, 1, 0, 0, 1, 1]


def test_drift_is_a_reflected_random_walk():
    _, qualities = draw(problems.Drifting([0.5, 0], drift=0.01), 26)
    assert (qualities[0] == [0.5, 0]).all()
    assert stats.kstest(qualities[-1, :, 0], stats.norm(0.5, 0.05).cdf).pvalue > 1e-3
    assert stats.kstest(qualities[-1, :, 1], stats.halfnorm(0, 0.05).cdf).pvalue > 1e-3


def test_correlated_options_agree_as_sheppards_formula_says():
    rewards, _ = draw(problems.Correlated([0.5, 0.5, 0.9], 0.6, 0.8), 9, runs=20_000)
    assert_mean(rewards[-1, :, 2], 0.9)
    assert_mean(rewards[-1, :, 0] * rewards[-1, :, 1], 0.25 + np.arcsin(0.6) / (2 * np.pi))
    assert_mean(rewards[0, :, 0] * rewards[1, :, 0], 0.25 + np.arcsin(0.8) / (2 * np.pi))


def test_one_expert_at_a_random_place_is_perfect():
    rewards, _ = draw(problems.ExpertAdvice(4), 60)
    perfect = rewards.all(axis=0)
    assert (perfect.sum(axis=1) == 1).all()
    assert_mean(perfect[:, 0], 0.25)


def test_the_trap_defeats_the_leader_and_not_multiplicative_weights():
    both = {"leader": policies.FollowTheLeader(), "mw": policies.MultiplicativeWeights()}
    result = compare(problems.LeaderTrap(), both, 1000, runs=1)
    assert result.regret("leader")[0] == 499.75
    assert result.regret("mw")[0] <= np.sqrt(1000 * np.log(2) / 2)


def test_each_policy_meets_its_own_adversary():
    names = ["follow-the-leader", "multiplicative-weights", "uniform", "perturbed-leader"]
    result = compare(problems.Adversary(2), [policies.catalogue.build(n) for n in names], 1000, 32)
    assert (result.regret("follow-the-leader") == 500).all()
    assert (result.regret("multiplicative-weights") <= 2 * np.sqrt(1000 * np.log(2) / 2)).all()
    assert_mean(result.regret("uniform"), 1000)
    # An adversary that saw the draw of this round would make its regret at least 1,000.
    assert result.regret("perturbed-leader").mean() <= 4 * np.sqrt(2000 * np.log(2))


@pytest.mark.parametrize(
    "problem, policy, reason",
    [
        (problems.Gaussian(), policies.UCB1(), "unbounded"),
        (problems.Gaussian(), policies.WeightedMajority(), "right or wrong"),
        (problems.Replay([[0.5, 1]]), policies.MajorityOfLeaders(), "right or wrong"),
    ],
)
def test_a_senseless_pairing_is_refused_with_the_reason(problem, policy, reason):
    with pytest.raises(ValueError, match=reason):
        compare(problem, [policy])


@pytest.mark.parametrize(
    "make, message",
    [
        (
            lambda: problems.Bernoulli([0.5, 1.2]),
            r"qualities\[1\] must be a number in \[0, 1\], not 1.2",
        ),
        (lambda: problems.Bernoulli([np.nan]), "not nan"),
        (lambda: problems.Bernoulli([]), "at least one option"),
        (lambda: problems.Bernoulli(quality=[1]), "Did you mean 'qualities'"),
        (lambda: problems.Replay([[0, 5]]), "5"),
        (lambda: problems.Switching([[0.1, 0.2], [0.3]]), "rows of equal length"),
        (lambda: problems.Gaussian(noise=0), "noise must be a finite number above 0"),
        (lambda: problems.Redrawn(prior=(1, 0)), "prior"),
    ],
)
def test_bad_settings_are_named(make, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make()


class TensOrNothing(problems.Source):
    def draw(self, t):
        for j in range(self.options):
            self.rewards[j] = where(10 * self.random.uniform() < self.qualities[j], 10, 0)


class Tens(problems.Problem):
    options, fixed_qualities = 2, np.array([9.0, 1.0])

    def source(self, runs, horizon):
        return TensOrNothing(runs, 2, self.fixed_qualities)


def test_a_users_problem_must_keep_to_its_range_and_bounds_scale_with_it():
    with pytest.raises(ValueError, match="outside its reward_range"):
        compare(Tens(), [policies.UCB1()], 1000, 1)
    declared = type("Declared", (Tens,), {"reward_range": (0, 10)})()
    bounds = [
        compare(each, [policies.UCB1()], 1000, 1).records[0].about.bounds["pseudo"]
        for each in (declared, problems.Bernoulli([0.9, 0.1]))
    ]
    assert bounds[0] == pytest.approx(10 * bounds[1])


def test_each_stretch_of_a_switching_problem_may_be_longer_than_the_last():
    rewards, _ = draw(problems.Switching([[1, 0], [0, 1]], period=1, growth=2), 15, runs=3)
    assert rewards[:, 0, 0].tolist() == [1] + [0] * 2 + [1] * 4 + [0] * 8
