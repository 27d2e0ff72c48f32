"""The figures, one entry each. Each is drawn from our own computation, and says how far that goes."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from toolkit import plots
from toolkit.bounds import bounds
from toolkit.errors import OutOfBudget, TooLarge
from toolkit.papers.certified import SLIZKOV, chance_text, recorded_runs
from toolkit.papers.computations import TILES_TRIED, Computations, Guarantee
from toolkit.papers.gallery import Sheet
from toolkit.plots.common import Shape, shape_text
from toolkit.plots.games import PERFECT_GAME
from toolkit.plots.sat import answers_by_moves
from toolkit.sat import ask
from toolkit.solve import solve

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_GUARANTEED = (*((1, cols) for cols in range(2, 7)), (2, 2), (2, 3), (2, 4), (3, 3), *TILES_TRIED)
_SAT_BOARDS, _SAT_TILE, _SAT_MOVES = ("3x3", "4x4", "5x5"), 32, 14


def _panels(size: tuple[float, float], stacked: bool, extent: str, *panels: Callable[..., Any]) -> Sheet:
    def draw(figure: "Figure") -> None:
        axes = figure.subplots(len(panels), sharex=True) if stacked else figure.subplots(1, len(panels))
        for plot, ax in zip(panels, axes, strict=True):
            plot(ax=ax)
            if stacked:
                ax.label_outer()

    return Sheet(size, draw, extent)


def _chain_layers(run: Computations) -> Sheet:
    extent = f"After Lees-Miller. Drawn up to the tile sum 16; to 2048 the chain has {run.chain().states:,} states."
    return Sheet.of(partial(plots.plot_chain_layers, 16), extent, (10.5, 2.9))


def _moves_to_win(run: Computations) -> Sheet:
    extent = "After Lees-Miller, who samples a million games. This is the whole distribution, less its invisible tails."
    return Sheet.of(partial(plots.plot_moves_to_win, run.chain()), extent)


def _winning_bags(run: Computations) -> Sheet:
    extent = "After Lees-Miller. The whole chain is solved; bags with a chance below 0.001 are left out."
    return Sheet.of(partial(plots.plot_winning_bags, run.chain()), extent)


def _layer_bounds(run: Computations) -> Sheet:
    extent = "After Lees-Miller. Every layer, without symmetry. The pale ones lie beyond two empty layers in a row."
    return Sheet.of(plots.plot_layer_bounds, extent)


def _total_bounds(run: Computations) -> Sheet:
    return Sheet.of(plots.plot_total_bounds, "After Lees-Miller. Every target from 8 to 2048, without symmetry.")


def _state_graph(run: Computations) -> Sheet:
    extent = 'After Lees-Miller. The whole game to 32; as in his picture, "won" and "lost" are left out.'
    return Sheet.of(partial(plots.plot_state_graph, (2, 2), target=32, live=True), extent, (15.9, 5.2))


def _states_by_sum(run: Computations) -> Sheet:
    extent = "After Lees-Miller. The whole game to 1024, by exhaustive enumeration."
    return Sheet.of(partial(plots.plot_states_by_sum, run.count((3, 3), 1024), live=True), extent)


def _decision_process(tile: int, size: tuple[float, float], run: Computations) -> Sheet:
    solution = solve(2, 2, objective=f"win:{tile}", progress=False)
    extent = (
        f"After Lees-Miller. Every state that this policy meets, up to symmetry; it makes {tile} with the chance "
        f"{solution.win_probability[tile]:.6f}. Where slides tie, the edges follow the first."
    )
    return Sheet.of(partial(plots.plot_decision_process, solution), extent, size)


def _layers_of_4x3(run: Computations) -> Sheet:
    counts = run.layers_of_4x3()
    last = bounds(4, 3, "2048")["max_sum"].value
    extent = (
        f"After Yamashita. Our count ends at the tile sum {counts.max_sum}{' (--full goes further)' * (not run.full)}. "
        f"The game goes on to {last:,}, and the published count covers all of it."
    )
    return Sheet.of(partial(plots.plot_layer_sizes, counts), extent)


def _guaranteed_tiles(run: Computations) -> Sheet:
    found: dict[Shape, Guarantee] = {}
    for shape in _GUARANTEED:
        with suppress(TooLarge, OutOfBudget):
            found[shape] = run.guarantee(shape)
    if not found:
        raise TooLarge("no board fits the memory")
    exact = {shape: tile for shape, (tile, is_exact) in found.items() if is_exact}
    at_least = {shape: tile for shape, (tile, is_exact) in found.items() if not is_exact}
    ends = ", ".join(f"{shape_text(shape)} at {tile}" for shape, tile in at_least.items())
    extent = (
        f"After Slizkov. Filled cells are exact. Our search ends for {ends or 'no board'}"
        f"{' (--full goes further)' * (not run.full)}. Blank boards were not solved."
    )
    return Sheet.of(partial(plots.plot_guaranteed_tiles, exact, at_least=at_least), extent, (5.2, 5))


def _certified_loss(_: Computations) -> Sheet:
    runs = [recorded_runs()[job][-1] for job in ("256", "2048")]
    found = " and ".join(f"{chance_text(run)} for {run['tile']}" for run in runs)
    extent = (
        f"Recorded runs of toolkit.certify on two cores, not recomputed here. The checked chances are at least {found}."
        " The points without a star are the search's own estimates, which can be too hopeful."
    )
    return Sheet.of(partial(plots.plot_certified_loss, runs, marks={"Slizkov, for 2048": 1 - float(SLIZKOV)}), extent)


def _bounds(run: Computations) -> Sheet:
    extent = "The bounds are proved for every size, and drawn up to 6x6. The games that reach most of them end at 4x4."
    return _panels((7.5, 7), True, extent, plots.plot_bounds, partial(plots.plot_bounds, game="threes"))


def _perfect_game(run: Computations) -> Sheet:
    game = run.attained(PERFECT_GAME)
    extent = f"The perfect game: all {game.verdict.moves:,} moves, replayed by the referee. No game scores more."
    return _panels((7.5, 5.2), True, extent, partial(plots.plot_free_cells, game), partial(plots.plot_score, game))


def _sat(run: Computations) -> Sheet:
    questions = [ask(f"new:{board}", tile=_SAT_TILE, moves=_SAT_MOVES) for board in _SAT_BOARDS]
    answers = [answer for question in questions for answer in answers_by_moves(question)]
    extent = (
        f"From any opening, with helpful spawns. Our runs end at {_SAT_MOVES} moves and at {_SAT_BOARDS[-1]}. "
        f"Each time is one run of {answers[0].solver}."
    )
    return _panels((7.5, 6), True, extent, partial(plots.plot_sat_size, answers), partial(plots.plot_sat_time, answers))


def _threes_endings(run: Computations) -> Sheet:
    games = [run.attained(f"threes-4x4-min-score{kind}") for kind in ("", "-checkerboard")]
    extent = (
        "Only the 3s score, 3 points each. Left: four 3s keep the 1s from the 2s, and no game ends on less. Right: it "
        "takes eight if no two of the 1s and 2s may touch at all. The referee has replayed both games."
    )
    return _panels((6.4, 3.8), False, extent, *(partial(plots.plot_ending, game) for game in games))


FIGURES: dict[str, Callable[[Computations], Sheet]] = {
    "chain-layers": _chain_layers,
    "chain-moves": _moves_to_win,
    "chain-bags": _winning_bags,
    "counting-layers": _layer_bounds,
    "counting-totals": _total_bounds,
    "2x2-state-graph": _state_graph,
    "3x3-states-by-sum": _states_by_sum,
    "2x2-decisions-16": partial(_decision_process, 16, (9.4, 6.4)),
    "2x2-decisions-32": partial(_decision_process, 32, (15.9, 6.6)),
    "4x3-layers": _layers_of_4x3,
    "guaranteed-tiles": _guaranteed_tiles,
    "certified-loss": _certified_loss,
    "bounds-by-size": _bounds,
    "perfect-game": _perfect_game,
    "sat-by-moves": _sat,
    "threes-endings": _threes_endings,
}
