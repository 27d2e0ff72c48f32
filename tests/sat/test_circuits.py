"""The parts of the encoding, each against plain arithmetic or the plain rules."""

from itertools import pairwise, product
from random import Random

import pytest
from pysat.solvers import Solver

from tests.support.sat_questions import DISTINCT_GAMES, SPAWN_KINDS, first_states, following_states, random_question
from toolkit._budget import Budget
from toolkit.games import GAMES, get_rules, random_game
from toolkit.replay import replay
from toolkit.sat import AIDS, ask, encode
from toolkit.sat.aids import slide_symmetries
from toolkit.sat.ceilings import Ceilings, SizeEstimate
from toolkit.sat.circuit import FALSE, TRUE, Formula, at_least, total
from toolkit.sat.encoder import Encoder
from toolkit.sat.qbf import solve_qbf
from toolkit.sat.slides import CIRCUITS, Slider


def forced(solver, given):
    """What unit propagation derives. Only the inputs are given, so the circuit must be a function of them."""
    consistent, literals = solver.propagate(given)
    assert consistent
    return {TRUE, *literals}


@pytest.mark.parametrize("game", ["2048", "threes", "fibonacci"])
@pytest.mark.parametrize(("length", "ranks"), [(2, 6), (4, 6), (6, 4)])
def test_a_lane_circuit_slides_every_line_as_the_rules_do(game, length, ranks):
    rules, formula = get_rules(game), Formula(Budget())
    lane = [{rank: formula.variable() for rank in range(ranks)} for _ in range(length)]
    slider = Slider(formula, rules.tiles, top=ranks)
    slid, changes = CIRCUITS[rules.slide_rule](slider, lane), slider.changes(lane)
    with Solver(name="minisat22", bootstrap_with=formula.clauses) as solver:
        for line in product(range(ranks), repeat=length):
            given = [
                x if rank == held else -x for cell, held in zip(lane, line, strict=True) for rank, x in cell.items()
            ]
            true = forced(solver, given)
            expected, made = rules.slide_rule(line, rules.tiles)
            assert [rank for cell in slid.lane for rank, x in cell.items() if -x not in true] == list(expected)
            assert [rank for merge in slid.merges for rank, x in merge.items() if -x not in true] == list(made)
            assert (changes if expected != line else -changes) in true


@pytest.mark.parametrize("cap", [1, 3, 9])
def test_unary_counts_saturate_at_their_cap(cap):
    formula = Formula(Budget())
    inputs = [formula.variable() for _ in range(6)]
    count = total(formula, [*inputs[:2], TRUE, FALSE, *inputs[2:], TRUE], cap)
    with Solver(name="minisat22", bootstrap_with=formula.clauses) as solver:
        for given in product(*((x, -x) for x in inputs)):
            true, number = forced(solver, list(given)), min(2 + sum(x > 0 for x in given), cap)
            assert all((1 if n <= number else -1) * at_least(count, n) in true for n in range(11))


def test_every_number_that_an_opponent_spells_is_one_legal_option():
    formula = Formula(Budget())
    allowed = {key: formula.variable() for key in "abcde"}
    chosen, codes = formula.let_opponent_choose(allowed, TRUE)
    with Solver(name="minisat22", bootstrap_with=formula.clauses) as solver:
        for given in product(*((x, -x) for x in [*allowed.values(), *sorted(formula.universal)])):
            true, legal = forced(solver, list(given)), [key for key in allowed if allowed[key] in given]
            named = [key for key in legal if set(codes[key]) == formula.universal.intersection(given)]
            assert [key for key in chosen if chosen[key] in true] == (named or legal[:1])


def test_the_qbf_search_agrees_with_brute_force_and_its_answers_win():
    rng, truths = Random(0), []
    for _ in range(400):
        formula = Formula(Budget())
        variables = [formula.variable() for _ in range(9)]
        formula.universal = set(rng.sample(variables, rng.randint(1, 4)))
        for _ in range(rng.randint(6, 16)):
            formula.require(*(rng.choice((x, -x)) for x in rng.sample(variables, 3)))

        def is_true(values, formula=formula):
            if len(values) == formula.variables:
                return all(set(clause) & set(values) for clause in formula.clauses)
            x = len(values) + 1
            return (all if x in formula.universal else any)(is_true((*values, value)) for value in (x, -x))

        answers = solve_qbf(formula, {TRUE, *variables} - formula.universal, "minisat22", Budget())
        truths.append(answers is not None)
        assert truths[-1] == is_true(())
        for values in product(*((x, -x) for x in formula.universal)) if answers else ():
            true = {*values, *answers.against(values)}
            assert is_true([x if x in true else -x for x in range(1, 11)])
    assert 100 < sum(truths) < 300


@pytest.mark.parametrize("spawns", SPAWN_KINDS)
@pytest.mark.parametrize("game", DISTINCT_GAMES)
@pytest.mark.sampled
def test_the_models_are_exactly_the_boards_that_two_moves_reach(game, spawns):
    rng = Random(game + spawns)
    for _ in range(6):
        question = random_question(rng, game, spawns)
        states = first_states(question)
        for played in range(2):
            live = {state for state in states if not question.goal.holds(state.board)}
            slid = [(state, after) for state in live for after in question.rules.slides(state.board).values()]
            states = [then for state, after in slid for then in following_states(question, state, after, played)]
        encoder = Encoder(question, set(AIDS) - {"symmetry"}, Budget())
        encoder.add_move()
        encoder.add_move()
        last_board = [x for index, x in encoder.cell.items() if index[0] == 2]
        boards = []
        with Solver(name="minisat22", bootstrap_with=encoder.formula.clauses) as solver:
            while solver.solve([encoder.playing[2,]]):
                true = set(solver.get_model())
                boards.append(replay(encoder.record(true)).board)
                solver.add_clause([-x for x in last_board if x in true])
        assert len(boards) == len(set(boards))
        assert set(boards) == {state.board for state in states}


@pytest.mark.parametrize("game", GAMES)
def test_no_game_passes_the_ceilings(game):
    rules, ceilings = get_rules(game), Ceilings(ask("new:4x4", over=True, game=game))
    for seed in range(10):
        boards = []

        def merge_greedily(state, legal, boards=boards):
            boards.append(state.board)
            return max(legal, key=lambda direction: rules.slide(state.board, direction).points)

        random_game(4, 4, rules, seed=seed, policy=merge_greedily, max_moves=80)
        for moves, board in enumerate(boards):
            assert board.top_rank <= ceilings[moves].top
            for rank, mass in enumerate(ceilings[moves].mass):
                assert sum(rules.tiles.value(held) for held in board.tile_ranks() if held >= rank) <= mass


@pytest.mark.parametrize(
    ("board", "goal", "renamings"),
    [
        ("new:3x3", {"tile": 8}, {"RLUD", "LRDU", "RLDU", "UDLR", "UDRL", "DULR", "DURL"}),
        ("new:2x3", {"over": True}, {"RLUD", "LRDU", "RLDU"}),
        ("2 . 2/. 4 .", {"tile": 8}, {"RLUD"}),
        ("new:2x2", {"goal": "8 ?/? ?"}, {"UDLR"}),
        ("new:2x2", {"goal": "? 8/? ?"}, {"DURL"}),
        ("2 . 2/. 4 .", {"goal": "8 ? ?/? ? ?"}, set()),
        ("new:2x2", {"tile": 8, "spawns": [(0, 0, 2)], "moves": 1}, set()),
    ],
)
def test_only_symmetries_of_the_whole_question_are_broken(board, goal, renamings):
    assert {"".join(renamed.values()) for renamed in slide_symmetries(ask(board, **goal))} == renamings


@pytest.mark.parametrize("spawns", ["helpful", "none", "hostile"])
@pytest.mark.parametrize("game", ["2048", "threes", "fibonacci"])
@pytest.mark.extended
def test_the_formula_grows_linearly_in_the_moves(game, spawns):
    question = ask("new:2x3", tile=get_rules(game).tiles.value(5), game=game, spawns=spawns)
    sizes = [len(encode(question.within(moves)).clauses) for moves in (40, 46, 52)]
    first, second = (larger - smaller for smaller, larger in pairwise(sizes))
    assert 0 < second == pytest.approx(first, rel=0.01)


def test_the_formula_grows_polynomially_in_the_side_and_the_ranks():
    def clauses(side, ranks):
        rng = Random(0)
        board = "/".join(" ".join(str(2 ** rng.randrange(ranks) & ~1) for _ in range(side)) for _ in range(side))
        sizes = [len(encode(ask(board, over=True, moves=moves)).clauses) for moves in (3, 4)]
        return sizes[1] - sizes[0]

    assert clauses(8, 5) < 2**3 * clauses(4, 5)
    assert clauses(5, 16) < 2.2 * clauses(5, 8)


@pytest.mark.parametrize("aids", [AIDS, ()])
@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("board", ["new:4x4", pytest.param("new:3x7", marks=pytest.mark.extended)])
@pytest.mark.sampled
def test_the_size_estimate_is_near_the_size(board, game, aids):
    question = ask(board, over=True, moves=16, game=game)
    estimate = SizeEstimate(question, aids)
    assert estimate.fits(16)
    assert 0.8 < estimate.clauses / len(encode(question, aids=aids).clauses) < 3
