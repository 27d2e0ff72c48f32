"""A table in a store: reading a finished one, or computing what it lacks."""

from typing import Any

from toolkit._engine.disk_run import DiskRun
from toolkit._engine.estimate import layer_progress
from toolkit._engine.store import Store
from toolkit._engine.store.folder import check_job, described_behaviour, described_game
from toolkit._engine.tables import small_rank
from toolkit._engine.values import stored_tables
from toolkit.endgame.formations import Cells
from toolkit.endgame.problem import EndgameProblem
from toolkit.endgame.restriction import Restriction
from toolkit.endgame.solver import PROBED_LAYER, PROBED_NODES, Solver, known_size, stored_cost, too_large
from toolkit.endgame.table import COLUMN, Table
from toolkit.errors import InputError
from toolkit.games import Board, Rules

KIND = "endgame"
VERSION = 1  # of the job's own keys, and of what a word means


def _listed(cells: Cells) -> list[list[int]]:
    return [list(cell) for cell in sorted(cells)]


def _cells(listed: list[list[int]]) -> Cells:
    return frozenset((row, col) for row, col in listed)


def described(problem: EndgameProblem) -> dict[str, Any]:
    """The `job` of the manifest."""
    restriction = problem.restriction
    return {
        **described_game(KIND, restriction.rules, restriction.shape),
        **described_behaviour(restriction.rules, restriction.shape, restriction.rank),
        "version": VERSION,
        "rank": restriction.rank,
        "large_rank": restriction.large,
        "formation": restriction.formation,
        "masks": list(map(_listed, restriction.masks)),
        "on": _listed(restriction.on),
        "on_its_targets": restriction.on_its_targets,
        "first_ranks": list(map(list, problem.board.ranks)),
        "fixed": _listed(problem.fixed),
        "ranks": list(problem.ranks),
        "top_rank": problem.packing.top_rank,
        "small_rank": small_rank(problem.rules, problem.packing),
        "stocks": [],
        "columns": [[COLUMN, "random"]],
    }


def held_problem(store: Store, rules: Rules, shape: tuple[int, int] | None = None) -> EndgameProblem:
    """That of a store with a job, which must be an endgame of these rules."""
    job = store.job or {}
    shape = shape or (job["rows"], job["cols"])
    check_job(store, described_game(KIND, rules, shape))
    if job["version"] > VERSION:
        raise InputError(f"the table in {store.name} has version {job['version']}, which needs a newer toolkit")
    check_job(store, described_game(KIND, rules, shape) | described_behaviour(rules, shape, job["rank"]))
    masks, on = tuple(map(_cells, job["masks"])), _cells(job["on"])
    restriction = Restriction(
        rules, shape, job["rank"], job["large_rank"], job["formation"], masks, on, job["on_its_targets"]
    )
    board = rules.board(Board(tuple(map(tuple, job["first_ranks"])), rules.tiles))
    return EndgameProblem.of(restriction, board, _cells(job["fixed"]), tuple(job["ranks"]))


def stored_table(store: Store, problem: EndgameProblem) -> Table:
    """Each block is checked as it is read."""
    return Table(problem, stored_tables(store, problem.topology))


def write_table(problem: EndgameProblem, run: DiskRun, solver: Solver) -> None:
    """Compute all that the store lacks, or that is damaged."""
    from toolkit._engine.disk_backward import backward
    from toolkit._engine.disk_sweep import forward
    from toolkit._engine.worker import Plan
    from toolkit.endgame.kernels import ChanceValuer

    problem.check_fits_a_word()
    store, cost, progress, count = run.store, stored_cost(problem), solver.progress, 0
    shortage = "" if solver.force else run.shortage(cost)
    with run.working(described(problem), Plan(problem, store.place, valuer=ChanceValuer), cost) as (pool, damaged):
        with layer_progress(f"{problem}, forward", problem.size, progress, "afterstates") as advance:
            for layer in forward(store, pool, damaged):
                advance(layer.tile_sum - problem.first_sum, layer.rows)
                count += layer.rows
                if shortage and (count > PROBED_NODES or layer.rows > PROBED_LAYER):
                    store.abandon()
                    raise too_large(problem, f"It would take {cost}, and {shortage}.")
        size = known_size(problem, {tile_sum: layer.rows for tile_sum, layer in store.layers.items()})
        with layer_progress(f"{problem}, backward", size, progress, "afterstates", backward=True) as advance:
            for layer in backward(store, pool, damaged):
                advance(layer.tile_sum - problem.first_sum, layer.rows)
        store.finish({"nodes": count})
