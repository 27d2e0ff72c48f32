"""Going through a game with a judge: each move's loss and luck, and the stretches that they form."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from toolkit._progress import progress_display
from toolkit.games import Rules
from toolkit.games.contract import independent_odds
from toolkit.review.judges import Judge, Slides
from toolkit.review.results import ReviewedMove, Stretch
from toolkit.review.turns import Turn
from toolkit.solve.objectives import Number
from toolkit.solve.policies import best_options


class Choice(NamedTuple):
    """A turn with one state, and what its slides were worth."""

    turn: Turn
    slides: Slides
    best: str
    value: Number
    loss: Number


def _choice(judge: Judge, turn: Turn) -> Choice | None:
    """Where several hints fit the record, it takes the one under which the played slide loses the least."""
    choices = []
    for _, state in turn.states if turn.played else ():
        if (slides := judge.slides(turn, state)) is None:
            return None
        gains = {way: judge.sign * (value or 0) for way, value in slides.items()}
        ties, highest = best_options(gains), max(gains.values())
        best = turn.played if turn.played in ties else ties[0]
        loss = highest - (highest if best == turn.played else gains[turn.played])
        choices.append(Choice(turn._replace(states=((Fraction(1), state),)), slides, best, judge.sign * highest, loss))
    return min(choices, key=lambda choice: choice.loss, default=None)


def stretches(rules: Rules, turns: Sequence[Turn], judge: Judge, progress: bool) -> Iterator[Stretch]:
    moves, hinted, has_horizon = list[ReviewedMove](), independent_odds(rules.dealer) is None, judge.method == "horizon"
    with progress_display("review", "moves", total=len(turns) - 1, shown=progress) as show:
        for number in range(1, len(turns)):
            show(number - 1)
            turn, following = turns[number - 1], turns[number]
            if (choice := _choice(judge, turn)) is None:
                yield from [Stretch._of(moves, has_horizon)] if moves else []
                moves = []
                continue
            if len(following.states) > 1 and (later := _choice(judge, following)):
                following = later.turn
            played, expected = turn.played, choice.value - judge.sign * choice.loss
            outcome = judge.outcome(turn, choice.slides[played], following) if following.states else None
            hint = tuple(rules.tiles.value(rank) for rank, _ in choice.turn.states[0][1].hint) if hinted else None
            reached = expected if outcome is None else outcome
            account = choice.value, choice.loss, judge.sign * (reached - expected), reached
            moves.append(ReviewedMove(number, turn.board, hint, played, choice.best, choice.slides, *account))
            if outcome is None:
                yield Stretch._of(moves, has_horizon)
                moves = []
    if moves:
        yield Stretch._of(moves, has_horizon)
