"""What every board of a game obeys, in plain Python. docs/reachability.md has the proofs."""

from collections.abc import Iterator, Sequence

from toolkit._results import alternatives, plural
from toolkit.games import Board
from toolkit.games.board import Cell
from toolkit.reach.game import Game, frame_index


def is_opening(board: Board, game: Game) -> bool:
    ranks = board.tile_ranks()
    return len(ranks) == 2 and all(rank in game.spawns for rank in ranks)


def last_spawns(board: Board, game: Game) -> Iterator[tuple[Cell, int]]:
    """The tiles that could have spawned last: without one of them, the board is packed against a wall."""
    tiles = {(row, col): rank for row, line in enumerate(board.ranks) for col, rank in enumerate(line) if rank}
    filled = sum(1 << frame_index(cell) for cell in tiles)
    for cell, rank in tiles.items():
        if rank in game.spawns and filled ^ (1 << frame_index(cell)) in game.layouts:
            yield cell, rank


def crowded_rank(ranks: Sequence[int], game: Game) -> int | None:
    """The highest rank at which the tiles pass the rank envelope."""
    return next((rank for place, rank in enumerate(sorted(ranks, reverse=True)) if place >= game.room(rank)), None)


def broken_invariant(board: Board, game: Game) -> tuple[str, str] | None:
    """The name of an invariant that the board breaks, and the reason in words."""
    ranks, label = board.tile_ranks(), board.tiles.label
    spawned = alternatives(map(label, game.spawns))
    if is_opening(board, game):
        return None
    if len(ranks) < 2:
        return "two_tiles", f"a game always has two tiles or more, and this board has {len(ranks) or 'none'}"
    if min(ranks) < game.spawns[0]:
        return "smallest_tile", f"only {spawned}s spawn, so no tile is ever a {label(min(ranks))}"
    if rank := crowded_rank(ranks, game):
        if not game.room(rank):
            return "envelope", f"{game.cells} cells leave no room to build a tile above {label(game.top_rank)}"
        return "envelope", (
            f"{game.cells} cells leave room to build only {plural(game.room(rank), 'tile')} of {label(rank)} or more, "
            f"and this board has {sum(other >= rank for other in ranks)}"
        )
    if min(ranks) > game.spawns[-1]:
        return "spawn", f"every move ends with a new {spawned}, and this board has none"
    if not any(last_spawns(board, game)):
        return "packed", (
            f"a slide packs the tiles against a wall, and whichever {spawned} spawned last, the others are not packed"
        )
    for rank in sorted(set(ranks) - set(game.spawns)):
        smaller = sum(1 << other for other in ranks if other < rank)
        if smaller < (needed := game.supply(rank) + (1 << game.spawns[0])):
            return "supply", (
                f"the last {rank - game.spawns[-1]} spawns are too recent to be part of a {label(rank)}, so the tiles "
                f"below {label(rank)} must add up to {needed} or more, and here they add up to {smaller}"
            )
    return None
