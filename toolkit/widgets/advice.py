"""What the playground says of each slide, from a solution or an endgame table."""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from toolkit._results import html_text
from toolkit.errors import InputError
from toolkit.formats.text import Source
from toolkit.games import GAMES, Board, Rules, State, get_rules
from toolkit.games.contract import independent_odds, merges_in_pairs, overridden
from toolkit.widgets.review_panel import slides_html

if TYPE_CHECKING:
    from toolkit.endgame import Table
    from toolkit.solve import Solution
    from toolkit.solve.objectives import Number, Objective

SOLVED_CELLS, SOLVED_CARD_CELLS = 6, 4  # a board up to this size is solved unasked, in a moment


class Advice(NamedTuple):
    best: tuple[str, ...] = ()
    html: str = ""


def advice_of_solution(solution: "Solution", aim: "Objective", state: State, names: Mapping[str, str]) -> Advice:
    rules, tile = solution.rules, solution.rules.tiles.label(aim.wins_at)
    if aim.wins_at and state.board.top_rank >= aim.wins_at:
        return Advice((), html_text(f"the {tile} is made"))
    found = solution.analyse(state)
    if aim.wins_at:
        figure, texts = f"chance of {tile}", {way: percentage(one._values[aim]) for way, one in found.slides.items()}
    else:
        figure = aim.key.replace("_", " ") + " to come" * (aim.adds and not rules.scores_board)
        texts = {
            way: f"{float(value):,.2f}"
            if aim.spawns == "random" and (value := one._values[aim]) < 1e9
            else one._text(aim)
            for way, one in found.slides.items()
        }
    return _advice(figure, texts, found.best[aim.name], names, "Each figure assumes the best play after that slide.")


def advice_of_table(
    table: "Table", rules: Rules, board: Board, played: Sequence[tuple[Board, str]], names: Mapping[str, str]
) -> Advice:
    """`played` has each slide so far, after the board that it was made on."""
    from toolkit.review.judges import made_ranks
    from toolkit.solve.policies import best_options

    if (chances := table.chances(board)) is None:
        if any(rules.tiles.rank(table.tile) in made_ranks(rules, *slide) for slide in played):
            return Advice((), f"the {table.tile} is made")
        return Advice((), "the table does not cover this board; Undo leads back")
    best = best_options({way: chance for way, chance in chances.items() if chance})
    legal = {way: chances[way] for way in rules.slides(board)}
    texts = {way: "not allowed" if chance is None else percentage(chance) for way, chance in legal.items()}
    return _advice(f"chance of {table.tile}", texts, best, names, table.assumed)


def _advice(
    figure: str, texts: Mapping[str, str], best: tuple[str, ...], names: Mapping[str, str], assumed: str
) -> Advice:
    rows = {names.get(way, way): (text, "optimal" * (way in best)) for way, text in texts.items()}
    return Advice(best, f'{slides_html(figure, rows)}<div style="max-width:26em">{html_text(assumed)}</div>')


def percentage(chance: "Number") -> str:
    """It does not round a chance to none or to certainty.

    >>> [percentage(chance) for chance in (0, 2e-6, 0.5, 0.999999, 1)]
    ['0%', '0.0002%', '50.00%', '>99.99%', '100%']
    """
    from toolkit.solve.objectives import TIE

    if chance > 0.9999:
        return "100%" if chance >= 1 - TIE else ">99.99%"
    return f"{float(chance):.2%}" if chance >= 0.001 else f"{float(100 * chance):.2g}%"


def _solves_in_a_moment(rules: Rules, shape: tuple[int, int]) -> bool:
    """Other tiles, slides or dealers may give even a tiny board a great many states, or be refused by the solver."""
    shipped = [get_rules(game).tiles for game in GAMES]
    most = SOLVED_CELLS if independent_odds(rules.dealer) else SOLVED_CARD_CELLS if rules.cards else 0
    return len(rules.on(*shape)) <= most and rules.tiles in shipped and merges_in_pairs(rules) and not overridden(rules)


def solution_for(
    rules: Rules, shape: tuple[int, int], solution: "Solution | bool | None", objective: str | None
) -> "Solution | None":
    if solution is False or (solution is None and not _solves_in_a_moment(rules, shape)):
        if objective is not None:
            raise InputError("an objective needs a solution; give solution=True to solve this board")
        return None
    from toolkit.review.judges import check_same_game
    from toolkit.solve import Solution, solve

    if solution is None or solution is True:
        return solve(*shape, rules, objective=objective or "score")
    if not isinstance(solution, Solution):
        raise InputError(
            f"solution must be what toolkit.solve.solve returns, True or False, not a {type(solution).__name__}"
        )
    check_same_game("solution", (solution.rules, solution.shape), (rules, shape))
    return solution


def table_for(rules: Rules, shape: tuple[int, int] | None, table: "Table | Source") -> "Table":
    from toolkit.endgame import Table, open_table
    from toolkit.review.judges import check_same_game

    if isinstance(table, str | os.PathLike):
        table = open_table(table, rules)
    if not isinstance(table, Table):
        raise InputError(f"table must be what endgame_table returns, or its store, not a {type(table).__name__}")
    check_same_game("table", (table.rules, table.board.size), (rules, shape or table.board.size))
    return table
