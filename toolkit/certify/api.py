"""The public entries: search for a certificate, and check one."""

import math
import time
from collections.abc import Callable, Iterator
from functools import partial
from numbers import Real
from typing import TYPE_CHECKING, Any, cast

from toolkit._arguments import arg
from toolkit._engine.disk_run import DiskRun
from toolkit._engine.executors import Threads
from toolkit._engine.packing import Words
from toolkit._engine.resources import BASE_MEMORY, COMPILER_MEMORY, Cost, size_text, thread_count
from toolkit._engine.store import Store
from toolkit._progress import brief_interrupt, progress_display
from toolkit.certify import disk
from toolkit.certify.problem import CertifyProblem, checked_problem
from toolkit.certify.results import Certificate
from toolkit.errors import InputError, Unsupported
from toolkit.formats.text import Source
from toolkit.games import Rules, get_rules
from toolkit.games.board import transposed, whole_number
from toolkit.games.play import Policy
from toolkit.games.shapes import takes_shape
from toolkit.replay.given import given_board

if TYPE_CHECKING:
    from toolkit._engine.worker import Pool
    from toolkit.certify.checker import Checker

MOST_MINUTES = 10**6
TASK_MEMORY = 48 * 2**20  # the least: the evaluator, and a narrow layer
LEAST_MEMORY = BASE_MEMORY + COMPILER_MEMORY + 3 * TASK_MEMORY


@takes_shape
@brief_interrupt("the search; the store keeps every whole round")
def certify(
    rows: int | None = None,
    cols: int | None = None,
    tile: int = 2048,
    game: str | Rules = "2048",
    *,
    minutes: float = 1,
    store: Source | None = None,
    board: Any = None,
    notation: str | None = None,
    spawns: str = "random",
    seed: int = 0,
    cluster: Any = None,
    threads: int | None = None,
    memory: int | str | None = None,
    progress: bool = True,
) -> Certificate:
    """Spend some minutes on a proved lower bound for the chance of making a tile.

    The search chooses a set of afterstates. Play that leaves it counts as lost, so any set gives a true bound, and a
    separate checker computes that bound in integers.

    Parameters
    ----------
    rows, cols
        The shape, up to 4x4, or one argument such as `"4x4"`. A `board` brings its own.
    tile
        The tile to make.
    game
        The rules of 2048, with any odds of the spawns.
    minutes
        The time, with the check. The search ends sooner if nothing is left to gain.
    store
        The folder of the certificate. If it holds one, the search goes on from there. Default: a temporary one.
    board, notation
        Start here, with the player to move, and not from the openings. See `read_board`.
    spawns
        `"hostile"` looks for a set with a loss of exactly 0, which proves that the tile can be forced.
    seed
        Of the games on which the search trains its evaluator.
    cluster, threads, memory, progress
        As in `count_states`. The search for a forced tile takes no cluster.

    Returns
    -------
    Certificate
        With the checker's figure.

    References
    ----------
    A. Slizkov, Computational bounds for the 2048 game, arXiv:2303.07266, proves such bounds by another method.

    Examples
    --------
    >>> from toolkit.certify import certify
    >>> certify("2x3", 32, minutes=10, progress=False)  # it needs a second or two
    <Certificate: 32 on 2x3, at least 0.99989676>
    >>> certify("2x3", 16, minutes=10, spawns="hostile", progress=False).status
    'forced'
    """
    began, rules = time.monotonic(), get_rules(game)
    if isinstance(minutes, bool) or not isinstance(minutes, Real) or not 0 < float(minutes) <= MOST_MINUTES:
        raise InputError(f"{arg('minutes')} must be a number above 0 and up to {MOST_MINUTES:,}, not {minutes!r}")
    shape = None if rows is None or cols is None else (rows, cols)
    first = None if board is None else given_board(board, rules, shape, notation)
    if not (shape := first.size if first else shape):
        raise InputError(f"give a shape, such as 4x4, or {arg('board', metavar='BOARD')}")
    problem, seed = checked_problem(rules, shape, tile, first, spawns), whole_number(seed, "seed", 0)
    if problem.hostile and cluster is not None:
        raise Unsupported(
            f"the search for a forced tile shares its tables among threads; leave out {arg('cluster')}, "
            f"and set {arg('threads')}"
        )
    run = DiskRun.checked(store, cluster, threads, memory)
    if run.memory < LEAST_MEMORY:
        raise InputError(f"a certificate needs {arg('memory', size_text(LEAST_MEMORY))} or more")
    disk.check_holds(run.store, problem)

    from toolkit._engine.worker import Plan

    seconds, cost = 60 * float(minutes), Cost(0, 0, TASK_MEMORY, 1)
    with run.working(disk.described(problem), Plan(problem, run.store.place), cost) as (pool, damaged):
        held = disk.without_damage(run.store, disk.held_progress(run.store), damaged)
        with progress_display(str(problem), total=math.ceil(seconds), shown=progress, logged=True) as show:

            def report(note: str) -> None:
                show(min(seconds, time.monotonic() - began), note)

            held = _searched(run, pool, held, began + seconds, seed, report)
        disk.save(run.store, held)
        found = _checked(run.store, problem, run.threads, progress, named=store is not None)
        disk.save(run.store, held._replace(best=held.best._replace(loss=float(found.loss))))
    return found


def _searched(
    run: DiskRun, pool: "Pool", held: disk.Progress, end: float, seed: int, report: Callable[[str], None]
) -> disk.Progress:
    """`end` is a reading of `time.monotonic`."""
    from toolkit.certify.forcing import Forcing
    from toolkit.certify.search import Search
    from toolkit.certify.training import trained

    if not held.best.loss:
        return held
    if (problem := cast(CertifyProblem, pool.plan.problem)).hostile:
        evaluator, spare = trained(pool, end - time.monotonic(), seed, report), run.memory - LEAST_MEMORY + TASK_MEMORY
        with Threads(run.threads) as threads:
            return Forcing(run.store, problem, held, threads, spare, end - time.monotonic(), report).run(evaluator)
    search = Search(run.store, pool, held, end - time.monotonic(), report)
    search.run(seed, checking_threads=run.threads)
    return search.progress


@brief_interrupt("the check")
def check_certificate(store: Source, *, threads: int | None = None, progress: bool = True) -> Certificate:
    """Compute a certificate's bound again, from its afterstates alone.

    Parameters
    ----------
    store
        The folder that `certify` wrote. It is only read.
    threads, progress
        As in `count_states`.

    Returns
    -------
    Certificate
        With the checker's figure.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from toolkit.certify import certify, check_certificate
    >>> with TemporaryDirectory() as folder:
    ...     certify("2x2", 16, store=folder, progress=False) == check_certificate(folder)
    True
    """
    held = Store(store)
    held.place = held.place._replace(remedy="The command that made it computes it again")
    return _checked(held, disk.held_problem(held), thread_count(threads), progress, named=True)


def _checker(problem: CertifyProblem) -> "Checker":
    from toolkit.certify.checker import Checker, Claim

    ranks = problem.starts[0].board.ranks if problem.starts else None
    if ranks and problem.shape[0] > problem.shape[1]:
        ranks = transposed(ranks)
    return Checker(Claim(min(problem.shape), max(problem.shape), problem.exact_odds, problem.target_rank, ranks))


def _losses(store: Store, checker: "Checker", threads: int, shown: bool) -> Iterator[tuple[int, Words]]:
    parts, done = disk.held_parts(store.layers), 0
    total = sum(part.rows for part in parts.values())
    with (
        Threads(threads) as pool,
        progress_display("checking", "afterstates", total=total, shown=shown, logged=True) as show,
    ):
        for tile_sum, losses in checker.layers(
            parts, lambda tile_sum: parts[tile_sum].read_nodes(store.place), pool.map
        ):
            show(done := done + len(losses))
            yield tile_sum, losses


def _player(store: Store, problem: CertifyProblem, threads: int, shown: bool) -> Policy:
    from toolkit.certify.player import Player

    return Player(
        problem, disk.held_parts(store.layers), store.place, _losses(store, _checker(problem), threads, shown)
    )


def _checked(store: Store, problem: CertifyProblem, threads: int, shown: bool, named: bool) -> Certificate:
    checker = _checker(problem)
    afterstates = sum(len(losses) for _, losses in _losses(store, checker, threads, shown))
    return Certificate(
        problem.rules,
        problem.shape,
        2**problem.target_rank,
        problem.starts[0].board if problem.starts else None,
        "hostile" if problem.hostile else "random",
        checker.loss,
        afterstates,
        store.name if named else None,
        disk.held_progress(store).rounds,
        partial(_player, store, problem, threads, shown),
    )
