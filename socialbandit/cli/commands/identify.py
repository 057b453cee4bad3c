"""`socialbandit identify`."""

from typing import Annotated

from typer import Option

from socialbandit import policies, problems
from socialbandit.cli import options, specs
from socialbandit.cli.output import Format, notice, show
from socialbandit.display.figures import check_figure_path

DEFAULT_CONFIDENCE = 0.9
FOR_CONFIDENCE = ("track-and-stop", "top-two-thompson", "kl-lucb", "successive-elimination")
FOR_BUDGET = ("top-two-thompson", "successive-rejects", "sequential-halving", "uniform")


def command(
    qualities: options.Qualities = None,
    problem: Annotated[str | None, Option(metavar="SPEC", help="Another problem.")] = None,
    confidence: Annotated[
        float | None, Option(help="Draw until the answer is this sure. By default 0.9.")
    ] = None,
    budget: Annotated[int | None, Option(help="Or else answer after this many draws.")] = None,
    policy: options.Policies = None,
    runs: options.Runs = 1000,
    seed: options.Seed = 0,
    threshold: Annotated[str, Option(help="To stop: empirical or conservative.")] = "empirical",
    cap: Annotated[int, Option(help="A run with no answer by this draw is undecided.")] = 10**6,
    noise: Annotated[float | None, Option(help="The deviation of unbounded rewards.")] = None,
    workers: options.Workers = None,
    plot: options.Plot = None,
    form: options.Output = Format.table,
) -> None:
    """Find the best option, and compare how many draws and errors that takes."""
    from socialbandit.identification import identify

    if problem and qualities:
        raise ValueError("give one problem: --problem or --qualities")
    if plot:
        check_figure_path(plot)
    if budget is None and confidence is None:
        confidence = DEFAULT_CONFIDENCE
    coins = problems.Bernoulli(specs.listed(qualities)) if qualities else problems.Bernoulli()
    names = policy or (FOR_CONFIDENCE if budget is None else FOR_BUDGET)
    found = identify(
        specs.problem(problem) if problem else coins,
        [specs.policy(spec, policies.for_identify) for spec in names],
        confidence=confidence,
        budget=budget,
        runs=runs,
        seed=seed,
        threshold=threshold,
        cap=cap,
        noise=noise,
        workers=workers,
    )
    show(form, found.table(), {"title": found.title, "policies": found.summary()}, found.summary())
    if plot:
        found.plot(plot)
        notice(f"Saved the plot in {plot}")
