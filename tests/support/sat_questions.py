"""Seeded reachability questions, and a naive answer that shares no code with toolkit.sat's searches."""

import warnings
from functools import cache
from random import Random

from toolkit.games import GAMES, Board, State, get_rules
from toolkit.games.dealers import CardDealer, uniform
from toolkit.sat import ask

SPAWN_KINDS = ("helpful", "none", "scripted", "hostile")
DISTINCT_GAMES = [game for game in GAMES if game != "fives"]  # which is Threes! rank for rank, so few cases do
SMALL_SHAPES = [(1, 3), (1, 5), (4, 1), (2, 2), (2, 3), (3, 2), (2, 4), (3, 3)]
VARIANTS = {
    "2048": [{}, {}, {"p4": 0}, {"p4": 1}, {"odds": {2: 0.5, 16: 0.5}}, {"opening": 1}],
    "fibonacci": [{}, {}, {"p4": 0}, {"odds": {1: 0.5, 5: 0.5}}],
    "threes": [{}, {}, {"deck": (1, 1, 1)}, {"deck": (2, 0, 1)}, {"bonus_hint": "later"}, {"bonus_odds": 1}],
    "fives": [{}, {"deck": (1, 1, 1)}, {"bonus_hint": "later"}],
    "threes-kylen314": [{"opening": 2, "deck": (1, 1, 0)}, {"opening": 3, "deck": (0, 0, 1)}, {"opening": 2}],
}


def random_board(rng, rules, shape):
    """Close ranks, so that tiles merge. In Threes!, some boards allow bonuses, and some are near the final tile."""
    has_cards = isinstance(rules.dealer, CardDealer)
    high = rng.choice([3, 3, 6, 9, 13] if has_cards and rules.name in GAMES else [2, 3, 4])
    ranks = [1, 2, 3, high, high + 1] + [0] * rng.randint(0, 4)
    cells = rules.on(*shape).cells
    while True:
        board = rules.empty_board(*shape).with_ranks(dict(zip(cells, rng.choices(ranks, k=len(cells)), strict=True)))
        if board.top_rank:
            return board


def random_cards(rng, rules, board):
    whole = [card for card, copies in zip(rules.cards, rules.dealer.deck, strict=True) for _ in range(copies)]
    deck = rng.sample(whole, rng.randint(1, min(len(whole), 3)))
    stock = rules.dealer.fresh(board.top_rank)._replace(deck=tuple(map(deck.count, rules.cards)))
    hint = rng.choice(rules.dealer.draws(stock, board.top_rank)).hint
    return {"deck": deck, "next": rng.choice([None, [rules.tiles.value(rank) for rank, _ in hint]])}


def random_script(rng, rules, shape, moves):
    cells = rules.on(*shape).cells
    return [
        [(*cell, rules.tiles.value(rng.randint(1, 4))) for cell in rng.sample(cells, rng.choice([0, 1, 1, 1, 2]))]
        for _ in range(rng.randint(1, moves))
    ]


def first_states(question):
    rules, board = question.rules, question.start
    if board is None:
        return sorted({state for _, state in rules.openings(*question.shape)}, key=repr)
    stock = rules.dealer.fresh(board.top_rank)
    if question.deck:
        stock = stock._replace(deck=tuple(map(question.deck.count, rules.cards)))
    states = [State(board, draw.stock, draw.hint) for draw in rules.dealer.draws(stock, board.top_rank)]
    if question.next:
        hint = uniform([rules.tiles.rank(value) for value in question.next])
        return [state._replace(hint=hint) for state in states if dict(hint).keys() <= dict(state.hint).keys()]
    return states


def following_states(question, state, after, played):
    rules = question.rules
    if question.script is None:
        return [following for _, following in rules.spawns(state, after)]
    planned = question.script.spawns[played] if played < len(question.script.spawns) else ()
    landed = {
        (row, col): rules.tiles.rank(tile) for row, col, tile in planned if (row, col) in rules.spawn_cells(after)
    }
    return [state._replace(board=after.board.with_ranks(landed))]


def meets(question, board):
    goal = question.goal
    cells_fit = all(board.ranks[row][col] == rank for (row, col), rank in goal.fixed_cells.items())
    return cells_fit and board.top_rank >= goal.rank and not (goal.over and question.rules.slides(board))


def naive_fewest_moves(question):
    """Up to the question's moves; None if they do not suffice."""
    dealer_lets = all if question.hostile else any

    @cache
    def wins(state, played, moves):
        return meets(question, state.board) or (
            played < moves
            and any(
                dealer_lets(wins(then, played + 1, moves) for then in following_states(question, state, after, played))
                for after in question.rules.slides(state.board).values()
            )
        )

    starts = first_states(question)
    return next((k for k in range(question.moves + 1) if dealer_lets(wins(state, 0, k) for state in starts)), None)


def random_goal(rng, question):
    """Taken from where some game ends, so that it is often in reach."""
    state = start = rng.choice(first_states(question))
    for played in range(question.moves):
        if slides := list(question.rules.slides(state.board).values()):
            state = rng.choice(following_states(question, state, rng.choice(slides), played))
    board, tiles = state.board, question.rules.tiles
    shown = rng.choice([0.15, 0.3] if question.hostile else [0.3, 0.6, 1, 1])
    pattern = "/".join(" ".join(tiles.label(r) if rng.random() < shown else "?" for r in line) for line in board.ranks)
    tile = tiles.value(max(board.top_rank, start.board.top_rank + rng.choice([1, 1, 2])))
    return rng.choice(
        [{"tile": tile}] * 3 + [{"goal": pattern + "/"}] * 3 + [{"over": True}, {"over": True, "tile": board.max_tile}]
    )


def random_question(rng, game, spawns):
    """`game` is a shipped game's name, or a function that draws rules and a shape."""
    if callable(game):
        rules, shape = game(rng)
    else:
        rules, shape = get_rules(game, **rng.choice(VARIANTS[game])), rng.choice(SMALL_SHAPES)
    cells = len(rules.on(*shape))
    if cells <= rules.dealer.opening_sizes(*shape)[-1]:
        return random_question(rng, game, spawns)
    board = f"new:{shape[0]}x{shape[1]}" if cells <= 6 and rng.random() < 0.3 else random_board(rng, rules, shape)
    moves = rng.randint(2, 6) if spawns in ("none", "scripted") or cells <= 5 else 3
    options = {"game": rules, "moves": moves, "spawns": spawns}
    if spawns == "scripted":
        options["spawns"] = random_script(rng, rules, shape, moves)
    elif spawns != "none" and isinstance(rules.dealer, CardDealer) and isinstance(board, Board) and rng.random() < 0.7:
        options |= random_cards(rng, rules, board)
    with warnings.catch_warnings(action="ignore"):
        return ask(board, **random_goal(rng, ask(board, over=True, **options)), **options)


def seeded_cases(game, spawns, count, seed=0):
    """Questions with their fewest moves, None for a no. Yes and no take turns, most of them on the very edge."""
    rng, cases = Random(f"{spawns} {seed}" if callable(game) else f"{game} {spawns} {seed}"), []
    while len(cases) < count:
        question = random_question(rng, game, spawns)
        fewest = naive_fewest_moves(question)
        if not fewest and rng.random() < (0.9 if fewest == 0 else 0.7):
            continue
        if len(cases) % 2 == 0 and fewest is not None:
            cases.append((question.within(min(fewest + rng.choice([0, 0, 2]), question.moves)), fewest))
        elif len(cases) % 2 == 1 and fewest != 0:
            cases.append((question.within(fewest - 1) if fewest else question, None))
    return cases
