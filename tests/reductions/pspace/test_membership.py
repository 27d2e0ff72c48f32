"""Savitch's QBF against naive search, for constraint graphs and for tiny games of 2048."""

import random
from itertools import pairwise, product

import pytest

from reductions.pspace import reduce_qbf
from reductions.pspace.membership import encode_game, encode_graph
from tests.support.processes import needs
from tests.support.qbf_families import BLUE_K4, EXISTS, FOR_ALL, RED_TRIANGLE_K4, chosen, graph_distances, is_legal
from toolkit._budget import Budget
from toolkit.errors import InputError, TooLarge
from toolkit.formats import parse_board, parse_qdimacs
from toolkit.games import Board, get_rules
from toolkit.replay import replay
from toolkit.sat.qbf import depqbf_says

RULES = get_rules("2048")
DEPQBF = pytest.param("depqbf", marks=needs("depqbf"))
K4_QUERIES = [
    (graph, turned, depth)
    for graph in (BLUE_K4, RED_TRIANGLE_K4)
    for turned in product((False, True), repeat=6)
    if is_legal(graph, turned)
    for depth in range(4)
]


def check_graph_queries(queries, solver):
    answers = []
    for graph, turned, depth in queries:
        decision = encode_graph(graph, chosen(turned), depth=depth).decide(solver=solver)
        assert decision.answer == ("yes" if graph_distances(graph).get(turned, 99) <= 2**depth else "no")
        if decision.answer == "yes" and solver != "depqbf":
            assert graph.play(decision.turns) == graph.turned(chosen(turned))
            assert decision.moves <= 2**depth
        answers.append(decision.answer)
    assert min(map(answers.count, ("yes", "no"))) >= len(answers) // 4


@pytest.mark.parametrize("solver", ["expansion", "search", DEPQBF])
@pytest.mark.parametrize("stride", [5, pytest.param(1, marks=pytest.mark.slow)])
def test_the_qbf_of_a_graph_is_true_exactly_within_the_distance(stride, solver):
    assert len(K4_QUERIES) == 152
    check_graph_queries(K4_QUERIES[::stride], solver)


def test_an_illegal_goal_is_never_reached():
    assert not BLUE_K4.turned([3]).legal
    assert {encode_graph(BLUE_K4, [3], depth=depth).decide().answer for depth in range(3)} == {"no"}


def there_and_back(formula, depth, solver=None):
    reduction = reduce_qbf(formula)
    return encode_graph(reduction.graph, reduction.goal, depth=depth).decide(solver=solver).answer


@pytest.mark.parametrize("solver", ["expansion", "search", DEPQBF])
def test_too_small_a_depth_decides_only_the_distance(solver):
    assert [there_and_back(EXISTS, depth, solver) for depth in (4, 5)] == ["no", "yes"]


def test_a_depth_too_large_to_expand_is_searched():
    assert there_and_back(EXISTS, 30) == "yes"
    with pytest.raises(TooLarge, match="make no copies"):
        there_and_back(EXISTS, 30, "expansion")


@pytest.mark.slow
def test_a_false_formula_is_refuted_with_a_move_for_each_of_its_408_orientations():
    assert there_and_back(FOR_ALL, 9) == "no"


def within(start, moves, spawns):
    boards = {start}
    for _ in range(moves):
        slid = {after.board for board in boards for after in RULES.slides(board).values()}
        if spawns == "helpful":
            slid = {board.with_ranks({cell: rank}) for board in slid for cell in board.empty_cells() for rank in (1, 2)}
        boards |= slid
    return boards


def check_game_queries(seeds, depths, solver):
    answers = []
    for seed in seeds:
        chance = random.Random(seed)
        (rows, cols), depth = chance.choice([(1, 3), (2, 2), (3, 1), (1, 4)]), chance.choice(depths)
        ranks = tuple(tuple(chance.choice([0, 1, 1, 2, 3]) for _ in range(cols)) for _ in range(rows))
        start = Board(ranks, RULES.tiles).with_ranks({(0, 0): 1})
        spawns = chance.choice(["helpful", "helpful", "none"])
        near = within(start, 2**depth, spawns)
        if seed % 2:
            goal = {"tile": 2 ** (max(board.top_rank for board in near) + chance.randint(0, 1))}
            winners = {board for board in near if board.max_tile >= goal["tile"]}
        else:
            goal = {"goal": chance.choice(sorted(within(start, 2**depth + 1, "helpful"), key=repr))}
            winners = near & {goal["goal"]}
        decision = encode_game(start, depth=depth, spawns=spawns, **goal).decide(solver=solver)
        assert decision.answer == ("yes" if winners else "no"), seed
        if winners and solver != "depqbf":
            verdict = replay(decision.record)
            assert (verdict.legal, verdict.board in winners, verdict.moves <= 2**depth) == (True, True, True)
        answers.append(decision.answer)
    assert min(map(answers.count, ("yes", "no"))) >= len(answers) // 4


@pytest.mark.parametrize(
    ("solver", "seeds", "depths"),
    [
        ("expansion", 30, (0, 1, 2)),
        ("search", 10, (0, 1)),
        pytest.param("depqbf", 10, (0, 1), marks=needs("depqbf")),
        pytest.param("expansion", 400, (0, 1, 2, 3), marks=pytest.mark.slow),
    ],
)
def test_the_qbf_of_a_game_agrees_with_the_plain_rules(solver, seeds, depths):
    check_game_queries(range(seeds), depths, solver)


def test_a_slide_that_changes_nothing_spawns_nothing():
    start = parse_board("2 . ./")
    assert encode_game(start, goal="2 . 2/", depth=0).decide().record.moves[0].direction == "R"
    assert encode_game(start, goal="2 2 ./", depth=0).decide().answer == "no"


def test_each_level_doubles_the_moves_but_adds_the_same_clauses():
    sizes = [len(encode_game("2 2/. .", tile=32, depth=depth).clauses) for depth in range(2, 8)]
    assert len({larger - smaller for smaller, larger in pairwise(sizes)}) == 1


def test_the_file_is_qdimacs_whose_blocks_alternate():
    encoding = encode_game("2 2/. .", tile=8, depth=3)
    formula = parse_qdimacs(encoding.qdimacs())
    assert "".join(line[0] for line in encoding.qdimacs().splitlines() if line[0] in "ae") == "eaeaeae"
    assert formula.matrix.clauses == tuple(map(tuple, encoding.clauses))


@needs("depqbf")
def test_quantifying_the_helpers_of_the_move_outermost_loses_a_true_question():
    turned = next(turned for turned, distance in graph_distances(BLUE_K4).items() if distance == 2)
    lines = encode_graph(BLUE_K4, chosen(turned), depth=1).qdimacs().splitlines(keepends=True)
    assert depqbf_says("".join(lines), Budget())
    outer, inner = (place for place, line in enumerate(lines) if line.startswith("e"))
    states, helpers = lines[inner].split()[:13], lines[inner].split()[13:-1]  # "e", and two states of six bits
    lines[outer], lines[inner] = " ".join(["e", *helpers, lines[outer][2:]]), " ".join([*states, "0\n"])
    assert not depqbf_says("".join(lines), Budget())


@pytest.mark.parametrize("solver", ["expansion", "search", DEPQBF])
def test_spent_time_gives_unknown(solver):
    assert encode_game("2 2/. .", tile=64, depth=5).decide(solver=solver, seconds=1e-9).answer == "unknown"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tile": None}, "give a goal"),
        ({"depth": -1}, "the depth"),
        ({"depth": 10**9}, "200 at most"),
        ({"tile": 2**31}, r"up to 2\^30"),
        ({"spawns": "hostile"}, "helpful or none"),
        ({"goal": "? 2/. ."}, "whole boards"),
    ],
)
def test_bad_questions_are_named(options, message):
    with pytest.raises(InputError, match=message):
        encode_game("2 2/. .", **{"tile": 8, "depth": 1, **options})
