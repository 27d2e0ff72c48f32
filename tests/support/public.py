"""Each public package with its `__all__`, read from the source so that nothing heavy loads."""

import ast
from pathlib import Path

ROOT = Path(__file__).parents[2]
_INTERNAL = "toolkit._"


def _exported(path):
    for node in ast.parse(path.read_text(encoding="utf-8")).body:
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "__all__":
            return ast.literal_eval(node.value)
    return []


def _packages():
    for top in ("toolkit", "reductions"):
        for path in sorted([*(ROOT / top).rglob("__init__.py"), *(ROOT / top).glob("[a-z]*.py")]):
            name = ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
            if not name.startswith(_INTERNAL) and (names := _exported(path)):
                yield name, names


PACKAGES = dict(_packages())
