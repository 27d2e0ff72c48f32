"""Deciding one board: the invariants, the searches, and the referee."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from toolkit._budget import Budget
from toolkit._results import number_text, plural
from toolkit.errors import CheckFailed, OutOfBudget
from toolkit.games import Board, Record, Rules, get_rules
from toolkit.games.board import whole_number
from toolkit.games.record import placements
from toolkit.reach.decision import Claim, Decision
from toolkit.reach.game import Game, check_rules
from toolkit.reach.invariants import broken_invariant, is_opening
from toolkit.reach.progress import progress_bar
from toolkit.replay import replay
from toolkit.replay.given import given_board
from toolkit.theory import score_range

if TYPE_CHECKING:
    from toolkit.reach.search import Search

DEFAULT_SECONDS = 120


def decide(
    board: Any,
    game: str | Rules = "2048",
    *,
    score: int | None = None,
    seconds: float | None = DEFAULT_SECONDS,
    progress: bool = False,
) -> Decision:
    """Decide whether a game of 2048 can stand on this board, with the player to move. It takes up to 4x4.

    `board` is a `Board`, its rows, its text or its file. A claimed `score` is judged in the result's `claim`.
    After `seconds`, which do not count loading the kernels, or after Ctrl-C, the answer is unknown.

    >>> decide("8 16/32 64").invariant, decide("4 8/32 16").answer
    ('envelope', 'yes')
    """
    check_rules(rules := get_rules(game))
    board = given_board(board, rules)
    checked, score = Game.checked(rules, *board.shape), None if score is None else whole_number(score, "score", 0)
    Budget(seconds)  # refuses a bad limit even where no search is needed
    decision = at_a_glance(board, checked)
    if decision is None:
        decision = _timed_search(board, checked, seconds, progress)
    return decision if score is None else replace(decision, claim=_claim(score, decision))


def at_a_glance(board: Board, game: Game) -> Decision | None:
    """The decision, if it needs no search."""
    if is_opening(board, game):
        return _yes(board, game, Record(game.rules, game.shape, placements(board), ()))
    if broken := broken_invariant(board, game):
        return Decision(game.rules, board, "no", broken[1], invariant=broken[0])
    return None


def start_search(board: Board, game: Game) -> "Search":
    from toolkit.reach.search import Search  # numba loads only for a board that needs it

    return Search(board, game)


def conclusion(search: "Search", why_stopped: str) -> Decision:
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


def load_kernels(game: Game, while_waiting: Callable[[], None]) -> None:
    """Load or compile them off the main thread, where numba could swallow a Ctrl-C. That raises `OutOfBudget`."""

    def load() -> None:
        from toolkit.reach.search import warm_up

        warm_up(game)

    loading = Budget()
    loading.run(load, while_waiting)
    loading.check()


def _timed_search(board: Board, game: Game, seconds: float | None, progress: bool) -> Decision:
    def work() -> Decision:
        try:
            while not search.finished:
                budget.check()
                search.step()
        except (OutOfBudget, MemoryError) as stop:
            return conclusion(search, str(stop) if isinstance(stop, OutOfBudget) else "the memory ran out")
        return conclusion(search, "")

    with progress_bar("taking back the tile sum", board.tile_sum, progress) as show:
        try:
            load_kernels(game, lambda: show(0))
        except OutOfBudget as reason:
            return Decision(game.rules, board, "unknown", f"{reason} before the search began")
        search, budget = start_search(board, game), Budget(seconds)
        return budget.run(work, lambda: show(search.depth))


def _yes(board: Board, game: Game, record: Record) -> Decision:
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


def _claim(score: int, decision: Decision) -> Claim:
    shown = number_text(score)
    if decision.invariant in ("envelope", "smallest_tile", "two_tiles"):  # such tiles have no range of scores
        return Claim(score, "no", f"{shown} is impossible, as the board is", None)
    lowest, highest = scores = score_range(decision.board, decision.rules)
    allowed = f"exactly {lowest:,}" if lowest == highest else f"from {lowest:,} to {highest:,}"
    if not lowest <= score <= highest:
        return Claim(score, "no", f"{shown} is impossible: a game with these tiles has scored {allowed}", scores)
    if score % 4:
        return Claim(score, "no", f"{shown} is impossible: every merge scores a multiple of 4", scores)
    if decision.answer == "no":
        return Claim(score, "no", f"{shown} is impossible, as the board is", scores)
    if score == decision.score:
        return Claim(score, "yes", f"{shown} is the score of the game that was found", scores)
    reason = f"{shown} is not ruled out, as these tiles have scored {allowed}. That does not show that a game has it"
    return Claim(score, "unknown", reason, scores)
