"""Single kernels, run outside a sweep."""

import numpy as np

from toolkit._engine.executors import Threads
from toolkit._engine.partitions import NOTHING, Exchange, Partitioned, Stepper


def collected(exchange, geometry, threads=1):
    with Threads(threads) as pool:
        return np.concatenate([NOTHING, *Stepper(geometry, pool).collect(exchange).pieces])


def posted(kernel, words, geometry, *arguments):
    exchange = Exchange(1)
    exchange.open(1, 4)
    exchange.post(0, kernel, words, geometry, *arguments)
    return collected(exchange, geometry)


def spawned(afterstates, geometry, rank):
    outbox, sources = Exchange(1), [(Partitioned.of(afterstates), rank)]
    outbox.open(1, 2)
    stepped = Stepper(geometry, Threads(1)).step(Exchange(1), Partitioned(2), sources, outbox, 1, listing=True)
    return np.concatenate([NOTHING, *stepped.states])
