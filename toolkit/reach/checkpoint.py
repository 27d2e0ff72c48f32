"""The file from which an estimate resumes: its parameters, and a letter for the outcome of each sample."""

import json
import os
from pathlib import Path
from zlib import crc32

from toolkit.errors import InputError
from toolkit.formats.text import Source, check_outputs, place, plain_text, quoted, read_bytes, source_name, write_text
from toolkit.reach.job import OUTCOMES, Job

FORMAT, VERSION = "complexity2048 estimate", 1
_ADVICE = "it is left as it is, so name another file"


def load(path: Source, job: Job) -> str:
    """The stored outcomes, or none if the file is new. Refuses any file that `save` must not replace."""
    name = source_name(path)
    check_outputs({"the checkpoint": path})
    file = Path(os.path.expanduser(path))
    if not file.exists() or (file.is_file() and not file.stat().st_size):
        return ""
    with place(name):
        data = read_bytes(path) if file.is_file() else b""
        try:
            stored = json.loads(plain_text(data))
        except (ValueError, RecursionError):
            stored = None
        if not isinstance(stored, dict) or stored.get("format") != FORMAT:
            raise InputError(f"this is not a whole checkpoint of an estimate; {_ADVICE}")
        if stored.get("version") != VERSION:
            shown = quoted(str(stored.get("version")))
            raise InputError(f"the checkpoint has version {shown}, and this release reads {VERSION}; {_ADVICE}")
        outcomes, parameters = stored.get("outcomes"), stored.get("job")
        whole = isinstance(outcomes, str) and isinstance(parameters, dict) and set(outcomes) <= set(OUTCOMES)
        if not whole or stored.get("checksum") != _checksum(parameters, outcomes):
            raise InputError(f"the checkpoint is damaged; {_ADVICE}")
        for key, value in job.to_json().items():
            if (theirs := stored["job"].get(key)) != value:
                raise InputError(f"the checkpoint is of a run with {key} {theirs!r}, not {value!r}; {_ADVICE}")
        return str(outcomes)


def save(path: Source, job: Job, outcomes: str) -> None:
    header = {"format": FORMAT, "version": VERSION, "job": job.to_json()}
    write_text(
        path, json.dumps({**header, "checksum": _checksum(job.to_json(), outcomes), "outcomes": outcomes}) + "\n"
    )


def _checksum(parameters: object, outcomes: object) -> int:
    return crc32(json.dumps([parameters, outcomes], sort_keys=True).encode())
