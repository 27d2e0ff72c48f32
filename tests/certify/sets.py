"""Sets of afterstates as the plain rules see them, and stores that hold any set."""

import subprocess
import sys
from fractions import Fraction
from functools import cache
from pathlib import Path

import numpy as np

from toolkit._engine.store import Part, Store
from toolkit.certify import disk
from toolkit.games import Board
from toolkit.games.rules import Position, Stock

STAND_ALONE = Path(__file__).parents[2] / "docs" / "check_certificate.py"


def stand_alone(folder):
    return subprocess.check_output([sys.executable, STAND_ALONE, folder], text=True).strip()


def stored_words(folder):
    store = Store(folder)
    return {tile_sum: part.read_nodes(store.place) for tile_sum, part in disk.held_parts(store.layers).items()}


def write_words(folder, problem, words):
    """A store with good checksums, whose summary claims that nothing is lost."""
    store = Store(folder)
    with store.writing(disk.described(problem)):
        parts = {s: Part(s, 0, 0).with_nodes(store.place, np.sort(some)) for s, some in words.items() if len(some)}
        disk.save(store, disk.Progress(disk.NO_SET._replace(parts=parts, loss=0.0)))


def word_of(problem, board):
    return int(problem.packing.pack(np.array(list(problem.topology.images(board.ranks)), np.uint8)).max())


def board_of(problem, word):
    ranks = problem.packing.unpack(np.array([word], np.uint64))[0]
    return Board(tuple(map(tuple, ranks.tolist())), problem.rules.tiles)


def openings(problem):
    if problem.starts:
        return [(Fraction(1), problem.starts[0])]
    return list(problem.rules.opening_positions(*problem.shape))


def plain_loss(problem, words):
    """By the definition, in fractions."""
    rules, listed = problem.rules, {(tile_sum, int(word)) for tile_sum, some in words.items() for word in some}

    def state_loss(board):
        return min((afterstate_loss(after.board) for after in rules.slides(board).values()), default=1)

    @cache
    def afterstate_loss(board):
        if board.max_tile >= problem.target:
            return 0
        if (board.tile_sum, word_of(problem, board)) not in listed:
            return 1
        spawns = [(odds, {cell: rank}) for cell in board.empty_cells() for rank, odds in problem.exact_odds.items()]
        return sum(odds * state_loss(board.with_ranks(spawn)) for odds, spawn in spawns) / len(board.empty_cells())

    return sum(chance * state_loss(position.board) for chance, position in openings(problem))


def policy_chance(problem, policy):
    """Exactly, that of making the tile."""
    rules = problem.rules

    @cache
    def chance(board):
        if not (slides := rules.slides(board)):
            return 0
        ((_, state),) = rules.states(Position(board, Stock()))
        after = slides[policy(state, list(slides))]
        if after.board.max_tile >= problem.target:
            return 1
        return sum(odds * chance(following.board) for odds, following in rules.spawns(state, after))

    return sum(odds * chance(position.board) for odds, position in openings(problem))
