"""A published figure, the way to recompute it, and the comparison of the two."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from math import inf
from typing import Any, NamedTuple

from toolkit.errors import CheckFailed, OutOfBudget, TooLarge
from toolkit.papers.gallery import refusal_text
from toolkit.papers.lab import Lab
from toolkit.reach.estimate import range_text

MATCH, EXPLAINED, MISMATCH, NOT_RECOMPUTED = "match", "explained", "mismatch", "not recomputed"
_FIGURE = re.compile(r"(at least |at most )?([\d,]+(?:\.(\d+))?)")


class Interval(NamedTuple):
    """What a computation knows of a figure: an estimate's interval or, without `high`, a lower bound."""

    low: float
    high: float = inf


Value = float | list[int] | Interval


class Difference(NamedTuple):
    """Why a source differs. The reason counts only if `theirs(lab, ours)` gives the published figure."""

    reason: str
    theirs: Callable[[Lab, Any], float]


class Claim(NamedTuple):
    """`published` is text, so that it keeps its digits: `5,469.21`, `at least 256` or `1; 4; 12`.

    A `long` claim is recomputed in a full run only. In place of a way to `compute` it, text says why there is none.
    """

    source: str
    quantity: str
    published: str
    compute: Callable[[Lab], Value] | str
    difference: Difference | None = None
    long: bool = False


@dataclass(frozen=True)
class Row:
    """`status` is `match`, `explained`, `mismatch` or `not recomputed`.

    `published` is the figure as its source prints it. `reason` explains any status but a match.
    """

    source: str
    quantity: str
    published: str
    computed: Value | None
    status: str
    reason: str | None = None

    @property
    def match(self) -> bool | None:
        return None if self.status == NOT_RECOMPUTED else self.status == MATCH

    @property
    def computed_text(self) -> str:
        """A mean or a chance has two digits more than the published figure."""
        value = self.computed
        if isinstance(value, Interval):
            return f"at least {value.low:,.0f}" if value.high == inf else range_text(int(value.low), int(value.high))
        if isinstance(value, float):
            return f"{value:,.{len(self.published.partition('.')[2]) + 2}f}"
        return "" if value is None else "; ".join(f"{n:,}" for n in (value if isinstance(value, list) else [value]))

    def to_json(self) -> dict[str, Any]:
        computed: Any = self.computed
        if isinstance(computed, Interval):
            computed = {"low": computed.low, "high": None if computed.high == inf else computed.high}
        figures = [_parsed(part) for part in self.published.split("; ")]
        numbers = [float(figure.value) if figure.slack else int(figure.value) for figure in figures]
        return {
            "source": self.source,
            "quantity": self.quantity,
            "published": numbers if len(numbers) > 1 else numbers[0],
            "relation": figures[0].relation,
            "computed": computed,
            "match": self.match,
            "status": self.status,
            "reason": self.reason,
        }


class _Figure(NamedTuple):
    relation: str  # equal, at least or at most
    value: Fraction
    slack: Fraction  # what rounding to its digits may have changed


def _parsed(text: str) -> _Figure:
    if not (parts := _FIGURE.fullmatch(text)):
        raise ValueError(f"{text!r} is no published figure")
    slack = Fraction(1, 2 * 10 ** len(parts[3])) if parts[3] else Fraction(0)
    return _Figure((parts[1] or "equal").strip(), Fraction(parts[2].replace(",", "")), slack)


def agrees(published: str, computed: Value) -> bool | None:
    """Whether the computed value rounds to the published one. None if a lower bound falls short of deciding."""
    if isinstance(computed, list):
        return computed == [_parsed(part).value for part in published.split("; ")]
    relation, value, slack = _parsed(published)
    least = -inf if relation == "at most" else value - slack
    most = inf if relation == "at least" else value + slack
    low, high = computed if isinstance(computed, Interval) else (computed, computed)
    if not (low <= most and least <= high):  # written so that NaN agrees with nothing
        return False
    if not isinstance(computed, Interval):
        return high < inf
    return True if high < inf or (least <= low and most == inf) else None


def left_out(claim: Claim, why: str) -> Row:
    return Row(claim.source, claim.quantity, claim.published, None, NOT_RECOMPUTED, why)


def judge(claim: Claim, lab: Lab) -> Row:
    if isinstance(claim.compute, str):
        return left_out(claim, claim.compute)
    if claim.long and not lab.full:
        return left_out(claim, "it takes minutes; --full recomputes it")
    row = left_out(claim, "")
    try:
        row = replace(row, computed=claim.compute(lab))
        status, reason = _verdict(claim, row, lab)
    except (TooLarge, OutOfBudget) as refusal:
        return left_out(claim, refusal_text(refusal))
    except CheckFailed as fault:
        status, reason = MISMATCH, f"our own check failed: {fault}"
    return replace(row, status=status, reason=reason)


def _verdict(claim: Claim, row: Row, lab: Lab) -> tuple[str, str | None]:
    assert row.computed is not None
    agreed = agrees(claim.published, row.computed)
    if agreed is None:
        further = "; --full goes further" * (not lab.full)
        return NOT_RECOMPUTED, f"our search shows only that it is {row.computed_text}{further}"
    if claim.difference is None:
        return (MATCH, None) if agreed else (MISMATCH, "no reason is known")
    # Even a match is suspect here: it would mean that we count what the source counts.
    theirs = claim.difference.theirs(lab, row.computed)
    if agrees(claim.published, theirs):
        return EXPLAINED, claim.difference.reason
    return MISMATCH, f"the known difference would give {theirs:,}, so it does not explain this"
