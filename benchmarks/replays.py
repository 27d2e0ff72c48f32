"""Time the check of a file of 1,000 course episodes, and each reader at a usual size and at ten times that.

python benchmarks/replays.py [--runs N]
"""

import argparse
import sys
import tempfile
import time
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from random import Random

from measuring import MACHINE, measure, summary

sys.path.insert(0, str(Path(__file__).parent.parent))

from tests.support import replay_files as files
from toolkit.formats import format_record, read_records
from toolkit.games import Board, Move, Placement, Record, Rules, get_rules, random_game
from toolkit.witness import load_witness

EPISODES, MOVES, DISTINCT, BEAM = 1000, 1000, 20, 6
COURSE_THREES = get_rules("threes", deck=(1, 1, 1), bonus_odds=0, spawn_lanes="any")
USUAL_MOVES = 10_000


def disorder(board: Board) -> float:
    lines = (*board.ranks, *zip(*board.ranks, strict=True))
    gaps = sum(abs(first - second) for line in lines for first, second in pairwise(filter(None, line)))
    return gaps + 4 * len(board.tile_ranks())


def long_game(rules: Rules, seed: int) -> Record:
    """A narrow beam search over slides and cells, with random tiles, that keeps the most orderly boards."""
    opening, rng = random_game(4, 4, rules, seed=seed, max_moves=0), Random(seed)
    board = rules.empty_board(4, 4).with_ranks({tile[:2]: rules.tiles.rank(tile.value) for tile in opening.start})
    beam, stock = {board: ()}, rules.after_opening(board)
    for _ in range(MOVES):
        _, hint, stock = rules.dealer.random_draw(stock, min(board.top_rank for board in beam), rng)
        (rank,), following = rng.choices(*zip(*hint, strict=True)), {}
        for board, moves in beam.items():
            for way, after in rules.slides(board).items():
                for cell in rng.choices(rules.spawn_cells(after), k=2):
                    move = Move(way, (Placement(*cell, rules.tiles.value(rank)),))
                    following[after.board.with_ranks({cell: rank})] = (*moves, move)
        if not following:
            return long_game(rules, rng.getrandbits(32))
        beam = {board: following[board] for board in sorted(following, key=disorder)[:BEAM]}
    return replace(opening, moves=next(iter(beam.values())))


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
