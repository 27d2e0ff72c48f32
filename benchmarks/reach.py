"""Time `decide`, in CPU seconds and with the referee's replay.

python benchmarks/reach.py [2048] [long] [threes] [--small N] [--large N] [--boards N] [--seed N] [--seconds N]

2048 and long decide uniform samples of the superset, and long also boards of random play. threes decides 4x4 boards
of random play, of stronger play and of the shipped witnesses, every other one with its hint.
"""

import argparse
import resource
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from random import Random
from statistics import mean, median
from typing import Any

from measuring import MACHINE, measure

from toolkit.games import Board, Record, get_rules, random_game
from toolkit.games.dealers import pick
from toolkit.reach import Superset, decide
from toolkit.reach.api import DEFAULT_SECONDS
from toolkit.replay import replay
from toolkit.witness import load_witness, witness_names

TARGETS = {(3, 3): "a yes in 20 ms", (4, 4): "a yes in 10 s, under 2% unknown, 2 GB"}
SHORT_GAME = "toolkit.reach 0000100021003210"
SHORT_THREES = "toolkit.reach 3021410006032000 --notation hex --game threes"
PARTS = "2048", "long", "threes"
LONG_SHAPES = (1, 8), (1, 16), (2, 5), (2, 8), (3, 5)
THREES = get_rules("threes")
THREES_SECONDS, THREES_TARGET = 30, "95% in 30 s, 2 GB"
STRONG_GAMES, STRONG_MOVES = 10, 8000  # the moves include those taken back

Screenshot = tuple[Board, int | None]  # with the value of the next spawn, unless the game ends there


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.1 else f"{1000 * seconds:.1f} ms"


def megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def report(shape: tuple[int, int], samples: int, seed: int, seconds: float) -> None:
    superset, times, replays = Superset(*shape), defaultdict(list), []
    decide([[2, 4, 2] + [0] * (shape[1] - 3)] * shape[0])  # loads the kernels, and builds the tables of this shape
    for index in range(samples):
        board, start = superset.sample(index, seed), time.process_time()
        decision = decide(board, seconds=seconds)
        times[decision.answer].append(time.process_time() - start)
        if decision.record:  # once more, to tell its share
            start = time.process_time()
            replay(decision.record)
            replays.append(time.process_time() - start)
    yes, no, unknown = times["yes"], times["no"], times["unknown"]
    of_yes = [duration(figure) for figure in (mean(yes), mean(replays), median(yes), max(yes))] if yes else [""] * 4
    counts = f"{samples:,} | {len(yes):,} | {len(unknown):,} ({len(unknown) / samples:.1%})"
    of_no = duration(mean(no)) if no else ""
    row = f"{shape[0]}x{shape[1]} | {counts} | {' | '.join(of_yes)} | {of_no} | {megabytes():.0f} MB"
    print(f"| {row} | {TARGETS.get(shape, '')} |", flush=True)


def screenshots(record: Record) -> list[Screenshot]:
    rules, rank = record.rules, record.rules.tiles.rank
    board = rules.empty_board(*record.shape).with_ranks({(row, col): rank(tile) for row, col, tile in record.start})
    shown: list[Screenshot] = []
    for direction, ((row, col, tile),) in record.moves:
        shown.append((board, tile))
        board = rules.slides(board)[direction].board.with_ranks({(row, col): rank(tile)})
    return [*shown, (board, None)]


def disorder(board: Board) -> float:
    """What a keen player avoids: many tiles, unlike neighbours, and large tiles away from the top left corner."""
    cost = 3.0 * len(board.tile_ranks())
    for line in (*board.ranks, *zip(*board.ranks, strict=True)):
        for near, far in pairwise(line):
            if near and far and not THREES.tiles.merge(near, far):
                cost += 1 + abs(max(near, 2) - max(far, 2)) / 2
            cost += max(0, far - max(near, 3)) * far / 4
    return cost


def stronger_play(rng: Random) -> list[Screenshot]:
    """Random spawns, and the tidiest slide. To get as far as good players do, it takes moves back when it loses."""
    board = screenshots(random_game(4, 4, THREES, seed=rng.getrandbits(30), max_moves=0))[0][0]
    stock, played, best = THREES.after_opening(board), [], []
    for _ in range(STRONG_MOVES):
        if not (slides := THREES.slides(board)):
            best = max(best, [*((before, tile) for before, _, tile in played), (board, None)], key=len)
            del played[max(1, len(played) - int(rng.expovariate(1 / 25))) :]
            board, stock, _ = played.pop()
            continue
        _, hint, following = THREES.dealer.random_draw(stock, board.top_rank, rng)
        rank = hint[pick(rng, [chance for _, chance in hint])][0]
        after = min(slides.values(), key=lambda after: disorder(after.board))
        played.append((board, stock, THREES.tiles.value(rank)))
        board, stock = after.board.with_ranks({rng.choice(after.entries): rank}), following
    return best


def threes_boards(count: int, seed: int) -> Iterator[tuple[str, list[Screenshot]]]:
    """A third of each kind: the last board of some games, and boards from anywhere in them."""
    rng, names = Random(seed), [name for name in witness_names() if name.startswith("threes-4x4")]
    kinds = {
        "random play": lambda: [screenshots(random_game(4, 4, THREES, seed=rng.getrandbits(30))) for _ in range(20)],
        "stronger play": lambda: [stronger_play(rng) for _ in range(STRONG_GAMES)],
        "witnesses": lambda: [screenshots(load_witness(name).record) for name in names],
    }
    for place, (kind, play) in enumerate(kinds.items()):
        games, share = play(), (count + place) // len(kinds)
        last = [game[-1] for game in games][: share // 4]
        yield kind, last + rng.sample([shown for game in games for shown in game[:-1]], share - len(last))


def timed(board: Board, seconds: float, **question: Any) -> float | None:
    """The time to the game of a board that has occurred, or None."""
    start, decision = time.process_time(), decide(board, seconds=seconds, **question)
    if decision.answer == "no":
        sys.exit(f"{board.inline()} has occurred, but got a no: {decision.reason}")
    return time.process_time() - start if decision.answer == "yes" else None


def report_played(name: str, boards: list[Board], times: list[float | None], limit: float, target: str = "") -> None:
    found = sorted(seconds for seconds in times if seconds is not None and seconds <= limit)
    tops = sorted(board.max_tile for board in boards)
    figures = f"{len(found)} ({len(found) / len(times):.1%}) | {duration(median(found))} | {duration(found[-1])}"
    row = f"{name} | {len(boards)} | {tops[len(tops) // 2]} | {tops[-1]} | {figures} | {megabytes():.0f} MB | {target}"
    print(f"| {row} |", flush=True)


def report_threes(count: int, seed: int, seconds: float) -> None:
    decide("3 . 2 1/6 1 . ./. 24 . 3/2 . . .", THREES)  # loads the kernels, and builds the tables
    boards, times = [], []
    for kind, shown in threes_boards(count, seed):
        for place, (board, tile) in enumerate(shown):
            hint = None if place % 2 or tile is None else tile if tile in THREES.cards else "bonus"
            boards.append(board)
            times.append(timed(board, seconds, game=THREES, next=hint))
        report_played(f"Threes!, {kind}", boards[-len(shown) :], times[-len(shown) :], THREES_SECONDS)
    report_played("Threes!, all", boards, times, THREES_SECONDS, THREES_TARGET)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help="2048, long or threes; default: all")
    parser.add_argument("--small", type=int, default=1000, help="samples of 3x3")
    parser.add_argument("--large", type=int, default=300, help="samples of 4x3, of 4x4 and of each long shape")
    parser.add_argument("--boards", type=int, default=200, help="of Threes!")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=DEFAULT_SECONDS, help="after which a board is unknown")
    args = parser.parse_args()
    if not (parts := set(args.parts or PARTS)) <= set(PARTS):
        parser.error(f"the parts are {', '.join(PARTS)}")
    print(MACHINE)
    for part, command in ("2048", SHORT_GAME), ("threes", SHORT_THREES):
        if part in parts:
            with tempfile.TemporaryDirectory() as folder:
                first, second = measure(command, cache=folder), measure(command, cache=folder)
            print(f"a short game of {part}, CPU time: {first.cpu:.1f} s with compiling, then {second.cpu:.1f} s")
        measure(command)  # compiles, if need be, outside this process and its peak memory
    if parts & {"2048", "long"}:
        print("| board | samples | yes | unknown | mean yes | replay | median | slowest | mean no | memory | target |")
    for shape in [(3, 3), (4, 3), (4, 4)] * ("2048" in parts) + [*LONG_SHAPES] * ("long" in parts):
        report(shape, args.small if shape == (3, 3) else args.large, args.seed, args.seconds)
    if parts & {"long", "threes"}:
        print("| from | boards | median top tile | highest | with their game | median | slowest | memory | target |")
    for rows, cols in [*LONG_SHAPES] * ("long" in parts):
        boards = [screenshots(random_game(rows, cols, seed=args.seed + game))[-1][0] for game in range(20)]
        times = [timed(board, args.seconds) for board in boards]
        report_played(f"2048 on {rows}x{cols}, ends of random play", boards, times, args.seconds)
    if "threes" in parts:
        report_threes(args.boards, args.seed, args.seconds)


if __name__ == "__main__":
    main()
