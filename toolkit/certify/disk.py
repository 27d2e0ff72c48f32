"""A certificate in a store. Its `layers` are the best set so far; its summary holds what the search goes on from."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

from toolkit._engine.store import Damaged, Part, Store
from toolkit._engine.store.folder import check_job, described_game
from toolkit._engine.store.parts import LAYERS, StoredLayer
from toolkit.certify.problem import CertifyProblem, checked_problem
from toolkit.errors import InputError
from toolkit.games import Board, get_rules

KIND = "certificate"
VERSION = 1  # of the job's own keys, the summary, and what a word means


class Set(NamedTuple):
    """The afterstates of one round. All its parts have one number, which no other set in the store has."""

    parts: dict[int, Part]  # by tile sum
    loss: float
    least_mass: float
    exploring: bool
    seconds: float  # of the cores that made it, together

    @property
    def afterstates(self) -> int:
        return sum(part.rows for part in self.parts.values())

    @property
    def slot(self) -> int | None:
        return next((part.number for part in self.parts.values()), None)

    def layers(self) -> dict[int, StoredLayer]:
        return {
            tile_sum: StoredLayer(tile_sum, [*(Part(tile_sum, number, 0) for number in range(part.number)), part])
            for tile_sum, part in self.parts.items()
        }

    def figures(self) -> dict[str, float]:
        return {name: value for name, value in self._asdict().items() if name != "parts"}


NO_SET = Set({}, 1.0, 1.0, False, 0.0)


class Round(NamedTuple):
    """One round of the search: how large its set was, and the search's own estimate of its loss."""

    afterstates: int
    loss: float
    exploring: bool


class Progress(NamedTuple):
    best: Set = NO_SET
    explored: Set = NO_SET  # the last with other slides than the best
    rounds: tuple[Round, ...] = ()
    deadline: int = 0  # the tile sum, in the search for a forced tile


def described(problem: CertifyProblem) -> dict[str, Any]:
    """The `job` of the manifest."""
    board = problem.starts and problem.starts[0].board.to_json()
    spawns = "hostile" if problem.hostile else "random"
    return described_game(KIND, problem.rules, problem.shape) | {
        "version": VERSION,
        "target": problem.target,
        "board": board,
        "spawns": spawns,
        "odds": [[2**rank, chance.numerator, chance.denominator] for rank, chance in problem.exact_odds.items()],
    }


def check_holds(store: Store, problem: CertifyProblem) -> None:
    """Refuse a store that holds anything else."""
    job = described(problem)
    if store.job and store.job["kind"] == KIND and held_problem(store) == replace(problem, hostile=not problem.hostile):
        raise InputError(
            f"the store {store.name} holds a certificate for {store.job['spawns']} spawns; choose another folder"
        )
    check_job(store, job)


def held_problem(store: Store) -> CertifyProblem:
    if not (job := store.job):
        raise InputError(
            f"there is no certificate in {store.name}" + ": no such folder" * (not store.place.folder.exists())
        )
    if job["kind"] != KIND:
        raise InputError(f"the store {store.name} holds {job['kind']}, not a certificate")
    if job["version"] > VERSION:
        raise InputError(f"the certificate in {store.name} has version {job['version']}, which needs a newer toolkit")
    rules = get_rules("2048", odds={tile: Fraction(*chance) for tile, *chance in job["odds"]})
    board = job["board"] and Board.from_values(job["board"], rules.tiles)
    problem = checked_problem(rules, (job["rows"], job["cols"]), job["target"], board, job["spawns"])
    if described(problem) != job:
        raise store.place._replace(remedy="Compute it again in an empty folder").damaged("its job contradicts itself")
    return problem


def held_parts(layers: dict[int, StoredLayer]) -> dict[int, Part]:
    return {tile_sum: layer.parts[-1] for tile_sum, layer in layers.items()}


def held_progress(store: Store) -> Progress:
    if not (summary := store.summary):
        return Progress()
    explored = {layer["sum"]: StoredLayer.from_json(layer) for layer in summary["explored_layers"]}
    return Progress(
        Set(held_parts(store.layers), **summary["best"]),
        Set(held_parts(explored), **summary["explored"]),
        tuple(Round(*listed) for listed in summary["rounds"]),
        summary.get("deadline", 0),
    )


def without_damage(store: Store, progress: Progress, damaged: set[str]) -> Progress:
    """`damaged` names the files of the best set that are."""
    try:
        for part in progress.explored.parts.values():
            for file in part.files():
                store.place.check(*file, thoroughly=True)
    except Damaged:
        progress = progress._replace(explored=NO_SET)
    return progress._replace(best=NO_SET) if damaged else progress


def save(store: Store, progress: Progress, *in_use: Set) -> None:
    """In one step. Then the files of all other sets go."""
    best, explored, rounds, deadline = progress
    store.layers = best.layers()
    explored_layers = [layer.to_json() for layer in explored.layers().values()]
    figures = {"best": best.figures(), "explored": explored.figures()}
    store.finish(figures | {"explored_layers": explored_layers, "rounds": rounds, "deadline": deadline})
    sets = (best, explored, *in_use)
    wanted = {Path(name) for held in sets for part in held.parts.values() for name, _ in part.files()}
    for path in store.place.folder.glob(f"{LAYERS}/*/*-[0-9]"):
        if path.relative_to(store.place.folder) not in wanted:
            with suppress(OSError):  # it does no harm
                path.unlink()
