"""Checking a yes against its question by the plain rules, with no knowledge of how it was found."""

from collections.abc import Iterable

from toolkit._budget import Budget
from toolkit.errors import CheckFailed
from toolkit.games import Board, Record, State
from toolkit.games.dealers import uniform
from toolkit.replay import replay
from toolkit.replay.referee import ScriptedSpawns, legal_slide
from toolkit.sat.question import Question
from toolkit.sat.strategy import Branch, Strategy


def check_game(question: Question, record: Record) -> Board:
    """The last board of a game that answers the question. Raises `CheckFailed` for any other game."""
    if question.start and record.start != question.record(question.start, ()).start:
        raise CheckFailed("the game does not start on the given board")
    script = ScriptedSpawns(question.rules, question.script) if question.script else None
    verdict = replay(record, spawns=script, new_game=question.start is None)
    if verdict.fault:
        raise CheckFailed(f"the referee rejects the game at {verdict.fault}")
    if question.moves is not None and verdict.moves > question.moves:
        raise CheckFailed(f"the game takes {verdict.moves:,} moves, not {question.moves:,} or fewer")
    if not question.goal.holds(verdict.board):
        raise CheckFailed(f'the game ends on "{verdict.board.inline()}", short of the goal')
    return verdict.board


def check_tree(question: Question, strategy: Strategy, budget: Budget) -> None:
    """Play the strategy against every opening, hint and spawn. Raises `CheckFailed` where it does not win in time."""
    rules, checked = question.rules, set()

    def answer(states: Iterable[State], branches: tuple[Branch, ...], moves_left: int) -> None:
        by_position = {(branch.board, branch.hint): branch for branch in branches}
        for state in states:
            budget.check()
            if question.goal.holds(state.board):
                continue
            hint = tuple(sorted(rules.tiles.value(rank) for rank, _ in state.hint))
            branch = by_position.get((state.board, hint))
            if (branch, state.stock, moves_left) in checked:
                continue
            if not (moves_left and branch and (after := legal_slide(rules, state.board, branch.slide))):
                fault = "no move is left" if not moves_left else "its slide is illegal" if branch else "it has no slide"
                where = f'"{state.board.inline()}" with {" or ".join(map(str, hint))} to come'
                raise CheckFailed(f"the strategy fails on {where}: {fault}")
            answer((following for _, following in rules.spawns(state, after)), branch.replies, moves_left - 1)
            checked.add((branch, state.stock, moves_left))

    if start := question.start:
        draws = question.draws(question.first_stock(start), start.top_rank, 0)
        answer((State(start, stock, uniform(hint)) for hint, stock in draws.items()), strategy.first, question.bound)
    else:
        answer((state for _, state in rules.openings(*question.shape)), strategy.first, question.bound)
