"""What a board says about the score of the game that stands on it."""

from functools import partial
from math import prod

from toolkit.errors import InputError, Unsupported
from toolkit.games import Board, Rules, get_rules
from toolkit.games.contract import check_tiles, checked_merge, require_parts
from toolkit.games.tiles import PowersOfTwo
from toolkit.theory.envelope import merge_span, require_pairwise_merges, shipped_game, spawn_ranks

MAX_PAIRED_RANK = 256  # of tiles about which nothing is known, so that all pairs are tried


def forced_fours(cells: int, tile_sum: int) -> int:
    """How many 4s a game of 2048 must have spawned to reach `tile_sum`: one for each tight sum passed."""
    gap = (1 << (cells + 2)) - tile_sum  # the tight sum 2^(c+2) - 4 - 2^j is passed if 2^j >= gap
    return cells if gap <= 4 else max(0, cells + 2 - (gap - 1).bit_length())


def score_range(board: Board, game: str | Rules | None = None) -> tuple[int, int]:
    """The lowest and highest score of a game that reaches a board from an opening.

    Parameters
    ----------
    board
        A `Board`.
    game
        By default the shipped one whose tiles the board holds. Where merges score, it needs a shipped slide rule and
        independent spawns; its tiles and its topology may be any.

    Returns
    -------
    tuple of int
        A score outside is impossible. One inside may be impossible too, and so may the board itself.

    Examples
    --------
    >>> from toolkit.theory import score_range
    >>> from toolkit.games import Board
    >>> score_range(Board.from_values([[16, 8], [2, 0]]))
    (40, 64)
    """
    rules = shipped_game(board.tiles) if game is None else get_rules(game)
    if rules is None:
        raise Unsupported("no shipped game has the tiles of this board, so give its rules as the game")
    require_parts(rules, "the range of scores")
    board = board if game is None else rules.board(board)
    if rules.scores_board:
        return rules.score(board), rules.score(board)
    require_pairwise_merges(rules, "the range of scores")
    earnings, ranks = _earnings(rules, board.top_rank), board.tile_ranks()
    if unmakeable := set(ranks) - set(earnings):
        raise InputError(f"{rules} never makes a {board.tiles.label(min(unmakeable))}")
    lowest, highest = (sum(earnings[rank][end] for rank in ranks) for end in (0, 1))
    if rules.tiles == PowersOfTwo() and spawn_ranks(rules) == [1, 2]:
        cells = len(board.topology) if board.topology else prod(board.shape)
        highest = max(lowest, highest - 4 * forced_fours(cells, board.tile_sum))
    return lowest, highest


def _earnings(rules: Rules, top_rank: int) -> dict[int, tuple[int, int]]:
    """The least and the most that building each rank can have scored. A merge makes a rank above both of its parts."""
    tiles, span = rules.tiles, merge_span(rules.tiles)
    merge = tiles.merge if span else partial(checked_merge, tiles)
    if not span:
        if top_rank > MAX_PAIRED_RANK:
            raise Unsupported(f"the range of scores covers the first {MAX_PAIRED_RANK} of a variant's own tiles")
        check_tiles(tiles, top_rank)
    earnings = dict.fromkeys(spawn_ranks(rules), (0, 0))
    for rank in range(1, top_rank):
        for other in range(rank - span + 1 if span else 1, rank + 1):
            if rank not in earnings or other not in earnings:
                continue
            for made in {merge(rank, other), merge(other, rank)} - {0}:
                points = tiles.points(made)
                low, high = (earnings[rank][end] + earnings[other][end] + points for end in (0, 1))
                least, most = earnings.get(made, (low, high))
                earnings[made] = min(least, low), max(most, high)
    return earnings
