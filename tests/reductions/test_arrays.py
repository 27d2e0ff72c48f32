"""The array engine, and the search on it, against the plain rules. No gadget appears here."""

from dataclasses import replace
from itertools import pairwise
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reductions.arrays import MARKER, MAX_RANK, ArrayBoard
from reductions.nphard import search as search_module
from reductions.nphard.search import GameSearch, spawn_ranks
from toolkit._budget import Budget
from toolkit.errors import InputError, OutOfBudget, TooLarge
from toolkit.formats import parse_board
from toolkit.games import GAMES, Board, get_rules


def random_ranks(rng, longest, ranks):
    rows, cols = rng.randint(1, longest), rng.randint(2, longest)
    return np.array([rng.choices(ranks, k=cols) for _ in range(rows)], np.uint8)


def plain(ranks, rules):
    return Board(tuple(map(tuple, ranks.tolist())), rules.tiles)


@pytest.mark.parametrize("game", GAMES)
def test_games_on_an_array_follow_the_plain_rules_and_can_be_taken_back(game):
    rules, rng, slides = get_rules(game), Random(game), 0
    for _ in range(120):
        low = rng.choice([1, 1, 1, 12, MAX_RANK - 5])  # from 12, Threes! can meet its final tile
        start = random_ranks(rng, 12, [0] * rng.choice([0, 1, 8]) + list(range(low, low + rng.randint(1, 5))))
        array, board, history = ArrayBoard(start, rules), plain(start, rules), []
        boards = {array.fingerprint: board}
        for _ in range(12):
            legal = rules.slides(board)
            assert (array.directions(), array.top_rank) == (list(legal), board.top_rank)
            assert array.gaps == len(board.empty_cells())
            if not legal:
                break
            direction = rng.choice(list(legal))
            slid, after, slides = array.slide(direction), legal[direction], slides + 1
            assert slid.entry == after.entries[0] in rules.spawn_cells(after)
            history.append((slid.changes, board))
            board = after.board
            if rng.random() < 0.5:
                cell, rank = rng.choice(rules.spawn_cells(after)), rng.randint(1, 3)
                history.append((array.place(cell, rank), board))
                board = board.with_ranks({cell: rank})
            assert plain(array.ranks, rules) == board == boards.setdefault(array.fingerprint, board)
        assert len(set(boards.values())) == len(boards)
        for changes, earlier in reversed(history):
            array.undo(changes)
            assert (plain(array.ranks, rules), array.directions()) == (earlier, list(rules.slides(earlier)))
        assert boards[array.fingerprint] == plain(start, rules)
    assert slides > 500


@given(
    st.sampled_from(GAMES),
    st.lists(
        st.tuples(st.lists(st.integers(0, 5), min_size=1, max_size=2), st.integers(2, 150)), min_size=1, max_size=3
    ),
    st.booleans(),
)
def test_long_lines_with_long_runs_follow_the_plain_rules(game, runs, upright):
    """A shift leaves most of such a line as it was, and the kernels skip those parts."""
    rules, line = get_rules(game), np.array([[rank for pattern, times in runs for rank in pattern * times]], np.uint8)
    start = line.T if upright else line
    array, legal = ArrayBoard(start, rules), rules.slides(plain(start, rules))
    assert array.directions() == list(legal)
    for direction, after in legal.items():
        changes = array.slide(direction).changes
        assert plain(array.ranks, rules) == after.board
        assert len(changes) == np.count_nonzero(array.ranks != start)
        array.undo(changes)


@pytest.mark.parametrize("game", GAMES)
def test_doubts_are_the_neighbours_that_a_real_spawn_could_merge_with(game):
    rules, rng, marked = get_rules(game), Random(game), frozenset({1, 2, 4})
    for _ in range(60):
        array = ArrayBoard(random_ranks(rng, 6, range(8)), rules, marked)
        for _ in range(4):
            array.place(tuple(map(rng.randrange, array.ranks.shape)), MARKER)
        if directions := array.directions():
            array.slide(rng.choice(directions))
        pairs = [pair for line in (*array.ranks.tolist(), *array.ranks.T.tolist()) for pair in pairwise(line)]
        options = [[marked if rank == MARKER else {rank} for rank in pair] for pair in pairs if MARKER in pair]
        assert array.doubts == sum(any(rules.tiles.merge(a, b) for a in one for b in other) for one, other in options)


def test_what_an_array_cannot_play_is_refused():
    rules = get_rules()
    with pytest.raises(TooLarge, match="rank 200"):
        ArrayBoard(np.array([[1, 300]]), rules)
    with pytest.raises(InputError, match="slide rules"):
        ArrayBoard(np.array([[1, 1]]), replace(rules, slide_rule=lambda line, tiles: (line, ())))
    with pytest.raises(InputError, match="larger than every tile"):
        GameSearch(np.array([[1, 1]]), rules, 2, spawns=True)


def test_markers_stand_for_every_tile_that_a_dealer_can_deal():
    assert spawn_ranks(get_rules(), 11) == {1, 2}
    assert spawn_ranks(get_rules(p4=0), 11) == {1}
    for game in "threes", "threes-kylen314":
        rules = get_rules(game)
        assert {rules.tiles.value(rank) for rank in spawn_ranks(rules, 11)} == {1, 2, 3, 6, 12, 24, 48}


def reachable(start, rules, target_rank, spawned):
    """Every board, by the plain rules and with every spawn."""
    seen, unfinished = {start}, [start]
    while unfinished:
        for after in rules.slides(unfinished.pop()).values():
            boards = [after.board.with_ranks({cell: rank}) for cell in rules.spawn_cells(after) for rank in spawned]
            for board in set(boards or [after.board]) - seen:
                seen.add(board)
                unfinished += [board] * (board.top_rank < target_rank)
    return seen


@pytest.mark.parametrize("game", GAMES)
def test_the_search_without_spawns_meets_the_same_boards_as_a_plain_one(game):
    rules, rng, wins = get_rules(game), Random(game), 0
    for _ in range(25):
        start = random_ranks(rng, 3, [0, 1, 2, 3, 3, 4])[:2]
        search = GameSearch(start, rules, 5, spawns=False)
        search.run(Budget(), exhaustive=True)
        boards = reachable(plain(start, rules), rules, 5, ())
        assert (search.boards, search.won_boards) == (len(boards), sum(board.top_rank == 5 for board in boards))
        wins += search.slides is not None
    assert 0 < wins < 25


@pytest.mark.parametrize("game", ["2048", "threes", "fibonacci"])
def test_a_search_with_markers_is_right_about_every_spawn_or_says_unknown(game):
    rules, rng, target, answers = get_rules(game), Random(game), 8, []
    spawned = spawn_ranks(rules, target)
    for _ in range(150):
        start = np.array([rng.choices([1, 2, 3, 4, 5, 6, 6, 7, 7], k=2) for _ in range(2)], np.uint8)
        search = GameSearch(start, rules, target, spawns=True)
        try:
            search.run(Budget())
        except OutOfBudget:
            answers.append("unknown")
            continue
        boards = {plain(start, rules)}
        if search.slides is None:
            assert all(board.top_rank < target for board in reachable(*boards, rules, target, spawned))
        else:
            for direction in search.slides:
                afters = [rules.slide(board, direction) for board in boards]
                boards = {a.board.with_ranks({c: r}) for a in afters for c in rules.spawn_cells(a) for r in spawned}
            assert all(board.top_rank == target for board in boards)
        answers.append("yes" if search.slides else "no")
    assert set(answers) == {"yes", "no", "unknown"}


@pytest.mark.parametrize(("text", "cause"), [("2 2 4 8/", "a spawn could merge"), ("8 8 . 32/", "several places")])
def test_where_markers_fail_the_answer_is_unknown(text, cause):
    search = GameSearch(np.array(parse_board(text).ranks), get_rules(), 7, spawns=True)
    with pytest.raises(OutOfBudget, match=cause):
        search.run(Budget())


def test_the_limit_on_boards_gives_unknown(monkeypatch):
    monkeypatch.setattr(search_module, "MAX_BOARDS", 3)
    search = GameSearch(np.array([[1, 0, 2], [0, 3, 0]]), get_rules(), 7, spawns=False)
    with pytest.raises(OutOfBudget, match="limit of 3 boards"):
        search.run(Budget())


@pytest.mark.parametrize("game", GAMES)
def test_a_repeated_move_stops_where_the_plain_rules_do(game):
    rules, rng, longest = get_rules(game), Random(game), 0
    for _ in range(150):
        low = rng.choice([1, 1, 13])  # from 13, Threes! soon meets its final tile
        start = random_ranks(rng, 6, [0, *range(low, low + 2)])
        direction, cell = rng.choice([("R", (0, 0)), ("U", (len(start) - 1, 1))])
        array, board, played = ArrayBoard(start, rules), plain(start, rules), 0
        while played < 20 and (after := rules.slide(board, direction)) and cell in after.board.empty_cells():
            board, played = after.board.with_ranks({cell: low}), played + 1
        assert (array.repeat(direction, cell, low, 20), plain(array.ranks, rules)) == (played, board)
        assert array.directions() == list(rules.slides(board))
        longest = max(longest, played)
    assert longest > 3
