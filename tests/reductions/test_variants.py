"""Changed rules: a reduction holds for them, by the plain rules, or is refused."""

from dataclasses import replace
from random import Random

import pytest

from reductions import nphard, pspace
from reductions.nphard.__main__ import main
from reductions.pspace.membership import encode_game
from tests.support import variants
from tests.support.qbf_families import NO_CLAUSE
from toolkit.errors import InputError, Unsupported
from toolkit.games import Tiles, get_rules, odds_dealer, slide_one_step, slide_to_wall
from toolkit.replay import replay

ORIGINAL, THREES = get_rules("2048"), get_rules("threes")


class TimesFive(Tiles):
    """10, 20, 40, ...: the merges of 2048 in a class of their own."""

    def value(self, rank):
        return 5 << rank if rank else 0

    def merge(self, first, second):
        return first + 1 if first == second else 0


COVERED = {
    "renamed": replace(ORIGINAL, name="mine"),
    "named threes": replace(ORIGINAL, name="threes"),
    "harmless subclass": variants.as_subclass(variants.Described, ORIGINAL),
    "other score": variants.as_subclass(variants.DoubleScore, ORIGINAL),
    "other values": replace(ORIGINAL, tiles=TimesFive()),
    "one step": replace(ORIGINAL, slide_rule=slide_one_step),
    "lane spawns": replace(ORIGINAL, spawns_in_lanes=True),
    "only 4s": get_rules(p4=1),
    "fives": get_rules("fives"),
    "threes to the wall": replace(THREES, slide_rule=slide_to_wall, spawns_in_lanes=False),
    "threes by odds": replace(THREES, dealer=odds_dealer(THREES.tiles, {1: 0.4, 2: 0.4, 48: 0.2})),
}
REFUSED = {
    "tiles must slide and merge": [
        variants.SMOOTH_GAME,
        variants.THREE_WAY_GAME,
        replace(get_rules("fibonacci"), name="2048"),
        replace(ORIGINAL, slide_rule=variants.merge_repeatedly),
    ],
    "plain rectangle": [variants.HEXAGON_GAME, get_rules(walls=[(1, 1)]), get_rules("threes", depth=2)],
    "overrides slide": [variants.as_subclass(variants.NoDown, ORIGINAL)],
    "every tile that can spawn": [replace(ORIGINAL, dealer=variants.TakingTurns())],
    "spawns of at most": [
        get_rules(odds={2: 0.9, 8: 0.1}),
        replace(ORIGINAL, dealer=THREES.dealer),
        replace(THREES, dealer=odds_dealer(THREES.tiles, {1: 0.5, 96: 0.5})),
    ],
    "this game ends at 64": [replace(ORIGINAL, final_rank=6)],
}


def plain_search_wins(reduction, rng):
    """Every slide by the plain rules, each with one of the tiles that can spawn."""
    rules, waiting = reduction.rules, [reduction.board]
    while waiting:
        board = waiting.pop()
        if board.top_rank >= reduction.target_rank:
            return True
        ranks = [rank for draw in rules.dealer.draws(rules.dealer.fresh(0), board.top_rank) for rank, _ in draw.hint]
        for after in rules.slides(board).values():
            (cell,) = rules.spawn_cells(after)
            waiting.append(after.board.with_ranks({cell: rng.choice(ranks)}))
    return False


@pytest.mark.parametrize("rules", COVERED.values(), ids=COVERED)
def test_the_np_reduction_holds_for_the_rules_that_it_takes(rules):
    true, false = nphard.build([[1]], rules), nphard.build([[1], [-1]], rules)
    won = nphard.solve(true)
    verdict = replay(won.record)
    assert (verdict.rules, verdict.legal, verdict.max_tile) == (rules, True, true.target)
    assert (won.answer, nphard.solve(false).answer) == ("yes", "no")


@pytest.mark.slow
@pytest.mark.parametrize("rules", COVERED.values(), ids=COVERED)
def test_a_plain_search_agrees(rules):
    assert plain_search_wins(nphard.build([[1]], rules), Random(0))
    assert not plain_search_wins(nphard.build([[1], [-1]], rules), Random(0))


@pytest.mark.parametrize("name", COVERED)
def test_the_compact_reduction_holds_for_those_with_the_merges_of_2048(name):
    def board(clauses):
        return nphard.build(clauses, COVERED[name], construction="compact")

    if name in ("fives", "threes to the wall", "threes by odds"):
        with pytest.raises(Unsupported, match="merge as those of 2048"):
            board([[1]])
    else:
        assert plain_search_wins(board([[1, 2], [-1]]), Random(0))
        assert not plain_search_wins(board([[1, 2], [-1], [-2]]), Random(0))
        assert str(board([[1]]).target) in nphard.explain(board([[1]])).diagram.caption


@pytest.mark.parametrize(("reason", "rules"), [(reason, rules) for reason in REFUSED for rules in REFUSED[reason]])
def test_the_np_reduction_refuses_other_rules(reason, rules):
    with pytest.raises(Unsupported, match=reason):
        nphard.build([[1]], rules)


def test_without_spawns_the_dealer_is_idle_but_the_slide_rule_matters():
    assert nphard.solve(nphard.build([[1]], replace(ORIGINAL, dealer=variants.TakingTurns()), spawns="none")).assignment
    with pytest.raises(Unsupported, match="only to 2048"):
        nphard.build([[1]], COVERED["one step"], spawns="none")


@pytest.mark.parametrize("flags", ["--wall 1,1", "--depth 2", "--odds 2:0.5,8:0.5"])
def test_the_command_drops_no_flag(flags, tmp_path, capsys):
    (tmp_path / "f.cnf").write_text("p cnf 1 1\n1 0\n")
    assert main([str(tmp_path / "f.cnf"), *flags.split()]) == 2
    assert "the reduction" in capsys.readouterr().err


def test_a_win_of_the_pspace_game_must_be_played_by_the_rules_of_2048():
    won = pspace.solve(NO_CLAUSE)

    def check(rules):
        return won.reduction.check(replace(won.record, rules=rules))

    for name in "renamed", "harmless subclass", "only 4s":
        assert check(COVERED[name]) == won.check
    for part, rules in {
        "slide rule": COVERED["one step"],
        "tiles": COVERED["other values"],
        "slide": variants.as_subclass(variants.NoDown, ORIGINAL),
        "topology": replace(ORIGINAL, topology=variants.without_down),
        "walls": get_rules(walls=[(0, 0)]),
        "final tile": replace(ORIGINAL, final_rank=9),
    }.items():
        assert check(rules).fault.reason.endswith(f"differs in its {part}")


@pytest.mark.parametrize(
    "board",
    [
        get_rules(walls=[(1, 1)]).board([[2, 2], [0, 0]]),
        get_rules(depth=2).board([[2, 2], [0, 0]]),
        variants.HEXAGON_GAME.board([[0, 2, 2], [0, 0, 0], [0, 0, 0]]),
        get_rules("fibonacci").board([[2, 2], [0, 0]]),
        "2 2/. X",
    ],
    ids=["wall", "box", "hexagon", "fibonacci", "wall in text"],
)
def test_the_membership_encoding_refuses_boards_of_other_games(board):
    with pytest.raises(InputError, match=r"wall|plane|tiles"):
        encode_game(board, tile=8, depth=2)
