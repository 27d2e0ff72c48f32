"""Tables against a naive search, on seeded positions."""

import random
from dataclasses import replace

import pytest

from tests.support import variants
from tests.support.naive_endgames import naive_chances, near, seeded_board
from toolkit.endgame import FORMATIONS, endgame, endgame_table
from toolkit.endgame.formations import placed
from toolkit.errors import Unsupported
from toolkit.formats import parse_board
from toolkit.games import get_rules, slide_one_step
from toolkit.solve import solve

RULES = get_rules()
CELLS = [(row, col) for row in range(4) for col in range(4)]


def seeds(quick, more):
    return [*range(quick), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(quick, quick + more))]


def assert_agrees(table, naive, seed=0, moves=12):
    """On the first board, and along a game of allowed slides."""
    rng, board, rules = random.Random(seed), table.board, table.rules
    for _ in range(moves):
        chances = table.chances(board)
        assert chances == near(naive(board.values)), board.inline()
        if not (ways := [way for way, chance in chances.items() if chance is not None and chance < 1]):
            return
        after = table._restriction.slide(board, rng.choice(ways)).board
        board = after.with_ranks({rng.choice(after.empty_cells()): rng.choice(rules.dealer.odds)[0]})


def in_a_corner(rng, count):
    """Cells that are packed against two walls, as players keep them."""
    cells = []
    while len(cells) < count:
        options = [
            (r, c) for r, c in CELLS if (r, c) not in cells and {(r - 1, c), (r, c - 1)} & set(CELLS) <= {*cells}
        ]
        cells.append(rng.choice(options))
    moved = rng.choice(RULES.on(4, 4).symmetries).cells
    return [moved[cell] for cell in cells]


@pytest.mark.parametrize("seed", seeds(8, 60))
def test_locked_tiles(seed, method):
    rng = random.Random(seed)
    while True:  # until some slide needs the table
        table, naive = seeded_locked_table(rng)
        assert_agrees(table, naive, seed)
        if table.afterstates > 20:
            break


def seeded_locked_table(rng):
    seed = rng.getrandbits(32)
    cells = in_a_corner(rng, 11) if seed % 4 else rng.sample(CELLS, 10)
    tile, locked = rng.choice([(16, 16), (16, 64), (32, 32), (32, 1024), (8, 32)])
    standing = {cell: rng.choice([1024, 2048, 65536, 131072]) for cell in cells}
    board = seeded_board(seed, (4, 4), standing, small=(0, 0, 2, 2, 4, 8, 16, 32))
    free = [(row, col) for row, col in CELLS if board[row][col] < locked]
    on = rng.sample(free, min(2, len(free))) if free and seed % 2 else None
    _, naive = naive_chances(board, tile, large=locked, locked=True, on=on)
    return endgame_table(board, tile, locked=locked, on=on), naive


@pytest.mark.parametrize("seed", seeds(6, 40))
def test_no_restriction_with_tiles_that_stand(seed, method):
    rng = random.Random(seed)
    shape, tile = rng.choice([(2, 2), (1, 4), (5, 1)] if seed < 6 else [(2, 3), (3, 2)]), rng.choice([4, 8, 16])
    board = seeded_board(seed, shape, {(0, 0): rng.choice([tile, 65536]), (0, 1): rng.choice([tile, 4, 65536])})
    on = [(0, 0)] if seed % 3 == 0 else None
    expected, naive = naive_chances(board, tile, on=on)
    assert endgame(board, tile, on=on).slides == near(expected)
    assert_agrees(endgame_table(board, tile, on=on), naive, seed)


@pytest.mark.parametrize(
    ("name", "board", "tile", "on"),
    [
        ("t", "2 . 4 4/. . 2 4/64 4 128 256/512 2 1K 2K", 8, None),
        ("442", "2K 1K . 2/512 256 . ./128 4 2 4/64 2 . 2", 8, None),
        ("free4", "8K 4K 2K 1K/64 128 256 512/32 32 64 32/4 2 . 4", 16, None),
        *(
            pytest.param(*case, marks=pytest.mark.slow)
            for case in [
                ("L3", ". 2 . ./. . . ./2 1K 2K 4K/4 32K 16K 8K", 16, None),
                ("L3", "2 4 2 64/4 64 . 128/2 1K 2K 4K/4 32K 16K 8K", 8, "formation"),
                ("t", "2 . 4 4/. . 2 4/64 4 128 256/512 2 1K 2K", 16, None),
                ("t", "2 64 4 4/. 64 2 4/64 4 128 256/512 2 1K 2K", 8, [(2, 1)]),
                ("LL", "2 4 2 4/. 2 4 2/2 4 1K 2K/4 2 8K 4K", 8, None),
                ("444", "64 2 4 2/. 2 . 4/2 4 2 4/1K 2K 4K 8K", 8, None),
                ("4431", "2 4 2 4/. 2 4 2/2 4 2 1K/4 2K 8K 4K", 8, None),
                ("free5", "8K 4K 2K 1K/64 128 256 512/32 32 64 8/4 2 . 4", 16, None),
            ]
        ),
    ],
)
def test_formations(name, board, tile, on, method):
    start = parse_board(board)
    shape = placed(FORMATIONS[name], start, RULES.tiles.rank(tile)) if name in FORMATIONS else None
    cells = shape.targets if on == "formation" else on
    _, naive = naive_chances(start.values, tile, large=tile, masks=shape.masks if shape else (), on=cells)
    assert_agrees(endgame_table(start, tile, formation=name, on=on), naive)


def test_the_largest_tile_from_a_chain_of_large_ones():
    board = parse_board("128K 128K 128K 128K/128K 128K 128K 128K/64K 32K 16K 128K/8K . 8K 128K").values
    expected, _ = naive_chances(board, 65536, large=131072, locked=True)
    assert endgame(board, 65536, locked=131072).slides == near(expected)
    board = parse_board("64K 32K 16K/2 8K 8K").values
    found = endgame(board, 131072)
    assert found.slides == near(naive_chances(board, 131072)[0])
    assert (found.method, found.chance > 0) == ("table", True)


def test_it_is_the_chance_that_solve_gives_a_new_tile():
    board = "2 4 . ./16 8 2 ."
    solved = solve(2, 4, board=board, objective="win:64", progress=False)
    found = endgame(board, 64)
    assert found.chance == pytest.approx(solved.win_probability[64], rel=1e-12)


@pytest.mark.parametrize(
    ("rules", "board"),
    [
        (get_rules(p4=0.5), "64 2 ./128 4 2"),
        (get_rules(p4=0), "64 2 ./128 4 2"),
        (get_rules(odds={2: 0.7, 8: 0.3}), "64 2 ./128 4 2"),
        (get_rules(odds={2: 0.7, 16: 0.3}), "64 2 ./128 4 2"),
        (get_rules(walls=[(1, 1)]), "64 2 ./128 . 2/256 . 4"),
        (get_rules(depth=2), "64 128/256 2/. 4/. 2"),
        (variants.HEXAGON_GAME, ". 64 128/2 . 4/2 2 ."),
        (replace(RULES, topology=variants.without_down), "64 2 ./128 4 2"),
        (variants.as_subclass(variants.DoubleScore, replace(RULES, name="renamed")), "64 2 ./128 4 2"),
    ],
)
@pytest.mark.parametrize("locked", [64, pytest.param(None, marks=pytest.mark.slow)])
def test_changed_rules_agree(rules, board, locked):
    rows = [[0 if cell == "." else int(cell) for cell in line.split()] for line in board.split("/")]
    _, naive = naive_chances(rows, 16, rules, large=locked, locked=True)
    assert_agrees(endgame_table(rows, 16, rules, locked=locked), naive)


@pytest.mark.parametrize(
    "rules",
    [
        get_rules("threes"),
        get_rules("fibonacci"),
        variants.SMOOTH_GAME,
        variants.THREE_WAY_GAME,
        variants.as_subclass(variants.NoDown, RULES),
        replace(RULES, slide_rule=slide_one_step),
        replace(RULES, slide_rule=variants.merge_repeatedly),
        replace(RULES, spawns_in_lanes=True),
        replace(RULES, dealer=variants.TakingTurns()),
        replace(RULES, final_rank=5),
    ],
)
def test_other_rules_are_refused(rules):
    value = rules.tiles.value
    with pytest.raises(Unsupported):
        endgame([[value(1), 0], [value(2), value(6)]], value(4), rules, locked=value(6))
