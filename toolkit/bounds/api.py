"""Putting the table together: which bounds to show, what each assumes, and which games reach it."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

from toolkit._arguments import arg
from toolkit._results import alternatives, plural
from toolkit.bounds.results import Bound, Bounds, board_text, is_upper, without_repeats
from toolkit.bounds.shipped import Solved, shipped_games, solved_extremes
from toolkit.bounds.theorems import with_theorems
from toolkit.errors import CheckFailed, InputError, Unsupported
from toolkit.formats.text import Source, check_writable, write_text
from toolkit.games import FivesTiles, PowersOfTwo, Rules, ThreesTiles, get_rules
from toolkit.games.board import Cell, checked_shape
from toolkit.games.catalogue import Probability
from toolkit.games.dealers import BONUS_GAP, FIRST_BONUS
from toolkit.games.shapes import takes_shape
from toolkit.games.topology import Rectangle, Topology
from toolkit.theory import ClosedForm, rank_envelope
from toolkit.theory.ceilings import ONE_FINAL_TILE, Ceiling, searched_ceilings
from toolkit.theory.counting import target_rank
from toolkit.theory.envelope import spawn_ranks
from toolkit.theory.exhaustive import is_searchable, search_extremes
from toolkit.theory.forms import (
    CELLS_WITHOUT_BONUS,
    CHECKERBOARD,
    MAX_BOUNDED_CELLS,
    WINNING_TILE,
    count_text,
    fewest_moves_form,
    forms_of,
    one_final_tile_form,
    require_covered,
    stays_below_final,
    why_no_min_score,
)
from toolkit.witness import load_witness
from toolkit.witness.api import Entry

_TO_TILE = "fewest_moves_to_"
_OTHER_BOARD = (
    "The proofs see of this board only its number of cells and, in a game with a deck, its lanes. A bound may lie far "
    "from what a game reaches, and the shipped witnesses are games on plain rectangles, so none counts here. "
    "fewest_moves_to_max_tile is to the tile in the line max_tile. On a small board, toolkit.solve is exact."
)
_STATUSES = {
    "attained": "attained: no game passes the bound, and a shipped game reaches it (see toolkit.witness).",
    "proved": "proved: no game passes the bound, but none is shown here to reach it.",
    "witnessed": "witnessed: a shipped game gets this far, so the truth lies between it and the line above.",
}


@takes_shape
def bounds(
    rows: int,
    cols: int,
    game: str | Rules | None = None,
    *,
    p4: Probability | None = None,
    odds: Mapping[int, Probability] | None = None,
    walls: Collection[Cell] | None = None,
    depth: int | None = None,
    tile: int | None = None,
    explain: bool = False,
    verify: bool = False,
    prove: bool = False,
    closed_sets: Source | None = None,
    progress: bool = True,
) -> Bounds:
    """The proved bounds on the tiles, the score and the length of a game, on up to a million cells.

    A note names any bound whose proof does not hold on this board, and rules that no proof covers are refused.

    Parameters
    ----------
    rows, cols
        The shape, or one argument such as `"3x4"`.
    game
        A game's name, or its `Rules`. Default: both 2048 and Threes!.
    p4, odds, walls, depth
        As in `get_rules`. Of the odds, it matters only which tiles can spawn.
    tile
        Also give the fewest moves to this tile of 2048.
    explain
        Add each formula and its argument.
    verify
        Replay the witnesses, and find each exact figure wherever a complete search takes only seconds.
    prove
        Run again each search that a shipped figure rests on, such as the one for the ceiling of Threes!.
    closed_sets
        With `prove`, a folder for the evidence of each such ceiling.
    progress
        Whether those searches show their progress.

    Returns
    -------
    Bounds
        A table, in which each line says how well it is known.

    References
    ----------
    D. Eppstein, Making Change in 2048, arXiv:1804.07396.

    Examples
    --------
    >>> from toolkit.bounds import bounds
    >>> table = bounds(4, 4)
    >>> table["2048", "max_score"].value, table["threes", "min_score"].value
    (3932100, 12)
    >>> table["threes", "max_score"]
    <Bound threes max_score 7243344: exact, attained>
    >>> bounds(2, 2, "2048", depth=2)["max_score"]
    <Bound 2048 max_score 7140: upper, proved>
    """
    games = [get_rules("2048" if game is None else game, p4=p4, odds=odds, walls=walls, depth=depth)]
    require_covered(games[0])
    rows, cols = checked_shape(rows, cols, MAX_BOUNDED_CELLS, least=2 // games[0].depth)
    topology = games[0].on(rows, cols)
    if tile is not None and games[0].tiles != PowersOfTwo():
        raise InputError("the fewest moves to a tile are bounded for 2048 only")
    found: list[Bound] = []
    notes = [] if isinstance(topology, Rectangle) else [_OTHER_BOARD]
    if game is None:
        try:
            (threes := get_rules("threes", walls=walls, depth=depth)).opening_sizes(rows, cols)
            games.append(threes)
        except InputError as error:  # the walls leave no room for its opening
            notes.append(f"Threes! is left out: {error}.")
    if closed_sets is not None and not (prove and _ceilings(topology, games[-1])):
        raise InputError(
            f"{arg('closed_sets')} goes with {arg('prove', True)}, "
            "for Threes! or Fives on a plain board from 2x3 to 4x4"
        )
    proofs = []
    for rules in games:
        is_tiny = bool(rules.cards) and len(topology) <= CELLS_WITHOUT_BONUS
        lines, remarks = _lines(topology, rules, tile, verify or (prove and is_tiny))
        found, notes = found + [with_theorems(line, topology, rules) for line in lines], notes + remarks
        if prove:
            proofs += ["A complete search has confirmed the lines of " + rules.name + "."] * is_tiny
            proofs += _proofs(topology, rules, closed_sets, progress)
    if prove and not proofs:
        raise Unsupported(
            f"no bound here rests on a search, so {arg('prove', True)} has nothing to run; "
            f"{arg('explain', True)} gives the "
            "arguments. The ceilings of "
            "Threes! and Fives are searched on plain boards of up to 4x4, under their own spawn place"
        )
    notes += proofs
    if verify and (names := dict.fromkeys(bound.witness for bound in found if bound.witness)):
        moves = sum(load_witness(name).verdict.moves for name in names)
        notes.append(f"The referee has replayed {plural(len(names), 'game')}, {plural(moves, 'move')} in all.")
    statuses = {bound.status for bound in without_repeats(found)}
    notes += [meaning for status, meaning in _STATUSES.items() if status in statuses]
    return Bounds(
        (rows, cols), tuple(found), tuple(notes), explain, None if isinstance(topology, Rectangle) else topology
    )


def _lines(topology: Topology, rules: Rules, tile: int | None, verify: bool) -> tuple[list[Bound], list[str]]:
    """One game's part of the table, and its notes."""
    known = with_witnesses(_proved(topology, rules, tile), shipped_games(topology.size, rules))
    notes = _notes(topology, rules, {bound.name: bound.value for bound in known})
    if verify and is_searchable(*topology.size, rules):
        exact = _searched(topology, rules, known)
        unmade = {bound.name for bound in known if bound.name.startswith(_TO_TILE)} - {bound.name for bound in exact}
        return exact, notes + [f"{name} is left out: the search shows that no game makes that tile." for name in unmade]
    if solved := solved_extremes(topology.size, rules):
        known = _with_solved(known, solved)
        notes.append(f"{rules.name}: the exhaustive lines come from `{'` and `'.join(solved.commands)}`.")
    if verify and not any(bound.witness for bound in known):
        notes.append(
            f"Nothing was verified for {rules.name}: {board_text(topology)} has no shipped witness, "
            "and is too large for a complete search here."
        )
    return known, notes


def _with_solved(known: list[Bound], solved: Solved) -> list[Bound]:
    found = []
    for bound in known:
        if (value := solved.figures.get(bound.name)) is not None:
            _check_within(bound, value, bound.value)
            bound = replace(bound, value=value, kind="exact", status="exhaustive")
        found.append(bound)
    return found


def _check_within(bound: Bound, value: int, proved: int) -> None:
    if value > proved if is_upper(bound.name) else value < proved:
        raise CheckFailed(f"{bound.game} {bound.name}: the search found {value}, past the bound {proved}")


def _ceilings(topology: Topology, rules: Rules) -> list[Ceiling]:
    """The searched ones that the table shows."""
    return [] if stays_below_final(topology, rules) else [*searched_ceilings(topology, rules).values()]


def _proofs(topology: Topology, rules: Rules, folder: Source | None, progress: bool) -> list[str]:
    """Runs the searches that one game's shipped figures rest on, and gives a note for each."""
    ceilings, solved, notes = _ceilings(topology, rules), solved_extremes(topology.size, rules), []
    if not (ceilings or solved):
        return []
    paths = {} if folder is None else {ceiling: Path(folder) / f"{ceiling.name}.txt" for ceiling in ceilings}
    for path in paths.values():
        check_writable(path)
    from toolkit.bounds.proof import proved_again, solve_extremes  # they load numba

    for ceiling in ceilings:
        closed = proved_again(topology.size, ceiling, progress)
        notes.append(
            f"Proved again: {rules.name} {ceiling.name} <= {closed.ceiling:,}. Backward from every ending above that, "
            f"the search closes on {len(closed.boards):,} boards, none of which is an opening."
        )
        if paths:
            write_text(paths[ceiling], closed.text())
            notes[-1] += f" They are in {paths[ceiling]}."
    if solved:
        if (figures := solve_extremes(topology.size, rules, progress)) != solved.figures:
            raise CheckFailed(f"{rules.name}: solving gives {figures}, not the shipped {solved.figures}")
        notes.append(f"Solved again: {rules.name} has the same {', '.join(figures)}.")
    return notes


def _proved(topology: Topology, rules: Rules, tile: int | None) -> list[Bound]:
    cells, by_name = len(topology), forms_of(*topology.size, rules)
    forms = list(by_name.items())
    if rules.tiles == PowersOfTwo():
        forms[-2:-2] = _fewest_moves(cells, rules, tile)  # before the fewest moves to the largest tile
    if single := one_final_tile_form(topology, rules):
        forms.insert(2, (ONE_FINAL_TILE, single))  # after max_score
    if rules.tiles == ThreesTiles() and topology == Rectangle(4, 4) and "min_score" in by_name:
        forms.append(("min_score_checkerboard", CHECKERBOARD))
    found = []
    for name, form in forms:
        kind = "upper" if is_upper(name) else "lower"
        found.append(Bound(rules.name, name, form.value(cells), kind, "proved", _assumes(topology, rules, name), form))
    return found


def _fewest_moves(cells: int, rules: Rules, tile: int | None) -> list[tuple[str, ClosedForm]]:
    """The line for the chosen tile or, if the board can make it, for 2048."""
    tiles, top = rules.tiles, rank_envelope(cells, rules)[0]
    least = tiles.value(spawn_ranks(rules)[0])
    rank = tiles.rank(WINNING_TILE) if tile is None else target_rank(tile, rules, least)
    if rank <= top:
        return [(f"{_TO_TILE}{tiles.label(rank)}", fewest_moves_form(rank, rules))]
    if tile is not None:
        raise InputError(f"no game on {cells:,} cells makes {tiles.label(rank)}: max_tile is {tiles.label(top)}")
    return []


def _assumes(topology: Topology, rules: Rules, name: str) -> str:
    label = rules.tiles.label
    if not rules.cards:
        spawns = f"spawns {alternatives(map(label, spawn_ranks(rules)))}"
        if name.startswith(_TO_TILE) or name == "max_moves":
            opening = rules.opening_sizes(*topology.size)[0]
            return f"{spawns}; {count_text(opening)} opening tile{'s' * (opening > 1)}"
        return f"{spawns}; " + ("the score at game over" if name == "min_score" else "no tile ends the game")
    if name == "min_score_checkerboard":
        return "at game over, no two of the 1s and 2s touch"
    if name == "min_score":
        return "the score at game over; 12-card decks"
    if len(topology) <= CELLS_WITHOUT_BONUS:
        return f"spawns {alternatives(rules.cards)}; no bonus before a {label(FIRST_BONUS + BONUS_GAP)}"
    if stays_below_final(topology, rules):
        return f"spawns {alternatives(rules.cards)}; no bonus"
    final = label(rules.final_rank or 0)
    if name == ONE_FINAL_TILE:
        return f"the same, and a single {final} is made"
    return f"{final} ends the game" + ("; bonus <= largest / 8" if name == "max_score" else "")


def _notes(topology: Topology, rules: Rules, values: dict[str, int]) -> list[str]:
    notes = []
    if "min_score_checkerboard" in values:
        notes.append(
            f"Threes!: {values['min_score_checkerboard']}, the lowest score that kylen314 published, is right if no "
            f"two of the 1s and 2s may touch at the end, but the real rules let a 1 rest beside a 1 and a 2 beside "
            f"a 2, which lowers it to {values['min_score']}."
        )
    elif rules.tiles == ThreesTiles() and topology.size == (4, 4):
        notes.append(
            f"{rules.name}: min_score_checkerboard is left out: it is for the usual deck on the plain 4x4 board."
        )
    if "max_tile" not in values:
        notes.append(f"{rules.name} has no final tile and its bonuses keep growing, so we know of no upper bounds.")
    if "min_score" not in values:
        notes.append(f"{rules.name}: min_score is left out: {why_no_min_score(topology, rules)}.")
    if rules.tiles == FivesTiles():
        notes.append(
            f"{rules.name}: its odds, scoring and ending are assumed to be those of Threes!, rank for rank, and so a "
            "shipped game of Threes! counts as a witness."
        )
    if values.get(ONE_FINAL_TILE, values.get("max_score")) != values.get("max_score"):
        notes.append(
            f"{rules.name}: max_score needs a last slide that makes several {values['max_tile']}s at once. The rules "
            f"allow it, but we know of nobody who has seen the app do it; hence {ONE_FINAL_TILE}."
        )
    return notes


def _searched(topology: Topology, rules: Rules, known: list[Bound]) -> list[Bound]:
    figures, exact = search_extremes(*topology.size, rules), []
    top_bound = next((bound.value for bound in known if bound.name == "max_tile"), None)
    for bound in known:
        if bound.name not in figures:  # a witnessed line, or a tile that no game makes
            continue
        form, value = bound.form, figures[bound.name]
        if bound.name == "fewest_moves_to_max_tile" and figures["max_tile"] != top_bound:
            form = fewest_moves_form(rules.tiles.rank(figures["max_tile"]), rules)
        _check_within(bound, value, form.value(len(topology)))
        exact.append(replace(bound, value=value, kind="exact", status="exhaustive", form=form))
    return exact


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
        reaching = [name for name in (*made_for_it, *shown) if shown[name] == bound.value]
        found.append(replace(bound, kind="exact", status="attained", witness=reaching[0]) if reaching else bound)
        # Programs read max_score_witnessed, so a ceiling from a search has that line even where it is attained.
        if not reaching or (bound.name == "max_score" and any(other.name == ONE_FINAL_TILE for other in proved)):
            kind = "lower" if is_upper(bound.name) else "upper"
            nearest = replace(bound, name=f"{bound.name}_witnessed", kind=kind, status="witnessed")
            found += [replace(nearest, value=shown[name], witness=name) for name in made_for_it]
    return found
