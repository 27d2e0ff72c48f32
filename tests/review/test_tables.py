"""Reviews by endgame tables."""

from dataclasses import replace
from functools import partial

import pytest

import toolkit.review
from tests.support.endgame_games import FIRST, noisy_game
from toolkit.endgame import endgame, endgame_table
from toolkit.errors import InputError, TooLarge
from toolkit.formats import parse_board
from toolkit.games import Move, Placement, Record, get_rules, random_game
from toolkit.games.record import placements
from toolkit.review import api

review = partial(toolkit.review.review, progress=False)
close = partial(pytest.approx, abs=1e-12)
LOCKED = {"tile": 64, "locked": 512}


@pytest.fixture(scope="module")
def table():
    return endgame_table(FIRST, **LOCKED, progress=False)


def one_move(board, direction, spawn):
    return Record(get_rules(), (4, 4), placements(parse_board(board)), (Move(direction, (Placement(*spawn),)),))


def test_each_loss_is_that_of_the_endgame_and_the_account_adds_up(table):
    ends = set()
    for seed in range(6):
        found = review(noisy_game(table, seed), table=table)
        (whole,) = found.stretches
        assert whole.start - whole.loss + whole.luck == close(whole.end)
        assert (whole.extension, whole.last) == (0, len(found.record.moves))
        ends.add(whole.end)
    assert ends == {0, 1}
    for move in found.worst(2):
        alone = endgame(move.board, **LOCKED, progress=False)
        assert move.loss == close(alone.chance - alone.slides[move.played])
        assert move.loss > 0


def test_tables_are_built_once_kept_in_a_store_and_read_from_it(table, tmp_path, monkeypatch):
    game, built = noisy_game(table, 0), []
    monkeypatch.setattr(api, "endgame_table", lambda *given, **more: built.append(0) or endgame_table(*given, **more))
    expected = [move.loss for move in review(game, table=table).moves]
    for options in LOCKED | {"store": tmp_path}, {"store": tmp_path}:
        assert [move.loss for move in review(game, **options).moves] == close(expected)
    assert len(built) == 1
    with pytest.raises(InputError, match="for the tile 64, not for win:32"):
        review(game, tile=32, store=tmp_path)


def test_a_formation_covers_the_moves_in_it_and_says_which():
    board = "2 . . 4096/. . 4 ./2 512 1024 2048/4 . 8192 16384"
    moves = [("U", 3, 0, 2), ("D", 0, 0, 2)]
    game = Record(
        get_rules(), (4, 4), placements(parse_board(board)), tuple(Move(d, (Placement(*s),)) for d, *s in moves)
    )
    assert "covers none of the 2 moves" in str(review(game, tile=16, formation="L3"))
    entering = one_move("2 . . ./. . 4 4/2 512 1024 2048/4096 . 8192 16384", "R", (0, 0, 2))
    found = review(
        replace(entering, moves=(*entering.moves, Move("U", (Placement(3, 0, 2),)))), tile=16, formation="L3"
    )
    (move,) = found.moves
    assert (move.move, move.slides["U"], move.loss, found.stretches[0].end) == (2, None, move.value, 0)
    assert "covers 1 of the 2 moves" in str(found)
    assert "not allowed" in str(found)


def test_a_slide_that_merges_large_tiles_ends_its_stretch():
    found = review(one_move("2 2 . ./2 2 2 4/512 512 2048 4096/65536 32768 16384 8192", "L", (0, 3, 2)), **LOCKED)
    (move,) = found.moves
    assert (move.luck, move.outcome) == (0, close(move.slides["L"]))


def test_tables_that_are_too_large_are_skipped_with_a_note(table, monkeypatch):
    game, refusals = noisy_game(table, 0), iter([True] * 2)

    def refusing(board, *_, **__):
        if next(refusals, None):
            raise TooLarge("too large")
        return table

    monkeypatch.setattr(api, "endgame_table", refusing)
    with pytest.warns(UserWarning, match="6 moves are left out"):
        assert review(game, **LOCKED).moves[0].move == 7
    refusals = iter([True] * 100)
    with pytest.raises(TooLarge):
        review(game, **LOCKED)
    assert review(random_game(4, 4, max_moves=5), **LOCKED).moves == ()
