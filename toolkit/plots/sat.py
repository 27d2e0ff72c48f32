"""What SAT costs as the moves grow."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from toolkit.errors import InputError
from toolkit.plots.common import chart, key, legend_beside, looks, several, shape_text, unexpected, whole_numbers
from toolkit.sat import Answer, Question, decide

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Asked = Question | Answer | Iterable[Question | Answer]

SECONDS_EACH = 10


@lru_cache(maxsize=8)  # so that both plots show the same runs
def answers_by_moves(question: Question) -> tuple[Answer, ...]:
    """The answers for 1, 2, ... moves, up to the question's own number or to the first that time leaves unknown."""
    answers: list[Answer] = []
    for moves in range(1, question.bound + 1):
        answers.append(decide(question.within(moves), seconds=SECONDS_EACH, progress=False))
        if answers[-1].reason == "interrupted":
            raise KeyboardInterrupt
        if answers[-1].answer == "unknown":
            break
    return tuple(answers)


def _series(asked: Asked) -> dict[str, list[Answer]]:
    """Answers that differ only in their moves, under a name that tells the series apart."""
    groups: dict[tuple[Question, str], list[Answer]] = defaultdict(list)
    for item in several(asked, "question"):
        for answer in answers_by_moves(item) if isinstance(item, Question) else [item]:
            if not isinstance(answer, Answer):
                raise unexpected(answer, "a Question from toolkit.sat.ask, or Answers from decide")
            groups[replace(answer.question, moves=None), answer.solver].append(answer)
    if not groups:
        raise InputError("there is nothing to plot: ask for one move or more")
    traits = [(shape_text(q.shape), str(q.rules), str(q.goal), q.spawns, solver) for q, solver in groups]
    telling = [place for place, column in enumerate(zip(*traits, strict=True)) if not place or len(set(column)) > 1]
    names = [", ".join(own[place] for place in telling) for own in traits]
    return {
        name + f" ({number})" * (names.count(name) > 1): sorted(answers, key=lambda answer: answer.question.bound)
        for number, (name, answers) in enumerate(zip(names, groups.values(), strict=True), 1)
    }


def _chart(series: dict[str, list[Answer]], ax: "Axes | None", title: str, up: str) -> "Axes":
    goals = {str(answers[0].question.goal) for answers in series.values()}
    ax = chart(ax, f"{title}: {goals.pop()}" if len(goals) == 1 else title, "moves allowed", up)
    whole_numbers(ax.xaxis)
    return ax


def plot_sat_size(asked: Asked, *, ax: "Axes | None" = None) -> "Axes":
    """The clauses and variables of a question's formula, against the moves.

    Parameters
    ----------
    asked
        `Answer`s, or a `Question`, which is decided for each number up to its moves. Or several of those.
    ax
        Where to draw. Default: a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        Those drawn on.

    Examples
    --------
    >>> from toolkit.plots import plot_sat_size
    >>> from toolkit.sat import ask
    >>> ax = plot_sat_size(ask("2x2", tile=8, moves=3))
    """
    series = _series(asked)
    if any(answer.solver == "direct" for answers in series.values() for answer in answers):
        raise InputError("the direct search builds no formula, so it has no size to plot")
    ax = _chart(series, ax, "Size of the formula", "count")
    for (name, answers), look in zip(series.items(), looks(), strict=False):
        built = [answer for answer in answers if answer.clauses is not None]
        moves = [answer.question.bound for answer in built]
        ax.plot(moves, [answer.clauses or 0 for answer in built], ms=4, label=name, **look)
        ax.plot(moves, [answer.variables or 0 for answer in built], ls="--", lw=1, color=look["color"])
    ax.set_ylim(bottom=0)
    whole_numbers(ax.yaxis)
    legend_beside(ax, handles=[*ax.get_legend_handles_labels()[0], key("clauses"), key("variables", ls="--", lw=1)])
    return ax


def plot_sat_time(asked: Asked, *, ax: "Axes | None" = None) -> "Axes":
    """The seconds that a question takes, against the moves, with a mark for each answer.

    Parameters
    ----------
    asked
        As in `plot_sat_size`.
    ax
        Where to draw. Default: a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        Those drawn on.

    Examples
    --------
    >>> from toolkit.plots import plot_sat_time
    >>> from toolkit.sat import ask
    >>> ax = plot_sat_time(ask("2x2", tile=8, moves=3))
    """
    series = _series(asked)
    ax = _chart(series, ax, "Time to encode and decide", "seconds, on this machine")
    marks: dict[str, dict[str, Any]] = {"no": {"mfc": "white"}, "yes": {}, "unknown": {"marker": "x"}}
    handles = []
    for (name, answers), look in zip(series.items(), looks(), strict=False):
        ax.plot([a.question.bound for a in answers], [a.seconds for a in answers], lw=1, color=look["color"])
        for answer in answers:
            ax.plot(answer.question.bound, answer.seconds, ms=5, **look | marks[answer.answer])
        handles.append(key(name, ms=5, **look))
    given = {answer.answer for answers in series.values() for answer in answers}
    handles += [key(word, ls="", ms=5, **{"marker": "o", **mark}) for word, mark in marks.items() if word in given]
    ax.set_yscale("log", subs=[2, 5])
    ax.yaxis.set_minor_formatter("{x:g}")
    ax.yaxis.set_major_formatter("{x:g}")
    legend_beside(ax, handles=handles)
    return ax
