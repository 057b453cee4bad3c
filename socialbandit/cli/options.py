"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

from socialbandit.cli.output import Format

Policies = Annotated[
    list[str] | None,
    Option(
        "--policy",
        metavar="SPEC",
        help="A policy, such as social-group:size=100,beta=0.7, or your own as module:Class."
        " Repeat it for more.",
    ),
]
Qualities = Annotated[
    str | None, Option(help="Each option's chance of being good. By default 0.8,0.5,0.5.")
]
Horizon = Annotated[int | None, Option(help="Rounds in each run.")]
Runs = Annotated[int, Option(help="Independent runs.")]
Seed = Annotated[int, Option(help="Fixes every number.")]
Workers = Annotated[int | None, Option(help="Cores to use. By default, all.")]
Plot = Annotated[Path | None, Option(help="Save the plot here: .png, .pdf or .svg.")]
Output = Annotated[Format, Option("--format", help="How to print the result.")]
Models = Annotated[
    list[str] | None, Option("--model", metavar="FILE", help="A saved Stable-Baselines3 model.")
]
