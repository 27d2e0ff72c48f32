"""A solution's states and their values as a Parquet file, one tile sum at a time."""

import json
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Any

import numpy as np

from toolkit._engine.packing import Packing, Words
from toolkit._engine.sweep import swept_layers
from toolkit._engine.values import Tables
from toolkit._extras import from_extra
from toolkit._progress import progress_display
from toolkit.formats.text import Source, replacing
from toolkit.solve.objectives import Objective
from toolkit.solve.packed import PackedBoards
from toolkit.solve.solver import Solver
from toolkit.solve.start import Given

VERSION = 1  # of the columns and the metadata
ROWS_AT_ONCE = 2**17


def _states(solver: Solver, start: Given | None, boards: PackedBoards) -> Iterator[tuple[int, Words]]:
    """By rising tile sum. Tables of afterstates do not list the states, so those are enumerated again."""
    problem = solver.problem(start)
    with closing(swept_layers(problem, solver.threads, counting=True, listing=True)) as layers:
        for layer in layers:
            words = np.sort(np.concatenate(layer.states))
            for first in range(0, len(words), ROWS_AT_ONCE):
                some = words[first : first + ROWS_AT_ONCE]
                yield layer.tally.tile_sum, _repacked(some, problem.packing, boards)


def _repacked(words: Words, packing: Packing, boards: PackedBoards) -> Words:
    """Stored tables may cover more than this start, and so have wider cells and more stocks."""
    if packing == boards.packing:
        return words
    tags = np.array([0, *(boards.packing.tags[stock] for stock in packing.stocks)], np.uint64)
    stocks = tags[words >> np.uint64(packing.board_bits)] if packing.stocks else np.uint64(0)
    return boards.packing.pack(packing.unpack(words)) | stocks


def _columns(
    solver: Solver, tables: Tables, aims: Sequence[Objective], boards: PackedBoards, tile_sum: int, words: Words
) -> dict[str, Any]:
    arrow, packing = from_extra("pyarrow", "data", "to_parquet"), boards.packing
    ranks, width = boards.unpack(words), packing.topology.shape[1]
    columns: dict[str, Any] = {"tile_sum": np.full(len(words), tile_sum)}
    columns |= {f"rank_{row}_{col}": ranks[:, row * width + col].copy() for row, col in packing.topology.cells}
    if solver.model.after_spawn:
        numbers = (words >> np.uint64(packing.board_bits)).astype(np.intp) - 1
        for place, card in enumerate(solver.rules.cards):
            columns[f"deck_{card}"] = np.array([stock.deck[place] for stock in packing.stocks], np.uint8)[numbers]
        return columns | {aim.name: boards.position_values(tables, aim, tile_sum, words) for aim in aims}
    for aim in aims:
        found = boards.analyses(tables, aim, ranks)
        columns[aim.name] = found.values
        columns[f"best_{aim.name}"] = arrow.DictionaryArray.from_arrays(found.best, found.directions, found.best < 0)
    return columns


def write_parquet(solver: Solver, tables: Tables, start: Given | None, aims: Sequence[Objective], path: Source) -> int:
    arrow, parquet = (from_extra(module, "data", "to_parquet") for module in ("pyarrow", "pyarrow.parquet"))
    boards, count = PackedBoards(solver.rules, tables.packing), 0
    about = {
        "version": VERSION,
        **solver.rules.to_json(),
        "rows": solver.shape[0],
        "cols": solver.shape[1],
        "board": start and start.board.to_json(),
        "tiles": [solver.rules.tiles.value(rank) for rank in range(tables.packing.top_rank + 1)],
    }
    first = _columns(solver, tables, aims, boards, 0, np.empty(0, np.uint64))
    schema = arrow.table(first).schema.with_metadata({"complexity2048": json.dumps(about)})
    few_values = [name for name in first if name not in {aim.name for aim in aims}]
    with (
        replacing(path) as partial,
        parquet.ParquetWriter(partial, schema, compression="zstd", use_dictionary=few_values) as writer,
        progress_display("writing", "states", shown=solver.progress, logged=True) as show,
    ):
        for tile_sum, words in _states(solver, start, boards):
            writer.write_table(arrow.table(_columns(solver, tables, aims, boards, tile_sum, words), schema))
            show(count := count + len(words))
    return count
