"""Solving with a store: reading a finished one, or computing what it lacks."""

import warnings
from functools import partial
from typing import TYPE_CHECKING, Any

from toolkit._arguments import arg, worded
from toolkit._engine.disk_run import DiskRun
from toolkit._engine.estimate import Estimate, layer_progress
from toolkit._engine.problem import Problem
from toolkit._engine.store import Store, folder
from toolkit._engine.store.folder import check_job
from toolkit._engine.values import stored_tables
from toolkit.errors import InputError
from toolkit.solve import limits
from toolkit.solve.lookahead import Row
from toolkit.solve.objectives import WINS, Objective, is_regular
from toolkit.solve.solver import Solver, TableSet
from toolkit.solve.start import Given

if TYPE_CHECKING:
    from toolkit._engine.worker import Pool

KIND = "values"


def _remedy() -> str:
    return f"The {worded(python='call', command='command')} that made it computes that again with {arg('repair', True)}"


def described(
    problem: Problem, names: tuple[str, ...], objectives: tuple[Objective, ...], start: Given | None
) -> dict[str, Any]:
    """The `job` of the manifest."""
    return {
        **folder.described(KIND, problem),
        "objectives": list(names),
        "columns": [[aim.name, aim.spawns] for aim in limits.in_columns(problem, objectives)],
        "board": start and start.board.to_json(),
    }


def check_holds(store: Store, solver: Solver, names: tuple[str, ...], start: Given | None) -> None:
    """That a finished store can answer what is asked, and is whole."""
    job = store.job or {}
    game = folder.described_game(KIND, solver.rules, solver.shape)
    check_job(store, game | folder.described_behaviour(solver.rules, solver.shape, job["top_rank"]))
    held = job["objectives"]
    if missing := [name for name in names if name not in held and not (WINS in held and ":" in name)]:
        raise InputError(
            f"the store {store.name} holds the objectives {', '.join(held)}, and not {', '.join(missing)}; "
            "choose another folder"
        )
    if start is None and job["board"] is not None:
        raise InputError(
            f"the store {store.name} holds only what follows one board; give {arg('board')}, or another folder"
        )
    store.check()


def with_store(
    solver: Solver, run: DiskRun, names: tuple[str, ...], start: Given | None, repair: bool
) -> tuple[TableSet, Row | None]:
    """Also returns the values of the openings, unless play starts elsewhere."""
    store = run.store
    if repair and store.job is None:
        raise InputError(f"{store.name} holds nothing to repair")
    if store.summary is None or (repair and not store.segments):
        if not _written(solver, run, names, start):
            warnings.warn(f"this needs no tables, so {store.name} was not written", stacklevel=3)
            return TableSet(solver, solver.solved(start)), None
    else:
        store.place = store.place._replace(remedy=_remedy())
        check_holds(store, solver, names, start)
    tables, by_name = (
        TableSet(solver, stored_tables(store, solver.rules.on(*solver.shape)), store),
        (store.summary or {})["openings"],
    )
    # Tables for every tile leave out the smallest, which every board has passed, and those that no game makes.
    return tables, None if start else tuple(by_name.get(aim.name, aim.wins_at == 1) for aim in solver.objectives)


def _written(solver: Solver, run: DiskRun, names: tuple[str, ...], start: Given | None) -> bool:
    store, problem, aims = run.store, solver.problem(start), solver.objectives
    if not limits.is_packable(problem):
        if start:
            raise InputError(
                "the tiles that can follow this board are too large for a store; "
                f"leave out {arg('store')}, or stop play at a smaller tile with {arg('tile')}"
            )
        raise limits.too_large(problem, aims, run.memory, False)
    wanted = described(problem, names, aims, start)
    if store.job and sorted(store.job["objectives"]) == sorted(names):
        wanted["objectives"] = store.job["objectives"]
    check_job(
        store,
        wanted,
        f"{arg('repair', True)} needs the arguments that made it" if store.summary else "choose another folder",
    )
    cost = limits.stored_cost(problem, aims)
    shortage = "" if solver.force else run.shortage(cost)
    if shortage and start is None and is_regular(solver.rules):
        raise limits.too_large_to_store(problem, cost, shortage)
    if not solver.first_nodes(start):
        return False
    from toolkit._engine.disk_backward import backward
    from toolkit._engine.worker import Plan
    from toolkit.solve.kernels import ObjectiveValuer

    plan = Plan(problem, store.place, valuer=partial(ObjectiveValuer, objectives=aims))
    with run.working(wanted, plan, cost) as (pool, damaged):
        # As in memory, a sweep that the estimate may overrate gets a try.
        if not _swept(solver, problem, store, pool, damaged, on_trial=bool(shortage)):
            store.abandon()
            raise limits.too_large_to_store(problem, cost, shortage)
        size = Estimate.known({tile_sum: layer.rows for tile_sum, layer in store.layers.items()})
        with layer_progress(
            f"{problem}, backward", size, solver.progress, problem.model.nodes, backward=True
        ) as advance:
            for layer in backward(store, pool, damaged):
                advance(layer.tile_sum, layer.rows)
        row = (
            None
            if start
            else TableSet(solver, stored_tables(store, solver.rules.on(*solver.shape)), store).opening_values()
        )
        openings = row and {aim.name: float(value) for aim, value in zip(aims, row, strict=True)}
        store.finish({"nodes": int(size.states), "openings": openings})
    store.place = store.place._replace(remedy=_remedy())
    return True


def _swept(solver: Solver, problem: Problem, store: Store, pool: "Pool", damaged: set[str], on_trial: bool) -> bool:
    from toolkit._engine.disk_sweep import forward

    count = 0
    with layer_progress(
        f"{problem}, forward", limits.estimated_nodes(problem), solver.progress, problem.model.nodes
    ) as advance:
        for layer in forward(store, pool, damaged):
            advance(layer.tile_sum, layer.rows)
            count += layer.rows
            if on_trial and (count > limits.PROBED_NODES or layer.rows > limits.PROBED_LAYER):
                return False
    return True
