"""What is said and shown of a compact board agrees with the formula, and with the tiles that move."""

import numpy as np
import pytest

from reductions.nphard import build, draw_reduction, draw_routes, explain, solve
from tests.support.cnf_families import EIGHT_CLAUSES, assignments, models, random_formula
from toolkit.draw import Label, Mark
from toolkit.draw.figures import new_figure
from toolkit.errors import CheckFailed, InputError, OutOfBudget, TooLarge
from toolkit.formats import Cnf
from toolkit.replay import replay

EXACTLY_ONE = build([[1, 2], [-1, -2]], construction="compact")
THREE_CLAUSES = build([[1, 2, 3], [-1, -2, 3], [1, -2, -3]], construction="compact")
ODD = [Cnf(0, []), Cnf(2, [[1], [], [2]]), Cnf(5, [[1, -1], [5, -4, 3, 2, 1], [-2]])]


def labels(diagram, side):
    """The texts on that side of the board, by their rows or their column."""
    found = {}
    for label in (each for each in diagram.annotations if isinstance(each, Label)):
        place, usual = (label.cols, "top") if label.rows is None else (label.rows, "left")
        if (label.side or usual) == side:
            found[place] = label.text
    return found


def test_an_assignment_wins_or_sticks_at_a_clause_that_it_makes_false():
    for formula in [*map(random_formula, range(12)), *ODD]:
        reduction = build(formula, construction="compact")
        for assignment in assignments(formula):
            false = [number for number, clause in enumerate(formula.clauses, 1) if not set(clause) & set(assignment)]
            explanation = explain(reduction, assignment)
            assert explanation.outcome == ("stuck" if false else "won")
            assert explanation.stuck_clause in (false or [None])
            assert len(explanation.sentences) == len(explanation.slides)


def test_without_an_assignment_the_referee_sees_a_win_or_the_end_of_the_game():
    for formula in [*map(random_formula, range(8)), *ODD]:
        explanation = explain(build(formula, construction="compact"))
        verdict = replay(explanation.record)
        assert verdict.legal
        if models(formula):
            assert (explanation.outcome, verdict.max_tile) == ("won", 2**17)
        else:
            assert (explanation.outcome, verdict.rules.slides(verdict.board)) == ("stuck", {})
            assert f"sticks at clause {explanation.stuck_clause}" in explanation.summary


def test_the_play_of_a_false_formula_does_not_stick_while_the_other_value_goes_on():
    assert explain(build([[-1], [2], [-2]], construction="compact")).stuck_clause == 2


def test_the_words_of_a_play():
    assert explain(EXACTLY_ONE, [1, -2]).sentences == (
        "x₁ is true, so each ¬x₁ must sit down",
        "¬x₁ is false, and sits down on the bench of clause 2",
        "the row carries off the runner that the other row needs, so the bench of clause 2 is taken",
        "every occurrence of ¬x₁ is seated, so the next variable has its turn",
        "x₂ is false, so each x₂ must sit down",
        "x₂ is false, and sits down on the bench of clause 1",
        "even the last literal of clause 1 has found a seat, so that clause is true",
        "every false literal has a seat, so the formula is true, and 131072 is made",
    )
    assert "¬x₂ is false, and sits down on the bottom bench of clause 3" in explain(THREE_CLAUSES, [1, 2, 3]).sentences


@pytest.mark.parametrize(
    ("slides", "outcome"),
    [("", "unfinished"), ("RDL", "unfinished"), ("RU", "wrong turn"), ("RDR", "wrong turn"), ("RDLURU", "stuck")],
)
def test_any_legal_slides_are_explained(slides, outcome):
    explanation = explain(EXACTLY_ONE, slides=slides)
    assert (explanation.slides, explanation.outcome) == (slides, outcome)
    assert explanation.timeline[-1].diagram.caption == explanation.summary


def test_each_frame_marks_the_line_that_changes_next():
    explanation = explain(THREE_CLAUSES, [-1, -2, 3])
    timeline = explanation.timeline
    for move, (slide, sentence) in enumerate(zip(explanation.slides, explanation.sentences, strict=True)):
        diagram = timeline[move].diagram
        (mark,) = (each for each in diagram.annotations if isinstance(each, Mark) and each.arrow)
        rows, cols = np.nonzero(np.not_equal(diagram.board.ranks, timeline[move + 1].board.ranks))
        assert {mark.rows if slide in "LR" else mark.cols} == set(rows if slide in "LR" else cols)
        assert (mark.arrow, sentence in diagram.caption) == (slide, True)


def test_the_picture_names_the_formula_the_values_and_the_benches():
    diagram = EXACTLY_ONE.diagram
    assert diagram.title.replace("\xa0", " ") == "(x₁ \N{LOGICAL OR} x₂) ∧ (¬x₁ \N{LOGICAL OR} ¬x₂)"
    choices = {7: "x₁: ← false, true →", 9: "x₂: ← false, true →"}
    assert labels(diagram, "left") == {1: "¬x₁", 2: "¬x₂", 4: "x₁", 5: "x₂", **choices}
    assert labels(diagram, "right") == {range(1, 3): "clause 2", range(4, 6): "clause 1"}
    assert labels(diagram, "top") == {1: "¬x₁", 3: "x₁", 5: "¬x₂", 12: "x₂", 14: "goal"}


def test_the_picture_shows_how_a_long_clause_is_split():
    diagram = build([[1, 2, 3, 4], [-1]], construction="compact").diagram
    assert "split into (x₁" in diagram.title
    assert {"clause 1.1", "clause 1.2", "spare"} == set(labels(diagram, "right").values())
    assert "¬y₁" in labels(diagram, "left").values()
    assert list(labels(diagram, "bottom").values()) == ["clause 2: no bench"]


def test_a_large_board_is_explained_and_drawn_but_has_no_diagram():
    reduction = build([[1, 2, 3]] * 30, construction="compact")
    explanation = explain(reduction)
    assert explanation.outcome == "won"
    assert "make 131072" in draw_reduction(reduction, explanation.slides, new_figure((3, 2)).add_subplot()).get_title()
    with pytest.raises(TooLarge, match="limit for a diagram"):
        _ = explanation.diagram


def test_bad_requests_are_refused():
    for call, cause in (
        (lambda: explain(build([[1]])), "needs the construction compact, not routes"),
        (lambda: draw_routes(EXACTLY_ONE), "needs the construction routes, not compact"),
        (lambda: explain([[1]]), "expected the result of build"),
        (lambda: explain(EXACTLY_ONE, [1], slides="R"), "not both"),
        (lambda: explain(EXACTLY_ONE, [3]), "3 is none"),
        (lambda: explain(EXACTLY_ONE, slides="U"), "slide 1, U, changes nothing"),
        (lambda: explain(EXACTLY_ONE, slides="RUL"), "slide 3, L, comes after game over"),
    ):
        with pytest.raises(InputError, match=cause):
            call()
    with pytest.raises(OutOfBudget, match="no play to explain"):
        explain(solve(build(EIGHT_CLAUSES, construction="compact"), seconds=1e-9))


def test_words_that_the_tiles_contradict_fail_the_check():
    other = build([[1, 2], [-1, 2]], construction="compact")
    mixed = type(other)(other.formula, other.rules, "any", other.target, EXACTLY_ONE.ranks, other.layout)
    with pytest.raises(CheckFailed, match="the game is lost, and the layout says unfinished"):
        explain(mixed, slides="RDLURD")
