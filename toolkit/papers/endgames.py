"""The success rates of two programs' endgame tables on 4x4."""

from toolkit.endgame import endgame
from toolkit.endgame.problem import EndgameProblem
from toolkit.endgame.restriction import Restriction
from toolkit.endgame.solver import Solver
from toolkit.formats import parse_board
from toolkit.games.board import Cell
from toolkit.papers.claims import Claim
from toolkit.papers.computations import RULES, Computations

LARGE = 32768
L3_BOARD = ". 2 . ./. . . ./2 # # #/4 # # #"  # its slide to the left gives the program's first afterstate


def _with_large_tiles(board: str) -> str:
    return board.replace("#", str(LARGE))


def _macroxue(name: str, board: str, first: Cell, seconds: tuple[Cell, ...], rates: dict[int, str]) -> list[Claim]:
    """His goal is half the tile on the `first` cell, and another half on one of the `seconds`."""

    def rate(run: Computations, tile: int) -> float:
        start, rank = parse_board(_with_large_tiles(board)), RULES.tiles.rank
        halves = tuple(frozenset({first, second}) for second in seconds)
        problem = EndgameProblem.of(Restriction(RULES, start.size, rank(tile), rank(LARGE), halves=halves), start)
        solver = Solver(force=False, **run.machine)
        return run.once(f"solving {name} to {tile}", lambda: solver.first_answer(problem)).chance

    return [
        Claim("MX", f"{name} to {tile}: success rate", published, lambda run, tile=tile: rate(run, tile))  # type: ignore[misc]
        for tile, published in rates.items()
    ]


def _l3(tile: int, published: str) -> Claim:
    def chance(run: Computations) -> float:
        board = _with_large_tiles(L3_BOARD)
        found = run.once(f"solving L3 to {tile}", lambda: endgame(board, tile, formation="L3", **run.machine))
        return found.slides["L"] or 0.0

    return Claim("ET", f"L3 to {tile}, on any cell: success rate", published, chance)


CLAIMS = (
    *_macroxue(
        "snake8",
        "# # # #/# # # #/2 2 2 4/. . 2 2",
        (2, 3),
        ((2, 2), (3, 3)),
        {64: "0.976849", 128: "0.782384", 256: "0.124619"},
    ),
    *_macroxue(
        "pdf8",
        "# # # ./# # # ./# # 4 2/2 2 2 2",
        (2, 2),
        ((2, 3), (3, 2)),
        {64: "0.990791", 128: "0.811834", 256: "0.172561"},
    ),
    # A fifteenth digit depends on the order in which floats are added.
    _l3(64, "0.99999964030299"),
    _l3(128, "0.99992335106305"),
)
