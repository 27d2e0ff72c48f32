"""The referee: it knows the rules, and nothing of how a record was found."""

from collections.abc import Callable, Iterable

from toolkit.errors import IllegalStep, InputError
from toolkit.formats import read_record
from toolkit.formats.text import Source
from toolkit.games import Board, Move, Placement, Record, Rules
from toolkit.games.board import Cell
from toolkit.games.dealers import CARDS, Stock
from toolkit.replay.spawn_models import DealtSpawns, SpawnModel, free_spawns, no_spawns
from toolkit.replay.verdict import Fault, Replay


def replay(record: Record | Source, *, spawns: SpawnModel | None = None, new_game: bool = False) -> Replay:
    """Check a record, or the file that holds one. An illegal step ends the check, and is the result's `fault`.

    `spawns(before, afterstate, move)` replaces the record's own spawn model, for instance by an oracle.
    With `new_game`, a start that is no legal opening is a fault too.

    >>> from toolkit.games import random_game
    >>> verdict = replay(random_game(3, 3, "threes", seed=1))
    >>> verdict.legal, verdict.new_game, verdict.over
    (True, True, True)
    """
    return judged(record if isinstance(record, Record) else read_record(record), spawns, new_game)


def judged(
    record: Record,
    spawns: SpawnModel | None,
    new_game: bool,
    watch: Callable[[int, Board, int], None] = lambda moves, board, points: None,
) -> Replay:
    """`watch` sees the start, and the game after each legal move."""
    rules, model_name = record.rules, "given by the caller" if spawns else record.spawns
    board, points, moves = Board.empty(*record.shape, rules.tiles), 0, 0
    why_not_new: str | None = "the start is illegal"
    steps, line = iter(record.lines), None  # `line` follows the step under scrutiny
    started = False
    try:
        start: dict[Cell, int] = {}
        for placement in record.start:
            line = next(steps, None)
            _place([placement], board, start)
        board = board.with_ranks(start)
        line = record.header_lines.get("deck")
        stock, why_not_new = _first_stock(record, board)
        line = record.header_lines.get("next")
        _check_hint(record, board, stock)
        line = next(iter(record.lines), None)
        if new_game and why_not_new:
            raise IllegalStep(f"this is not a new game: {why_not_new}")
        models: dict[str, SpawnModel] = {
            "none": no_spawns,
            "free": free_spawns,
            "rules": DealtSpawns(rules, stock, record.next),
        }
        model, started = spawns or models[record.spawns], True
        watch(moves, board, points)
        for move in record.moves:
            line = next(steps, None)
            board, gained = play_move(rules, board, move, model)
            points, moves = points + gained, moves + 1
            watch(moves, board, points)
    except IllegalStep as reason:
        fault = Fault(moves + 1 if started else 0, line, str(reason))
        return Replay(rules, model_name, board, moves, rules.score(board, points), why_not_new, fault)
    return Replay(rules, model_name, board, moves, rules.score(board, points), why_not_new)


def play_move(rules: Rules, board: Board, move: Move, model: SpawnModel) -> tuple[Board, int]:
    after = rules.slide(board, move.direction)
    if after is None:
        if rules.has_final_tile(board):
            raise IllegalStep(f"the game ended when {board.max_tile} was made")
        raise IllegalStep("the game is over" if rules.is_over(board) else f"the slide {move.direction} changes nothing")
    spawned: dict[Cell, int] = {}
    _place(move.spawns, after.board, spawned)
    model(board, after, move)
    return after.board.with_ranks(spawned), after.points


def _place(placements: Iterable[Placement], board: Board, placed: dict[Cell, int]) -> None:
    (rows, cols), ranked, rank = board.shape, None, 0
    for row, col, value in placements:
        if not (0 <= row < rows and 0 <= col < cols):
            raise IllegalStep(f"cell {row, col} is off the {rows}x{cols} board; rows and columns count from 0")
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
    whole, deck = dealer.fresh(0).deck, tuple(map(record.deck.count, CARDS))
    for card, count, most in zip(CARDS, deck, whole, strict=True):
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
