"""The JSON of halfrost's threes-ai: every board of a game of Threes!, each with the slide that follows."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

from toolkit.errors import InputError
from toolkit.formats.replays.document import Document, Game, Place, checked_ranks, member
from toolkit.formats.replays.steps import Steps
from toolkit.formats.text import place
from toolkit.games import Board, Record, get_rules
from toolkit.games.record import Statement, placements

NAME = "halfrost"
# Its engine plays on past 12288. A record says so only if its game does, so that most have the plain rules.
_THREES, _RULES = get_rules("threes"), get_rules("threes", final_tile="ordinary")
_MAX_RANK, _SLIDES, _END = 15, "UDLR", -1
_BOARD = re.compile(r'"board"\s*:')
_TOTALS: dict[str, Any] = {"moves": "number of moves", "final_score": "score", "max_tile": "largest tile"}


def recognises(text: str) -> bool:
    return bool(re.search(r'"steps"\s*:\s*\[', text) and _BOARD.search(text))


def games(document: Document) -> Iterator[Game]:
    for offset, game in document.objects():
        with place(str(where := document.place(offset))):
            count = len(member(game, list, "steps"))
        boards = islice(_BOARD.finditer(document.text, offset), count)
        yield partial(_game, game, where, [document.place(board.start()) for board in boards])


def _game(game: dict[str, Any], where: Place, places: list[Place]) -> Record:
    steps, values = Steps(NAME, where), [*map(_RULES.tiles.value, range(_MAX_RANK + 1))]
    if game.get("value_table", values) != values:
        raise InputError(f'{where}: "value_table" does not list the cards of Threes!')
    before: tuple[Board, int] | None = None
    played_on = False
    for number, step in enumerate(game["steps"]):
        at, by = places[number] if number < len(places) else where, f"step {number}"
        with place(f"{at} ({by})"):
            board, move = _board(step), member(step, int, "move")
            if not (0 <= move < len(_SLIDES) or (move == _END and number == len(game["steps"]) - 1)):
                raise InputError(f'"move" is 0 to 3, or {_END} in the last step, not {move}')
            hinted = member(step, int, "next") if "next" in step else _END
            if "score" in step:
                steps.statements.append(Statement(number, "score", member(step, int, "score"), by))
        if before:
            _spawn(steps, *before, board, at)
            played_on |= _THREES.has_final_tile(before[0])
            steps.statements.append(Statement(number, "board", board.ranks, by))
        else:
            for tile in placements(board):
                steps.tile(*tile, *at)
        if move != _END:
            steps.slide(_SLIDES[move], *at)
        before = board, hinted
    with place(str(where)):
        for key in filter(game.__contains__, _TOTALS):
            steps.statements.append(Statement(len(steps.moves), _TOTALS[key], member(game, int, key), f'"{key}"'))
    return steps.record(_RULES if played_on else _THREES, (4, 4))


def _board(step: Any) -> Board:
    rows = member(step, list, "board")
    if [isinstance(row, list) and len(row) for row in rows] != [4] * 4:
        raise InputError('"board" must be four rows of four ranks')
    return Board(tuple(checked_ranks(row, _MAX_RANK, "board") for row in rows), _RULES.tiles)


def _spawn(steps: Steps, before: Board, hinted: int, board: Board, at: Place) -> None:
    """The new card is where this board differs from the last one, slid."""
    after, label = _RULES.slide(before, str(steps.waiting)), _RULES.tiles.label
    cells = (*after.entries, *after.board.empty_cells()) if after else ()
    if not (cell := next(((row, col) for row, col in cells if board.ranks[row][col]), None)):
        if after:
            steps.contradictions[steps.slides] = f"the board of step {steps.slides} shows no new card after this slide"
        steps.end_move()
        return
    if hinted not in (_END, rank := board.ranks[cell[0]][cell[1]]):
        steps.contradictions[steps.slides] = f'"next" has the rank {hinted}, but the card that comes is {label(rank)}'
    steps.tile(*cell, _RULES.tiles.value(rank), *at)
