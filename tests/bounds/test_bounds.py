"""The table of bounds."""

import json
from functools import cache

import pytest

from toolkit.bounds import bounds
from toolkit.errors import CheckFailed, InputError, TooLarge
from toolkit.games.topology import Rectangle
from toolkit.theory import ClosedForm, forms
from toolkit.theory.forms import fewest_whites
from toolkit.witness import load_witness


@cache
def replayed(name):
    return load_witness(name).verdict


def values(*arguments, **options):
    return {bound.name: bound.value for bound in bounds(*arguments, **options)}


def test_the_4x4_table():
    assert values(4, 4, "2048") == {
        "max_tile": 131072,
        "max_score": 3_932_100,
        "max_sum": 262_140,
        "max_moves": 131_052,
        "fewest_moves_to_2048": 519,
        "fewest_moves_to_max_tile": 32_781,
        "min_score": 0,
    }
    assert list(values(4, 4, "threes").items()) == [
        ("max_tile", 12288),
        ("max_score", 7_243_344),
        ("max_score_witnessed", replayed("threes-4x4-max-score").score),
        ("max_score_one_final_tile", 5_904_900),
        ("min_score", 12),
        ("min_score_checkerboard", 24),
    ]
    assert values(4, 4, "fibonacci")["max_tile"] == 3_524_578
    assert {bound.name for bound in bounds(4, 4) if bound.status != "attained"} == {"max_score_witnessed"}
    assert bounds(4, 4)["2048", "max_score"].status == "attained"


def test_the_variant_has_only_lower_bounds():
    assert values(4, 4, "threes-kylen314") == {"min_score": 12, "min_score_checkerboard": 24}


@pytest.mark.parametrize(("shape", "lowest"), [((1, 2), 0), ((2, 2), 0), ((3, 3), 9), ((5, 5), 24)])
def test_the_lowest_threes_score_on_other_shapes(shape, lowest):
    table = values(*shape, "threes")
    assert table["min_score"] == lowest
    assert "min_score_checkerboard" not in table


def test_whites_must_part_the_ones_from_the_twos():
    assert [fewest_whites(Rectangle(*shape)) for shape in ((2, 2), (1, 5), (2, 4), (3, 3), (4, 4))] == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("shape", [(4, 4), (3, 3), (4, 2), (5, 5), (1, 2)])
def test_attained_means_that_a_witness_equals_the_proved_bound(shape):
    for bound in bounds(*shape):
        proved = bound.form.value(shape[0] * shape[1])
        if bound.status == "proved":
            assert (bound.value, bound.witness) == (proved, None)
            continue
        verdict = replayed(bound.witness)
        name = bound.name.removesuffix("_witnessed")
        shown = {"max_tile": verdict.max_tile, "max_sum": verdict.board.tile_sum}.get(name)
        assert bound.value == (shown or (verdict.moves if "moves" in name else verdict.score))
        assert bound.value == proved
        assert (bound.status, bound.kind) == (("attained", "exact") if name == bound.name else ("witnessed", "lower"))


def test_a_witness_counts_only_under_its_own_spawns():
    assert {bound.status for bound in bounds(4, 4, "2048", p4=0.5)} == {"attained"}
    assert {bound.status for p4 in (0, 1) for bound in bounds(4, 4, "2048", p4=p4)} == {"proved"}
    assert bounds(4, 4, "2048", tile=1024)["fewest_moves_to_1024"].status == "proved"


@pytest.mark.parametrize("p4", [None, 0, 1])
@pytest.mark.parametrize(
    "shape", [(1, 2), (3, 1), (1, 4), (2, 2), (1, 5), pytest.param((2, 3), marks=pytest.mark.extended)]
)
def test_complete_search_meets_the_2048_ceilings(shape, p4):
    proved, searched = values(*shape, "2048", p4=p4), bounds(*shape, "2048", p4=p4, verify=True)
    assert {(bound.kind, bound.status) for bound in searched} == {("exact", "exhaustive")}
    for name in ("max_tile", "max_score", "max_sum", "max_moves"):
        assert searched[name].value == proved[name]
    assert searched["fewest_moves_to_max_tile"].value >= proved["fewest_moves_to_max_tile"]


@pytest.mark.parametrize("game", ["threes", "fibonacci"])
@pytest.mark.parametrize("shape", [(1, 2), (1, 3), (4, 1), (2, 2)])
def test_complete_search_meets_the_other_games_top_tiles(game, shape):
    assert values(*shape, game, verify=True)["max_tile"] == values(*shape, game)["max_tile"]


def test_verify_catches_a_false_bound(monkeypatch):
    monkeypatch.setattr(forms, "_MIN_SCORE", ClosedForm(lambda c: 4, "wishful"))
    with pytest.raises(CheckFailed, match="min_score"):
        bounds(2, 2, verify=True)


def test_verify_replays_the_witnesses():
    table = bounds(3, 3, "2048", verify=True)
    assert table.bounds == bounds(3, 3, "2048").bounds
    assert f"replayed 3 games, {sum(replayed(name).moves for name in {b.witness for b in table}):,} moves" in str(table)


def test_verify_claims_nothing_where_it_searched_nothing():
    table = bounds(6, 6, verify=True)
    assert {bound.status for bound in table} == {"proved"}
    assert "Nothing was verified" in str(table)


def test_fewest_moves_to_a_chosen_tile():
    assert values(4, 4, p4=0, game="2048")["fewest_moves_to_2048"] == 1032
    assert values(4, 4, "2048", tile=32)["fewest_moves_to_32"] == 9
    assert values(2, 2, "2048", tile=4)["fewest_moves_to_4"] == 0
    assert values(2, 2, "2048", tile=2, verify=True)["fewest_moves_to_2"] == 0
    assert "fewest_moves_to_2048" not in values(3, 3, "2048")


def test_long_numbers_stay_exact_or_become_formulas():
    assert bounds(8, 8, "2048").to_json()["bounds"][0]["value"] == 2**65
    assert "2^65" in str(bounds(8, 8))
    table = bounds(1000, 1000)
    assert table["2048", "max_tile"].value == 2**1_000_001
    assert json.loads(json.dumps(table.to_json()))["bounds"][0]["value"] == "2^1000001"
    assert max(map(len, str(table).splitlines())) < 140


def test_explain_gives_every_argument():
    table = bounds(4, 4, explain=True)
    text = " ".join(str(table).split())
    assert all(bound.form.argument in text for bound in table)
    assert "max_score <= 4*(2^c - 1)*(c - 1)" in text


@pytest.mark.parametrize(
    ("arguments", "options", "error"),
    [
        ((1, 1), {}, InputError),
        ((0, 4), {}, InputError),
        ((4.0, 4), {}, InputError),
        ((1001, 1000), {}, TooLarge),
        ((3, 3, "threes-kylen314"), {}, InputError),
        ((2, 2), {"tile": 2048}, InputError),
        ((4, 4), {"tile": 100}, InputError),
        ((4, 4, "threes"), {"tile": 48}, InputError),
    ],
)
def test_bad_requests_are_refused(arguments, options, error):
    with pytest.raises(error):
        bounds(*arguments, **options)
