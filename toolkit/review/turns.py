"""What the player knew before each move of a record."""

from fractions import Fraction
from typing import NamedTuple

from toolkit.errors import InputError, TooLarge, Unsupported
from toolkit.games import Board, Record, State
from toolkit.games.dealers import uniform
from toolkit.games.rules import Position
from toolkit.replay.given import given_stock
from toolkit.replay.referee import judged
from toolkit.replay.verdict import Replay

MAX_MOVES, MAX_CELLS = 200_000, 64  # the longest game on 4x4 has 131,052 moves


class Turn(NamedTuple):
    """A board, the points scored so far, and the slide that was `played`, or nothing after the last.

    A record holds no hints, so `states` has each that fits the tile that came, with the probability of its draw.
    It has none if the record stops before the last spawn.
    """

    board: Board
    points: int
    states: tuple[tuple[Fraction, State], ...]
    played: str


def refereed_turns(record: Record) -> tuple[list[Turn], Replay]:
    rules, seen = record.rules, list[tuple[Board, int]]()
    if len(record.moves) > MAX_MOVES or len(rules.on(*record.shape)) > MAX_CELLS:
        raise TooLarge(f"a review takes up to {MAX_MOVES:,} moves, on up to {MAX_CELLS} cells")
    verdict = judged(record, None, False, lambda _, board, points: seen.append((board, points)))
    if verdict.fault:
        raise InputError(f"the game is illegal at {verdict.fault}")
    if not (first := seen[0][0]).top_rank:
        raise InputError("the record starts with an empty board")
    stock = rules.after_opening(first) if verdict.new_game else given_stock(rules, first, record.deck)
    turns, hinted = list[Turn](), sorted(set(map(rules.tiles.rank, record.next or ())))
    for (board, points), move in zip(seen, [*record.moves, None], strict=True):
        known = {*hinted, *(rules.tiles.rank(spawn.value) for spawn in (move.spawns if move else ()))}
        states = [one for one in rules.states(Position(board, stock)) if known <= dict(one[1].hint).keys()]
        if move and record.spawns != "rules" and not (states and _is_dealt(record, len(turns), board)):
            raise Unsupported(f"a review needs the game's own spawns, and move {len(turns) + 1:,} has others")
        if hinted and rules.cards:  # as in `solve`, the record's hint may be narrower than any that the dealer shows
            states = [(Fraction(1), states[0][1]._replace(hint=uniform(hinted)))]
        turns.append(Turn(board, points, tuple(states), move.direction if move else ""))
        stock, hinted = states[0][1].stock, []
    if record.moves and not record.moves[-1].spawns:
        turns[-1] = turns[-1]._replace(states=())
    return turns, verdict


def _is_dealt(record: Record, place: int, board: Board) -> bool:
    """Whether a move has one spawn on a cell that may take it. Some programs stop a won game before its last."""
    direction, spawns = record.moves[place]
    if not spawns:
        return place == len(record.moves) - 1
    return len(spawns) == 1 and spawns[0][:2] in record.rules.spawn_cells(record.rules.slides(board)[direction])
