"""What visits every state of a tiny game by the plain rules: endings under a policy, polynomials, and the graph."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from toolkit._engine.moves import move_model
from toolkit.errors import InputError, Unsupported
from toolkit.games import Board, Rules, State
from toolkit.games.dealers import OddsDealer, uniform
from toolkit.games.rules import Position
from toolkit.solve.lookahead import Lookahead
from toolkit.solve.objectives import Number, built_points, has_made, is_regular
from toolkit.solve.policies import Policy, odds_of_slides
from toolkit.solve.results import analysis
from toolkit.solve.start import Given

if TYPE_CHECKING:
    import networkx

SMALL, LARGE = 1, 2  # the ranks that spawn
Ending = tuple[Board, int, Number]  # the final board, the score and the probability


class UnsteadyPolicy(InputError):
    """One answer for each state would pass for all that a random or learning policy does."""


def endings(
    rules: Rules, first: Iterable[tuple[Fraction, State]], policy: Policy, exact: bool, symmetric: bool, until: int = 0
) -> Iterator[Ending]:
    """A `symmetric` policy plays symmetric boards alike, so they are merged. Any other is asked twice.

    Games stop at the rank `until`.
    """
    number, model = Fraction if exact else float, move_model(rules)
    layers: dict[int, dict[State, dict[int, Number]]] = defaultdict(lambda: defaultdict(lambda: defaultdict(int)))

    def arrive(state: State, by_points: dict[int, Number], gained: int, odds: Fraction) -> None:
        into, share = layers[state.board.tile_sum][model.canonical_state(state) if symmetric else state], number(odds)
        for points, probability in by_points.items():
            into[points + gained] += probability * share

    for odds, state in first:
        arrive(state, {0: 1}, 0, odds)
    while layers:
        for state, by_points in layers.pop(min(layers)).items():
            board, slides = state.board, rules.slides(state.board)
            if not slides or has_made(board, until):
                yield from ((board, rules.score(board, points), chance) for points, chance in by_points.items())
                continue
            chosen = odds_of_slides(policy, state, list(slides))
            if not symmetric and odds_of_slides(policy, state, list(slides)) != chosen:
                raise UnsteadyPolicy(f"the policy gave two different answers on {board.inline()}")
            for direction, share in chosen.items():
                after = slides[direction]
                for odds, following in rules.spawns(state, after):
                    arrive(following, by_points, 0 if rules.scores_board else after.points, odds * share)


def win_polynomial(rules: Rules, shape: tuple[int, int], start: Given | None, policy: Policy, rank: int) -> Any:
    """Play at even odds. A game's score and tile sum tell how many of each spawn it had, which gives its weight."""
    import sympy

    dealer, tiles = rules.dealer, rules.tiles
    if type(dealer) is not OddsDealer or not dict(dealer.odds).keys() <= {SMALL, LARGE}:
        raise InputError(f"a polynomial needs a game whose spawns have the one parameter p4, and {rules} has others")
    if not is_regular(rules) or rules.scores_board or not built_points(tiles, LARGE):
        raise Unsupported(f"a polynomial needs a game whose score tells how many of each spawn it had, unlike {rules}")
    even = replace(rules, dealer=replace(dealer, odds=uniform([SMALL, LARGE])))
    first = even.states(Position(start.board, dealer.fresh(0))) if start else even.openings(*shape)
    given = start.board.tile_ranks() if start else []
    weights: dict[tuple[int, int], Fraction] = defaultdict(Fraction)

    def added(measure: Any, ranks: list[int]) -> int:
        return int(sum(map(measure, ranks)) - sum(map(measure, given)))

    played = endings(
        even, first, lambda state, legal: policy(state._replace(hint=dealer.odds), legal), True, False, rank
    )
    for board, score, probability in played:
        if board.top_rank >= rank:
            ranks = board.tile_ranks()
            large = (added(lambda held: built_points(tiles, held), ranks) - score) // built_points(tiles, LARGE)
            small = (added(tiles.value, ranks) - large * tiles.value(LARGE)) // tiles.value(SMALL)
            weights[large, small] += Fraction(probability) * 2 ** (large + small)
    p = sympy.Poly(sympy.Symbol("p"), domain="QQ")
    terms = (p**large * (1 - p) ** small * sympy.Rational(weight) for (large, small), weight in weights.items())
    return sum(terms, p * 0).as_expr()


def decision_process(look: Lookahead, first: Iterable[tuple[Fraction, State]], exact: bool) -> "networkx.DiGraph[Any]":
    import networkx

    rules, (aim,), waiting = look.rules, look.objectives, []
    graph: networkx.DiGraph[Any] = networkx.DiGraph(**rules.to_json(), objective=aim.name)

    def reached(state: State) -> Any:
        if (node := look.model.vertex(state)) not in graph:
            graph.add_node(node, sum=state.board.tile_sum, opening=Fraction(0), dead=rules.is_over(state.board))
            waiting.append(state)
        return node

    for odds, state in first:
        graph.nodes[reached(look.model.canonical_state(state))]["opening"] += odds
    while waiting:
        node = look.model.vertex(state := waiting.pop())
        found = analysis(look, Given(state.board, ((Fraction(1), state),)), exact)
        won = has_made(state.board, aim.wins_at)
        slides = {} if won else {way: slide._values[aim] for way, slide in found.slides.items()}
        graph.nodes[node].update(value=found._values[aim], slides=slides, best=() if won else found.best[aim.name])
        for following, by_slide in ({} if won else look.model.moves_from(state)).items():
            graph.add_edge(node, reached(following), slides=by_slide)
    return graph
