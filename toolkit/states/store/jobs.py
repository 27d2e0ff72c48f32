"""How a manifest describes its job, and refusing a store of another."""

from typing import Any

from toolkit.errors import InputError
from toolkit.formats.records import can_be_named
from toolkit.games import Rules
from toolkit.states.job import Job
from toolkit.states.store.folder import Store


def described_game(kind: str, rules: Rules, shape: tuple[int, int]) -> dict[str, Any]:
    if not can_be_named(rules):
        raise InputError("a store can name only rules that get_rules makes, and these were changed by hand")
    return {"kind": kind, **rules.to_json(), "rows": shape[0], "cols": shape[1]}


def described(kind: str, job: Job) -> dict[str, Any]:
    packing = job.packing
    return {
        **described_game(kind, job.rules, job.shape),
        "target": job.target,
        "max_sum": job.max_sum,
        "starts": job.starts and sorted(packing.word(start) or 0 for start in job.starts),
        "top_rank": packing.top_rank,
        "small_rank": packing.small_rank(job.rules),
        "stocks": [[list(stock.deck), *stock[1:]] for stock in packing.stocks],
    }


def check_job(store: Store, wanted: dict[str, Any], advice: str = "choose another folder") -> None:
    """Refuse a store whose job differs in any of these keys."""
    if store.job and any(store.job.get(key) != value for key, value in wanted.items()):
        held, asked = _title({key: store.job.get(key) for key in wanted}), _title(wanted)
        other = "the same from another start" if held == asked else asked
        unfinished = "" if store.summary else "unfinished "
        raise InputError(f"the store {store.name} holds {unfinished}{held}, not {other}; {advice}")


def _title(job: dict[str, Any]) -> str:
    changes = ", ".join(f"{name} {value}" for name, value in job["parameters"].items())
    words = [job["kind"], "of", job["game"], changes and f"({changes})", f"on {job['rows']}x{job['cols']}"]
    if job.get("objectives"):
        words.append(f"for {', '.join(job['objectives'])}")
    elif job.get("target"):
        words.append(f"to {job['target']}")
    words += [job.get("max_sum") and f"up to the tile sum {job['max_sum']:,}", job.get("board") and "from a board"]
    return " ".join(filter(None, words))
