"""Solving with a store: reading a finished one, or computing what it lacks."""

import warnings

from toolkit.errors import InputError
from toolkit.solve import limits
from toolkit.solve.book import Book
from toolkit.solve.engine import Engine, node_name, sizes
from toolkit.solve.lookahead import Row
from toolkit.solve.part_values import backward
from toolkit.solve.start import Given
from toolkit.solve.stored import REMEDY, check_holds, described, stored_tables
from toolkit.states.job import Job
from toolkit.states.partitioned.forward import forward
from toolkit.states.partitioned.pools import Pool
from toolkit.states.partitioned.setting import Setting
from toolkit.states.partitioned.workshop import Plan
from toolkit.states.progress import progress_bar
from toolkit.states.store import Store
from toolkit.states.store.jobs import check_job


def with_store(
    engine: Engine, setting: Setting, names: tuple[str, ...], start: Given | None, repair: bool
) -> tuple[Book, Row | None]:
    """Also returns the values of the openings, unless play starts elsewhere."""
    store = setting.store
    if repair and store.job is None:
        raise InputError(f"{store.name} holds nothing to repair")
    if store.summary is None or (repair and not store.segments):
        if not _written(engine, setting, names, start):
            warnings.warn(f"this needs no tables, so {store.name} was not written", stacklevel=3)
            return Book(engine, engine.solved(start)), None
    else:
        store.place = store.place._replace(remedy=REMEDY)
        check_holds(store, names, start)
    book, by_name = Book(engine, stored_tables(store), store), (store.summary or {})["openings"]
    # Tables for every tile leave out the smallest, which every board has passed, and those that no game makes.
    return book, None if start else tuple(by_name.get(aim.name, aim.wins_at == 1) for aim in engine.objectives)


def _written(engine: Engine, setting: Setting, names: tuple[str, ...], start: Given | None) -> bool:
    store, job, aims = setting.store, engine.job(start), engine.objectives
    if not limits.is_packable(job):
        if start:
            raise InputError("a store holds packed boards, and those that can follow this one are too large to pack")
        raise limits.too_large(job, aims, setting.memory, False)
    wanted = described(job, names, aims, start)
    if store.job and sorted(store.job["objectives"]) == sorted(names):
        wanted["objectives"] = store.job["objectives"]
    check_job(store, wanted, "--repair needs the arguments that made it" if store.summary else "choose another folder")
    cost = limits.stored_cost(job, aims)
    shortage = "" if engine.force else setting.shortage(cost)
    if shortage and start is None:
        raise limits.too_large_to_store(job, cost, shortage)
    if not engine.first_nodes(start):
        return False
    with setting.working(wanted, Plan(job, store.place, objectives=aims), cost) as (pool, damaged):
        # A given board may reach far fewer boards than the estimate says, so its sweep gets a try.
        if not _swept(engine, job, store, pool, damaged, on_trial=bool(shortage)):
            store.abandon()
            raise limits.too_large_to_store(job, cost, shortage)
        size = sizes({tile_sum: layer.rows for tile_sum, layer in store.layers.items()})
        with progress_bar(f"{job}, backward", size, engine.progress, node_name(job), backward=True) as advance:
            for layer in backward(store, pool, damaged):
                advance(layer.tile_sum, layer.rows)
        row = None if start else Book(engine, stored_tables(store), store).opening_values()
        openings = row and {aim.name: float(value) for aim, value in zip(aims, row, strict=True)}
        store.finish({"nodes": int(size.states), "openings": openings})
    store.place = store.place._replace(remedy=REMEDY)
    return True


def _swept(engine: Engine, job: Job, store: Store, pool: Pool, damaged: set[str], on_trial: bool) -> bool:
    count = 0
    with progress_bar(f"{job}, forward", limits.estimated_nodes(job), engine.progress, node_name(job)) as advance:
        for layer in forward(store, pool, damaged):
            advance(layer.tile_sum, layer.rows)
            count += layer.rows
            if on_trial and (count > limits.PROBED_NODES or layer.rows > limits.PROBED_LAYER):
                return False
    return True
