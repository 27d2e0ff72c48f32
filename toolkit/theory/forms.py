"""The proved bounds of each game, as formulas in the number of cells `c`, each with its proof."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache
from itertools import combinations, pairwise
from math import comb
from typing import TYPE_CHECKING, Any

from toolkit._results import alternatives
from toolkit.errors import TooLarge, Unsupported
from toolkit.games import PowersOfTwo, Rules, ThreesTiles, get_rules
from toolkit.games.board import Cell, checked_shape, whole_number
from toolkit.games.catalogue import Probability
from toolkit.games.contract import PARTS, differences, overridden
from toolkit.games.dealers import CARDS, BatchDealer, DeckDealer, OddsDealer
from toolkit.games.shapes import takes_shape
from toolkit.games.tiles import fibonacci as fibonacci_number
from toolkit.games.topology import Rectangle, Topology
from toolkit.theory import ceilings
from toolkit.theory.coarse import FINAL_RANK
from toolkit.theory.envelope import SOLVE_IT, shipped_game, spawn_ranks

if TYPE_CHECKING:
    import sympy

MAX_BOUNDED_CELLS = 1_000_000  # the Threes! deck argument needs c < 3^13
MAX_SPAWN_RANK = 32
WINNING_TILE = 2048


@dataclass(frozen=True)
class ClosedForm:
    """A bound as a formula in the number of cells. `closed_forms` makes them.

    Attributes
    ----------
    function
        It takes an integer or a sympy symbol, so that values need no sympy, which is slow to load.
    argument
        The proof, in brief.

    Examples
    --------
    >>> from toolkit.theory import closed_forms
    >>> closed_forms("4x4")["max_tile"].value(9)
    1024
    """

    function: Callable[[Any], Any] = field(repr=False)
    argument: str

    def value(self, cells: int) -> int:
        """The bound for so many cells."""
        return int(self.function(whole_number(cells, "cells", 2)))

    @property
    def expression(self) -> "sympy.Expr":
        """The formula in the symbol `c`."""
        import sympy

        return sympy.sympify(self.function(sympy.Symbol("c", integer=True, positive=True)))

    def text(self, cells: int | None = None) -> str:
        """The formula as plain text. With `cells`, all is worked out except powers and Fibonacci numbers."""
        import sympy

        formula = self.expression
        if cells is not None:
            values = dict.fromkeys(formula.free_symbols, cells)
            kept = {power: f"{power.base}^{power.exp.subs(values)}" for power in formula.atoms(sympy.Pow)}
            kept |= {term: f"F({term.args[0].subs(values)})" for term in formula.atoms(sympy.fibonacci)}
            formula = formula.xreplace({term: sympy.Symbol(name) for term, name in kept.items()}).subs(values)
        return str(formula).replace("**", "^").replace("fibonacci", "F")

    def _repr_latex_(self) -> str:
        return str(self.expression._repr_latex_())

    def latex(self) -> str:
        """The formula in `c`, without dollar signs."""
        import sympy

        return str(sympy.latex(self.expression))


def larger(first: Any, second: Any) -> Any:
    if isinstance(first, int) and isinstance(second, int):
        return max(first, second)
    import sympy

    return sympy.Max(first, second)


def fibonacci(index: Any) -> Any:
    if isinstance(index, int):
        return fibonacci_number(index)
    import sympy

    return sympy.fibonacci(index)


@takes_shape
def closed_forms(
    rows: int, cols: int, game: str | Rules = "2048", p4: Probability | None = None
) -> dict[str, ClosedForm]:
    """The proved bounds of a game, as formulas in the number of cells `c`.

    The rules may have any topology, and `c` then counts the cells of all planes that are no walls. A bound whose proof
    does not hold there is left out, and rules that no proof covers are refused.

    Parameters
    ----------
    rows, cols
        The shape, or one argument such as `"3x4"`. Only for the games with a deck does it choose between formulas.
    game
        A game's name, or its `Rules`.
    p4
        The odds of the larger spawn. It matters only which tiles can spawn.

    Returns
    -------
    dict
        A `ClosedForm` by name. Names that start with `max_` are upper bounds, and the others lower bounds.

    Examples
    --------
    >>> from toolkit.theory import closed_forms
    >>> form = closed_forms(4, 4)["max_score"]
    >>> form.value(16), form.expression
    (3932100, 4*(2**c - 1)*(c - 1))
    """
    return forms_of(rows, cols, get_rules(game, p4=p4))


def forms_of(rows: int, cols: int, rules: Rules) -> dict[str, ClosedForm]:
    require_covered(rules)
    rows, cols = checked_shape(rows, cols, MAX_BOUNDED_CELLS, least=2 // rules.depth)
    opening = rules.opening_sizes(rows, cols)[-1]
    if rules.cards:
        return _forms_threes(rules.on(rows, cols), rules, opening)
    return _forms_2048(rules, opening) if rules.tiles == PowersOfTwo() else _forms_fibonacci(rules)


def require_covered(rules: Rules) -> None:
    """No proof uses the odds of a spawn or its place, and each says what it needs of the board. All else matters."""
    if methods := overridden(rules):
        raise Unsupported(f"no proof covers a subclass of Rules that overrides {alternatives(methods)}. {SOLVE_IT}")
    if (shipped := shipped_game(rules.tiles)) is None:
        raise Unsupported(f"no proof covers {rules.name}, whose tiles are not those of a shipped game. {SOLVE_IT}")
    free = {"spawns_in_lanes", "topology", "walls", "depth"}
    if type(rules.dealer) in ((DeckDealer, BatchDealer) if shipped.cards else (OddsDealer,)):
        free.add("dealer")
    if rules.final_rank is None:
        free.add("final_rank")
    if parts := [PARTS[part] for part in differences(rules, shipped) if part not in free]:
        unlike = f"they have the tiles of {shipped}, but not its {alternatives(parts)}"
        raise Unsupported(f"no proof covers these rules: {unlike}. {SOLVE_IT}")
    if not rules.cards and spawn_ranks(rules)[-1] > MAX_SPAWN_RANK:
        raise TooLarge(f"the bounds take spawns up to {rules.tiles.label(MAX_SPAWN_RANK)}")


# 2048 and Fibonacci 2048

_ENVELOPE = (
    "Take the first moment with k tiles of at least 2^q, a tile too large to spawn. One of them has just "
    "been merged, so before that slide there were k+1 tiles of at least 2^(q-1). Repeat down to the largest "
    "spawn, {spawn}: the tiles must still fit on c cells. So the k-th largest tile is at most {cap}. "
    "This is the rank envelope, and k = 1 gives the bound."
)
_SUM = "The k-th largest tile obeys the rank envelope (see max_tile). Add up the envelope for k = 1 to c."
_SCORE = (
    "A tile 2^k has earned (k-1)2^k, less 4 for each spawned 4 inside it. Call a sum tight if it is "
    "2^(c+2) - 4 - 2^j, for j = 2 to c+1. Two more than a tight sum has c one bits, so it fills the board "
    "with distinct tiles and ends the game. A game that goes further must step from the tight sum with a 4. "
    "The full envelope 4, 8, ..., 2^(c+1) lies past all c tight sums, so it scores at most its worth less 4c. "
    "Any other board matches the envelope in just its m largest tiles, m < c. It lies past m tight sums, and "
    "its next tile falls short of 2^q, q = c+1-m, which costs q 2^(q-1) >= 4(c-m). That is 4c again."
)
_MOVES = (
    "A game that stands on the sum S after spawning f 4s has dealt S/2 - f tiles, {opening} of them as its opening. "
    "Each tight sum passed costs a 4 (see max_score), and a step of 2 in S passes at most one. So the count "
    "is greatest at the largest sum, 2^(c+2) - 4, where f >= c."
)
_FEWEST = (
    "A tile 2^k is made of at least 2^k/{spawn} spawned tiles, and the opening deals {opening}. The last of them "
    "to arrive must then double at least k-{top} times, and a tile merges at most once in a move."
)
_FIBONACCI_ENVELOPE = (
    "A merged tile lies at most two places in the sequence above its smaller part. Take the first moment with "
    "k tiles of at least F(q), a tile too large to spawn: before that slide there were k+1 tiles of at least "
    "F(q-2). Repeat down to the largest spawn, {spawn}: the tiles must still fit on c cells. So the k-th "
    "largest tile is at most {cap}. This is the rank envelope, and k = 1 gives the bound."
)
_MIN_SCORE = ClosedForm(lambda c: 0, "Only merges score, and none scores less than nothing.")


def _forms_2048(rules: Rules, opening: int) -> dict[str, ClosedForm]:
    spawns, dealt = spawn_ranks(rules), count_text(opening)
    low, top = spawns[0], spawns[-1]
    if spawns == [1, 2]:
        score = ClosedForm(lambda c: 4 * ((c - 1) * (2**c - 1)), _SCORE)
        moves = ClosedForm(lambda c: 2 ** (c + 1) - 2 - opening - c, _MOVES.format(opening=dealt))
    else:
        earned = f"With only {2**low}s spawning, a tile 2^k has earned"
        if low < top:
            earned = f"No spawn is below {2**low}, so a tile 2^k has earned at most"
        score = ClosedForm(
            lambda c: (c + top - low - 2) * 2 ** (c + top) - (top - low - 2) * 2**top,
            f"{earned} (k-{low})2^k. Add this up over the rank envelope.",
        )
        moves = ClosedForm(
            lambda c: 2 ** (c + top - low) - 2 ** (top - low) - opening,
            f"Each tile dealt adds {'at least ' * (low < top)}{2**low} to the sum (see max_sum), "
            f"and the opening deals {dealt}.",
        )
    return {
        "max_tile": ClosedForm(lambda c: 2 ** (c + top - 1), _ENVELOPE.format(spawn=2**top, cap=f"2^(c+{top}-k)")),
        "max_score": score,
        "max_sum": ClosedForm(lambda c: 2 ** (c + top) - 2**top, _SUM),
        "max_moves": moves,
        "fewest_moves_to_max_tile": _fewest_moves(lambda c: c - 1, top, opening),
        "min_score": _MIN_SCORE,
    }


def count_text(count: int) -> str:
    return {1: "one", 2: "two"}.get(count, f"{count:,}")


def fewest_moves_form(exponent: int, rules: Rules) -> ClosedForm:
    """The lower bound on the moves to the tile 2^exponent, or a larger one. It does not depend on the board."""
    require_covered(rules)
    if rules.tiles != PowersOfTwo() or not isinstance(rules.dealer, OddsDealer):
        raise Unsupported("the fewest moves to a tile are bounded for 2048 only")
    top = spawn_ranks(rules)[-1]
    if exponent <= top:
        return ClosedForm(lambda c: 0, "A tile no larger than a spawn needs no move.")
    return _fewest_moves(lambda c: exponent - top, top, rules.dealer.opening)


def _fewest_moves(doublings: Callable[[Any], Any], top: int, opening: int) -> ClosedForm:
    def moves(c: Any) -> Any:
        spawned = 2 ** doublings(c) - opening
        return (spawned if opening <= 2 else larger(0, spawned)) + doublings(c)  # a large opening may hold them all

    return ClosedForm(moves, _FEWEST.format(spawn=2**top, top=top, opening=count_text(opening)))


def _forms_fibonacci(rules: Rules) -> dict[str, ClosedForm]:
    top = spawn_ranks(rules)[-1]
    envelope = _FIBONACCI_ENVELOPE.format(spawn=rules.tiles.value(top), cap=f"F(2c-2k+{top + 1})")
    return {
        "max_tile": ClosedForm(lambda c: fibonacci(2 * c + top - 1), envelope),
        "max_sum": ClosedForm(lambda c: fibonacci(2 * c + top) - fibonacci(top), _SUM),
        "min_score": _MIN_SCORE,
    }


# Threes!, where a *white* is a tile of 3 or more

CELLS_WITHOUT_BONUS = 4  # so few cells cannot make the 48 that a bonus needs
DECK = (4, 4, 4)
MAX_IMBALANCE = 4  # between the 1s and the 2s on the board: one deck's worth
SEARCH_BUDGET = 100_000  # cells visited for one count of whites; on large boards the deck argument wins anyway

_DECK = (
    "A finished board is full, unless it holds a 12288, which scores more than this. So at least c tiles were "
    "dealt{opening}. Each whole deck holds four 3s, and a part of one holds a 3 for each card past eight; a bonus "
    "in place of a card only adds more. No merge lowers the total face value of the whites, and a white scores "
    "at least its face value."
)
_SEPARATION = (
    "A merge removes as many 1s as 2s, so on the board their numbers differ by at most 4, as in a deck. On a "
    "finished board no 1 touches a 2, so each region between the whites holds only 1s or only 2s. Trying every "
    "placement of fewer than {whites} whites shows that their regions cannot be shared out so evenly. "
    "Each white scores at least 3. A game that ends on 12288 instead scores far more."
)
_RANK_FOR_RANK = (
    "This game merges, deals and scores as Threes! does, rank for rank. So argue with the tiles of Threes!: "
)
CHECKERBOARD = ClosedForm(
    lambda c: 3 * (c // 2),
    "Suppose that no two of the 1s and 2s may touch at the end. Cover the board with floor(c/2) dominoes: each "
    "must hold a white, which scores at least 3. The real rules ask less, because a 1 does not merge with a 1, "
    "nor a 2 with a 2.",
)


def _forms_threes(topology: Topology, rules: Rules, opening: int) -> dict[str, ClosedForm]:
    forms = {}
    if rules.final_rank is not None:  # without one, bonuses grow with the tiles, and no ceiling is known
        forms = _ceilings_without_bonus(rules) if stays_below_final(topology, rules) else _ceilings(topology, rules)
    if not why_no_min_score(topology, rules):
        forms["min_score"] = _min_score(topology, opening if isinstance(rules.dealer, BatchDealer) else 0)
    return {name: _rank_for_rank(form, rules) for name, form in forms.items()}


def _rank_for_rank(form: ClosedForm, rules: Rules) -> ClosedForm:
    return form if rules.tiles == ThreesTiles() else replace(form, argument=_RANK_FOR_RANK + form.argument)


def stays_below_final(topology: Topology, rules: Rules) -> bool:
    """Whether no bonus is ever dealt, on a board too small to make the final tile from cards."""
    has_no_bonus = isinstance(rules.dealer, DeckDealer) and not rules.dealer.bonus_odds
    return len(topology) <= (FINAL_RANK - CARDS[-1] if has_no_bonus else CELLS_WITHOUT_BONUS)


def _ceilings_without_bonus(rules: Rules) -> dict[str, ClosedForm]:
    return {
        "max_tile": ClosedForm(lambda c: rules.tiles.value(3) * 2 ** (c - 1), ceilings.TILE_WITHOUT_BONUS),
        "max_score": ClosedForm(lambda c: (3 ** (c + 1) - 3) * Fraction(1, 2), ceilings.SCORE_WITHOUT_BONUS),
    }


def _ceilings(topology: Topology, rules: Rules) -> dict[str, ClosedForm]:
    searched = ceilings.searched_ceilings(topology, rules).get("max_score")
    return {
        "max_tile": ClosedForm(lambda c: rules.tiles.value(FINAL_RANK), "The game ends when this tile is made."),
        "max_score": ClosedForm(lambda c: searched.value, searched.argument) if searched else envelope_form(topology),
    }


def envelope_form(topology: Topology) -> ClosedForm:
    """The ceiling on the score that holds on every board of five cells or more."""
    if isinstance(topology, Rectangle):  # it may be too large to list
        lanes = max(topology.shape) if min(topology.shape) > 1 else 1
    else:
        lanes = max(sum(len(lane) > 1 for lane in some) for some in topology.lanes.values())
    pairs = min(lanes, (len(topology) - 3) // 2)
    return ClosedForm(
        lambda c: (c - 3 + pairs) * 3**12 + (lanes - pairs + 1) * 3**11 + 3**10 + 2 * 3**9,
        ceilings.BY_ENVELOPE.format(lanes=lanes, pairs=pairs),
    )


def one_final_tile_form(topology: Topology, rules: Rules) -> ClosedForm | None:
    """The ceiling on the games that end with exactly one final tile, where a search has proved one."""
    searched = ceilings.searched_ceilings(topology, rules).get(ceilings.ONE_FINAL_TILE)
    if searched is None or stays_below_final(topology, rules):
        return None
    return _rank_for_rank(ClosedForm(lambda c: searched.value, searched.argument), rules)


def why_no_min_score(topology: Topology, rules: Rules) -> str | None:
    """What both arguments for the lowest score need, if it is missing."""
    if rules.dealer.fresh(0).deck != DECK:
        return "its proofs need a deck with four of each card"
    if not isinstance(topology, Rectangle) and len(_region_sizes(_neighbours(topology), ())) > 1:
        return "its proofs need games to end on a full board, but here tiles cannot slide between all cells both ways"
    return None


def _min_score(topology: Topology, undealt: int) -> ClosedForm:
    """The better of two arguments: the 3s that must be dealt, and the whites that must part 1s from 2s."""
    by_deck = ClosedForm(
        lambda c: 3 * (4 * ((c - undealt) // 12) + larger(0, (c - undealt) % 12 - 8)),
        _DECK.format(opening=f", all but the opening's {undealt} or fewer from decks" if undealt else ""),
    )
    whites = fewest_whites(topology)
    if 3 * whites > by_deck.value(len(topology)):
        return ClosedForm(lambda c: 3 * whites, _SEPARATION.format(whites=whites))
    return by_deck


@lru_cache(maxsize=64)
def fewest_whites(topology: Topology) -> int:
    """A lower bound on the whites of a finished board: the first count that a complete search cannot rule out."""
    cells = len(topology)
    whites = int(cells > MAX_IMBALANCE)  # with none, the board is one region
    while comb(cells, whites) * cells <= SEARCH_BUDGET:
        neighbours = _neighbours(topology)
        if any(_can_balance(_region_sizes(neighbours, placed)) for placed in combinations(neighbours, whites)):
            break
        whites += 1
    return whites


def _neighbours(topology: Topology) -> dict[Cell, set[Cell]]:
    """For each cell, those that a tile can slide to in one step, and back from."""
    steps = {step for some in topology.lanes.values() for lane in some for step in pairwise(lane)}
    neighbours: dict[Cell, set[Cell]] = {cell: set() for cell in topology.cells}
    for cell, other in steps:
        if (other, cell) in steps:
            neighbours[cell].add(other)
    return neighbours


def _region_sizes(neighbours: dict[Cell, set[Cell]], whites: tuple[Cell, ...]) -> list[int]:
    free, sizes = neighbours.keys() - whites, []
    while free:
        region = [free.pop()]
        for cell in region:
            reached = free & neighbours[cell]
            free -= reached
            region += reached
        sizes.append(len(region))
    return sizes


def _can_balance(region_sizes: list[int]) -> bool:
    """Whether the regions can hold about as many 1s as 2s, with only one kind in each."""
    differences = {0}
    for size in region_sizes:
        differences = {difference + sign * size for difference in differences for sign in (1, -1)}
    return min(map(abs, differences)) <= MAX_IMBALANCE
