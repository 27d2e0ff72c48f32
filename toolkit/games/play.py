"""Seeded play with random spawns."""

from collections.abc import Callable, Sequence
from random import Random

from toolkit._results import alternatives
from toolkit.errors import IllegalStep, Unsupported
from toolkit.games.board import Board, whole_number
from toolkit.games.catalogue import get_rules
from toolkit.games.dealers import pick
from toolkit.games.record import Move, Placement, Record
from toolkit.games.rules import Position, Rules, State
from toolkit.games.shapes import takes_shape

Policy = Callable[[State, Sequence[str]], str]


@takes_shape
def random_game(
    rows: int,
    cols: int,
    game: str | Rules = "2048",
    *,
    seed: int = 0,
    policy: Policy | None = None,
    max_moves: int | None = None,
) -> Record:
    """Play from a random opening until the game is over.

    Parameters
    ----------
    rows, cols
        The shape, or one argument such as `"3x4"`.
    game
        A game's name, or its `Rules`.
    seed
        The same seed gives the same game.
    policy
        `policy(state, legal_directions)` chooses each slide. Without one, slides are uniformly random.
    max_moves
        Stop after so many.

    Returns
    -------
    Record
        The game.

    Examples
    --------
    >>> from toolkit.games import random_game
    >>> len(random_game("4x4", policy=lambda state, legal: legal[0], max_moves=20).moves)
    20
    """
    rules, rng = get_rules(game), Random(whole_number(seed, "seed", 0))
    if max_moves is not None:
        whole_number(max_moves, "max_moves", 0)
    dealer, value = rules.dealer, rules.tiles.value
    ranks = dealer.random_opening(rng.choice(rules.opening_sizes(rows, cols)), rng)
    board = rules.empty_board(rows, cols)
    opening = dict(zip(rng.sample(board.empty_cells(), len(ranks)), ranks, strict=True))
    board, stock = board.with_ranks(opening), dealer.after_opening(ranks)
    moves: list[Move] = []
    while len(moves) != max_moves and (slides := rules.slides(board)):
        _, hint, stock = dealer.random_draw(stock, board.top_rank, rng)
        direction = policy(State(board, stock, hint), list(slides)) if policy else rng.choice(list(slides))
        if direction not in slides:
            raise IllegalStep(f"move {len(moves) + 1}: the policy chose {direction!r}, not {alternatives(slides)}")
        cells = rules.spawn_cells(slides[direction])
        if not cells or any(slides[direction].board.ranks[row][col] for row, col in cells):
            raise Unsupported(f"move {len(moves) + 1}: the slide {direction} leaves no empty cell for the spawn")
        cell = rng.choice(cells)
        rank = hint[pick(rng, [chance for _, chance in hint])][0]
        board = slides[direction].board.with_ranks({cell: rank})
        moves.append(Move(direction, (Placement(*cell, value(rank)),)))
    start = tuple(Placement(*cell, value(rank)) for cell, rank in sorted(opening.items()))
    return Record(rules, board.size, start, tuple(moves))


def first_position(rules: Rules, shape: tuple[int, int], seed: int, board: Board | None = None) -> Position:
    """The board with a fresh deck, or else the opening of `random_game` with this seed."""
    if board:
        return Position(board, rules.dealer.fresh(board.top_rank))
    opening = random_game(*shape, rules, seed=seed, max_moves=0).start
    board = rules.empty_board(*shape).with_ranks({(row, col): rules.tiles.rank(value) for row, col, value in opening})
    return Position(board, rules.after_opening(board))
