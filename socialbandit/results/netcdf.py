"""A result as an xarray Dataset, and as a NetCDF file. docs/results.md specifies the format."""

import dataclasses
import io
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from socialbandit.files import PathLike, replacing
from socialbandit.results.record import About, Record
from socialbandit.results.summary import column_name
from socialbandit.rounds.regret import MEASURES

if TYPE_CHECKING:
    import xarray

FORMAT_VERSION = 2
ARRAYS = {"": ("run",), "_mean": ("round",), "_sd": ("round",), "_curve": ("run", "round")}
"""The suffix and the dimensions of each field of a `Series`."""


class NewerFormatError(ValueError):
    """The file is whole, but comes from a later release."""


def to_dataset(
    records: Sequence[Record], rounds: NDArray[np.int64], seed: int, version: str, command: str
) -> "xarray.Dataset":
    """NaN stands at the rounds and options that only other records have."""
    import xarray

    abouts, (measures, runs) = [record.about for record in records], records[0].finals.shape
    axes: dict[str, Any] = {
        "policy": [about.label for about in abouts],
        "run": np.arange(runs),
        "round": rounds,
    }
    by_name = {
        column_name(measure): [record.row(row) for record in records]
        for row, measure in enumerate(MEASURES[:measures])
    } | {"reward": [record.reward for record in records]}
    places: dict[str, list[Any]] = {
        "run": [slice(None)] * len(records),
        "round": [rounds.searchsorted(record.rounds) for record in records],
        "option": [slice(len(record.option_names)) for record in records],
    }

    def variable(dimensions: tuple[str, ...], arrays: Sequence[Any]) -> tuple[Any, ...]:
        values = np.full([len(axes[each]) for each in ("policy", *dimensions)], np.nan)
        for own, array, place in zip(values, arrays, places[dimensions[-1]], strict=True):
            own[..., place] = array
        return ("policy", *dimensions), values

    variables = {
        name + suffix: variable(dimensions, [each[field] for each in series])
        for field, (suffix, dimensions) in enumerate(ARRAYS.items())
        for name, series in by_name.items()
        if series[0][field] is not None
    }
    if records[0].pulls is not None:
        axes["option"] = np.arange(max(len(record.option_names) for record in records))
        variables["pulls"] = variable(("run", "option"), [record.pulls for record in records])
    by_policy = {
        "feedback": [about.feedback for about in abouts],
        "problem": [about.problem_label or about.problem_title for about in abouts],
        "about": [json.dumps(dataclasses.asdict(about)) for about in abouts],
    }
    if "pulls" in variables:
        by_policy["option_names"] = [json.dumps(record.option_names) for record in records]
    for setting in dict.fromkeys(setting for about in abouts for setting in about.swept):
        by_policy["family"] = [about.family for about in abouts]
        by_policy[setting] = _coordinate([about.swept.get(setting) for about in abouts])
    coordinates = {name: ("policy", values) for name, values in by_policy.items()}
    attributes = {
        "format_version": FORMAT_VERSION,
        "socialbandit_version": version,
        "horizon": max(about.horizon for about in abouts),
        "runs": runs,
        "seed": seed,
        "command": command,
    }
    return xarray.Dataset(variables, axes | coordinates, attributes)


def _coordinate(values: list[Any]) -> list[Any]:
    if all(value is None or type(value) in (int, float) for value in values):
        return [np.nan if value is None else value for value in values]
    return [v if isinstance(v, str) else "" if v is None else json.dumps(v) for v in values]


def write(groups: Mapping[str | None, "xarray.Dataset"], path: PathLike) -> None:
    """Each dataset as the group of that name. None is the root."""
    import h5netcdf
    from xarray.backends import H5NetCDFStore

    # In memory first: after a failed write, HDF5 cannot close its file and crashes the process.
    # Not by `to_netcdf`, which fails on a buffer while a Dask client is open.
    with h5netcdf.File(image := io.BytesIO(), "w") as root:
        for group, dataset in groups.items():
            checksums = {name: {"fletcher32": True} for name in dataset.data_vars}
            dataset.dump_to_store(H5NetCDFStore(root, group, mode="w"), encoding=checksums)
    with replacing(path) as scratch:
        scratch.write_bytes(image.getbuffer())


@contextmanager
def _reading(path: PathLike) -> Iterator[Path]:
    file = Path(path).expanduser()
    if file.is_dir():  # an experiment's
        file /= "result.nc"
    if not file.is_file():
        raise FileNotFoundError(f"there is no file {file}")
    try:
        yield file
    except (OSError, KeyError, TypeError, ValueError) as error:
        raise ValueError(f"{file} is not a socialbandit result, or is damaged ({error})") from error


def outline(path: PathLike) -> tuple[dict[str, Any], list[str]]:
    """A file's attributes, and the names of its groups."""
    import h5netcdf

    with _reading(path) as file, h5netcdf.File(file) as root:
        return dict(root.attrs), list(root.groups)


def read(path: PathLike, group: str | None = None) -> dict[str, Any]:
    """The fields of a `Result`."""
    import xarray

    with _reading(path) as file:
        dataset = xarray.load_dataset(file, engine="h5netcdf", group=group)
        is_suite = "suite_version" in dataset.attrs
        if not is_suite and (found := dataset.attrs["format_version"]) <= FORMAT_VERSION:
            return _fields(dataset)
    if is_suite:
        raise ValueError(
            f"{file} is a suite run, with a result for each problem: open it with"
            " socialbandit.suite.SuiteRun.load, or `socialbandit report`"
        )
    raise NewerFormatError(f"{file} has format version {found}: upgrade socialbandit to read it")


def _fields(dataset: "xarray.Dataset") -> dict[str, Any]:
    names = [column_name(each) for each in MEASURES if each != "swap" or "swap_regret" in dataset]
    for suffix in ("", "_mean", "_sd"):
        if f"reward{suffix}" not in dataset:  # version 1
            dataset[f"reward{suffix}"] = dataset[f"best_share{suffix}"] * np.nan
    arrays = [
        np.stack([dataset[name + suffix].values for name in (*names, "reward")], axis=1)
        for suffix in ARRAYS
        if suffix != "_curve" or "pulls" in dataset
    ]
    rounds, records = dataset["round"].values, []
    for index, text in enumerate(dataset["about"].values):
        about = About(**{"horizon": int(dataset.attrs["horizon"])} | json.loads(text))
        finals, *over_time = (array[index] for array in arrays)
        kept = ~np.isnan(over_time[0]).all(axis=0)
        own = [finals, *(values if kept.all() else values[..., kept] for values in over_time)]
        pulls, options = None, ()
        if "pulls" in dataset:
            options = tuple(json.loads(dataset["option_names"].values[index]))
            pulls = dataset["pulls"].values[index, :, : len(options)]
        records.append(Record.of(about, rounds[kept], own, pulls, options))
    return {
        "records": records,
        "seed": int(dataset.attrs["seed"]),
        "version": dataset.attrs["socialbandit_version"],
        "command": str(dataset.attrs["command"]),
    }
