"""Exact confidence bounds: on one proportion, and on the product of two."""

from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from math import isqrt, lgamma, log

import numpy as np

RISK = 0.025  # at each end of the interval
FISHER = 0.0038  # the product of two independent uniform numbers is below t with chance t(1 - ln t), here under RISK
_SPLITS = 48

Trials = tuple[int, int]  # hits, and trials


@lru_cache(maxsize=1 << 14)  # runs with many seeds meet the same counts again
def lower_bound(hits: int, trials: int, risk: float) -> float:
    """Clopper and Pearson's: the proportion at which this many hits or more have the chance `risk`."""
    if not hits:
        return 0.0
    if hits == trials:
        return float(risk ** (1 / trials))
    low, high = 0.0, 1.0
    # Of the two tails at `hits`, sum the one that leads away from the mean: its terms vanish within this many steps.
    reach = 6 * isqrt(trials) + 40
    counts = np.arange(max(0, hits - reach), min(trials, hits + reach) + 1)
    steps = np.log((trials - counts[:-1]) / (counts[:-1] + 1))
    first = lgamma(trials + 1) - lgamma(counts[0] + 1) - lgamma(trials - counts[0] + 1)
    log_ways = first + np.concatenate([[0], steps.cumsum()])
    for _ in range(45):
        share = (low + high) / 2
        chances = np.exp(log_ways + counts * log(share) + (trials - counts) * log(1 - share))
        tail = chances[counts >= hits].sum() if share * trials < hits else 1 - chances[counts < hits].sum()
        low, high = (share, high) if tail < risk else (low, share)
    return low


def upper_bound(hits: int, trials: int, risk: float) -> float:
    return 1 - lower_bound(trials - hits, trials, risk)


def product_interval(screen: Trials, surely: int, possibly: int, followed: int) -> tuple[Fraction, Fraction]:
    """A 95% interval for the share that passes a screen and then a test, when only `followed` survivors took the test.

    Of those, `surely` passed it and `possibly` may have. A pair of proportions is rejected if the product of their
    one-sided p-values is below FISHER. A pair that stands has its first p-value between two neighbouring `risks`,
    which bounds both proportions.
    """
    risks = list(pairwise(FISHER ** (1 - split / _SPLITS) for split in range(_SPLITS + 1)))
    low = min(lower_bound(*screen, less) * lower_bound(surely, followed, FISHER / more) for less, more in risks)
    high = max(upper_bound(*screen, less) * upper_bound(possibly, followed, FISHER / more) for less, more in risks)
    return Fraction(low), Fraction(high)


def interval(surely: int, possibly: int, trials: int) -> tuple[Fraction, Fraction]:
    """A 95% interval for a proportion, of which the hits are known only to lie from `surely` to `possibly`."""
    return Fraction(lower_bound(surely, trials, RISK)), Fraction(upper_bound(possibly, trials, RISK))
