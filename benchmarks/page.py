"""Write docs/speed.md: `python -m benchmarks.page`. Name sections to measure only those again."""

import importlib
import platform
import re
import subprocess
import sys
from importlib import metadata
from pathlib import Path

PAGE = Path(__file__).parent.parent / "docs" / "speed.md"
SECTIONS = {
    "standard": "Against hand-written NumPy, JAX and Numba",
    "avx2": "Without AVX-512",
    "shapes": "Other shapes",
    "libraries": "Against bandit libraries",
    "linear": "Contextual bandits",
    "catalogue": "Every policy",
    "own_policies": "Ways to write your own policy",
    "rewards": "Other rewards",
    "identification": "Finding the best option",
    "late": "Delays and masks",
    "environments": "Environments",
    "pipelines": "Traces and neural networks",
    "networks": "Groups on networks",
    "games": "Games",
    "forecasts": "Combining forecasts",
    "growth": "Ten times the size",
    "scale": "Scale",
}
PACKAGES = ("numpy", "numba", "jax", "pymab", "river", "gymnax", "quantecon", "noregret")
LOSSES = Path(__file__).with_name("losses.md")


def introduction() -> str:
    processor = re.search(r"model name\s*: (.*)", cpu := Path("/proc/cpuinfo").read_text())[1]
    vectors = "with" if "avx512f" in cpu else "without"
    versions = ", ".join(f"{name} {metadata.version(name)}" for name in PACKAGES)
    return (
        "# Speed\n\n`make speed` writes this page. A ratio is the baseline's cost over ours, both"
        " measured in the same run, warm, through the public interface, as the best of a few"
        " timings, or of as many as fill a quarter of a second. Everything is on one core unless it"
        " says otherwise.\n\n"
        f"Measured on an {processor} ({vectors} AVX-512), with Python {platform.python_version()},"
        f" {versions}.\n\n{LOSSES.read_text('utf-8')}"
    )


def measure(name: str) -> str:
    """Each in a process of its own, so that one's threads and memory do not disturb the next."""
    print(f"Measuring {name}", file=sys.stderr)
    table = subprocess.check_output([sys.executable, "-m", f"benchmarks.{name}"], text=True)
    method = importlib.import_module(f"benchmarks.{name}").__doc__.strip()
    return f"{method}\n\n{table.strip()}\n"


def main(wanted: list[str]) -> None:
    for name in wanted or SECTIONS:
        measured = measure(name)
        old = re.split(
            r"^## (.*)\n\n", PAGE.read_text("utf-8") if PAGE.exists() else "", flags=re.MULTILINE
        )
        bodies = dict(zip(old[1::2], old[2::2], strict=True)) | {SECTIONS[name]: measured}
        sections = [
            f"## {title}\n\n{bodies[title].strip()}\n"
            for title in SECTIONS.values()
            if title in bodies
        ]
        PAGE.write_text("\n".join([introduction(), *sections]), "utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
