"""The pictures, one entry each."""

from collections.abc import Callable
from functools import partial

from reductions import nphard, pspace
from reductions.figures.examples import SATISFIABLE, TRUE, UNSATISFIABLE, VARIANTS, np_solution, pspace_solution
from reductions.ncl.drawing import draw_graph, graph_size
from reductions.nphard.gadgets import gadget_grid
from reductions.nphard.pictures import board_inches, graph_inches
from reductions.pspace.drawing import game_size
from reductions.pspace.gadgets import gadget_size
from toolkit.formats import Cnf
from toolkit.papers.gallery import Sheet

_OURS = "Our own construction."


def _np_gadget(name: str, variant: str) -> Sheet:
    game, spawns = VARIANTS[variant]
    rows, size = gadget_grid(name, spawns)
    return Sheet(
        size,
        lambda figure: nphard.draw_gadget(name, game, spawns=spawns, axes=figure.subplots(rows, 2)),
        f"{_OURS} Part of a board of {game}{' without spawns' * (spawns == 'none')}; the framed tiles can merge.",
    )


def _np_board(formula: str, variant: str) -> Sheet:
    solution = np_solution(formula, variant)
    route = f"with a win in {len(solution.slides)} moves" if solution.slides else f"on which {solution.reason}"
    draw = partial(nphard.draw_reduction, solution.reduction, solution.slides)
    return Sheet.of(draw, f"{_OURS} The whole board of {formula}, {route}.", board_inches(solution.reduction))


def _np_routes() -> Sheet:
    solution = np_solution(SATISFIABLE, "2048")
    draw = partial(nphard.draw_routes, solution.reduction, solution.slides)
    extent = f"{_OURS} The route graph of {SATISFIABLE}, with a winning route."
    return Sheet.of(draw, extent, graph_inches(solution.reduction))


def _pspace_gadget(name: str) -> Sheet:
    extent = "Our PSPACE reduction: the right picture is the left one played on by the plain rules."
    return Sheet(gadget_size(name), lambda figure: pspace.draw_gadget(name, figure.subplots(1, 2)), extent)


def _pspace_graph() -> Sheet:
    reduction = pspace_solution(TRUE).reduction
    extent = f'The constraint graph of "{TRUE}". The goal is to turn the marked edges, and no others.'
    return Sheet.of(partial(draw_graph, reduction.graph, marked=reduction.goal), extent, graph_size(reduction.graph))


def _pspace_board() -> Sheet:
    game = pspace.Game(Cnf(2, ((1, -2),)), [True, False])
    extent = f"{_OURS} The whole board for the one constraint (z1 or not z2). Tiles show their exponents."
    return Sheet.of(partial(pspace.draw_game, game), extent, game_size(game))


def _pspace_route() -> Sheet:
    solution = pspace_solution(TRUE)
    game, flips = solution.reduction.game, solution.flips or ()
    extent = f'{_OURS} The goal board of "{TRUE}", and the {len(flips)} rounds that lead there.'
    return Sheet.of(partial(pspace.draw_game, game, flips=flips), extent, game_size(game, with_route=True))


SHEETS: dict[str, Callable[[], Sheet]] = {
    "np-routes": _np_routes,
    **{f"np-{kind}-{name}": partial(_np_gadget, name, kind) for kind in VARIANTS for name in nphard.GADGETS},
    **{f"np-{kind}-board": partial(_np_board, SATISFIABLE, kind) for kind in VARIANTS},
    "np-2048-unsatisfiable": partial(_np_board, UNSATISFIABLE, "2048"),
    **{f"pspace-{name}": partial(_pspace_gadget, name) for name in pspace.GADGETS},
    "pspace-graph": _pspace_graph,
    "pspace-board": _pspace_board,
    "pspace-route": _pspace_route,
}
