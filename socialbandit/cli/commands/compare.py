"""`socialbandit compare`."""

import dataclasses
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from socialbandit import checks, policies, problems
from socialbandit.cli import options, plots, specs, tables
from socialbandit.cli.output import Format, command_line, notice, show
from socialbandit.data import resolve_files
from socialbandit.display.figures import check_figure_path
from socialbandit.harness import compare
from socialbandit.results import Result
from socialbandit.results.record import KINDS

DEFAULT_HORIZON = 10_000
DEFAULT_POLICIES = (
    "social-group",
    "stochastic-mwu",
    "multiplicative-weights",
    "weighted-majority",
    "ucb1",
    "kl-ucb",
    "thompson",
    "exp3",
)
DEFAULT_WITH_NO_RANGE = ("adahedge", "follow-the-leader", "gaussian-thompson", "epsilon-greedy")

DEFAULT_WITH_A_CONTEXT = ("linucb", "linear-thompson", "square-cb")
DEFAULT_FOR_ADVICE = (
    "weighted-majority",
    "majority-of-leaders",
    "function-of-majority",
    "random-leader",
    "multiplicative-weights",
)


def command(
    qualities: options.Qualities = None,
    problem: Annotated[
        str | None, Option(metavar="SPEC", help="Another problem, such as drifting:drift=0.02.")
    ] = None,
    rewards: Annotated[Path | None, Option(help="Replay this table of rewards.")] = None,
    losses: Annotated[Path | None, Option(help="Replay this table of losses.")] = None,
    prices: Annotated[Path | None, Option(help="Replay the log returns of these prices.")] = None,
    advice: Annotated[Path | None, Option(help="Replay this table of up/down advice.")] = None,
    outcome: Annotated[
        str | None, Option(metavar="COLUMN", help="With --advice, the column of what happened.")
    ] = None,
    classify: Annotated[
        Path | None, Option(help="Show this table's rows as contexts, and guess their labels.")
    ] = None,
    label: Annotated[
        str | None,
        Option(metavar="COLUMN", help="With --classify, its labels. With no header, 0 is first."),
    ] = None,
    columns: Annotated[
        list[str] | None,
        Option(metavar="A,B", help="The table's options. By default, all columns of numbers."),
    ] = None,
    reward_range: tables.Range = None,
    decimal: tables.Decimal = None,
    sheet: tables.Sheet = None,
    encoding: tables.Encoding = None,
    order: tables.Order = None,
    policy: options.Policies = None,
    model: options.Models = None,
    horizon: options.Horizon = None,
    runs: options.Runs = 1000,
    seed: options.Seed = 0,
    feedback: Annotated[
        str | None, Option(help="With 'bandit', policies that need more are refused.")
    ] = None,
    kind: Annotated[
        str | None, Option(help="What to show: pseudo, hindsight, dynamic, swap or reward.")
    ] = None,
    swap: Annotated[bool, Option("--swap", help="Measure swap regret too.")] = False,
    delay: Annotated[
        str, Option(metavar="ROUNDS", help="Feedback comes this late: 20, or geom(p=0.05).")
    ] = "0",
    batch: Annotated[int, Option(help="Feedback comes only after every so many rounds.")] = 1,
    detail: Annotated[bool, Option("--detail", help="Keep each run's pulls and curve.")] = False,
    checkpoints: Annotated[
        str | None, Option(metavar="A,B", help="The rounds at which curves are kept.")
    ] = None,
    workers: options.Workers = None,
    plot: options.Plot = None,
    view: plots.Show = None,
    bounds: Annotated[bool, Option("--bounds", help="Show proven bounds in the plot.")] = False,
    lai_robbins: Annotated[
        bool, Option("--lai-robbins", help="Show the Lai-Robbins rate in the plot.")
    ] = False,
    save: Annotated[Path | None, Option(help="Save the whole result here, as NetCDF.")] = None,
    form: options.Output = Format.table,
) -> None:
    """Compare the regret of policies that all meet the same signals."""
    files = {"rewards": rewards, "losses": losses, "prices": prices, "advice": advice}
    given = [(meaning, file) for meaning, file in files.items() if file]
    if (classify is None) != (label is None):
        raise ValueError("--classify and --label, the column of labels, go together")
    if len(given) + bool(problem or qualities) + bool(classify) > 1:
        raise ValueError("give one problem: a table, or --problem, or --qualities")
    meaning, file = given[0] if given else (None, None)
    own = specs.problem(problem) if problem and specs.names_own_problem(problem) else None
    implied = "replay" if file else "classification" if classify else "bernoulli"
    description = {} if own else specs.description(problem or implied)
    of_table = {
        "rewards": file,
        "features": classify,
        "labels": label,
        "kind": meaning,
        "outcome": outcome,
        "columns": tables.names(columns),
        "decimal": decimal,
        "sheet": sheet,
        "encoding": encoding,
        "order": order,
    }
    description |= {key: value for key, value in of_table.items() if value is not None}
    if reward_range is not None:
        description["reward_range"] = specs.value(reward_range)
    if qualities is not None:
        description["qualities"] = specs.listed(qualities)
    plots.check_view(view, plot)
    checks.one_of("kind", kind or KINDS[0], KINDS)
    if plot:
        check_figure_path(plot)
    if save:
        hint = ". For a table, use --format csv or --format json"
        tables.check_output(save, file or classify, ".nc", hint)
    if own and description:
        raise ValueError(f"your own problem takes no {', '.join(description)} from the options")
    chosen = own or problems.catalogue.build(resolve_files(description))
    horizon = chosen.checked_horizon(horizon, DEFAULT_HORIZON)
    if isinstance(chosen, problems.Classification) and chosen.notes:
        notice("\n".join(chosen.notes))
    defaults = [] if policy else default_policies(chosen, horizon, feedback)
    result = compare(
        chosen,
        specs.entrants(policy, model) + defaults,
        horizon,
        runs,
        seed,
        feedback=feedback,
        swap=swap or kind == "swap",
        delay=specs.value(delay),
        batch=batch,
        detail=detail or view in plots.NEED_DETAIL,
        checkpoints=None if checkpoints is None else specs.listed(checkpoints),
        workers=workers,
    )
    result = dataclasses.replace(result, command=command_line())
    show_result(result, form, kind)
    if save:
        result.save(save)
        notice(f"Saved the result in {save}")
    if plot:
        plots.save_plot(result, plot, view, kind, bounds=bounds, lai_robbins=lai_robbins)


def default_policies(problem: problems.Problem, horizon: int, feedback: str | None) -> list[Any]:
    """The usual baselines, less those that the problem or the feedback rules out."""
    names: tuple[str, ...] = DEFAULT_POLICIES if problem.reward_range else DEFAULT_WITH_NO_RANGE
    if isinstance(problem, problems.Replay):
        # On real tables the range is wide beside the gaps, which stalls the rules that use it.
        names = tuple(dict.fromkeys(DEFAULT_WITH_NO_RANGE[:2] + names + ("uniform",)))
        if problem.kind == "advice" and feedback != "bandit":
            names = DEFAULT_FOR_ADVICE
    if problem.context_shape:
        blind = "thompson" if problem.reward_range else "gaussian-thompson"
        names = (*DEFAULT_WITH_A_CONTEXT, blind)
    allowed = (
        ["bandit"]
        if feedback == "bandit" or problem.bandit_only
        else ["bandit", "full"] + ["advice"] * problem.binary
    )
    # Multiplicative weights is tuned to the horizon, so the group is too, beside its own limit.
    group = policies.SocialGroup(beta="auto", mu="auto").tuned(problem.options, horizon)
    tuned = {each.name: each for each in (group, group.infinite())}
    entries = (tuned.get(name) or policies.catalogue.build(name) for name in names)
    return [each for each in entries if each.feedback in allowed]


def show_result(result: Result, form: Format, kind: str | None = None) -> None:
    rows = result.summary()
    described = [
        row | {"settings": record.about.policy, "problem": record.about.problem}
        for row, record in zip(rows, result.records, strict=True)
    ]
    data = {
        "horizon": result.horizon,
        "runs": result.runs,
        "seed": result.seed,
        "policies": described,
    }
    about = result.records[0].about
    if about.replay and form in (Format.json, Format.csv):
        notice("\n".join([about.problem_title, *about.replay["notes"]]))
    show(form, result.table(kind), data, rows)
