"""Time the check of a file of 1,000 course episodes, and each reader at a usual size and at ten times that.

python benchmarks/replays.py [--runs N]
"""

import argparse
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from random import Random

from measuring import MACHINE, measure, summary

sys.path.insert(0, str(Path(__file__).parent.parent))

from tests.support import replay_files as files
from toolkit.formats import format_record, read_records
from toolkit.games import Move, Placement, Record, Rules, get_rules, random_game
from toolkit.witness import load_witness

EPISODES, MOVES, DISTINCT = 1000, 1000, 40
COURSE_THREES = get_rules("threes", deck=(1, 1, 1), bonus_odds=0, spawn_lanes="any")
USUAL_MOVES = 10_000


def long_game(rules: Rules, seed: int) -> Record:
    """Greedy slides and random spawns. A game that ends too early is taken back by a random number of moves."""
    opening, rng = random_game(4, 4, rules, seed=seed, max_moves=0), Random(seed)
    board = rules.empty_board(4, 4).with_ranks({tile[:2]: rules.tiles.rank(tile.value) for tile in opening.start})
    positions, moves = [(board, rules.after_opening(board))], []
    while len(moves) < MOVES:
        board, stock = positions[-1]
        if not (slides := rules.slides(board)):
            kept = max(len(moves) - int(3 * rng.paretovariate(1.2)), 0)
            del moves[kept:], positions[kept + 1 :]
            continue
        way = max(slides, key=lambda way: len(slides[way].board.empty_cells()) + (way in "LU") + 2 * rng.random())
        _, hint, stock = rules.dealer.random_draw(stock, board.top_rank, rng)
        cell, (rank,) = rng.choice(rules.spawn_cells(slides[way])), rng.choices(*zip(*hint, strict=True))
        positions.append((slides[way].board.with_ranks({cell: rank}), stock))
        moves.append(Move(way, (Placement(*cell, rules.tiles.value(rank)),)))
    return replace(opening, moves=tuple(moves))


def episodes(runs: int) -> None:
    print(f"| {EPISODES:,} episodes of {MOVES:,} moves | wall time | CPU time | peak memory | target |")
    for title, rules in (("2048", get_rules()), ("Threes!, with hints", COURSE_THREES)):
        lines = [files.nctu(long_game(rules, seed), hints=bool(rules.cards)) for seed in range(DISTINCT)]
        with tempfile.TemporaryDirectory() as folder:
            (file := Path(folder, "stats.txt")).write_text("".join(lines) * (EPISODES // DISTINCT))
            done = [measure(f"toolkit.replay {file} --json") for _ in range(runs)]
        assert [game["moves"] for game in done[0].report["games"]] == [MOVES] * EPISODES
        wall, cpu = summary([run.wall for run in done], " s"), summary([run.cpu for run in done], " s")
        print(f"| {title} | {wall} | {cpu} | {max(run.megabytes for run in done):.0f} MB | 30 s, 500 MB |", flush=True)


def readers(runs: int) -> None:
    """Threes! has no game that long, so its file holds many."""
    whole, threes = load_witness("2048-4x4-max-score").record, files.halfrost(long_game(get_rules("threes"), 0))
    print(f"| reading, in CPU time | {USUAL_MOVES:,} moves | {10 * USUAL_MOVES:,} moves |")
    for write in (
        format_record,
        files.verse,
        files.verse_old,
        files.nctu,
        files.android,
        files.history,
        files.playthrough,
    ):
        texts = [write(replace(whole, moves=whole.moves[:moves])) for moves in (USUAL_MOVES, 10 * USUAL_MOVES)]
        print(f"| {write.__name__} | {' | '.join(reading_time(text, runs) for text in texts)} |", flush=True)
    texts = [threes * (moves // MOVES) for moves in (USUAL_MOVES, 10 * USUAL_MOVES)]
    print(f"| halfrost, in games of {MOVES:,} | {' | '.join(reading_time(text, runs) for text in texts)} |")


def reading_time(text: str, runs: int) -> str:
    seconds = []
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "games")).write_bytes(text.encode())
        for _ in range(runs):
            start = time.process_time()
            list(read_records(file))
            seconds.append(time.process_time() - start)
    return summary(seconds, " s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=3)
    runs = parser.parse_args().runs
    print(MACHINE)
    episodes(runs)
    readers(runs)


if __name__ == "__main__":
    main()
