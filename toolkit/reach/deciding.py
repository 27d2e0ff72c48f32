"""Deciding one board: the invariants, the searches, the referee, and a claimed score."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from toolkit._budget import Budget
from toolkit._progress import progress_display
from toolkit._results import number_text, plural
from toolkit.errors import CheckFailed, OutOfBudget
from toolkit.games import Board, Record
from toolkit.games.board import Line
from toolkit.games.dealers import CARDS, Stock
from toolkit.games.record import placements
from toolkit.reach.coverage import Game
from toolkit.reach.invariants import broken_invariant, is_opening
from toolkit.reach.results import Decision, ScoreClaim
from toolkit.reach.threes.invariants import ThreesGame
from toolkit.replay import replay
from toolkit.theory import score_range

if TYPE_CHECKING:
    from toolkit.reach.search import BackwardSearch
    from toolkit.reach.threes.search import ThreesSearch

    Search = BackwardSearch | ThreesSearch


def at_a_glance(board: Board, game: Game, hint: Line = ()) -> Decision | None:
    """The decision, if it needs no search."""
    if game.is_opening(board, hint) if isinstance(game, ThreesGame) else is_opening(board, game):
        return _yes(board, game, Record(game.rules, game.shape, placements(board), ()), hint)
    if broken := first_broken(board, game, hint):
        return Decision(game.rules, board, "no", broken[1], invariant=broken[0])
    return None


def first_broken(board: Board, game: Game, hint: Line = ()) -> tuple[str, str] | None:
    """The name of an invariant that the board breaks, and the reason in words."""
    return game.broken_invariant(board, hint) if isinstance(game, ThreesGame) else broken_invariant(board, game)


def start_search(board: Board, game: Game, hint: Line = ()) -> "Search":
    # numba loads only for a board that needs it.
    from toolkit.reach.search import BackwardSearch
    from toolkit.reach.threes.search import ThreesSearch

    return ThreesSearch(board, game, hint) if isinstance(game, ThreesGame) else BackwardSearch(board, game)


def conclusion(search: "Search", why_stopped: str, hint: Line = ()) -> Decision:
    board, game, depth = search.board, search.game, search.depth
    if search.record:
        return replace(_yes(board, game, search.record, hint), depth=depth)
    if search.finished and not search.layers:
        reason = "no move leads to this board with a tile that the deck or a bonus could have dealt then"
        return Decision(game.rules, board, "no", reason)
    if search.finished:
        reason = (
            f"an exhaustive backward search finds {plural(sum(search.layers.values()), 'position')} that could have "
            f"come before, and no opening leads to any of them. It ends at depth {depth:,}, "
            "the most that it could take back of the tile sum"
        )
        return Decision(game.rules, board, "no", reason, depth=depth, layers=search.layers, way_back=search.way_back())
    reason = f"{why_stopped}, when the search had taken back {depth:,} of the tile sum {board.tile_sum:,}"
    return Decision(game.rules, board, "unknown", reason, depth=depth)


def load_kernels(game: Game, while_waiting: Callable[[], None]) -> None:
    """Load or compile them off the main thread, where numba could swallow a Ctrl-C. That raises `OutOfBudget`."""

    def load() -> None:
        from toolkit.reach import search
        from toolkit.reach.threes import search as threes_search

        threes_search.warm_up(game) if isinstance(game, ThreesGame) else search.warm_up(game)

    loading = Budget()
    loading.run(load, while_waiting)
    loading.check()


def timed_search(board: Board, game: Game, hint: Line, seconds: float | None, progress: bool) -> Decision:
    def work() -> Decision:
        try:
            while not search.finished:
                budget.check()
                search.step()
        except (OutOfBudget, MemoryError) as stop:
            return conclusion(search, str(stop) if isinstance(stop, OutOfBudget) else "the memory ran out")
        return conclusion(search, "", hint)

    with progress_display("taking back the tile sum", total=board.tile_sum, shown=progress, logged=True) as show:
        try:
            load_kernels(game, lambda: show(0))
        except OutOfBudget as reason:
            return Decision(game.rules, board, "unknown", f"{reason} before the search began")
        search, budget = start_search(board, game, hint), Budget(seconds)
        return budget.run(work, lambda: show(search.depth))


def _yes(board: Board, game: Game, record: Record, hint: Line) -> Decision:
    verdict = replay(record, new_game=True)
    if not verdict.legal or verdict.board != board:
        fault = verdict.fault or "it ends on another board"
        raise CheckFailed(f"the referee rejects the game that was found for {board.inline()}: {fault}")
    if isinstance(game, ThreesGame) and not game.allows_hint(board, _last_stock(record), hint):
        raise CheckFailed(f"the game that was found for {board.inline()} cannot go on with the hint")
    reason = "a game can open on this board"
    if record.moves:
        reason = (
            f"a game of {plural(verdict.moves, 'move')}, with the score {verdict.score:,}, leads from a normal opening "
            "to this board. The referee has replayed it"
        )
    return Decision(game.rules, board, "yes", reason, record, verdict.score)


def _last_stock(record: Record) -> Stock:
    """Of a legal game whose bonuses leave the deck as it is."""
    rules, ranks = record.rules, [*map(record.rules.tiles.rank, record.dealt)]
    stock = rules.dealer.after_opening(ranks[: len(record.start)])
    for card in filter(CARDS.__contains__, ranks[len(record.start) :]):
        stock = rules.dealer.after(stock, 0, card)
    return stock


def judged_claim(score: int, decision: Decision) -> ScoreClaim:
    shown = number_text(score)
    if decision.invariant in ("envelope", "smallest_tile", "two_tiles"):  # such tiles have no range of scores
        return ScoreClaim(score, "no", f"{shown} is impossible, as the board is", None)
    lowest, highest = scores = score_range(decision.board, decision.rules)
    allowed = f"exactly {lowest:,}" if lowest == highest else f"from {lowest:,} to {highest:,}"
    if not lowest <= score <= highest:
        return ScoreClaim(score, "no", f"{shown} is impossible: a game with these tiles has scored {allowed}", scores)
    if score % 4 and not decision.rules.scores_board:
        return ScoreClaim(score, "no", f"{shown} is impossible: every merge scores a multiple of 4", scores)
    if decision.answer == "no":
        return ScoreClaim(score, "no", f"{shown} is impossible, as the board is", scores)
    if score == decision.score:
        return ScoreClaim(score, "yes", f"{shown} is the score of the game that was found", scores)
    reason = f"{shown} is not ruled out, as these tiles have scored {allowed}. That does not show that a game has it"
    return ScoreClaim(score, "unknown", reason, scores)
