"""Games that stay within an endgame table."""

from random import Random

from toolkit.games import Move, Placement, Record
from toolkit.games.record import placements

FIRST = "2 2 . ./2 2 2 4/512 1024 2048 4096/65536 32768 16384 8192"


def noisy_game(table, seed):
    """From the table's first board, until the tile is made or the chance is gone. One slide in five is random."""
    rules, board, rng, moves = table.rules, table.board, Random(seed), []
    while chances := {way: chance for way, chance in (table.chances(board) or {}).items() if chance}:
        direction = rng.choice(list(chances)) if rng.random() < 0.2 else max(chances, key=chances.get)
        after = rules.slide(board, direction).board
        cell, rank = rng.choice(after.empty_cells()), 1 + (rng.random() < 0.1)
        board = after.with_ranks({cell: rank})
        moves.append(Move(direction, (Placement(*cell, 2**rank),)))
        if any(table.tile in line for line in board.values):
            break
    return Record(rules, board.size, placements(table.board), tuple(moves))
