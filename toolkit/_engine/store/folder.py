"""A store's folder: whose it is, which job its manifest describes, and its one writer."""

import hashlib
import json
import os
import shutil
import tempfile
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from toolkit._children import remove_at_exit
from toolkit._engine.behaviour import behaviour_text
from toolkit._engine.problem import Problem
from toolkit._engine.store.files import SPILL, Location
from toolkit._engine.store.format1 import SEGMENTS, Segments
from toolkit._engine.store.parts import LAYERS, StoredLayer
from toolkit._engine.tables import small_rank
from toolkit.errors import InputError
from toolkit.formats.records import can_be_named
from toolkit.formats.text import Source
from toolkit.games import GAMES, Rules

FORMAT_VERSION = 2
MAKER = "complexity2048"
BEHAVIOUR = "rules_sha256"
MANIFEST, LOCK, PARTIAL = "manifest.json", ".lock", ".partial"
CHECKED_ON_OPENING = 256 * 2**20  # a larger store is checked as it is read
MAX_MANIFEST_BYTES = 2**30
CHECKPOINT_SECONDS, CHECKPOINT_SHARE = 1.0, 0.02  # of the run's time, for a long manifest
_LEFT_BY_SYSTEMS = {".DS_Store", "Thumbs.db", "desktop.ini", ".ipynb_checkpoints", "lost+found"}


class Store:
    """`job` says what the layers are of. `summary` is None until the last of them has been written."""

    def __init__(self, folder: Source) -> None:
        if not isinstance(folder, str | os.PathLike) or not os.fspath(folder):
            raise InputError(f"a store is a folder's name, not {folder!r}")
        self.name = os.fspath(folder)
        self.place = Location(Path(os.path.expanduser(folder)).absolute(), self.name)
        self._temporary = False
        self._read_manifest()

    @classmethod
    def temporary(cls) -> "Store":
        """One that goes when nothing refers to it any more, or when this process is killed."""
        folder = tempfile.mkdtemp(prefix=f"{MAKER}-")
        weakref.finalize(store := cls(folder), remove_at_exit(folder))
        store._temporary = True
        return store

    def __reduce__(self) -> tuple[type["Store"], tuple[Path]]:
        if self._temporary:
            raise TypeError("tables in a temporary store cannot be pickled; solve with a store")
        return Store, (self.place.folder,)

    def _read_manifest(self) -> None:
        with self.place.naming_failures("read"):
            contents = self._contents()
        self.segments = Segments(self.place, contents["segments"]) if "segments" in contents else None
        self.summary: dict[str, Any] | None = contents.get("summary")
        self.layers = {layer["sum"]: StoredLayer.from_json(layer) for layer in contents.get("layers", ())}
        # A store that lists nothing to resume, as no unfinished one of format 1 does, is free for any job.
        self.job: dict[str, Any] | None = contents["job"] if self.layers or self.summary else None

    def _contents(self) -> dict[str, Any]:
        folder, lost = self.place.folder, self.place._replace(remedy="Compute it again in an empty folder")
        if not folder.exists():
            return {}
        if not folder.is_dir():
            raise InputError(f"{self.name} is a file, and a store is a folder")
        listed = set(os.listdir(folder))
        if not (names := listed - {LOCK, PARTIAL, *_LEFT_BY_SYSTEMS}):
            return {}
        manifest = None
        if MANIFEST in names and (folder / MANIFEST).is_file():
            with open(folder / MANIFEST, "rb") as file, suppress(ValueError, RecursionError):
                manifest = json.loads(file.read(min(os.fstat(file.fileno()).st_size, MAX_MANIFEST_BYTES)))
        if not isinstance(manifest, dict) or manifest.get("store") != MAKER:
            others = names - {MANIFEST, SPILL}
            ours = any(folder.glob(f"{LAYERS}/*/nodes-*")) if others == {LAYERS} else False
            if ours or (others and all(fnmatch(name, SEGMENTS) for name in others)):
                raise lost.damaged(f"{MANIFEST} {'cannot be read' if MANIFEST in names else 'is missing'}")
            raise InputError(f"{self.name} is not a store of this toolkit, and is not empty; choose another folder")
        version, contents = manifest.get("format"), manifest.get("contents")
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise InputError(f"the store {self.name} has format {version}, which needs a newer release of the toolkit")
        if version not in (1, 2) or not isinstance(contents, dict) or manifest.get("sha256") != _digest(contents):
            raise lost.damaged(f"{MANIFEST} does not match its checksum")
        return contents

    @property
    def bytes(self) -> int:
        files = (file for layer in self.layers.values() for part in layer.parts for file in part.files())
        return self.segments.bytes if self.segments else sum(checksum.bytes for _, checksum in files)

    def free_bytes(self) -> int:
        folder = self.place.folder
        with self.place.naming_failures("read"):
            return shutil.disk_usage(next(path for path in (folder, *folder.parents) if path.exists())).free

    def check(self, thoroughly: bool = False) -> None:
        """See that every file is there, and unless the store is large, that each has its checksum."""
        thoroughly = thoroughly or self.bytes <= CHECKED_ON_OPENING
        if self.segments:
            self.segments.check(thoroughly)
        for layer in self.layers.values():
            for part in layer.parts:
                for name, checksum in part.files():
                    self.place.check(name, checksum, thoroughly)

    @contextmanager
    def writing(self, job: dict[str, Any]) -> Iterator[None]:
        """Go on with this job as the only writer. Inside, `add` the layers and then `finish`."""
        from filelock import FileLock, Timeout

        folder = self.place.folder
        with self.place.naming_failures("write"):
            folder.mkdir(parents=True, exist_ok=True)
            try:
                lock = FileLock(folder / LOCK).acquire(blocking=False)
            except Timeout:
                raise InputError(f"the store {self.name} is in use by another run") from None
        with lock:
            self._read_manifest()
            if self.job not in (None, job):
                raise InputError(f"another run has just begun other work in the store {self.name}")
            with self.place.naming_failures("write"):
                for unlisted in folder.glob(SEGMENTS) if self.segments else ():
                    unlisted.unlink()
                shutil.rmtree(folder / SPILL, ignore_errors=True)
                self._next_checkpoint, self._changed = time.monotonic() + CHECKPOINT_SECONDS, False
                if self.job is None:
                    self.job, self.segments = job, None
                    self._write_manifest()
                (folder / SPILL).mkdir(exist_ok=True)
            try:
                yield
            finally:
                shutil.rmtree(folder / SPILL, ignore_errors=True)  # first, because the disk may be full
                with suppress(InputError):  # the last checkpoint stands
                    self._checkpoint()

    def add(self, layer: StoredLayer) -> None:
        self.layers[layer.tile_sum], self._changed = layer, True
        if time.monotonic() >= self._next_checkpoint:
            self._checkpoint()

    def abandon(self) -> None:
        """Remove the layers, and so free the folder for another job."""
        layers, self.layers, self._changed = self.layers, {}, True
        self._checkpoint()
        for tile_sum in layers:
            shutil.rmtree(self.place.folder / LAYERS / str(tile_sum), ignore_errors=True)

    def finish(self, summary: dict[str, Any]) -> None:
        self.summary, self._changed = summary, self._changed or summary != self.summary
        self._checkpoint()

    def _checkpoint(self) -> None:
        if self._changed:
            began = time.monotonic()
            self._write_manifest()
            self._changed, now = False, time.monotonic()
            self._next_checkpoint = now + max(CHECKPOINT_SECONDS, (now - began) / CHECKPOINT_SHARE)

    def _write_manifest(self) -> None:
        """It is replaced in one step, once the new one is on the disk."""
        layers = [self.layers[tile_sum].to_json() for tile_sum in sorted(self.layers)]
        contents = {"job": self.job, "summary": self.summary, "layers": layers}
        manifest = {"store": MAKER, "format": FORMAT_VERSION, "sha256": _digest(contents), "contents": contents}
        partial = self.place.folder / PARTIAL
        with self.place.naming_failures("write"):
            try:
                with open(partial, "wb") as file:
                    file.write(json.dumps(manifest).encode())
                    file.flush()
                    os.fsync(file.fileno())
                partial.replace(self.place.folder / MANIFEST)
            finally:
                partial.unlink(missing_ok=True)


def _digest(contents: dict[str, Any]) -> str:
    """Of the meaning, not the bytes, so that an editor's line ends or indents do no harm."""
    return hashlib.sha256(json.dumps(contents, sort_keys=True).encode()).hexdigest()


def described_game(kind: str, rules: Rules, shape: tuple[int, int]) -> dict[str, Any]:
    if not can_be_named(rules):
        raise InputError(
            "a store can name only rules that get_rules makes, and these were changed by hand; "
            "register_game gives them a name"
        )
    return {"kind": kind, **rules.to_json(), "rows": shape[0], "cols": shape[1]}


def described(kind: str, problem: Problem) -> dict[str, Any]:
    packing = problem.packing
    return {
        **described_game(kind, problem.rules, problem.shape),
        "target": problem.target,
        "max_sum": problem.max_sum,
        "starts": problem.starts and sorted(packing.word(start) or 0 for start in problem.starts),
        "top_rank": packing.top_rank,
        "small_rank": small_rank(problem.rules, packing),
        "stocks": [[list(stock.deck), *stock[1:]] for stock in packing.stocks],
        **described_behaviour(problem.rules, problem.shape, packing.top_rank),
    }


def described_behaviour(rules: Rules, size: tuple[int, int], top_rank: int) -> dict[str, str]:
    """A registered name may stand for other rules tomorrow, so its store also holds a checksum of what they do."""
    return {} if rules.name in GAMES else {BEHAVIOUR: hashlib.sha256(behaviour_text(rules, size, top_rank)).hexdigest()}


def check_job(store: Store, wanted: dict[str, Any], advice: str = "choose another folder") -> None:
    """Refuse a store whose job differs in any of these keys."""
    if store.job and any(store.job.get(key) != value for key, value in wanted.items()):
        held, asked = _title({key: store.job.get(key) for key in wanted}), _title(wanted)
        redefined = wanted.get(BEHAVIOUR) != store.job.get(BEHAVIOUR)
        same = "the game that now has this name" if redefined else "the same from another start"
        other = same if held == asked else asked
        unfinished = "" if store.summary else "unfinished "
        raise InputError(f"the store {store.name} holds {unfinished}{held}, not {other}; {advice}")


def _title(job: dict[str, Any]) -> str:
    changes = ", ".join(f"{name} {value}" for name, value in job["parameters"].items())
    words = [job["kind"], "of", job["game"], changes and f"({changes})", f"on {job['rows']}x{job['cols']}"]
    if job.get("objectives"):
        words.append(f"for {', '.join(job['objectives'])}")
    elif job.get("target"):
        words.append(f"to {job['target']}")
    words += [job.get("max_sum") and f"up to the tile sum {job['max_sum']:,}", job.get("board") and "from a board"]
    return " ".join(filter(None, words))
