"""From the outcomes of the samples to the number of states."""

from dataclasses import dataclass, field
from fractions import Fraction
from math import ceil, floor
from typing import Any

from toolkit._results import Result, Table
from toolkit.reach.intervals import interval, product_interval
from toolkit.reach.job import NO, REFUTED, UNKNOWN, YES, Job
from toolkit.reach.superset import Superset


@dataclass(frozen=True)
class StateEstimate(Result):
    """The states up to symmetry: an `estimate`, and a 95% interval from `low` to `high` that covers the unknowns.

    All `samples` were screened, and `survivors` of them passed. The first `full` were decided in full, which gave
    `yes`, `no` and `unknown`. `raw_low` and `raw_high` are the same interval for the states without symmetry.
    """

    superset: Superset
    seed: int
    samples: int
    survivors: int
    full: int
    yes: int
    no: int
    unknown: int
    estimate: int
    low: int
    high: int
    raw_low: int
    raw_high: int
    _job: Job = field(repr=False)

    @classmethod
    def of(cls, job: Job, outcomes: str, full: int) -> "StateEstimate":
        superset, samples, survivors = job.superset, len(outcomes), len(outcomes) - outcomes.count(REFUTED)
        yes, late_no, unknown = map(outcomes[:full].count, (YES, NO, UNKNOWN))
        followed = yes + late_no + unknown
        if full == samples:
            shares = interval(yes, yes + unknown, samples)
        else:
            shares = product_interval((survivors, samples), yes, yes + unknown, followed)
        passing = Fraction(2 * yes + unknown, 2 * followed) if followed else Fraction(1, 2)
        estimate = round(superset.classes * Fraction(survivors, samples) * passing)
        low, high = floor(superset.classes * shares[0]), ceil(superset.classes * shares[1])
        # A class has one board for each symmetry, unless it is symmetric. What all such classes lack is known.
        symmetries = 2 if 1 in (job.rows, job.cols) else 8 if job.rows == job.cols else 4
        raw_low = max(low, superset.boards - symmetries * (superset.classes - low))
        raw = raw_low, min(superset.boards, symmetries * high)
        counts = samples, survivors, full, yes, full - yes - unknown, unknown
        return cls(superset, job.seed, *counts, estimate, low, high, *raw, job)

    @property
    def margin(self) -> float:
        """Half the interval's width, as a share of its middle."""
        return (self.high - self.low) / (self.high + self.low)

    def _parts(self) -> list[object]:
        rows = [
            ("states up to symmetry", f"about {_short(self.estimate)}"),
            ("95% interval", f"{range_text(self.low, self.high)} (±{self.margin:.1%})"),
            ("without symmetry", range_text(self.raw_low, self.raw_high)),
            ("superset", f"{self.superset.classes:,} classes, counted exactly"),
        ]
        if self.full < self.samples:
            rows.append(("screened", f"{self.samples:,} samples, of which {self.survivors:,} survive"))
        decided = f"{self.full:,} samples: {self.yes:,} yes, {self.no:,} no, {self.unknown:,} unknown"
        table = Table([*rows, ("decided in full", decided)], "<<", headed=False)
        return [f"estimate for {self.superset.title}, seed {self.seed}", table]

    def __str__(self) -> str:
        return "\n".join(map(str, self._parts()))

    def to_json(self) -> dict[str, Any]:
        keys = "estimate low high raw_low raw_high samples survivors full yes no unknown"
        return {
            **{key: getattr(self, key) for key in keys.split()},
            "status": "estimate",
            "confidence": 0.95,
            "superset": self.superset.to_json(),
            **self._job.to_json(),
        }


def range_text(low: int, high: int) -> str:
    """The ends are rounded outwards."""
    return f"{_short(low, floor)} to {_short(high, ceil)}"


def _short(count: int, rounding: Any = round) -> str:
    """Four digits of a large number."""
    if count < 10**6:
        return f"{count:,}"
    scale = 10 ** (len(str(count)) - 4)
    return f"{rounding(Fraction(count, scale)) * scale:.3e}".replace("e+0", "e").replace("e+", "e")
