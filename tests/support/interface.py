"""What programs can rely on: names, signatures, members, flags and JSON keys.

In the checkout of a release, running this file prints what tests/released_interface.json keeps of it.
"""

import contextlib
import inspect
import io
import json
import re
import shlex
from importlib import import_module
from pkgutil import walk_packages

RUNS = (
    "toolkit.bounds 3 3",
    "toolkit.witness 2 2 max-score",
    "toolkit.states 2 2 --target 16",
    "toolkit.solve 2 2",
    'toolkit.solve 2 2 --board "4 2/. 2" --objective win:16',
    "toolkit.sat new:2x2 --tile 8 --moves 2",
    'toolkit.reach "4 8/32 16"',
    "toolkit.reach --estimate 2 2 --samples 20 --below 16 --threads 1",
    "toolkit.papers --sources E",
    "toolkit.play 2 2",
    'toolkit.board "2 2/. 4"',
    "reductions.nphard CNF --solve",
    "reductions.pspace QBF --solve",
    'reductions.pspace.membership "2 2/. ." --tile 4 --depth 1 --solve',
)
NEVER_PUBLIC = {"toolkit.states.native", "toolkit.states.store"}  # parts of the engine, which no API page has listed
FORMULAS = {"CNF": "p cnf 1 1\n1 0\n", "QBF": "p cnf 1 1\na 1 0\n1 0\n"}


def parameters(function):
    """Each as its name, whether it may be given by position, and its default."""
    try:
        found = inspect.signature(function).parameters.values()
    except ValueError:  # an exception's constructor is built in
        return []

    def default(one):
        if one.kind is one.VAR_POSITIONAL:  # it has no default, yet a call may leave it out
            return "()"
        return "required" if one.default is one.empty else re.sub(r" at 0x\w+", "", repr(one.default))

    return [[one.name, one.kind < one.KEYWORD_ONLY, default(one)] for one in found]


def described(path, public):
    """The parameters of a public name and of its members, by path. What cannot be called has none."""
    yield path, parameters(public) if callable(public) else []
    if inspect.isclass(public):
        ours = [base for base in public.__mro__ if base.__module__.split(".")[0] in ("toolkit", "reductions")]
        for name in sorted({name for base in ours for name in (*vars(base), *inspect.get_annotations(base))}):
            if not name.startswith("_"):
                member = getattr(public, name, None)
                yield f"{path}.{name}", parameters(member) if callable(member) else []


def names():
    found = {}
    for top in map(import_module, ("toolkit", "reductions")):
        for module in walk_packages(top.__path__, f"{top.__name__}."):
            if (module.ispkg or module.name == "toolkit.errors") and module.name not in NEVER_PUBLIC:
                package = import_module(module.name)
                for name in getattr(package, "__all__", ()) if "._" not in module.name else ():
                    found.update(described(f"{module.name}.{name}", getattr(package, name)))
    return found


def output(command, *arguments):
    module = import_module(command)
    main = (module if hasattr(module, "main") else import_module(f"{command}.__main__")).main
    with contextlib.redirect_stdout(io.StringIO()) as printed, contextlib.suppress(SystemExit):
        main(list(arguments))
    return printed.getvalue()


def flags(command):
    declared = re.findall(r"^  (-.*?)(?:  |$)", output(command, "--help"), re.MULTILINE)
    return sorted(re.findall(r"(?<!\S)--?[a-z][\w-]*", " ".join(declared)))


def key_paths(value, path=""):
    if isinstance(value, dict):
        return {found for key, item in value.items() for found in (f"{path}/{key}", *key_paths(item, f"{path}/{key}"))}
    return {found for item in value for found in key_paths(item, path)} if isinstance(value, list) else set()


def keys(run, folder):
    for name, text in FORMULAS.items():
        (folder / name).write_text(text)
    words = [str(folder / word) if word in FORMULAS else word for word in shlex.split(run)]
    return sorted(key_paths(json.loads(output(*words, "--json"))))


if __name__ == "__main__":
    import pathlib
    import tempfile

    commands = [entry["command"] for entry in json.loads(output("toolkit", "--json"))["commands"]]
    with tempfile.TemporaryDirectory() as scratch:
        parts = {
            "names": names(),
            "flags": {command: flags(command) for command in commands},
            "keys": {run: keys(run, pathlib.Path(scratch)) for run in RUNS},
        }
    print(re.sub(r'(?<=[\]}],) (?="[^"]*(?:\\"[^"]*)*": )', "\n", json.dumps(parts)))
