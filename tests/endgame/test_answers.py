"""What an answer says, which method gives it, and what is refused."""

import pytest

from tests.support.naive_endgames import naive_chances, near
from toolkit.endgame import FORMATIONS, endgame, endgame_table, solver
from toolkit.endgame.__main__ import main
from toolkit.endgame.formations import fits
from toolkit.errors import InputError, OutOfBudget, TooLarge
from toolkit.formats import parse_board
from toolkit.games import Board

SNAKE = "2 2 . ./2 2 2 4/512 1K 2K 4K/64K 32K 16K 8K"
L3 = ". 2 . ./. . . ./2 1K 2K 4K/4 32K 16K 8K"


def test_a_tile_that_stands_does_not_count():
    found = endgame("16 2/4 .", 16)
    assert found.slides == near(naive_chances([[16, 2], [4, 0]], 16)[0])
    assert 0 < found.chance < 1
    assert found.assumed.startswith("Nothing was assumed")


def test_no_slide_may_be_allowed():
    found = endgame("2 64/128 .", 16, locked=64)
    assert (found.best, found.chance, set(found.slides.values()), found.status) == (None, 0, {None}, "exact")


def test_the_sentence_says_when_it_is_a_lower_bound():
    assert endgame(SNAKE, 16, locked=512).assumed == (
        "Assumed: tiles of 512 or more never merge, and no slide may move one. "
        "Each chance is a lower bound for the unrestricted game."
    )
    proviso = "if equal large tiles do not merge there"
    assert proviso in endgame(SNAKE.replace("1K", "512"), 16, locked=512).assumed
    assert proviso not in endgame(SNAKE.replace("8K", "512"), 16, locked=512).assumed  # they are no neighbours
    assert proviso in endgame(L3.replace("8K", "1K"), 8, formation="l3").assumed


def test_locking_gives_a_lower_bound():
    board = "2 4 2/. 8 4/256 128 64"
    locked, free = endgame(board, 32, locked=64), endgame(board, 32)
    assert all(chance <= free.slides[way] for way, chance in locked.slides.items() if chance is not None)
    assert locked.chance < free.chance


def test_a_table_answers_in_every_corner_and_for_other_large_tiles():
    table, first = endgame_table(L3, 16, formation="L3"), parse_board(L3.replace("32K", "128K"))
    expected = table.chances(L3)
    for moved, renamed in table.rules.on(4, 4).symmetries:
        image = first.with_ranks({cell: first.ranks[row][col] for (row, col), cell in moved.items()})
        assert table.chances(image) == {renamed[way]: chance for way, chance in expected.items()}
        assert endgame(image, 16, formation="L3").slides == near(table.chances(image))
    assert all(board not in table for board in (SNAKE, "2 ./. .", L3.replace("/2 1K", "/. 1K")))


def test_given_cells_do_not_turn_with_the_board():
    table = endgame_table("2 . 4/2 4 ./64 128 256", 16, locked=16, on=[(1, 0)])
    assert "2 . 4/2 4 ./64 128 256" in table
    assert "64 128 256/2 4 ./2 . 4" in table
    assert "4 . 2/. 4 2/256 128 64" not in endgame_table("2 . 4/2 4 64/128 256 512", 16, locked=16, on=[(1, 0)])


def test_the_formations_are_the_published_masks():
    def word(cells):
        return sum(15 << 4 * (15 - 4 * row - col) for row, col in cells)

    published = {
        "L3": ([0xFFF0FFF], 0xF00F0000000),
        "442": ([0xFFFFFF], 0xF000000),
        "t": ([0xF0FFF0FF, 0xF000F0FF00FF, 0xF000F00000FF00FF], 0xFF0F000F00),
        "LL": ([0xFF00FF], 0xFF0F000F00),
        "4431": ([0xF0FFF], 0xF00000),
        "444": ([0xFFFF], 0xFF00000),
    }
    ours = {name: (list(map(word, it.masks)), word(it.targets)) for name, it in FORMATIONS.items() if it.masks}
    assert ours == published
    assert [name for name in FORMATIONS if fits(name, parse_board(L3), 256)] == [
        *("L3", "LL", "4431", "free10", "free11", "free12")
    ]


def test_a_large_game_gets_intervals():
    found = endgame("1024 1024 2 ./4 2 . ./. . . ./. . . .", 2048, seconds=0.05)
    assert (found.method, found.best, found.chance, found.slides["U"]) == ("deepening", "L", 1, None)
    assert all(low <= high for low, high in filter(None, found.intervals.values()))


def test_few_moves_give_less_than_the_table():
    board = "2 4 ./8 2 ."
    whole, soon, late = (endgame(board, 16, moves=moves) for moves in (None, 4, 40))
    assert (whole.method, soon.method, soon.status) == ("table", "horizon", "exact")
    assert 0 < soon.chance < whole.chance
    assert late.slides == near(whole.slides)


def test_threes_has_an_answer_for_each_hint():
    found = endgame("6 3/1 .", 12, "threes", moves=6, deck=[1, 2, 2, 3])
    assert [hint.next for hint in found.hints] == [(1,), (2,), (3,)]
    assert found.chance == pytest.approx(sum(hint.probability * hint.chance for hint in found.hints))
    assert len(found.to_json()["hints"]) == 3


@pytest.mark.usefixtures("flags_in_messages")
def test_a_table_that_cannot_fit_is_refused_after_a_trial(monkeypatch):
    monkeypatch.setattr(solver, "PROBED_NODES", 10_000)
    with pytest.raises(TooLarge, match=r"(?s)L3 to 1024 is too large.*--store DIR.*--moves K"):
        endgame(L3, 1024, formation="L3", memory="1G")
    with pytest.raises(OutOfBudget, match="--store DIR needs far less"):
        endgame(L3, 1024, formation="L3", memory="171M", force=True)


def test_a_board_with_too_many_kinds_of_tile_is_refused():
    with pytest.raises(TooLarge, match="too many for 15 cells"):
        endgame("128K 2 . 2/. . . ./. . . ./. . . .", 131072, locked=131072)
    with pytest.raises(TooLarge, match="room for 16 cells"):
        endgame(Board.from_values([[2] * 5] * 5), 64, locked=64)


@pytest.mark.parametrize(
    ("board", "arguments", "message"),
    [
        (SNAKE, "", "--tile T"),
        (SNAKE, "--tile 100", "100 is not a 2048 tile"),
        (SNAKE, "--tile 2", "no slide makes a 2"),
        (SNAKE, "--tile 0", "the tile to make"),
        (SNAKE, "--tile 2^999", "at most"),
        (SNAKE, "--tile 64 --locked 32", "lock 64 or a larger tile"),
        (SNAKE, "--tile 4 --locked 4", "a 4 can spawn"),
        (SNAKE, "--tile 64 --locked 500", "--locked: 500"),
        (SNAKE, "--tile 64 --locked 512 --formation 444", "exclude each other"),
        (SNAKE, "--tile 64 --locked 512 --on 4,0", "--on 4,0 is no cell"),
        (SNAKE, "--tile 64 --locked 512 --on 3,0", "holds a locked tile"),
        (SNAKE, "--tile 64 --locked 512 --on corner", "a row and a column"),
        (SNAKE, "--tile 64 --locked 512 --on formation", "needs --formation"),
        (SNAKE, "--tile 64 --formation 444 --on formation --on 1,1", "not both"),
        (SNAKE, "--tile 64 --locked 512 --moves 3", "does not go with --locked"),
        (SNAKE, "--tile 64 --moves 0", "moves"),
        (SNAKE, "--tile 64 --seconds 0", "seconds"),
        (SNAKE, "--tile 64 --formation L4", "choose L3, 442"),
        (SNAKE, "--tile 64 --next 2", "has no cards"),
        (L3, "--tile 64 --formation 442", "needs 6 tiles of 64 or more on ..../..../..##/####"),
        (L3, "--tile 64 --formation free8", "needs 8 tiles"),
        ("2 4/. .", "--tile 64 --formation L3", "plain 4x4"),
        (". ./. .", "--tile 64", "it is empty"),
        ("3 6/. 48", "--game threes --tile 24 --locked 48", "--moves K"),
    ],
)
def test_bad_input(board, arguments, message, capsys):
    assert main([board, *arguments.split()]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("on", [(1, 1), [], "1,1", [(1, 1, 1)], 5])
def test_cells_are_pairs(on):
    with pytest.raises(InputError, match="row"):
        endgame(SNAKE, 64, locked=512, on=on)
