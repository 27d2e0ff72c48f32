"""From a 3-CNF to a game: every play is tried, and must end on exactly the boards that the theorem names."""

from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reductions.arrays import ArrayRules
from reductions.ncl import count_orientations
from reductions.pspace import Game, Oracle, solve
from reductions.pspace.board_search import Configuration, Player
from tests.support.qbf_families import BLUE_K4, EMPTY_CLAUSE, NO_CLAUSE, RED_TRIANGLE_K4, distances, qbf, satisfies
from toolkit._budget import Budget
from toolkit.errors import InputError, TooLarge
from toolkit.formats import Cnf, parse_board
from toolkit.games import DIRECTIONS, Board, get_rules
from toolkit.replay import replay

RULES = get_rules("2048")
CLAUSES = [(1,), (-1,), (2,), (-2,), *product((1, -1), (2, -2))]
TWO_VARIABLES = [
    Game(Cnf(2, clauses), start)
    for clauses in (*combinations(CLAUSES, 1), *combinations(CLAUSES, 2))
    for start in product((False, True), repeat=2)
    if satisfies(start, clauses)
]
EQUAL_OR_THIRD = Game(Cnf(3, [(1, -2, 3), (-1, 2, -3)]), [False, False, False])
TAUTOLOGY_AND_UNIT = Game(Cnf(2, [(1, -1), (2,)]), [False, True])


def twos(board):
    return sum(line.count(1) for line in board.ranks)


def plain_rounds(game, rounds, keep_lost=False):
    """The boards after each round: all four slides by the plain rules, for as long as the oracle answers."""
    positions, markers = {(game.board(), game.oracle())}, twos(game.board())
    for _ in range(rounds):
        for _ in range(game.frame.moves_per_round):
            following = set()
            for board, oracle in positions:
                for direction, after in RULES.slides(board).items():
                    heard, spawns = oracle.hear(direction)
                    if heard.silent:
                        assert not spawns
                        assert 0 in map(min, after.board.ranks)
                    elif keep_lost or twos(after.board) == markers:
                        offered = {cell: rank for rows, cols, rank in spawns for cell in product(rows, cols)}
                        landing = {(r, c): rank for (r, c), rank in offered.items() if not after.board.ranks[r][c]}
                        assert 1 not in offered.values()
                        following.add((after.board.with_ranks(landing), heard))
            positions = following
        yield {board for board, _ in positions}


def compiled_rounds(game, rounds):
    player, positions = Player(Budget()), [Configuration(np.array(game.board().ranks, np.int32), game.oracle())]
    for _ in range(rounds):
        positions = player.play(positions, game.frame.moves_per_round)
        yield {Board(tuple(map(tuple, cells.tolist())), RULES.tiles) for cells, _ in positions}


def promised(game, rounds):
    near = distances(game.start, lambda values: satisfies(values, game.formula.clauses))
    return [{game.board(values, t) for values in near if near[values] <= t} for t in range(1, rounds + 1)]


def test_a_known_board():
    expected = """
        2 3 2 3 7 3 2 3 2 7 2 3 2 3 7 3 2 3
        4 5 4 5 7 5 4 5 4 7 4 5 4 5 7 5 4 5
        2 3 2 3 1 3 2 3 2 3 2 3 2 3 2 3 2 3
        7 6 6 4 5 4 1 4 5 4 5 4 5 4 5 4 5 7
        2 3 2 3 2 3 2 3 2 1 2 3 2 3 1 3 2 3
        7 7 4 5 4 5 4 1 4 5 4 5 1 5 4 5 7 6
        2 3 2 3 7 3 2 3 2 7 2 3 2 3 7 3 2 3
        4 5 4 5 6 5 4 5 4 6 4 5 4 5 6 5 4 5
    """
    assert Game(Cnf(2, [[1, -2]]), [True, False]).board() == parse_board(expected, notation="ranks")


@pytest.mark.parametrize("game", [*TWO_VARIABLES[::20], TAUTOLOGY_AND_UNIT])
def test_plain_play_ends_on_the_boards_within_that_many_flips(game):
    assert [*plain_rounds(game, 2)] == promised(game, 2)


def test_compiled_play_does_so_for_every_formula_of_two_variables_and_two_clauses():
    assert len(TWO_VARIABLES) == 60
    for game in [*TWO_VARIABLES, EQUAL_OR_THIRD]:
        assert [*compiled_rounds(game, 2)] == promised(game, 2), (game.formula, game.start)


@pytest.mark.slow
def test_plain_play_does_so_for_all_of_them_and_a_round_more():
    for game in [*TWO_VARIABLES, EQUAL_OR_THIRD]:
        assert [*plain_rounds(game, 3)] == promised(game, 3), (game.formula, game.start)


def test_a_play_that_has_merged_two_2s_never_recovers():
    game = Game(Cnf(1, [[1]]), [True])
    for rounds, boards in enumerate(plain_rounds(game, 2, keep_lost=True), 1):
        assert {board for board in boards if twos(board) == twos(game.board())} == {game.board([True], rounds)}
        assert len(boards) > 1


@pytest.mark.parametrize(
    ("graph", "rounds", "boards"), [(RED_TRIANGLE_K4, 2, 2), pytest.param(BLUE_K4, 7, 32, marks=pytest.mark.slow)]
)
def test_the_game_of_a_graph_reaches_a_board_for_each_orientation_in_reach(graph, rounds, boards):
    game = Game(graph.constraints(), [False] * len(graph.edges))
    reached = [*compiled_rounds(game, rounds)]
    assert reached == promised(game, rounds)
    assert len(reached[-1]) == boards == count_orientations(graph)


def test_without_markers_every_assignment_is_reached():
    class Unmarked(Game):
        def markers(self, assignment):
            return iter(())

    game = Unmarked(Cnf(2, [[1], [2]]), [True, True])
    assert len(promised(game, 2)[-1]) == 1
    assert [*compiled_rounds(game, 2)][-1] == {game.board(values, 2) for values in product((False, True), repeat=2)}


def test_with_columns_four_apart_two_blockers_merge(monkeypatch):
    monkeypatch.setattr("reductions.pspace.oracle.COLUMN_PITCH", 4)
    assert [*compiled_rounds(TAUTOLOGY_AND_UNIT, 1)] == [set()] != promised(TAUTOLOGY_AND_UNIT, 1)


@settings(max_examples=30)
@given(st.lists(st.sampled_from([None, 1, 2, 3]), max_size=3))
def test_flips_become_a_legal_record_unless_one_breaks_a_clause(flips):
    game, values = EQUAL_OR_THIRD, list(EQUAL_OR_THIRD.start)
    for count, flip in enumerate(flips, 1):
        values = [value != (number == flip) for number, value in enumerate(values, 1)]
        if not satisfies(values, game.formula.clauses):
            with pytest.raises(InputError, match=f"flip {count}: it makes clause"):
                game.record(flips)
            return
    record = game.record(flips)
    verdict = replay(record)
    assert (verdict.fault, verdict.moves) == (None, len(flips) * game.frame.moves_per_round)
    assert verdict.board == game.board(values, len(flips))
    assert sum(len(move.spawns) for move in record.moves) >= len(flips) * game.frame.spawns_per_round


def test_the_oracle_is_the_same_for_all_formulas_of_one_size():
    alike = [game for game in TWO_VARIABLES if game.start == (True, False) and len(game.formula.clauses) == 2]
    assert len({game.board() for game in alike}) == 10
    assert {game.oracle() for game in alike} == {Oracle.start(2, 2, [True, False])}


def test_after_a_move_off_the_script_the_oracle_stays_silent():
    oracle, _ = Oracle.start(2, 1, [True, False]).hear("U")
    assert [oracle.hear(direction) for direction in DIRECTIONS] == [(oracle, ())] * 4


@st.composite
def boards(draw):
    rows, cols = draw(st.integers(1, 6)), draw(st.integers(2, 12))
    line = st.tuples(*[st.sampled_from([0, 0, 1, 1, 2, 3, 70_000])] * cols)
    return Board(draw(st.tuples(*[line] * rows)), RULES.tiles)


@given(boards(), st.lists(st.sampled_from(DIRECTIONS), min_size=1, max_size=4))
def test_the_array_engine_slides_and_spawns_as_the_plain_rules(board, directions):
    def ranks(board):
        return tuple(map(tuple, board.ranks))

    fast = board
    for direction in directions:
        plain, array = RULES.slide(board, direction), ArrayRules.like(RULES).slide(fast, direction)
        assert (plain is None) == (array is None)
        assert ranks(fast) == board.ranks
        if plain:
            spawns = dict.fromkeys(plain.board.empty_cells()[::2], 1)
            board, fast = plain.board.with_ranks(spawns), array.board.with_ranks(spawns)
            assert (ranks(array.board), array.points, array.entries) == (plain.board.ranks, *plain[1:])
            assert ranks(fast) == board.ranks


@pytest.mark.parametrize(
    ("formula", "answer"),
    [
        (NO_CLAUSE, "yes"),
        (EMPTY_CLAUSE, "no"),
        pytest.param(qbf("e", [1]), "yes", marks=pytest.mark.slow),
        pytest.param(qbf("e", [1], [-1]), "no", marks=pytest.mark.slow),
    ],
)
def test_a_search_of_the_board_decides_the_formula(formula, answer):
    on_board, on_graph = solve(formula, stage="board"), solve(formula, replay=False)
    assert on_board.answer == on_graph.answer == answer
    if answer == "yes":
        assert on_board.check.rounds == len(on_graph.flips)
    else:
        assert f"the boards of {on_graph.search.states} assignments" in on_board.search.reason


@pytest.mark.parametrize("limit", [{"max_states": 50}, {"seconds": 1e-9}])
@pytest.mark.parametrize("stage", ["graph", "board"])
def test_a_spent_budget_is_unknown(stage, limit):
    solution = solve(qbf("a", [1]), stage=stage, **limit)
    assert (solution.answer, solution.stage, solution.record) == ("unknown", stage, None)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: Game(Cnf(2, [[1]]), [False, True]), InputError, "does not satisfy clause 1"),
        (lambda: Game(Cnf(2, [[1]]), [True]), InputError, "each of 2 variables"),
        (lambda: Game(Cnf(4, [[1, 2, 3, 4]]), [True] * 4), InputError, "clause 1 has 4 literals"),
        (lambda: Game(Cnf(0, []), []), InputError, "a variable"),
        (lambda: EQUAL_OR_THIRD.moves([4]), InputError, "no variable 4"),
        (lambda: solve(NO_CLAUSE, stage="cnf"), InputError, "graph or board"),
        (lambda: solve(qbf("aaa", [1, 2, 3]), stage="board"), TooLarge, "100,000"),
        (lambda: EQUAL_OR_THIRD.board(rounds=2**39), TooLarge, "exponent"),
        (lambda: EQUAL_OR_THIRD.record([None] * 10**6), TooLarge, "30,000,000"),
        (lambda: Game(Cnf(6000, [[1]]), [True] * 6000).record([1]), TooLarge, "10,000"),
        (lambda: Game(Cnf(600, [[1]] * 600), [True] * 600).board(), TooLarge, "10,000,000"),
    ],
)
def test_bad_and_oversized_input_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()
