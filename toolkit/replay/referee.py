"""The referee: it knows the rules, and nothing of how a record was found."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import repeat
from math import prod

from toolkit._progress import progress_display
from toolkit._results import alternatives
from toolkit.errors import IllegalStep, InputError, TooLarge, Unsupported
from toolkit.formats import read_record
from toolkit.formats.text import Source
from toolkit.games import Afterstate, Board, Move, Placement, Record, Rules
from toolkit.games.board import Cell
from toolkit.games.contract import independent_odds, overridden
from toolkit.games.dealers import Dealer, Stock
from toolkit.games.record import Origin, Repeats, stretches
from toolkit.games.script import Script
from toolkit.replay.statements import FalseStatement, Statements
from toolkit.replay.verdict import Fault, Replay

# Who may place which tiles. It is called once for each move, and raises `IllegalStep` to object.
SpawnModel = Callable[[Board, Afterstate, Move], None]
Player = Callable[[Rules, Board, Move, SpawnModel], tuple[Board, int]]  # as `play_move`

MAX_CELLS_LISTED = 8
MAX_REPEATED_CELLS = 20_000_000_000  # how many cells the slides of a record with repeat counts may pass over
_MOVES_AT_ONCE = 20_000
_LONG_LANE = 8  # below this, equal moves seldom follow each other


def no_spawns(before: Board, after: Afterstate, move: Move) -> None:
    if move.spawns:
        raise IllegalStep("the record declares `spawns none`, but this move has a spawn")


def free_spawns(before: Board, after: Afterstate, move: Move) -> None:
    """Objects to nothing: the referee itself sees that every spawn is a tile on an empty cell."""


class ScriptedSpawns:
    """Exactly those spawns of a script that are not blocked."""

    def __init__(self, rules: Rules, script: Script) -> None:
        self._rules, self._script, self._moves = rules, script, 0

    def __call__(self, before: Board, after: Afterstate, move: Move) -> None:
        self._moves += 1
        landing = self._script.landing(self._moves, self._rules, after)
        if sorted(move.spawns) != sorted(landing):
            tiles = " and ".join(f"{value} at {row, col}" for row, col, value in landing)
            raise IllegalStep(f"the script spawns {tiles or 'nothing'} here")


@lru_cache(maxsize=16)
def _remembering(dealer: Dealer) -> Callable[[Stock, int, int], Stock]:
    """`dealer.after`, which works out the odds of every draw, and so would take most of the referee's time."""
    return lru_cache(maxsize=1 << 14)(dealer.after)


class DealtSpawns:
    """The game's own spawns: one for each move, as its dealer could have dealt it.

    `stocks` has what the dealer may hold, by why the game would then not be new. Those that a spawn refutes drop out.
    """

    def __init__(self, rules: Rules, stocks: dict[str | None, Stock], first_hint: tuple[int, ...] | None) -> None:
        self._rules, self._stocks, self._hint = rules, stocks, first_hint
        self._stock_after = _remembering(rules.dealer)

    def __call__(self, before: Board, after: Afterstate, move: Move) -> None:
        if len(move.spawns) != 1:
            raise IllegalStep(f"a move has one spawn, not {len(move.spawns):,}, unless a `spawns` line says otherwise")
        row, col, value = move.spawns[0]
        if self._rules.spawns_in_lanes and (row, col) not in (entries := self._rules.spawn_cells(after)):
            cells = f", so at {alternatives(entries)}" if len(entries) <= MAX_CELLS_LISTED else ""
            lanes = "on the far edge" if self._rules.any_lane else "at the far end of a lane that moved"
            raise IllegalStep(f"the spawn must enter {lanes}{cells}, not at {row, col}")
        if type(self._rules) is not Rules and (row, col) not in self._rules.spawn_cells(after):
            raise IllegalStep(f"these rules spawn no tile at {row, col} after this slide")
        self.deal(before.top_rank, self._rules.tiles.rank(value))

    def deal(self, top: int, rank: int) -> None:
        """Take a tile from the dealer, who sees this largest tile."""
        tiles = self._rules.tiles
        if self._hint is not None and tiles.value(rank) not in self._hint:
            hinted = alternatives(tiles.label(tiles.rank(option)) for option in self._hint)
            raise IllegalStep(f"the hint was {hinted}, not {tiles.label(rank)}")
        for why_not_new, stock in list(self._stocks.items()):
            try:
                self._stocks[why_not_new] = self._stock_after(stock, top, rank)
            except IllegalStep as reason:
                if len(self._stocks) == 1:
                    raise IllegalStep(f"{tiles.label(rank)} cannot spawn: {reason}") from None
                del self._stocks[why_not_new]
        self._hint = None


def replay(
    record: Record | Source,
    *,
    spawns: SpawnModel | None = None,
    new_game: bool = False,
    format: str | None = None,
    game_number: int | None = None,
) -> Replay:
    """Check a game against the rules, and against the scores and boards that its file states.

    Parameters
    ----------
    record
        A record, or the file that holds one.
    spawns
        `spawns(before, afterstate, move)` replaces the record's own spawn model, for instance by an oracle.
    new_game
        Whether a start that is no legal opening is a fault.
    format, game_number
        For a file, as in `toolkit.formats.parse_record`.

    Returns
    -------
    Replay
        An illegal step ends the check, and is its `fault`.

    Examples
    --------
    >>> from toolkit.replay import replay
    >>> from toolkit.games import random_game
    >>> verdict = replay(random_game(3, 3, "threes", seed=1))
    >>> verdict.legal, verdict.new_game, verdict.over
    (True, True, True)
    """
    if not isinstance(record, Record):
        record = read_record(record, format=format, game_number=game_number)
    elif (format, game_number) != (None, None):
        raise InputError("format and game_number go with a file, not with a record that has been read")
    return announced(judged(record, spawns, new_game), record)


def announced(verdict: Replay, record: Record) -> Replay:
    """Warn of the referee's notes. The reader has warned of its own."""
    for note in verdict.notes[len(record.origin.notes) :] if record.origin else ():
        warnings.warn(note, stacklevel=3)
    return verdict


def judged(
    record: Record,
    spawns: SpawnModel | None,
    new_game: bool,
    watch: Callable[[int, Board, int], None] | None = None,
    play: Player | None = None,
) -> Replay:
    """`watch` sees the start, and the game after each legal move. `play` stands in for `play_move`."""
    rules, model_name = record.rules, "given by the caller" if spawns else record.spawns
    require_recordable(rules)
    board, points, moves = rules.empty_board(*record.shape), 0, 0
    origin = record.origin or Origin("")
    statements = Statements(rules, origin)
    by_lanes = not (spawns or watch or record.origin) and _lanes_are_independent(record)
    _check_repeated_work(record, max(board.shape) if by_lanes else prod(board.shape))
    stocks: dict[str | None, Stock] = {"the start is illegal": Stock()}  # as in `DealtSpawns`
    step, header, started, fault = 0, "", False, None  # the first two follow the part of the start under scrutiny
    try:
        start: dict[Cell, int] = {}
        for placement in record.start:
            _place([placement], board, start)
            step += 1
        board, step, header = board.with_ranks(start), 0, "deck"
        stock, why_not_new = _first_stock(record, board)
        stocks = {why_not_new: stock}
        header = "next"
        _check_hint(record, board, stock)
        header = ""
        if 0 in origin.contradictions:
            raise IllegalStep(origin.contradictions[0])
        if new_game and why_not_new:
            raise IllegalStep(f"this is not a new game: {why_not_new}")
        if not (new_game or why_not_new or rules.cards) and (fresh := rules.dealer.fresh(board.top_rank)) != stock:
            # Only a deck has a line in a record, so here a given board may just look like an opening.
            stocks["its spawns need the fresh stock of a given board"] = fresh
        models: dict[str, SpawnModel] = {
            "none": no_spawns,
            "free": free_spawns,
            "rules": DealtSpawns(rules, stocks, record.next),
        }
        model, started = spawns or models[record.spawns], True
        if watch:
            watch(moves, board, points)
        statements.check(moves, board, points)
        shown = by_lanes and len(record.moves) > _MOVES_AT_ONCE
        with progress_display("replay", "moves", total=len(record.moves), shown=shown) as show:
            for move, count in stretches(record.moves) if by_lanes else zip(record.moves, repeat(1)):
                last = moves + count
                while moves < last:
                    if moves + 1 in origin.contradictions:
                        raise IllegalStep(origin.contradictions[moves + 1])
                    board, gained = (play or play_move)(rules, board, move, model)
                    points, moves = points + gained, moves + 1
                    if watch:
                        watch(moves, board, points)
                    statements.check(moves, board, points)
                    if moves < last:
                        board, gained, played = _play_again(rules, board, move, min(last - moves, _MOVES_AT_ONCE))
                        points, moves = points + gained, moves + played
                        show(moves)
    except IllegalStep as reason:
        number = moves + (started and not isinstance(reason, FalseStatement))
        step = len(record.start) + number - 1 if number else step
        line = record.header_lines.get(header) if header else _item(record.lines, step)
        fault = Fault(number, line, str(reason), _item(origin.columns, step))
    verdict = Replay(rules, model_name, board, moves, rules.score(board, points), next(iter(stocks)), fault)
    notes = (*origin.notes, *statements.notes)
    return replace(verdict, format=origin.format or None, checked=tuple(statements.checked), notes=notes)


def line_of_move(record: Record, move: int) -> int | None:
    """Where it stood in the record's file, if there was one. Moves count from 1."""
    return _item(record.lines, len(record.start) + move - 1)


def _item(numbers: Sequence[int], index: int) -> int | None:
    return numbers[index] if index < len(numbers) else None


def _check_repeated_work(record: Record, cells_a_move: int) -> None:
    if isinstance(record.moves, Repeats) and len(record.moves) * cells_a_move > MAX_REPEATED_CELLS:
        raise TooLarge(
            f"the repeat counts stand for {len(record.moves):,} moves that each slide {cells_a_move:,} cells, "
            f"and the limit is {MAX_REPEATED_CELLS:,} cells in all"
        )


def _lanes_are_independent(record: Record) -> bool:
    """Whether a move that was legal stays so for as long as some lane changes and the spawn's cell is empty."""
    rules = record.rules
    plain = type(rules) is Rules and not (rules.spawns_in_lanes or rules.final_rank) and record.spawns == "rules"
    return plain and max(record.shape) > _LONG_LANE and record.next is None and bool(independent_odds(rules.dealer))


def _play_again(rules: Rules, board: Board, move: Move, times: int) -> tuple[Board, int, int]:
    """Repeat the last move, and stop before it is illegal. Returns the board, the points and the moves played.

    A lane that this slide has left unchanged will stay so, unless it gets the spawn. So only the others are slid.
    """
    topology, tiles, (row, col, value) = rules.on(*board.size), rules.tiles, move.spawns[0]
    marked = topology.lines(Board.empty(*board.shape, tiles).with_ranks({(row, col): 1}).ranks, move.direction)
    fed = next((lane for lane, line in enumerate(marked) if any(line)), None)
    if fed is None:  # the spawn lies in no lane, so its cell stays taken
        return board, 0, 0
    lines, place, spawn = topology.lines(board.ranks, move.direction), marked[fed].index(1), tiles.rank(value)
    moving, points, played = [*range(len(lines))], 0, 0
    while played < times:
        slides = {lane: rules.slide_rule(lines[lane], tiles) for lane in {*moving, fed}}
        moving = [lane for lane, (slid, _) in slides.items() if tuple(slid) != lines[lane]]
        if not moving or slides[fed][0][place]:
            break
        for lane in moving:
            lines[lane] = tuple(slides[lane][0])
            points += sum(map(tiles.points, slides[lane][1]))
        lines[fed] = (*lines[fed][:place], spawn, *lines[fed][place + 1 :])
        played += 1
    return Board(topology.with_lines(board.ranks, move.direction, lines), tiles, board.topology), points, played


def require_recordable(rules: Rules) -> None:
    """A record's tiles are judged by the dealer and by `spawn_cells`, so a subclass may not deal past them."""
    if names := sorted({"spawns", "states", "openings", "opening_positions"}.intersection(overridden(rules))):
        raise Unsupported(
            f"no record can be checked under a subclass of Rules that overrides {alternatives(names)}. "
            "Override spawn_cells instead, or give the game a Dealer of its own"
        )


def legal_slide(rules: Rules, board: Board, direction: str) -> Afterstate | None:
    after = rules.slide(board, direction)
    # A subclass may withhold a slide in `slides` or `directions` too.
    return after if type(rules) is Rules else rules.slides(board).get(direction)


def play_move(rules: Rules, board: Board, move: Move, model: SpawnModel) -> tuple[Board, int]:
    after = legal_slide(rules, board, move.direction)
    if after is None:
        if rules.has_final_tile(board):
            raise IllegalStep(f"the game ended when {board.max_tile} was made")
        why = "is not allowed by these rules" if Rules.slide(rules, board, move.direction) else "changes nothing"
        raise IllegalStep("the game is over" if rules.is_over(board) else f"the slide {move.direction} {why}")
    spawned: dict[Cell, int] = {}
    _place(move.spawns, after.board, spawned)
    model(board, after, move)
    return after.board.with_ranks(spawned), after.points


def _place(placements: Iterable[Placement], board: Board, placed: dict[Cell, int]) -> None:
    (rows, cols), walls, ranked, rank = board.shape, board.walls, None, 0
    for row, col, value in placements:
        if not (0 <= row < rows and 0 <= col < cols):
            raise IllegalStep(f"cell {row, col} is off the {rows}x{cols} board; rows and columns count from 0")
        if (row, col) in walls:
            raise IllegalStep(f"cell {row, col} is a wall, which holds no tile")
        if taken := board.ranks[row][col] or placed.get((row, col)):
            raise IllegalStep(f"cell {row, col} is not empty: it holds {board.tiles.label(taken)}")
        if value is not ranked:  # the tiles of a run share one number, which may be huge
            ranked, rank = value, _rank(value, board)
        placed[row, col] = rank


def _rank(value: int, board: Board) -> int:
    try:
        if rank := board.tiles.rank(value):
            return rank
    except InputError as reason:
        raise IllegalStep(str(reason)) from None
    raise IllegalStep("0 is not a tile")


def _first_stock(record: Record, board: Board) -> tuple[Stock, str | None]:
    """The dealer's stock before the first draw, and why the start is no opening, if it is none."""
    dealer, why_not_new = record.rules.dealer, None
    try:
        stock = record.rules.after_opening(board)
    except IllegalStep as reason:
        stock, why_not_new = dealer.fresh(board.top_rank), str(reason)
    if record.deck is None:
        return stock, why_not_new
    if not (cards := record.rules.cards):
        raise IllegalStep(f"{record.rules.name} has no deck")
    whole, deck = dealer.fresh(0).deck, tuple(map(record.deck.count, cards))
    for card, count, most in zip(cards, deck, whole, strict=True):
        if count > most:
            raise IllegalStep(f"a deck has {most} of the card {card}, not {count}")
    if not why_not_new and deck != (stock.deck if any(stock.deck) else whole):
        why_not_new = "the deck line differs from what the opening leaves"
    return stock._replace(deck=deck), why_not_new


def _check_hint(record: Record, board: Board, stock: Stock) -> None:
    dealer, ranks = record.rules.dealer, {_rank(value, board) for value in record.next or ()}
    try:
        for rank in ranks:
            dealer.after(stock, board.top_rank, rank)
    except IllegalStep as reason:
        raise IllegalStep(f"the hint is impossible: {reason}") from None
    if not any(ranks <= dict(draw.hint).keys() for draw in dealer.draws(stock, board.top_rank)):
        raise IllegalStep("the hint is impossible: no draw offers all of these values at once")
