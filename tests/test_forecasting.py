import copy
import csv
import io
import json
import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.optimize
from helpers import run_cli
from hypothesis import given, settings
from hypothesis import strategies as st

from socialbandit import policies
from socialbandit.forecasting import Aggregator, aggregate

NAN = np.nan
SLOPES = {
    "square": lambda p, y: 2 * (p - y),
    "absolute": lambda p, y: np.sign(p - y),
    "pinball": lambda p, y: (p > y) - 0.9,
    "log": lambda p, y: (1 - y) / (1 - p) - y / p,
}
LOSSES = {
    "square": lambda p, y: (p - y) ** 2,
    "absolute": lambda p, y: np.abs(p - y),
    "pinball": lambda p, y: ((p > y) - 0.9) * (p - y),
    "log": lambda p, y: -y * np.log(p) - (1 - y) * np.log(1 - p),
}


def sample(rows=60, asleep=0.0, seed=0):
    random = np.random.default_rng(seed)
    outcomes = random.uniform(0.3, 0.7, rows)
    forecasts = outcomes[:, None] + random.uniform(-1, 1, (rows, 4)) * [0.05, 0.1, 0.1, 0.2]
    forecasts[random.random(forecasts.shape) < asleep] = NAN
    return forecasts, outcomes


def settings_of(loss):
    return {"loss": loss, "quantile": 0.9 if loss == "pinball" else None}


def test_ml_poly_by_hand():
    # Row 1 has regrets (2, -2) and row 2 has (0, 12); so R = (2, 10), sums (4, 148) and B = 144.
    result = aggregate([[1, 3], [2, 5], [0, 1]], [1, 4, NAN])
    second = (10 / 292) / (2 / 148 + 10 / 292)
    np.testing.assert_allclose(result.predictions, [2, 2, second])
    np.testing.assert_allclose(result.next_weights, [1 - second, second])
    assert result.rmse == pytest.approx(np.sqrt(2.5))
    assert result.summary()["upcoming"] == [{"row": "3", "prediction": pytest.approx(second)}]


@pytest.mark.parametrize("loss", SLOPES)
@pytest.mark.parametrize("asleep", [0, 0.4])
@pytest.mark.parametrize("gradient", [False, True])
def test_ml_poly_follows_its_formula(loss, asleep, gradient):
    forecasts, outcomes = sample(asleep=asleep)
    regrets, squares, largest, expected = np.zeros(4), np.zeros(4), 1e-300, []
    for row, outcome in zip(forecasts, outcomes, strict=True):
        if not (awake := ~np.isnan(row)).any():
            expected.append(NAN)
            continue
        weights = awake * np.maximum(regrets, 0) / (largest + squares)
        weights = weights if weights.any() else awake
        expected.append(p := weights / weights.sum() @ np.nan_to_num(row))
        exact = LOSSES[loss](p, outcome) - LOSSES[loss](row, outcome)
        regret = np.nan_to_num(SLOPES[loss](p, outcome) * (p - row) if gradient else exact)
        regrets, squares = regrets + regret, squares + regret**2
        largest = max(largest, *regret**2)
    found = aggregate(forecasts, outcomes, gradient=gradient, **settings_of(loss))
    np.testing.assert_allclose(found.predictions, expected, rtol=1e-9)


def test_without_the_gradient_a_sleeper_is_charged_the_predictions_loss():
    # The prediction, 5, loses 16 of at most 100; the two who are awake lose 1 and 49.
    policy = policies.MultiplicativeWeights(epsilon=2)
    result = aggregate([[2, 8, NAN]], [1], policy=policy, value_range=(0, 10), gradient=False)
    expected = np.exp(-2 * np.array([0.01, 0.49, 0.16]))
    np.testing.assert_allclose(result.next_weights, expected / expected.sum())


@pytest.mark.parametrize("chance", [0, 1e-6])
@pytest.mark.parametrize("rows", [[0], [1], [100], [5000], range(50, 10_000, 500)], ids=str)
def test_the_mix_recovers_from_a_certain_forecast_that_fails(rows, chance):
    outcomes, right = np.arange(10_000) % 2, np.tile([0.9, 0.3], (10_000, 1))
    right[list(rows), 0] = chance
    scores = aggregate(np.where(outcomes[:, None], right, 1 - right), outcomes, loss="log").scores
    assert scores.mix < scores.best_expert + 0.01


@pytest.mark.parametrize("loss", ["square", "absolute"])
@pytest.mark.parametrize("row", [0, 1, 500])
@pytest.mark.parametrize("column", [0, 3, 4], ids=["best", "worst", "outcome"])
@pytest.mark.parametrize("value", [-1e6, 1e6])
def test_the_mix_recovers_from_one_wild_value(loss, row, column, value):
    table = np.column_stack(sample(4000))
    table[row, column] = value
    predictions = aggregate(table[:, :4], table[:, 4], loss=loss).predictions
    late = table[2000:]
    assert np.std(predictions[2000:] - late[:, 4]) < np.std(late[:, 0] - late[:, 4])


def test_rare_events_are_not_taken_for_wild_values():
    outcomes = np.arange(20_000) % 200 == 199
    result = aggregate(np.tile([1e-5, 0.02], (20_000, 1)), outcomes, loss="log")
    assert result.predictions[10_000:].mean() == pytest.approx(1 / 200, rel=0.1)


@pytest.mark.parametrize("unit", [1e-130, 1e130])
@pytest.mark.parametrize("options", [{}, {"gradient": False}, {"loss": "absolute"}], ids=str)
def test_the_units_do_not_matter(unit, options):
    forecasts, outcomes = sample(asleep=0.1)
    plain, scaled = (aggregate(forecasts * k, outcomes * k, **options) for k in (1, unit))
    np.testing.assert_allclose(scaled.predictions / unit, plain.predictions, rtol=1e-9)
    np.testing.assert_allclose(scaled.scores.best_weights, plain.scores.best_weights, atol=1e-3)


def test_a_tiny_first_row_is_outweighed_by_later_ones():
    tiny = aggregate([[1e-90, 3e-90], [0.2, 0.8], [0.1, 0.6], [0.3, 0.9]], [0, 1, 0, NAN])
    assert np.isfinite(tiny.predictions).all()
    np.testing.assert_allclose(tiny.predictions[[0, 1, 3]], [2e-90, 0.2, 0.3])


def test_weights_in_the_best_mix_are_what_each_expert_contributes():
    # The first is exact in its 2 rows of 100. In the rest, the others' errors cancel at 3 to 1.
    forecasts = np.tile([NAN, 1, -3], (100, 1))
    forecasts[:2] = [0, 5, 5]
    scores = aggregate(forecasts, np.zeros(100)).scores
    np.testing.assert_allclose(scores.best_weights, [0.02, 0.735, 0.245], atol=1e-3)


def test_sleepers_and_empty_rows():
    result = aggregate([[1, NAN, 3], [NAN] * 3, [1, 2, 3], [1, 2, NAN]], [3, 9, NAN, NAN])
    np.testing.assert_array_equal(result.predictions, [2, NAN, 3, 1.5])
    assert (result.scores.rows, result.scores.mix) == (1, 1)
    np.testing.assert_array_equal(result.scores.experts, [4, 1, 0])


@pytest.mark.parametrize("gradient", [False, True])
def test_multiplicative_weights_by_hand(gradient):
    # The losses are (1, 49) of at most 100; their linear forms are 8 * (2, 8) of at most 200.
    policy = policies.MultiplicativeWeights(epsilon=2)
    result = aggregate([[2, 8]], [1], policy=policy, value_range=(0, 10), gradient=gradient)
    lead = 8 * (8 - 2) / 200 if gradient else 48 / 100
    assert result.next_weights[0] == pytest.approx(1 / (1 + np.exp(-2 * lead)))


FULL = [cls() for cls in policies.catalogue.values() if cls.feedback == "full"]


@pytest.mark.parametrize("policy", FULL, ids=lambda policy: policy.name)
def test_no_policy_sees_the_future(policy):
    forecasts, outcomes = sample(asleep=0.1)
    options = {"policy": policy, "value_range": (0, 1), "horizon": 100}
    whole = aggregate(forecasts, outcomes, **options)
    other_forecasts, other_outcomes = sample(45, seed=1)
    other_forecasts[:31], other_outcomes[:30] = forecasts[:31], outcomes[:30]
    changed = aggregate(other_forecasts, other_outcomes, **options)
    np.testing.assert_array_equal(changed.predictions[:31], whole.predictions[:31])
    assert (changed.predictions[31:] != whole.predictions[31:45]).all()
    np.testing.assert_allclose(whole.weights.sum(axis=1), 1)


def test_one_row_at_a_time_is_the_same_even_across_a_pickle():
    forecasts, outcomes = sample(asleep=0.3)
    outcomes[7] = NAN
    mix, predictions = Aggregator(4), []
    for t, (row, outcome) in enumerate(zip(forecasts, outcomes, strict=True)):
        predictions.append(mix.predict(row))
        if t % 20 == 10:
            mix = copy.deepcopy(pickle.loads(pickle.dumps(mix)))
            for call, bad in (
                (mix.predict, [np.inf] * 4),
                (mix.predict, [1]),
                (mix.update, np.inf),
            ):
                with pytest.raises(ValueError, match="must be"):
                    call(bad)
        mix.update(outcome)
    whole = aggregate(forecasts, outcomes)
    np.testing.assert_array_equal(predictions, whole.predictions)
    np.testing.assert_array_equal(mix.weights, whole.next_weights)
    with pytest.raises(ValueError, match="call predict first"):
        mix.update(0.5)


@pytest.mark.parametrize("loss, above, below", [("absolute", 1, 1), ("pinball", 0.1, 0.9)])
def test_the_best_mix_is_the_linear_programs(loss, above, below):
    forecasts, outcomes = sample()
    rows = len(outcomes)
    best = scipy.optimize.linprog(
        np.r_[np.zeros(4), np.full(rows, above), np.full(rows, below)] / rows,
        A_eq=np.block([[forecasts, -np.eye(rows), np.eye(rows)], [np.ones(4), np.zeros(2 * rows)]]),
        b_eq=np.r_[outcomes, 1],
    )
    found = aggregate(forecasts, outcomes, **settings_of(loss)).scores
    assert found.best_mix == pytest.approx(best.fun, rel=1e-6)


@pytest.mark.parametrize("loss, asleep", [("square", 0), ("square", 0.1), ("log", 0)])
def test_the_best_mix_is_scipys(loss, asleep):
    forecasts, y = sample(asleep=asleep)

    def mean_loss(weights):
        p = np.nan_to_num(forecasts) @ weights / (~np.isnan(forecasts) @ weights)
        return np.mean(-y * np.log(p) - (1 - y) * np.log(1 - p) if loss == "log" else (p - y) ** 2)

    best = scipy.optimize.minimize(mean_loss, np.ones(4), method="Nelder-Mead", tol=1e-12)
    found = aggregate(forecasts, y, loss=loss).scores
    assert found.best_mix == pytest.approx(best.fun, rel=1e-7)
    assert found.uniform == pytest.approx(mean_loss(np.ones(4)))


@pytest.mark.parametrize("seed", range(30))
def test_the_best_mix_of_heavy_sleepers_beats_a_grid(seed):
    random = np.random.default_rng(seed)
    errors = random.normal(random.normal(size=3), random.uniform(0.2, 3, 3), (80, 3))
    errors[random.random(errors.shape) < random.uniform(0, 0.9, 3)] = NAN
    errors = errors[~np.isnan(errors).all(axis=1)]
    grid = np.exp(np.mgrid[0:1, -12:12:0.25, -12:12:0.25].reshape(3, -1))
    losses = np.mean((np.nan_to_num(errors) @ grid / (~np.isnan(errors) @ grid)) ** 2, axis=0)
    assert aggregate(errors, np.zeros(len(errors))).scores.best_mix <= losses.min() * 1.0001


@settings(max_examples=40, deadline=None)
@given(st.lists(st.lists(st.integers(-9, 9), min_size=4, max_size=4), min_size=1, max_size=9))
def test_predictions_stay_among_the_forecasts(rows):
    table = np.array(rows, float)
    result = aggregate(table[:, :3], table[:, 3])
    assert (result.predictions >= table[:, :3].min(axis=1) - 1e-12).all()
    assert (result.predictions <= table[:, :3].max(axis=1) + 1e-12).all()
    assert result.scores.best_mix <= min(result.scores.best_expert, result.scores.uniform) + 1e-9


@pytest.mark.parametrize(
    "options, message",
    [
        ({"policy": policies.MultiplicativeWeights(0.1)}, "needs the range"),
        ({"policy": policies.FixedShare(0.1), "value_range": (0, 9)}, "set its share"),
        ({"policy": policies.SwapRegret(), "value_range": (0, 9)}, "set its epsilon"),
        ({"policy": policies.UCB1()}, "full feedback"),
        ({"value_range": (0, 3)}, r"row 1, column '1': a forecast must be in \[0, 3\], not 4"),
        ({"loss": "log"}, r"a forecast must be in \[0, 1\]"),
        ({"loss": "huber"}, "unknown loss"),
        ({"quantile": 0.9}, "belongs to the pinball"),
        ({"outcome": [1]}, "outcome must have 2 numbers"),
    ],
)
def test_bad_settings_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        aggregate(**{"forecasts": [[1, 2], [3, 4]], "outcome": [1, 2]} | options)


def test_a_frame_with_the_newest_row_first_is_learnt_from_in_order_of_time():
    forecasts, outcomes = sample()
    frame = pd.DataFrame(forecasts, pd.date_range("2024-01-01", periods=60))
    found = aggregate(frame[::-1], outcomes[::-1]).to_frame()
    np.testing.assert_array_equal(found["prediction"], aggregate(forecasts, outcomes).predictions)
    assert found.index.equals(frame.index)


@pytest.fixture
def odd_names(tmp_path):
    path = tmp_path / "odd.csv"
    path.write_text("site,=a,[b]$x$<i>,_c,Y\n@home,1,3,9,1\n-x,2,5,9,4\nnext,0,1,9,\n")
    return path


@pytest.fixture
def command(odd_names):
    return ["aggregate", odd_names, "--outcome", "y", "--experts", "=A,[b]$x$<i>"]


def test_the_command_scores_the_chosen_experts(command):
    assert json.loads(run_cli(*command, "--format", "json").stdout)["rmse"] == np.sqrt(2.5)


def test_the_command_predicts_a_row_with_no_outcome(command):
    assert "Prediction for next: 0.717" in run_cli(*command).stdout


def test_experts_names_stay_text_in_the_terminal_and_the_plot(command, tmp_path):
    assert "Experts: =a, [b]$x$<i>." in run_cli(*command, "--plot", tmp_path / "w.svg").stdout
    assert "<!-- [b]$x$&lt;i&gt; -->" in (tmp_path / "w.svg").read_text()


def test_the_command_saves_a_table_with_no_formulas(command, tmp_path):
    run_cli(*command, "--save", tmp_path / "out.csv")
    saved = (tmp_path / "out.csv").read_text()
    assert saved == run_cli(*command, "--format", "csv").stdout
    assert list(csv.reader(io.StringIO(saved)))[:2] == [
        ["row", "outcome", "prediction", "'=a weight", "[b]$x$<i> weight"],
        ["'@home", "1", "2", "0.5", "0.5"],
    ]


def test_the_command_will_not_overwrite_its_input(odd_names):
    before = odd_names.read_text()
    result = run_cli("aggregate", odd_names, "--outcome", "y", "--save", odd_names)
    assert (result.exit_code, odd_names.read_text()) == (1, before)


@pytest.fixture
def sales():
    forecasts, outcomes = sample()
    return pd.DataFrame(forecasts, np.arange(60) * 7, list("abcd")).assign(y=outcomes)


def test_an_outcome_series_is_matched_by_its_index(sales):
    found = aggregate(sales.iloc[:, :4], sales.y[::-1])
    np.testing.assert_array_equal(found.predictions, aggregate(sales, "y").predictions)
    with pytest.raises(ValueError, match="index"):
        aggregate(sales.iloc[:, :4], sales.y.reset_index(drop=True))


def test_the_result_joins_its_frame(sales):
    frame = sales.reset_index(drop=True).assign(date=pd.date_range("2024-01-01", periods=60)[::-1])
    joined = frame.join(aggregate(frame, "y").to_frame())
    np.testing.assert_array_equal(joined["outcome"], frame["y"])


def test_columns_far_off_the_outcomes_scale_are_noted(sales):
    assert "--experts" not in str(aggregate(sales, "y"))
    assert "scale: error, visits." in str(aggregate(sales.assign(error=0.01, visits=900), "y"))


def test_a_prediction_says_who_slept():
    printed = str(aggregate({"a": [1, 1], "b": [3, NAN], "y": [2, NAN]}, "y"))
    assert "without b, so not by the next weights" in printed


def test_experts_are_named_in_any_letter_case():
    mix = Aggregator(["ARIMA", "Sales Team"])
    assert mix.predict({"arima": 1, "sales_team": 3}) == 2
    with pytest.raises(ValueError, match="twice"):
        mix.predict({"arima": 1, "ARIMA": 3})
