"""Arrays of boards, batched policies and Parquet files, against one board at a time."""

import json
from random import Random

import numpy as np
import pytest

from toolkit.errors import IllegalStep, InputError, Unsupported
from toolkit.formats import parse_board
from toolkit.games import Board, get_rules
from toolkit.solve import solve
from toolkit.states import count_states, state_layers

GAMES = [
    ((2, 3), get_rules("2048")),
    ((3, 2), get_rules("2048", odds={2: 0.5, 4: 0.25, 8: 0.25}, walls=[(1, 1)])),
    ((2, 2), get_rules("fibonacci")),
    ((1, 2), get_rules("2048", depth=2)),
]


def some_boards(shape, rules, count=40):
    rng = Random(0)
    boards = [board for layer in state_layers(*shape, rules) for board in layer.boards()]
    return [rng.choice(sorted(board.symmetries(), key=str)) for board in rng.sample(boards, count)]


def assert_agrees(solution, boards, objective, **hint):
    found = solution.analyse_many(np.array(boards), objective, **hint)
    aim = solution._aim(objective)
    for board, value, slides, best in zip(boards, found.values, found.slides, found.best, strict=True):
        one = solution.analyse(board, **hint)
        assert value == pytest.approx(float(one._values[aim]), rel=1e-12)
        if 0 < aim.wins_at <= board.top_rank:
            assert (np.isnan(slides).all(), best) == (True, -1)
            continue
        due = [float(one.slides[way]._values[aim]) if way in one.slides else np.nan for way in found.directions]
        np.testing.assert_allclose(slides, due, rtol=1e-12)
        assert (found.directions[best],) * int(best >= 0) == one.best[aim.name][:1]


@pytest.mark.parametrize(("shape", "rules"), GAMES)
def test_many_boards_get_the_answers_of_one(shape, rules):
    solution, boards = solve(shape, rules), some_boards(shape, rules)
    for objective in solution.objectives:
        assert_agrees(solution, boards, objective)


def test_so_they_do_from_a_store_in_fractions_and_with_cards(tmp_path):
    boards = some_boards((2, 2), "2048")
    assert_agrees(solve("2x2", store=tmp_path), boards, "score")
    assert_agrees(solve("2x2", exact=True), boards, "min_score")
    assert_agrees(solve("2x2", tile=16), [board for board in boards if board.max_tile < 32], "win:16")
    assert_agrees(solve("2x2", "threes"), [parse_board("3 1/6 .", "threes")], "score", deck=[1, 2, 2, 3], next=2)


def test_every_form_of_an_array_gives_the_same():
    solution, layer = solve("2x3", objective="score"), list(state_layers("2x3"))[20]
    boards = [Board.from_ranks(ranks) for ranks in layer.ranks]
    due = [solution.value(ranks, notation="ranks") for ranks in layer.ranks]
    values = np.array(boards)
    for given in boards, values, values.reshape(-1, 6), values.astype(np.float32), values.tolist():
        np.testing.assert_allclose(solution.analyse_many(given).values, due)
    np.testing.assert_allclose(solution.analyse_many(layer.ranks, notation="ranks").values, due)
    assert solution.analyse_many([]).slides.shape == (0, 4)
    assert Board.from_values(values[0]) == boards[0]
    assert np.asarray(parse_board("2^70 2/. .")).tolist() == [[2**70, 2], [0, 0]]


def test_a_board_outside_the_tables_has_no_value():
    found = solve("2x2").analyse_many([[[32, 32], [2, 0]], [[2**40, 0], [2, 0]], [[0, 0], [0, 0]], [[2, 2], [0, 0]]])
    assert np.isnan(found.values).tolist() == [True, True, True, False]
    assert found.best.tolist()[:3] == [-1] * 3


@pytest.mark.parametrize(
    ("boards", "message"),
    [
        ([[2, 2], [0, 0]], r"shape \(boards, 2, 2\), not \(2, 2\)"),
        ([[[2, 2], [0, 0]], [[2, 0], [1, 0]]], r'board 1, cell \(1, 0\): 1 is no tile of 2048; .* notation="ranks"'),
        ([[[2.5, 2], [0, 0]]], "2.5 is no tile"),
        ([[[-2, 2], [0, np.nan]]], "-2.0 is no tile"),
        ([[[2, 2], [0]]], "do not form an array"),
        (["2 2/. ."], "shape"),
    ],
)
def test_a_bad_array_is_named(boards, message):
    with pytest.raises(InputError, match=message):
        solve("2x2").analyse_many(boards)


def test_ranks_in_place_of_values_get_a_hint():
    with pytest.raises(InputError, match='If these are ranks, give notation="ranks"'):
        solve("2x2").value(next(state_layers("2x2")).ranks[0])


@pytest.mark.parametrize(("shape", "rules"), GAMES[1:])
def test_a_batched_policy_ends_as_it_does_state_by_state(shape, rules):
    solution, directions = solve(shape, rules), rules.on(*shape).directions

    def batched(ranks, legal):  # lopsided, and not symmetric
        weights = legal * (1 + (np.arange(len(directions)) + ranks[:, :1, 0]) % 3)
        return weights / weights.sum(axis=1, keepdims=True)

    def single(state, legal):
        return {way: 1 + (directions.index(way) + state.board.ranks[0][0]) % 3 for way in legal}

    found, due = solution.evaluate(batched, batched=True), solution.evaluate(single)
    assert found.policy.status == due.policy.status == "exhaustive"
    assert found.policy.tiles == pytest.approx(due.policy.tiles)
    assert (found.expected_score, found.policy.standard_deviation) == pytest.approx(
        (due.expected_score, due.policy.standard_deviation)
    )
    assert "percentile" not in str(found.policy) + found._repr_html_()


@pytest.mark.parametrize("symmetric", [False, True])
@pytest.mark.parametrize(
    "options", [{"objective": "score"}, {"tile": 64}, {"objective": "score", "board": "8 4 ./2 . 4"}]
)
def test_the_best_slides_score_the_optimum(symmetric, options):
    solution = solve("2x3", **options)
    best = lambda ranks, legal: solution.analyse_many(ranks, notation="ranks").best  # noqa: E731
    found = solution.evaluate(best, batched=True, symmetric=symmetric)
    if "tile" in options:
        assert found.win_probability == pytest.approx(solution.win_probability)
    else:
        assert found.expected_score == pytest.approx(solution.expected_score)


@pytest.mark.parametrize(
    ("policy", "error", "message"),
    [
        (lambda ranks, legal: legal.argmin(axis=1), IllegalStep, r"chose \d, not \d \([LRUD]\)"),
        (lambda ranks, legal: legal * 1.0, IllegalStep, "add up to 1"),
        (lambda ranks, legal: np.full(legal.shape, np.nan), IllegalStep, "nan"),
        (lambda ranks, legal: "L", InputError, "numbers of their slides"),
    ],
)
def test_a_bad_choice_is_named(policy, error, message):
    with pytest.raises(error, match=message):
        solve("2x2").evaluate(policy, batched=True)


def test_a_batched_policy_is_refused_where_it_cannot_see_the_hint():
    with pytest.raises(Unsupported, match="one state at a time"):
        solve("2x2", "threes").evaluate(lambda ranks, legal: legal.argmax(axis=1), batched=True)


def read(path):
    import pyarrow.parquet

    table = pyarrow.parquet.read_table(path)
    return table.to_pandas(), json.loads(table.schema.metadata[b"complexity2048"])


@pytest.mark.parametrize("stored", [False, True])
def test_parquet_holds_every_state_with_its_values(tmp_path, stored):
    solution = solve("3x2", store=tmp_path / "store" if stored else None)
    path = tmp_path / "3x2.parquet"
    assert solution.to_parquet(path, ["score", "win:64"]) == count_states("3x2").states
    frame, about = read(path)
    assert (about["version"], about["rows"], about["tiles"][:3]) == (1, 3, [0, 2, 4])
    boards = [Board.from_ranks(ranks) for ranks in frame.filter(like="rank_").to_numpy().reshape(-1, 3, 2)]
    assert len({board.canonical() for board in boards}) == len(frame)
    for board, (_, row) in list(zip(boards, frame.iterrows(), strict=True))[::300]:
        assert (row["tile_sum"], row["score"]) == (board.tile_sum, pytest.approx(solution.value(board)))
        assert row["win:64"] == pytest.approx(solution.value(board, "win:64"))
        assert (
            row.isna()["best_score"]
            if solution.rules.is_over(board)
            else row["best_score"] in solution.best_slides(board)
        )


def test_parquet_of_threes_has_the_deck(tmp_path):
    solution = solve("2x2", "threes", objective="score")
    solution.to_parquet(path := tmp_path / "threes.parquet")
    frame, _ = read(path)
    assert not frame["score"].isna().any()
    for _, row in frame[::50].iterrows():
        board = Board.from_ranks(row.filter(like="rank_").to_numpy().astype(int).reshape(2, 2), solution.rules.tiles)
        deck = [card for card in (1, 2, 3) for _ in range(int(row[f"deck_{card}"]))] or None
        assert row["score"] == pytest.approx(solution.value(board, deck=deck))


def test_parquet_from_a_board_and_its_refusals(tmp_path):
    solution = solve(board="32 16/8 .", objective="score")
    rows, (frame, _) = solution.to_parquet(path := tmp_path / "end.parquet"), read(path)
    assert rows == len(frame) > 1
    assert frame["score"][0] == pytest.approx(solution.expected_score)
    with pytest.raises(InputError, match="nowhere"):
        solution.to_parquet(tmp_path / "nowhere" / "end.parquet")
    with pytest.raises(Unsupported, match="tables of floats"):
        solve("2x2", exact=True).to_parquet(path)
