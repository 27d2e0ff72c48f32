"""Putting the table together: which bounds to show, what each assumes, and which games reach it."""

from dataclasses import replace

from toolkit._results import alternatives, plural
from toolkit.bounds.results import Bound, Bounds, is_upper
from toolkit.errors import CheckFailed, InputError
from toolkit.games import Rules, get_rules
from toolkit.games.board import checked_shape
from toolkit.games.catalogue import Probability
from toolkit.theory import ClosedForm, rank_envelope
from toolkit.theory.counting import target_rank
from toolkit.theory.envelope import spawn_ranks
from toolkit.theory.exhaustive import SEARCHED_CELLS, search_extremes
from toolkit.theory.forms import (
    CELLS_WITHOUT_BONUS,
    CHECKERBOARD,
    MAX_BOUNDED_CELLS,
    WINNING_TILE,
    fewest_moves_form,
    forms_of,
)
from toolkit.witness import load_witness
from toolkit.witness.api import Entry, index

_TO_TILE = "fewest_moves_to_"
_STATUSES = {
    "attained": "attained: no game passes the bound, and a shipped game reaches it (see toolkit.witness).",
    "proved": "proved: no game passes the bound, but none is shown here to reach it.",
    "witnessed": "witnessed: a shipped game gets this far, so the truth lies between it and the line above.",
}


def bounds(
    rows: int,
    cols: int,
    game: str | None = None,
    *,
    p4: Probability | None = None,
    tile: int | None = None,
    explain: bool = False,
    verify: bool = False,
) -> Bounds:
    """The proved bounds of one game, or by default of 2048 and Threes!, on up to a million cells.

    `p4` matters only when it is 0 or 1. `tile` asks for the fewest moves to that tile of 2048.
    `verify` replays the witnesses, and finds each exact figure wherever a complete search takes only seconds.

    >>> table = bounds(4, 4)
    >>> table["2048", "max_score"].value, table["threes", "min_score"].value
    (3932100, 12)
    """
    rows, cols = checked_shape(rows, cols, MAX_BOUNDED_CELLS)
    games = [get_rules("2048", p4=p4), get_rules("threes")] if game is None else [get_rules(str(game), p4=p4)]
    if tile is not None and games[0].name != "2048":
        raise InputError("the fewest moves to a tile are bounded for 2048 only")
    found: list[Bound] = []
    notes: list[str] = []
    for rules in games:
        known = with_witnesses(_proved(rows, cols, rules, tile), shipped_games((rows, cols), rules))
        searched = verify and rows * cols <= SEARCHED_CELLS.get(rules.name, 0)
        found += _searched(rows, cols, rules, known) if searched else known
        notes += _notes(rules, {bound.name: bound.value for bound in known})
        if verify and not searched and not any(bound.witness for bound in known):
            notes.append(
                f"Nothing was verified for {rules.name}: {rows}x{cols} has no shipped witness, "
                "and is too large for a complete search here."
            )
    if verify and (names := dict.fromkeys(bound.witness for bound in found if bound.witness)):
        moves = sum(load_witness(name).verdict.moves for name in names)
        notes.append(f"The referee has replayed {plural(len(names), 'game')}, {plural(moves, 'move')} in all.")
    notes += [meaning for status, meaning in _STATUSES.items() if any(bound.status == status for bound in found)]
    return Bounds((rows, cols), tuple(found), tuple(notes), explain)


def _proved(rows: int, cols: int, rules: Rules, tile: int | None) -> list[Bound]:
    cells = rows * cols
    forms = list(forms_of(rows, cols, rules).items())
    if rules.name == "2048":
        forms[-2:-2] = _fewest_moves(cells, rules, tile)  # before the fewest moves to the largest tile
    if rules.scores_board and (rows, cols) == (4, 4):
        forms.append(("min_score_checkerboard", CHECKERBOARD))
    found = []
    for name, form in forms:
        kind = "upper" if is_upper(name) else "lower"
        found.append(Bound(rules.name, name, form.value(cells), kind, "proved", _assumes(rules, name, cells), form))
    return found


def _fewest_moves(cells: int, rules: Rules, tile: int | None) -> list[tuple[str, ClosedForm]]:
    """The line for the chosen tile or, if the board can make it, for 2048."""
    tiles, top = rules.tiles, rank_envelope(cells, rules)[0]
    rank = target_rank(WINNING_TILE if tile is None else tile, rules, least=tiles.value(spawn_ranks(rules)[0]))
    if rank <= top:
        return [(f"{_TO_TILE}{tiles.label(rank)}", fewest_moves_form(rank, rules))]
    if tile is not None:
        raise InputError(f"no game on {cells:,} cells makes {tiles.label(rank)}: max_tile is {tiles.label(top)}")
    return []


def _assumes(rules: Rules, name: str, cells: int) -> str:
    if not rules.scores_board:
        spawns = f"spawns {alternatives(map(rules.tiles.value, spawn_ranks(rules)))}"
        if name.startswith(_TO_TILE) or name == "max_moves":
            return f"{spawns}; two opening tiles"
        return f"{spawns}; " + ("the score at game over" if name == "min_score" else "no tile ends the game")
    if name == "min_score_checkerboard":
        return "at game over, no two of the 1s and 2s touch"
    if name == "min_score":
        return "the score at game over; 12-card decks"
    if cells <= CELLS_WITHOUT_BONUS:
        return "spawns 1, 2 or 3; no bonus before a 48"
    return "12288 ends the game" + ("; bonus <= largest / 8" if name == "max_score" else "")


def _notes(rules: Rules, values: dict[str, int]) -> list[str]:
    notes = []
    if "min_score_checkerboard" in values:
        notes.append(
            f"Threes!: {values['min_score_checkerboard']}, the lowest score that kylen314 published, is right if no "
            f"two of the 1s and 2s may touch at the end, but the real rules let a 1 rest beside a 1 and a 2 beside "
            f"a 2, which lowers it to {values['min_score']}."
        )
    if "max_tile" not in values:
        notes.append(f"{rules.name} has no final tile and its bonuses keep growing, so we know of no upper bounds.")
    return notes


def _searched(rows: int, cols: int, rules: Rules, known: list[Bound]) -> list[Bound]:
    figures, proved = search_extremes(rows, cols, rules), [bound for bound in known if bound.status != "witnessed"]
    for bound in proved:
        exact = figures[bound.name]
        if exact > bound.value if is_upper(bound.name) else exact < bound.value:
            raise CheckFailed(f"{bound.game} {bound.name}: the search found {exact}, past the bound {bound.value}")
    return [replace(bound, value=figures[bound.name], kind="exact", status="exhaustive") for bound in proved]


def shipped_games(shape: tuple[int, int], rules: Rules) -> dict[str, Entry]:
    """Those that are legal on this shape, perhaps transposed, under these rules. The odds of a spawn do not matter."""
    return {
        name: entry
        for name, entry in index().items()
        if (entry.task.rules.name, entry.task.shape) == (rules.name, tuple(sorted(shape)))
        and (rules.scores_board or spawn_ranks(entry.task.rules) == spawn_ranks(rules))
    }


def with_witnesses(proved: list[Bound], games: dict[str, Entry]) -> list[Bound]:
    """Mark the bounds that a game reaches. After any other, add a line for the game that was made to come near it."""
    top = next((bound.value for bound in proved if bound.name == "max_tile"), None)
    found = []
    for bound in proved:
        figure = f"fewest_moves_to_{top}" if games and bound.name == "fewest_moves_to_max_tile" else bound.name
        shown = {name: entry.figures[figure] for name, entry in games.items() if figure in entry.figures}
        for name, value in shown.items():
            if value > bound.value if is_upper(bound.name) else value < bound.value:
                raise CheckFailed(f"the witness {name} has {bound.name} {value:,}, past the bound {bound.value:,}")
        made_for_it = [name for name in shown if games[name].task.figure == figure]
        if reaching := [name for name in (*made_for_it, *shown) if shown[name] == bound.value]:
            found.append(replace(bound, kind="exact", status="attained", witness=reaching[0]))
            continue
        found.append(bound)
        if bound.status == "proved":
            kind = "lower" if is_upper(bound.name) else "upper"
            nearest = replace(bound, name=f"{bound.name}_witnessed", kind=kind, status="witnessed")
            found += [replace(nearest, value=shown[name], witness=name) for name in made_for_it]
    return found
