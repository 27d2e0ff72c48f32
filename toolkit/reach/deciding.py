"""Deciding one board: the invariants, the searches, the referee, and a claimed score."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from toolkit._budget import Budget
from toolkit._progress import progress_display
from toolkit._results import number_text, plural
from toolkit.errors import CheckFailed, OutOfBudget
from toolkit.games import Board, Record
from toolkit.games.record import placements
from toolkit.reach.invariants import ShapedGame, broken_invariant, is_opening
from toolkit.reach.results import Decision, ScoreClaim
from toolkit.replay import replay
from toolkit.theory import score_range

if TYPE_CHECKING:
    from toolkit.reach.search import BackwardSearch


def at_a_glance(board: Board, game: ShapedGame) -> Decision | None:
    """The decision, if it needs no search."""
    if is_opening(board, game):
        return _yes(board, game, Record(game.rules, game.shape, placements(board), ()))
    if broken := broken_invariant(board, game):
        return Decision(game.rules, board, "no", broken[1], invariant=broken[0])
    return None


def start_search(board: Board, game: ShapedGame) -> "BackwardSearch":
    from toolkit.reach.search import BackwardSearch  # numba loads only for a board that needs it

    return BackwardSearch(board, game)


def conclusion(search: "BackwardSearch", why_stopped: str) -> Decision:
    board, game, depth = search.board, search.game, search.depth
    if search.record:
        return replace(_yes(board, game, search.record), depth=depth)
    if search.layers:
        reason = (
            f"an exhaustive backward search finds {plural(sum(search.layers.values()), 'position')} that could have "
            f"come before, and no opening leads to any of them. It ends at depth {depth:,}, "
            "the most that it could take back of the tile sum"
        )
        return Decision(game.rules, board, "no", reason, depth=depth, layers=search.layers, way_back=search.way_back())
    reason = f"{why_stopped}, when the search had taken back {depth:,} of the tile sum {board.tile_sum:,}"
    return Decision(game.rules, board, "unknown", reason, depth=depth)


def load_kernels(game: ShapedGame, while_waiting: Callable[[], None]) -> None:
    """Load or compile them off the main thread, where numba could swallow a Ctrl-C. That raises `OutOfBudget`."""

    def load() -> None:
        from toolkit.reach.search import warm_up

        warm_up(game)

    loading = Budget()
    loading.run(load, while_waiting)
    loading.check()


def timed_search(board: Board, game: ShapedGame, seconds: float | None, progress: bool) -> Decision:
    def work() -> Decision:
        try:
            while not search.finished:
                budget.check()
                search.step()
        except (OutOfBudget, MemoryError) as stop:
            return conclusion(search, str(stop) if isinstance(stop, OutOfBudget) else "the memory ran out")
        return conclusion(search, "")

    with progress_display("taking back the tile sum", total=board.tile_sum, shown=progress, logged=True) as show:
        try:
            load_kernels(game, lambda: show(0))
        except OutOfBudget as reason:
            return Decision(game.rules, board, "unknown", f"{reason} before the search began")
        search, budget = start_search(board, game), Budget(seconds)
        return budget.run(work, lambda: show(search.depth))


def _yes(board: Board, game: ShapedGame, record: Record) -> Decision:
    verdict = replay(record, new_game=True)
    if not verdict.legal or verdict.board != board:
        fault = verdict.fault or "it ends on another board"
        raise CheckFailed(f"the referee rejects the game that was found for {board.inline()}: {fault}")
    reason = "a game can open on this board"
    if record.moves:
        reason = (
            f"a game of {plural(verdict.moves, 'move')}, with the score {verdict.score:,}, leads from a normal opening "
            "to this board. The referee has replayed it"
        )
    return Decision(game.rules, board, "yes", reason, record, verdict.score)


def judged_claim(score: int, decision: Decision) -> ScoreClaim:
    shown = number_text(score)
    if decision.invariant in ("envelope", "smallest_tile", "two_tiles"):  # such tiles have no range of scores
        return ScoreClaim(score, "no", f"{shown} is impossible, as the board is", None)
    lowest, highest = scores = score_range(decision.board, decision.rules)
    allowed = f"exactly {lowest:,}" if lowest == highest else f"from {lowest:,} to {highest:,}"
    if not lowest <= score <= highest:
        return ScoreClaim(score, "no", f"{shown} is impossible: a game with these tiles has scored {allowed}", scores)
    if score % 4:
        return ScoreClaim(score, "no", f"{shown} is impossible: every merge scores a multiple of 4", scores)
    if decision.answer == "no":
        return ScoreClaim(score, "no", f"{shown} is impossible, as the board is", scores)
    if score == decision.score:
        return ScoreClaim(score, "yes", f"{shown} is the score of the game that was found", scores)
    reason = f"{shown} is not ruled out, as these tiles have scored {allowed}. That does not show that a game has it"
    return ScoreClaim(score, "unknown", reason, scores)
