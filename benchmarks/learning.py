"""Ground truth for 3x3: arrays of boards, a Parquet file, and batched policies. Needs the `data` extra.

python benchmarks/learning.py
"""

import resource
import tempfile
import time
from pathlib import Path

import numpy as np

from toolkit.solve import solve
from toolkit.states import state_layers

BOARDS = 2_000_000


def timed(title, work):
    began = time.perf_counter()
    result = work()
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**10
    print(f"{title}: {time.perf_counter() - began:.2f} s; the peak so far is {megabytes:,.0f} MB", flush=True)
    return result


def sampled_ranks(rng):
    """From all layers, shuffled, and in any orientation: the worst case for the cache."""
    ranks = np.concatenate([layer.ranks[rng.random(len(layer.ranks)) < 0.05] for layer in state_layers("3x3")])
    quarters = np.array_split(rng.permutation(ranks)[:BOARDS], 4)
    return rng.permutation(np.concatenate([np.rot90(some, turns, (1, 2)) for turns, some in enumerate(quarters)]))


def main():
    solve("2x2").evaluate(lambda _, legal: legal.argmax(axis=1), batched=True)  # loads the kernels
    solution = timed("solving", lambda: solve("3x3", objective="score", progress=False))
    with tempfile.TemporaryDirectory() as folder:
        rows = timed("Parquet", lambda: solution.to_parquet(Path(folder, "3x3.parquet")))
        print(f"  {rows:,} rows in {Path(folder, '3x3.parquet').stat().st_size / 1e6:,.0f} MB")
    ranks = sampled_ranks(np.random.default_rng(0))
    values = np.where(ranks, 1 << ranks.astype(np.int64), 0)
    for _ in range(2):
        timed(f"{len(ranks):,} boards as ranks", lambda: solution.analyse_many(ranks, notation="ranks"))
        found = timed(f"{len(ranks):,} boards as values", lambda: solution.analyse_many(values))
    assert not np.isnan(found.values).any()
    policies = {
        "the first legal slide": (lambda _, legal: legal.argmax(axis=1), False),
        "the best slide, symmetric": (lambda ranks, _: solution.analyse_many(ranks, notation="ranks").best, True),
        "any legal slide, symmetric": (lambda _, legal: legal / legal.sum(axis=1, keepdims=True), True),
    }
    for name, (policy, symmetric) in policies.items():
        options = {"policy": policy, "batched": True, "symmetric": symmetric}
        score = timed(name, lambda options=options: solution.evaluate(**options)).expected_score
        print(f"  expected score {score:.6f}, of {solution.expected_score:.6f}")


if __name__ == "__main__":
    main()
