"""The compiled loops of the coarse game. A board or a line is one integer, with `BITS` bits for each cell."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from toolkit._compiling import borrowing, compiled

Ints = NDArray[np.int64]

BITS, CELL = 3, 7
PLAIN, SPAWNING = range(2)  # the roles of a lane in a move: exactly one takes the spawn


class Moves(NamedTuple):
    """The moves of one shape, either forward or backward."""

    lanes: Ints  # by direction, how many there are
    length: Ints  # by direction, the cells of a lane
    shifts: Ints  # [direction, lane, place from the wall]: where that cell lies in a board
    counts: NDArray[np.uint8]  # [direction, role, line]: how many lines can take its place
    options: NDArray[np.int16]  # [direction, role, line, option]: those lines
    images: Ints  # [symmetry, cell]: where the cell's content goes


class Candidates(NamedTuple):
    """For each lane of a last slide, the lines that it may hold, in falling order of `points`."""

    counts: Ints  # by lane
    cells: Ints  # [lane, candidate]: the line, in its place on a board
    points: Ints  # [lane, candidate]: its score after the slide
    large: Ints  # [lane, candidate]: a byte for each count that the envelope limits


OVERDRAWN = 0x808080  # a count starts so high that passing its limit sets the top bit of its byte


@borrowing
def _line(moves: Moves, board: int, direction: int, lane: int) -> int:
    line = 0
    for place in range(moves.length[direction]):
        line |= (board >> moves.shifts[direction, lane, place] & CELL) << BITS * place
    return line


@borrowing
def _canonical(moves: Moves, board: int) -> int:
    least = board
    for symmetry in range(1, moves.images.shape[0]):
        image = 0
        for cell in range(moves.images.shape[1]):
            image |= (board >> BITS * cell & CELL) << moves.images[symmetry, cell]
        least = min(least, image)
    return least


@borrowing
def _has_neighbour(moves: Moves, board: int) -> bool:
    for direction in range(len(moves.lanes)):
        without, with_spawn = 1, 0  # the ways to fill the lanes so far
        for lane in range(moves.lanes[direction]):
            line = _line(moves, board, direction, lane)
            plain, spawning = moves.counts[direction, PLAIN, line], moves.counts[direction, SPAWNING, line]
            without, with_spawn = without * plain, with_spawn * plain + without * spawning
            if not (without or with_spawn):
                break
        if with_spawn:
            return True
    return False


@compiled
def neighbours(moves: Moves, boards: Ints, lines: Ints, found: Ints) -> int:
    """Counts the boards one move from `boards`, with repeats. As many as fit go into `found`, each as its least image.

    `lines` is room for one board's lanes.
    """
    count = 0
    for board in boards:
        for direction in range(len(moves.lanes)):
            lanes = moves.lanes[direction]
            for lane in range(lanes):
                lines[lane] = _line(moves, board, direction, lane)
            for spawning in range(lanes):
                ways = 1
                for lane in range(lanes):
                    ways *= moves.counts[direction, int(lane == spawning), lines[lane]]
                for way in range(ways):
                    other, rest = 0, way
                    for lane in range(lanes):
                        role = int(lane == spawning)
                        choices = moves.counts[direction, role, lines[lane]]
                        line, rest = moves.options[direction, role, lines[lane], rest % choices], rest // choices
                        for place in range(moves.length[direction]):
                            other |= (line >> BITS * place & CELL) << moves.shifts[direction, lane, place]
                    if count < len(found):
                        found[count] = _canonical(moves, other)
                    count += 1
    return count


@compiled
def endings(
    moves: Moves, candidates: Candidates, large: int, low: int, high: int, work: Ints, boards: Ints, scores: Ints
) -> int:
    """Counts the boards of one candidate in each lane that obey the envelope, have a neighbour, and score from `low`
    to below `high`. As many as fit go into `boards`, each as its least image, and `scores`.

    `large` is where the envelope's counts start. `work` is all 0, with five rows and a column more than the lanes.
    """
    lanes, count, lane = len(candidates.counts), 0, 0
    tried, cells, points, counted, most_to_come = work[0], work[1], work[2], work[3], work[4]
    for later in range(lanes - 1, 0, -1):
        most_to_come[later - 1] = most_to_come[later] + candidates.points[later, 0]
    counted[0] = large
    while lane >= 0:
        pick = tried[lane]
        if pick == candidates.counts[lane] or points[lane] + candidates.points[lane, pick] + most_to_come[lane] < low:
            lane -= 1
            continue
        tried[lane] += 1
        board, score = cells[lane] | candidates.cells[lane, pick], points[lane] + candidates.points[lane, pick]
        tiles = counted[lane] + candidates.large[lane, pick]
        if tiles & OVERDRAWN or score >= high:
            continue
        if lane < lanes - 1:
            lane += 1
            tried[lane], cells[lane], points[lane], counted[lane] = 0, board, score, tiles
        elif _has_neighbour(moves, board):
            if count < len(boards):
                boards[count], scores[count] = _canonical(moves, board), score
            count += 1
    return count
