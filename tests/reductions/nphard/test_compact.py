"""The compact construction: its boards, both directions of its claim, and what breaks it."""

from collections import Counter
from hashlib import sha256
from itertools import product
from random import Random

import pytest

from reductions.arrays import ArrayBoard
from reductions.nphard import build, compact, play, solve
from reductions.nphard.search import spawn_ranks
from tests.support.cnf_families import (
    EIGHT_CLAUSES,
    THREE_VARIABLES,
    TWO_VARIABLES,
    assignments,
    models,
    random_formula,
    routes,
    satlib_sized,
)
from toolkit.errors import InputError
from toolkit.formats import Cnf, format_record, parse_record
from toolkit.games import get_rules
from toolkit.replay import replay


def compact_board(formula, *game, **options):
    return build(formula, *game, construction="compact", **options)


def long_formula(seed):
    """Two long clauses, and clauses of one literal that leave them few ways to be true."""
    rng = Random(seed)
    literals = [rng.choice((variable, -variable)) for variable in range(1, 7)]
    clauses = [rng.sample(literals, rng.randint(4, 6)) for _ in range(2)]
    clauses += [[-literal] for literal in rng.sample(literals, rng.randint(4, 6))]
    return Cnf(6, rng.sample(clauses, len(clauses)))


class BrokenInvariant(Exception):
    pass


def winning_plays(reduction):
    """By the rules alone. Each board must be full with at most one pair, and no spawn's value may matter."""
    board = ArrayBoard(reduction.ranks, reduction.rules, spawn_ranks(reduction.rules, reduction.target_rank))

    def wins(slides):
        if board.top_rank >= reduction.target_rank:
            yield slides
            return
        if board.gaps or board.doubts or len(board.directions()) > 2:
            raise BrokenInvariant(slides)
        for direction in board.directions():
            slid = board.slide(direction)
            spawned = board.place(slid.entry)
            yield from wins(slides + direction)
            board.undo(spawned)
            board.undo(slid.changes)

    return set(wins(""))


def seatings(reduction):
    """The plays that the proof expects, from the short clauses alone. Down seats on a top bench, Up on a bottom one."""
    clauses = [clause.literals for clause in reduction.layout.clauses]

    def ways(literal, true):
        own = [clause for clause in clauses if literal in clause]
        last = [[way for way, other in zip("DU", clause[:-1], strict=False) if other in true] for clause in own]
        return [free if literal == c[-1] else "DU"[c.index(literal)] for c, free in zip(own, last, strict=True)] or "D"

    def chain(chosen, true):
        for seats in product(*ways(-chosen, true)):
            yield "LR"[chosen > 0] + "L".join(seats) + "L" + "UD"[seats[-1] == "U"]

    for true in product(*((variable, -variable) for variable in reduction.layout.controls)):
        for chains in product(*(chain(chosen, true) for chosen in true)):
            yield from ("".join(chains)[:-1] + last for last in "UD")


def check_family(formulas):
    """Returns how many formulas were false."""
    false = 0
    for formula in formulas:
        reduction, expected = compact_board(formula), models(formula)
        wins, used = winning_plays(reduction), reduction.layout.controls
        assert wins == set(seatings(reduction)), formula
        spelled = {reduction.assignment_for(slides) for slides in wins if slides[-1] == "U"}
        assert spelled == {tuple(x if abs(x) in used else -abs(x) for x in model) for model in expected}, formula
        assert spelled <= set(expected)
        assert all(len(slides) <= reduction.most_moves for slides in wins)
        assert solve(reduction, progress=False).answer == ("yes" if expected else "no")
        false += not expected
    return false


@pytest.mark.parametrize(
    ("formula", "shape", "boards", "wins", "shortest", "digest"),
    [
        ([], (9, 7), 15, 4, "LDLD", "9150b7fef09b"),
        ([[1]], (6, 7), 11, 2, "RDLD", "86010b4680f6"),
        ([[1], [-1]], (3, 7), 7, 0, None, "fc8e5a32649f"),
        ([[1, 2], [-1, -2]], (11, 16), 35, 4, "LDLURDLD", "5a2cbb303d7d"),
        ([[1, 2], [-1]], (11, 16), 21, 2, "LDLURDLD", "12a87b14a839"),
        ([[1, 2], [1, -2], [-1, 2], [-1, -2]], (17, 24), 43, 0, None, "2a12f8613717"),
        ([[1, 2, 3], [-1, -2, -3]], (19, 25), 99, 16, "LDLULULDRDLD", "27b21b068f0f"),
        ([[1, 2, 3], [-1, -2, 3], [1, -2, -3]], (25, 31), 119, 12, "RDLULULDRDLD", "48e623a0e042"),
        ([[1, 2, 3], [-1, -2, 3], [1, -2, -3], [-1, 2, -3]], (31, 37), 139, 8, "LDLDLULULULDRULDLD", "c7976af26948"),
        (EIGHT_CLAUSES, (55, 61), 219, 0, None, "12c285511c7c"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_known_boards(formula, shape, boards, wins, shortest, digest):
    reduction = compact_board(formula)
    assert (reduction.shape, sha256(reduction.ranks.tobytes()).hexdigest()[:12]) == (shape, digest)
    solution = solve(reduction, count=True, progress=False)
    assert (solution.boards, solution.won_boards) == (boards, wins)
    assert min(winning_plays(reduction), key=lambda slides: (len(slides), slides), default=None) == shortest


def test_the_size_of_the_board_and_of_a_win():
    for formula in (random_formula(seed, 6, 12) for seed in range(30)):
        clauses = [set(clause) for clause in formula.clauses if not any(-literal in clause for literal in clause)]
        occurrences = Counter(literal for clause in clauses for literal in clause)
        n, total = len(set(map(abs, occurrences))) or 1, occurrences.total()
        missing, reduction = 2 * n - len(occurrences), compact_board(formula)
        assert reduction.shape == (3 * (total - len(clauses) + missing) + 2 * n + 1, 2 * (total + missing) + 5 * n - 2)
        for model in models(formula)[:1]:
            false = sum(occurrences[-literal] or 1 for literal in model if abs(literal) in reduction.layout.controls)
            assert len(reduction.slides_for(model)) == 2 * n + 2 * false


def test_the_winning_plays_are_the_seatings_and_spell_the_models():
    assert check_family(random_formula(seed, 5, 8) for seed in range(24)) >= 5
    assert check_family(TWO_VARIABLES[3::16]) >= 5


def test_long_clauses_are_split_and_assignments_mapped_back():
    assert 0 < check_family(map(long_formula, range(5))) < 5
    reduction = compact_board([[5, -4, 3, 2, 1]])
    assert [clause.literals for clause in reduction.layout.clauses] == [(1, 2, 6), (3, -6, 7), (-4, 5, -7)]


@pytest.mark.slow
def test_whole_families():
    assert check_family(TWO_VARIABLES) == 161
    assert check_family(THREE_VARIABLES) == 1
    assert check_family(random_formula(seed, 5, 8) for seed in range(100, 400)) == 152
    assert check_family(map(long_formula, range(100, 200))) == 48


def test_odd_formulas():
    odd = [Cnf(0, []), Cnf(2, []), Cnf(0, [[]]), Cnf(2, [[2], [], []]), Cnf(3, [[2, 2], [2, -2], [3, -3, 1, 2]])]
    assert check_family([*odd, Cnf(1, [[1] * 5]), Cnf(9, [[7], [-9, -7]])]) == 2


def test_assignments_turn_into_slides_and_back():
    for formula in Cnf(5, [[5, -4, 3, 2, 1], [-1, -2, -3, -5]]), EIGHT_CLAUSES, Cnf(2, [[1, 2], [-1, -2]]):
        reduction = compact_board(formula)
        for assignment in assignments(formula):
            if routes(formula, assignment):
                assert reduction.assignment_for(reduction.slides_for(assignment)) == assignment
            else:
                with pytest.raises(InputError, match=r"makes clause \d false"):
                    reduction.slides_for(assignment)


BREAKS = {
    "one value for all columns": ("COLUMN_RANKS", (3,)),
    "a background of period two": ("BACKGROUND", ((7, 8), (9, 10))),
    "inner anchors on the left": ("_entry_anchor", lambda seat: -1),
    "all exit anchors inwards": ("_exit_anchor", lambda seat: -seat.side),
    "end anchors outwards": ("_end_anchor", lambda way: way),
}


@pytest.mark.parametrize("replacement", BREAKS.values(), ids=BREAKS)
def test_a_break_changes_the_plays(replacement, monkeypatch):
    def keeps_to_the_proof(formula):
        reduction = compact_board(formula)
        try:
            return winning_plays(reduction) == set(seatings(reduction))
        except BrokenInvariant:
            return False

    formulas = [[1, 2], [-1, -2]], [[1, 2, 3], [-1, -2, 3], [1, -2, -3]]
    assert all(map(keeps_to_the_proof, formulas))
    monkeypatch.setattr(compact, *replacement)
    assert not all(map(keeps_to_the_proof, formulas))


@pytest.mark.parametrize(
    "formulas",
    [
        [[[1]], [[1], [-1]], [[1, 2], [-1], [-2]]],
        pytest.param([each for each in TWO_VARIABLES if len(each.clauses) < 3], marks=pytest.mark.slow),
    ],
    ids=["three", "many"],
)
def test_the_plain_rules_agree_on_every_sequence_of_real_spawns(formulas):
    def wins(boards, slides):
        (top,) = {board.max_tile for board in boards}
        if top == reduction.target:
            yield slides
            return
        legal = [rules.slides(board) for board in boards]
        (directions,) = set(map(tuple, legal))
        for direction in directions:
            afters = [options[direction] for options in legal]
            spawned = [a.board.with_ranks({c: rank}) for a in afters for c in rules.spawn_cells(a) for rank in (1, 2)]
            yield from wins(spawned, slides + direction)

    rules = get_rules()
    for reduction in map(compact_board, formulas):
        assert set(wins([reduction.board], "")) == set(seatings(reduction))


@pytest.mark.parametrize("tile", [None, 2**18, 2**60])
def test_the_referee_accepts_the_record(tile):
    reduction = compact_board([[1, 2, 3], [-1, -2, 3], [1, -2, -3]], tile=tile)
    verdict = replay(parse_record(format_record(solve(reduction).record)))
    assert (verdict.fault, verdict.max_tile) == (None, tile or 2**17)


def test_a_formula_of_satlib_size_is_built_and_played():
    solution = play(compact_board(satlib_sized()))
    assert (solution.answer, solution.reduction.shape) == ("yes", (587, 644))
    assert routes(solution.reduction.formula, solution.assignment)


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        ((Cnf(2**31 - 1, [[1]]),), {}, "up to 100,000 variables"),
        (([[1, 2, 3]] * 4000,), {}, "limit is 500,000,000 cells"),
        (([[1]], "threes"), {}, "merge as those of 2048"),
        (([[1]], "fibonacci"), {}, "no reduction to fibonacci"),
        (([[1]],), {"spawns": "none"}, "a spawn in each move"),
        (([[1]],), {"tile": 2**16}, "from 131072"),
        (([[1]], get_rules(odds={2: 0.5, 8: 0.5})), {}, "spawns of at most 4"),
        (([[1]],), {"construction": "small"}, "must be routes or compact, not 'small'"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_what_has_no_board_is_refused(arguments, options, cause):
    with pytest.raises(InputError, match=cause):
        build(*arguments, **{"construction": "compact", **options})
