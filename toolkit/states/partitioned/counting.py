"""Counting states with a store."""

from contextlib import suppress

from toolkit.states.cost import Cost
from toolkit.states.estimate import estimate
from toolkit.states.job import Job
from toolkit.states.limits import check_fits, too_large
from toolkit.states.partitioned.forward import forward
from toolkit.states.partitioned.setting import Setting
from toolkit.states.partitioned.workshop import Plan
from toolkit.states.progress import progress_bar
from toolkit.states.store import Damaged, StoredLayer
from toolkit.states.store.jobs import check_job, described
from toolkit.states.sweep import Tally

KIND = "states"


def stored_tallies(job: Job, setting: Setting, force: bool, progress: bool) -> list[Tally]:
    """Those of a finished store whose files are whole. Else compute what is missing, or damaged."""
    store, size = setting.store, estimate(job)
    cost = Cost.estimated(job, size)
    if not job.packing.fits:
        check_fits(job, size, setting.memory, force)
    check_job(store, wanted := described(KIND, job))
    if store.summary:
        with suppress(Damaged):
            store.check(thoroughly=True)
            return [_tally(store.layers[tile_sum]) for tile_sum in sorted(store.layers)]
    elif not force and (shortage := setting.shortage(cost)):
        raise too_large(job, size, f"It would take {cost}, and {shortage}.", "--force starts in spite of the estimate.")
    tallies = []
    with (
        setting.working(wanted, Plan(job, store.place, counting=True), cost) as (pool, damaged),
        progress_bar(str(job), size, progress) as advance,
    ):
        for layer in forward(store, pool, damaged):
            tallies.append(_tally(layer))
            advance(layer.tile_sum, sum(tallies[-1].states))
        store.finish({"nodes": sum(layer.rows for layer in store.layers.values())})
    return tallies


def _tally(layer: StoredLayer) -> Tally:
    return Tally(layer.tile_sum, **(layer.counts or {}))
