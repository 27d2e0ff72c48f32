"""The published figures, one entry each. They serve for comparison only: no result is read from here."""

from collections.abc import Callable
from typing import Any

from toolkit.papers import certified, endgames, kylen314, wikipedia
from toolkit.papers.claims import Claim, Difference
from toolkit.papers.computations import SUMS_OF_4X3, Computations
from toolkit.papers.results import Interval, Value
from toolkit.papers.wikipedia import PERFECT, SPAWNED_FOURS
from toolkit.plots.chain import LEAST_SHOWN
from toolkit.plots.common import Shape, shape_text
from toolkit.reach import Superset
from toolkit.theory import change_making_bounds, envelope_count

SOURCES = {
    "LM1": "J. Lees-Miller, The Mathematics of 2048: Minimum Moves to Win with Markov Chains (jdlm.info, 2017)",
    "LM2": "J. Lees-Miller, Counting States with Combinatorics (2017)",
    "LM3": "J. Lees-Miller, Counting States by Exhaustive Enumeration (2017); github.com/jdleesmiller/twenty48",
    "LM4": "J. Lees-Miller, Optimal Play with Markov Decision Processes (2018)",
    "Y": "S. Yamashita, github.com/shuymst/solving_2048_on_3x3_board and solving_2048_on_4x3_board (second-hand)",
    "KY": "T. Kaneko and S. Yamashita, Strongly Solving 2048 4x3, arXiv:2510.04580 (second-hand)",
    "SL": "A. Slizkov, github.com/elexunix/solve-2048; for 4x4, arXiv:2303.07266 (second-hand)",
    "D": "D. Dabish, Perfect 2048, github.com/DomTheDeveloper/2048-undo, 2026, unrefereed (partly second-hand)",
    "SH": "github.com/shoover/demos, docs/2048-perfect-play.md, 2026, unrefereed (second-hand)",
    "E": "D. Eppstein, Making Change in 2048, arXiv:1804.07396, and his blog (second-hand)",
    "MX": "macroxue, github.com/macroxue/2048-ai, analysis/README.md (fee3359)",
    "ET": "github.com/game-difficulty/2048EndgameTablebase (64f231b); it publishes no rate, so we ran its solver",
    "W": "Wikipedia, 2048 (spel), in Swedish",
    "K": "kylen314's blog post on Threes!, in Chinese (kylen314.com); github.com/Vespa314/Threes",
    "MSE": "answers at math.stackexchange.com/q/716469 (second-hand)",
}
LONG_NAMES = {"wikipedia": "W", "kylen314": "K"}
_SOLVERS = "Y, KY, D, SH"  # the figures of the small whole games are quoted from these together
_FIBONACCI = (1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144)
_SMOOTH = sorted(2**twos * 3**threes for twos in range(16) for threes in range(11))
_WHOLE_4X3 = "it needs the whole 4x3 game, over 20,000 times the size of 3x3"
_TO_64 = "it takes a core-hour and 41 GB of disk: python -m toolkit.states 4 4 --target 64 --store DIR"


def _counted(source: str, shape: Shape, name: str, published: str, target: int | None = None, **more: Any) -> Claim:
    game = shape_text(shape) + f" to {target}" * bool(target)
    noun = {"live": "live states", "dead": "dead boards", "raw_states": "states without symmetry"}.get(name, name)
    noun = "states, as the post counts" if "difference" in more else noun
    return Claim(source, f"{game}: {noun}", published, lambda run: getattr(run.count(shape, target), name), **more)


def _score(shape: Shape, published: str) -> Claim:
    quantity = f"{shape_text(shape)}: best expected score"
    return Claim(_SOLVERS, quantity, published, lambda run: float(run.solve(shape).expected_score or 0))


def _chance(source: str, shape: Shape, tile: int, published: str) -> Claim:
    quantity = f"{shape_text(shape)}: best chance of {tile}"
    return Claim(source, quantity, published, lambda run: float(run.solve(shape).win_probability[tile]))


def _guarantee(shape: Shape, published: str) -> Claim:
    def compute(run: Computations) -> Value:
        tile, exact = run.guarantee(shape)
        return tile if exact else Interval(tile)

    return Claim("SL", f"{shape_text(shape)}: guaranteed tile", published, compute)


def _sampled(source: str, shape: Shape, published: str, below: int | None = None, raw: bool = False) -> Claim:
    def compute(run: Computations) -> Value:
        found = run.estimate(shape, below)
        return Interval(found.raw_low, found.raw_high) if raw else Interval(found.low, found.high)

    game = shape_text(shape) + f" below {below}" * bool(below)
    return Claim(source, f"{game}: states{' without symmetry' * raw}, 95% interval", published, compute)


def _bounded(shape: Shape, name: str, published: str, target: int = 2048) -> Claim:
    noun = {"total": "counting bound", "tightened": "tightened bound", "last_sum": "last layer"}[name]
    quantity = f"{shape_text(shape)} to {target}: {noun}"
    return Claim("LM2", quantity, published, lambda run: getattr(run.bound(shape, target), name))


def _chained(quantity: str, published: str, compute: Callable[[Any], Value]) -> Claim:
    return Claim("LM1", f"chain to 2048: {quantity}", published, lambda run: compute(run.chain()))


def _first_layers(last: int, in_layer: str, in_all: str) -> list[Claim]:
    def sizes(run: Computations) -> list[int]:
        counts = run.count((4, 3), max_sum=last) if last > SUMS_OF_4X3[0] else run.layers_of_4x3()
        return [layer.states for layer in counts.layers if layer.sum <= last]

    long = last > SUMS_OF_4X3[0]
    return [
        Claim("Y", f"4x3: states with the tile sum {last}", in_layer, lambda run: sizes(run)[-1], long=long),
        Claim("Y", f"4x3: states up to the tile sum {last}", in_all, lambda run: sum(sizes(run)), long=long),
    ]


def _from_two_twos(run: Computations) -> float:
    """Any placing gives this value, to many more digits than were published."""
    return float(run.solve((3, 3), "2 2 ./. . ./. . .").expected_score or 0)


SENTINELS = Difference(
    'The post adds two states, "won" and "lost", to the live ones. Checked: ours + 2 is the published figure.',
    lambda run, ours: ours + 2,
)

CLAIMS = (
    _chained("mean moves", "938.8099", lambda chain: chain.mean),
    _chained("variance", "69.4767", lambda chain: chain.variance),
    _chained("fewest moves", "519", lambda chain: chain.fewest),
    _chained("most moves", "1,032", lambda chain: chain.most),
    _chained("states", "3,487", lambda chain: chain.states),
    _chained("winning bags", "26", lambda chain: len(chain.endings)),
    _chained("those with a chance of 0.001", "15", lambda chain: sum(p >= LEAST_SHOWN for p in chain.endings.values())),
    _chained("least winning tile sum", "2,066", lambda chain: min(map(sum, chain.endings))),
    _bounded((2, 2), "total", "8,073"),
    _bounded((2, 2), "tightened", "905"),
    _bounded((2, 2), "last_sum", "60"),
    _bounded((3, 3), "total", "1,970,527,185"),
    _bounded((3, 3), "tightened", "1,400,665,575"),
    _bounded((3, 3), "last_sum", "2,044"),
    _bounded((4, 4), "total", "44,096,709,674,720,289"),
    _bounded((4, 4), "tightened", "44,096,167,159,459,777"),
    _bounded((4, 4), "last_sum", "9,212"),
    _sampled("LM2", (4, 4), "at most 44,096,167,159,459,777", below=2048, raw=True),
    _counted("LM3", (2, 2), "live", "15", 8),
    _counted("LM3", (2, 2), "live", "35", 16),
    _counted("LM3", (2, 2), "live", "57", 32),
    _counted("LM3", (2, 2), "dead", "18", 32),
    _counted("LM3", (2, 2), "live", "59", 32, difference=SENTINELS),
    _counted("LM3", (3, 3), "live", "1,186", 8),
    _counted("LM3", (3, 3), "live", "594,046", 64),
    _counted("LM3", (3, 3), "live", "25,179,012", 1024),
    _counted("LM3", (3, 3), "live", "25,179,014", 1024, difference=SENTINELS),
    _counted("LM3", (4, 4), "live", "84,659", 8),
    _counted("LM3", (4, 4), "live", "23,482,821", 16),
    _counted("LM3", (4, 4), "live", "1,566,798,892", 32, long=True),
    Claim("LM3", "4x4 to 64: live states", "40,652,843,433", _TO_64),
    _chance("LM4, SH", (2, 2), 16, "0.962511"),
    _chance("LM4, SH", (2, 2), 32, "0.082887"),
    _chance("LM4, SH", (3, 3), 256, "0.995709643199"),
    _chance("LM4, SH", (3, 3), 512, "0.736774177023"),
    _chance("LM4, SH", (3, 3), 1024, "0.011337880083"),
    _counted(_SOLVERS, (2, 2), "states", "110"),
    _counted(_SOLVERS, (2, 2), "raw_states", "662"),
    _counted(_SOLVERS, (2, 2), "afterstates", "67"),
    _counted(_SOLVERS, (2, 2), "dead", "36"),
    _score((2, 2), "66.964149"),
    _counted(_SOLVERS, (2, 3), "states", "21,752"),
    _counted(_SOLVERS, (2, 3), "raw_states", "85,844"),
    _counted(_SOLVERS, (2, 3), "afterstates", "14,883"),
    _counted(_SOLVERS, (2, 3), "dead", "4,484"),
    _score((2, 3), "480.26"),
    _counted(_SOLVERS, (2, 4), "states", "4,980,767"),
    _counted(_SOLVERS, (2, 4), "raw_states", "19,920,382"),
    _counted(_SOLVERS, (2, 4), "afterstates", "3,406,686"),
    _score((2, 4), "2,641.87"),
    _counted(_SOLVERS, (3, 3), "states", "48,713,519"),
    _counted(_SOLVERS, (3, 3), "raw_states", "388,921,077"),
    _counted(_SOLVERS, (3, 3), "afterstates", "31,431,374"),
    _counted(_SOLVERS, (3, 3), "dead", "7,388,502"),
    _score((3, 3), "5,468.486797"),
    Claim(_SOLVERS, "3x3: best expected score from two 2s", "5,469.21", _from_two_twos),
    _counted(_SOLVERS, (2, 5), "states", "1,814,373,350", long=True),
    _counted(_SOLVERS, (2, 5), "raw_states", "7,257,192,913", long=True),
    *_first_layers(160, "10,985,521", "272,480,203"),
    *_first_layers(400, "48,597,278", "3,825,259,613"),
    Claim("KY", "4x3: states", "1,152,817,492,752", _WHOLE_4X3),
    _sampled("KY", (4, 3), "1,152,817,492,752"),
    Claim("KY", "4x3: afterstates", "739,648,886,170", _WHOLE_4X3),
    Claim("KY", "4x3: best expected score from two 2s", "50,724.26", _WHOLE_4X3),
    *(_guarantee((1, cols), "4") for cols in range(2, 7)),
    _guarantee((2, 2), "8"),
    _guarantee((2, 3), "16"),
    _guarantee((2, 4), "32"),
    _guarantee((2, 5), "32"),
    _guarantee((2, 6), "64"),
    _guarantee((3, 3), "32"),
    _guarantee((3, 4), "64"),
    _guarantee((4, 4), "at least 256"),
    certified.CLAIM,
    _counted("D", (4, 4), "states", "84,660", 8),
    _counted("D", (4, 4), "states", "23,483,970", 16),
    Claim("D", "4x4: boards in the rank envelope", "42,680,958,038,114,579,072", lambda _: envelope_count(4, 4).boards),
    Claim("D", "4x4: their symmetry classes", "5,335,119,967,984,859,212", lambda _: envelope_count(4, 4).classes),
    Claim("D", "4x4: those with a last spawn", "23,408,633,018,322,063,480", lambda _: Superset(4, 4).boards),
    Claim("D", "4x4: classes of those", "2,926,079,231,642,763,765", lambda _: Superset(4, 4).classes),
    Claim("D", "4x4: states", "at most 2,856,448,098,561,271,997", "it counts a finer superset than we do"),
    _sampled("D", (4, 4), "at most 2,856,448,098,561,271,997")._replace(long=True),
    Claim("D", "4x4: largest tile", "131,072", lambda run: run.attained(PERFECT).verdict.max_tile),
    Claim("D", "4x4: longest game", "at most 131,052", lambda run: run.attained(PERFECT).verdict.moves),
    Claim("D", "4x4: highest score", "at least 3,925,224", lambda run: run.attained(PERFECT).verdict.score),
    Claim("D", "2x2x2: highest score", "7,140", Computations.highest_score_of_the_cube),
    Claim("MSE", "4x4: highest score", "3,932,164", lambda run: run.attained(PERFECT).verdict.score, SPAWNED_FOURS),
    Claim("E", "change-making: Fibonacci tiles", "1; 4; 12; 33; 88", lambda _: change_making_bounds(_FIBONACCI, 5)),
    Claim(
        "E", "change-making: 3-smooth tiles", "1; 5; 23; 185; 1,721; 15,545", lambda _: change_making_bounds(_SMOOTH, 6)
    ),
    *endgames.CLAIMS,
    *wikipedia.CLAIMS,
    *kylen314.CLAIMS,
)
