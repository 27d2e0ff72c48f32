"""Slizkov's chance of 2048, beside the runs of `toolkit.certify` that `benchmarks/certify.py` has recorded.

The sets are too large to ship, so their figures are shown as recorded, and never as recomputed.
"""

import json
from importlib.resources import files
from math import floor
from typing import Any

from toolkit.papers.claims import Claim

SLIZKOV = "0.99969"


def recorded_runs() -> dict[str, list[dict[str, Any]]]:
    """By job: the JSON of each command that worked on its store, with the `command` and its `seconds`."""
    runs: dict[str, list[dict[str, Any]]] = json.loads(files(__package__).joinpath("certificates.json").read_bytes())
    return runs


def chance_text(run: dict[str, Any]) -> str:
    return f"{floor(run['chance_at_least'] * 10**6) / 10**6:.6f}"


def _recorded(runs: list[dict[str, Any]]) -> str:
    minutes, commands = (
        sum(run["seconds"] for run in runs) / 60,
        " and then ".join(f"`{run['command']}`" for run in runs),
    )
    return (
        f"it takes {minutes:.0f} minutes. On our recorded run, the checker found at least {chance_text(runs[-1])} for "
        f"{runs[-1]['afterstates']:,} afterstates, after {commands}"
    )


CLAIM = Claim("SL", "4x4: best chance of 2048", f"at least {SLIZKOV}", _recorded(recorded_runs()["2048"]))
