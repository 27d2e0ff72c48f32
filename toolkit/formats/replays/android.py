"""The export of "2048 Open Fun Game" for Android: a JSON object for the game, and then one for each slide or tile."""

import re
from collections.abc import Iterator
from functools import partial
from math import isqrt
from typing import Any

from toolkit.errors import InputError
from toolkit.formats.replays.document import Document, Game, Place, checked_ranks, member
from toolkit.formats.replays.steps import Steps
from toolkit.formats.text import place, quoted
from toolkit.games import Board, PowersOfTwo, Record, get_rules
from toolkit.games.record import Statement, placements

NAME = "android"
_SLIDES = {"left": "L", "right": "R", "up": "U", "down": "D"}
_TILES, _MAX_RANK = PowersOfTwo(), 20


def recognises(text: str) -> bool:
    return bool(re.search(r'"org\.andstatus\.game2048:|"finalBoard"\s*:', text))


def games(document: Document) -> Iterator[Game]:
    export: _Export | None = None
    for offset, item in document.objects():
        where = document.place(offset)
        if "finalBoard" in item:
            yield from export.finished() if export else ()
            export = _Export(item, where)
        elif export:
            export.add(item, where)
        else:
            raise InputError(f'{where}: an export begins with an object that has "finalBoard"')
    yield from export.finished() if export else ()


def _position(position: dict[str, Any]) -> tuple[Board, int]:
    ranks = checked_ranks(member(position, list, "pieces"), _MAX_RANK, "pieces")
    if (side := isqrt(len(ranks))) < 2 or side * side != len(ranks):
        raise InputError(f'"pieces" fills a square board, but has {len(ranks):,} cells')
    rows = tuple(ranks[first : first + side] for first in range(0, len(ranks), side))
    return Board(rows, _TILES), member(position, int, "score")


class _Export:
    """One shared game. A position that is loaded in its course ends one record, and starts the next."""

    def __init__(self, head: dict[str, Any], where: Place) -> None:
        self._where, self._parts = where, [Steps(NAME, where)]
        self._first_score, self._plies, self._idle = 0, 0, False
        with place(str(where)):
            self._board, self._score = _position(final := member(head, dict, "finalBoard"))
            self._stated_plies = member(final, int, "plyNumber") if "plyNumber" in final else 0
            older_plies = member(head, list, "playersMoves") if "playersMoves" in head else []
        for ply in older_plies:
            self.add(ply, where)

    def add(self, ply: Any, where: Place) -> None:
        self._plies += 1
        steps, tiles = self._parts[-1], []
        with place(str(where)):
            moves = member(ply, list, "moves")
            kind = member(ply, str, "ply", "moveEnum") if ply.keys() & {"ply", "moveEnum"} else "place"
            if kind == "load" and len(moves) == 1:
                tiles = self._loaded(member(moves[0], dict, "board"), where)
            elif kind == "place" and len(moves) == 1:
                tiles = [_placed(member(moves[0], dict, "first"))]
            elif kind not in _SLIDES:
                raise InputError(f"expected a slide, one new tile or one position, not {len(moves)} of {quoted(kind)}")
        if kind in _SLIDES:
            steps.slide(_SLIDES[kind], *where)
            if not moves and not self._idle:
                self._idle = True
                steps.notes.append(f"{where}: a setting of the app allows a slide that moves nothing; 2048 does not")
        for tile in tiles:
            self._parts[-1].tile(*tile, *where)

    def _loaded(self, position: dict[str, Any], where: Place) -> list[tuple[int, int, int]]:
        board, self._first_score = _position(position)
        if board.shape != self._board.shape:
            raise InputError("the loaded position has another size than the final board")
        self._parts.append(steps := Steps(NAME, where))
        self._stated_plies = 0  # the app counts on from the position's own number
        if self._first_score:
            steps.notes.append(f"{where}: the loaded position has {self._first_score:,} points, which are not counted")
        return [*placements(board)]

    def finished(self) -> Iterator[Game]:
        if self._plies < self._stated_plies:
            counts = f"{self._stated_plies:,} plies, and {self._plies:,} follow"
            raise InputError(f"{self._where}: this game has {counts}, so the file is cut short")
        *earlier, last = self._parts
        gained, by = self._score - self._first_score, f'"finalBoard" in line {self._where.line}'
        dealt = [*last.start, *(spawn for move in last.moves for spawn in move.spawns)]
        if gained and 2 * gained == _worth(placements(self._board)) - _worth(dealt):
            last.notes.append(f"the file's score, {self._score:,}, counts half of each merge, as early versions did")
            gained *= 2
        last.statements += [Statement(last.slides, "board", self._board.ranks, by)]
        last.statements += [Statement(last.slides, "score", gained, by)]
        return (
            partial(self._record, steps) for steps in [*earlier, last] if steps.start or steps.slides or steps is last
        )

    def _record(self, steps: Steps) -> Record:
        return steps.record(get_rules(opening=1 if len(steps.start) == 1 else None), self._board.shape)


def _placed(tile: dict[str, Any]) -> tuple[int, int, int]:
    square, (rank,) = member(tile, dict, "square"), checked_ranks([member(tile, int, "piece")], _MAX_RANK, "piece")
    return member(square, int, "y"), member(square, int, "x"), _TILES.value(rank)


def _worth(tiles: Any) -> int:
    """What building these tiles from 2s would score."""
    return sum(value * (value.bit_length() - 2) for _, _, value in tiles)
