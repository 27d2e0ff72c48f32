"""The files of a store: sections of bytes, then a table of their ends and checksums."""

import errno
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest, xxh3_128_hexdigest

from toolkit.errors import InputError

SPILL = ".spill"  # the folder for files that are not whole yet, or that only the current layer needs
ROW_BYTES = 16
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class Damaged(InputError):
    """A file of a store is not as it was written."""


class Checksum(NamedTuple):
    """What tells that a file is whole. The digest is that of its table."""

    bytes: int
    sections: int
    digest: str


class Location(NamedTuple):
    """Where a store is. This is all that a task needs to read and write its files."""

    folder: Path
    name: str  # as the user gave it
    remedy: str = "The same command computes it again"

    def _path(self, name: str) -> str:
        return f"{self.folder}/{name}"  # pathlib would cost more than reading a small section

    def damaged(self, fault: str) -> Damaged:
        return Damaged(f"the store {self.name} is damaged: {fault}. {self.remedy}")

    @contextmanager
    def naming_failures(self, verb: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            resumes = ". What is done is kept, and the same command resumes" if error.errno in _NO_ROOM else ""
            raise InputError(f"cannot {verb} the store {self.name}: {error.strerror}{resumes}") from None

    def write(self, name: str | None, sections: Iterable[Any]) -> Checksum:
        """A file gets its name only once it is whole. Without one it is a spill, named after its digest."""
        partial, rows, end = self._path(f"{SPILL}/{os.urandom(12).hex()}"), [], 0
        with self.naming_failures("write"):
            try:
                with open(partial, "wb") as file:
                    for section in sections:
                        end += file.write(section)
                        rows.append((end, xxh3_64_intdigest(section)))
                    table = np.array(rows, "<u8").tobytes()
                    file.write(table)
                checksum = Checksum(end + len(table), len(rows), xxh3_128_hexdigest(table))
                if name:
                    os.makedirs(os.path.dirname(self._path(name)), exist_ok=True)
                os.replace(partial, self._path(name or spill_name(checksum)))
            except BaseException:
                with suppress(OSError):
                    os.unlink(partial)
                raise
        return checksum

    def check_size(self, name: str, size: int) -> None:
        with self.naming_failures("read"):
            try:
                found = os.stat(self._path(name)).st_size
            except (FileNotFoundError, NotADirectoryError):
                raise self.damaged(f"{name} is missing") from None
            if found != size:
                raise self.damaged(f"{name} has {found:,} bytes, not {size:,}")

    def read(self, name: str, checksum: Checksum, sections: Iterable[int]) -> Iterator[bytes]:
        """Each section is checked against the table, and the table against the seal."""
        self.check_size(name, checksum.bytes)
        with self.naming_failures("read"), open(self._path(name), "rb") as file:
            file.seek(checksum.bytes - ROW_BYTES * checksum.sections)
            table = file.read()
            if xxh3_128_hexdigest(table) != checksum.digest:
                raise self.damaged(f"{name} does not match its checksum")
            rows = np.frombuffer(table, "<u8").reshape(-1, 2)
            for section in sections:
                start = file.seek(rows.item(section - 1, 0) if section else 0)
                data = file.read(rows.item(section, 0) - start)
                if xxh3_64_intdigest(data) != rows.item(section, 1):
                    raise self.damaged(f"{name} does not match its checksum")
                yield data

    def check(self, name: str, checksum: Checksum, thoroughly: bool) -> None:
        self.check_size(name, checksum.bytes)
        for _ in self.read(name, checksum, range(checksum.sections)) if thoroughly else ():
            pass

    def remove_spills(self, seals: Iterable[Checksum]) -> None:
        for checksum in seals:
            with suppress(OSError):  # whatever is left goes with the folder
                os.unlink(self._path(spill_name(checksum)))


def spill_name(checksum: Checksum) -> str:
    return f"{SPILL}/{checksum.digest}"
