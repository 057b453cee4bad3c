"""The `socialbandit` command. To add a subcommand, add a file to `commands`."""

import gc
import importlib
import logging
import pkgutil
import sys

import typer

from socialbandit.cli import commands
from socialbandit.cli.output import Notices, reporting_errors

app = typer.Typer(
    help="Bandit environments, no-regret baselines, and a harness that compares their regret.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for found in pkgutil.iter_modules(commands.__path__):
    module = importlib.import_module(f"{commands.__name__}.{found.name}")
    app.command(found.name)(reporting_errors(module.command))


def main() -> None:
    gc.freeze()  # the imports are here to stay, so no collection need walk through them
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    logger = logging.getLogger("socialbandit")
    logger.setLevel(logging.INFO)
    logger.addHandler(Notices())
    app(prog_name="socialbandit")
