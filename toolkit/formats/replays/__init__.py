"""Records in every format that the toolkit reads. Each format has a file, and a line in `table`."""

from toolkit.formats.replays.api import Records, parse_record, read_record, read_records, write_record
from toolkit.formats.replays.table import RECORD_FORMATS, is_record

__all__ = ["RECORD_FORMATS", "Records", "is_record", "parse_record", "read_record", "read_records", "write_record"]
