"""Reading and writing boards and records, and reading formulas."""

from toolkit.formats.boards import parse_board, read_board
from toolkit.formats.dimacs import Cnf, Qbf, parse_dimacs, parse_qdimacs, read_dimacs, read_qdimacs
from toolkit.formats.records import format_record
from toolkit.formats.replays.api import Records, parse_record, read_record, read_records, write_record
from toolkit.formats.replays.table import RECORD_FORMATS

__all__ = [
    "RECORD_FORMATS",
    "Cnf",
    "Qbf",
    "Records",
    "format_record",
    "parse_board",
    "parse_dimacs",
    "parse_qdimacs",
    "parse_record",
    "read_board",
    "read_dimacs",
    "read_qdimacs",
    "read_record",
    "read_records",
    "write_record",
]
