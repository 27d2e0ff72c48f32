"""Single kernels, run outside a sweep."""

import numpy as np

from toolkit.states.exchange import Exchange
from toolkit.states.native import Fixed
from toolkit.states.stepper import NOTHING, Shelf, Stepper


def collected(exchange, geometry, threads=1):
    with Stepper(Fixed(geometry), threads) as stepper:
        return np.concatenate([NOTHING, *stepper.collect(exchange).pieces])


def posted(kernel, words, geometry, *arguments):
    exchange = Exchange(1)
    exchange.open(1, 4)
    exchange.post(0, kernel, words, geometry, *arguments)
    return collected(exchange, geometry)


def spawned(afterstates, geometry, rank):
    outbox, sources = Exchange(1), [(Shelf.of(afterstates), rank)]
    outbox.open(1, 2)
    stepped = Stepper(Fixed(geometry), 1).step(Exchange(1), Shelf(2), sources, outbox, 1, listing=True)
    return np.concatenate([NOTHING, *stepped.states])
