"""Check a certificate without the toolkit, in exact fractions: python check_certificate.py DIR"""

import json
import sys
from fractions import Fraction
from itertools import groupby, permutations, product
from pathlib import Path

import numpy as np
import zstandard

contents = json.loads(Path(sys.argv[1], "manifest.json").read_bytes())["contents"]
job, loss = contents["job"], {}
rows, cols, odds = *sorted((job["rows"], job["cols"])), {tile: Fraction(a, b) for tile, a, b in job["odds"]}


def listed(layer):  # the boards of one tile sum. A fault here can only lower the bound
    count, (_, sections, _), _ = layer["parts"][-1]
    data = Path(sys.argv[1], "layers", str(layer["sum"]), f"nodes-{len(layer['parts']) - 1}").read_bytes()
    ends = np.frombuffer(data[-16 * sections :], "<u8")[::2]
    for block, first in enumerate(np.frombuffer(data[: ends[0]], "<u8")):
        piece, steps = data[ends[block] : ends[block + 1]], np.zeros((min(2**17, count - 2**17 * block), 8), np.uint8)
        planes = [place for place in range(8) if piece[8] >> place & 1]
        unpacked = zstandard.decompress(piece[9:], len(planes) * len(steps)) if planes else b""
        steps[:, planes] = np.frombuffer(unpacked, np.uint8).reshape(len(planes), len(steps)).T
        for word in (first + steps.view("<u8").cumsum()).tolist():
            yield np.reshape([2 ** int(rank, 16) & ~1 for rank in f"{word:0{rows * cols}x}"], (rows, cols))


def slid(row):  # to the left
    runs = [(tile, len(list(run))) for tile, run in groupby(row[row > 0])]
    return ([made for tile, n in runs for made in [2 * tile] * (n // 2) + [tile] * (n % 2)] + [0] * 4)[: len(row)]


def key(board):  # the same for all symmetric boards
    return max(np.rot90(side, turns).tolist() for side in (board, board.T) for turns in range(4))


def state_loss(board):
    turned = [np.rot90(board, turns) for turns in range(4)]
    legal = [after for before in turned if ((after := np.array([slid(row) for row in before])) != before).any()]
    return min([1, *(0 if after.max() >= job["target"] else loss.get(str(key(after)), 1) for after in legal)])


def spawned(board, cells, tiles):
    np.put(board := board.copy(), cells, tiles)
    return board


for layer in sorted(contents["layers"], key=lambda layer: -layer["sum"]):
    for board in (board for board in listed(layer) if not board.all()):
        ways = list(product(np.flatnonzero(board == 0), odds))
        total = sum(odds[tile] * state_loss(spawned(board, cell, tile)) for cell, tile in ways)
        loss[str(key(board))] = total * len(odds) / len(ways)

empty, pairs = np.zeros((rows, cols), int), list(permutations(range(rows * cols), 2))
starts = [(odds[a] * odds[b] / len(pairs), spawned(empty, two, (a, b))) for two in pairs for a in odds for b in odds]
total = sum(chance * state_loss(board) for chance, board in ([(1, np.array(job["board"]))] if job["board"] else starts))
print("forced" if total == 0 else f"with random spawns, at least {(1 - total) * 10**12 // 1 / 10**12:.12f}")
