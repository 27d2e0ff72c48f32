"""The form of a published claim."""

from collections.abc import Callable
from typing import Any, NamedTuple

from toolkit.papers.computations import Computations
from toolkit.papers.results import Value


class Difference(NamedTuple):
    """Why a source differs. The reason counts only if `theirs(run, ours)` gives the published figure."""

    reason: str
    theirs: Callable[[Computations, Any], float]


class Claim(NamedTuple):
    """`published` is text, so that it keeps its digits: `5,469.21`, `at least 256`, `1; 4; 12`, or words such as `yes`.

    A `long` claim is recomputed in a full run only. In place of a way to `compute` it, text says why there is none.
    `condition` says what the claim needs to be true, and its source leaves out.
    """

    source: str
    quantity: str
    published: str
    compute: Callable[[Computations], Value] | str
    difference: Difference | None = None
    long: bool = False
    condition: Callable[[Computations], str] | str | None = None
