"""Episodes of the course Theory of Computer Games at NCTU, now NYCU: `PLAYER:ENVIRONMENT@TIME|ACTIONS|WINNER@TIME`."""

import re
from collections.abc import Iterator
from functools import partial

from toolkit.errors import InputError
from toolkit.formats.replays.document import Document, Game, Place
from toolkit.formats.replays.steps import Steps
from toolkit.formats.text import quoted
from toolkit.games import Record, Rules, get_rules
from toolkit.games.dealers import FIRST_BONUS
from toolkit.games.record import Statement

NAME = "nctu"
_HEADER = re.compile(r"(?!#\s)[^|@\n]{0,200}@\d{1,20}\|")
_ENDING = re.compile(r"\|[^|@]{0,200}@\d{1,20}\s*")
_REWARD_AND_TIME = r"(?:\[(-?\d{1,18})\])?(?:\(-?\d{1,20}\))?"
# A slide, or a cell and a rank; the later Threes! adds the rank that it hints at.
_ACTION = re.compile(rf"(?:#([URDL])|([0-9A-F])([0-9A-Z])()){_REWARD_AND_TIME}")
_HINTING_ACTION = re.compile(rf"(?:#([URDL])|([0-9A-F])([0-9A-Z])([0-9A-Z])){_REWARD_AND_TIME}")
_OPENING = re.compile(r"[^#|]*")
_BRACKETED = re.compile(r"[\[(]-?\d*[\])]")
_OPENING_DIGITS = {4: (False, _ACTION), 18: (True, _ACTION), 27: (True, _HINTING_ACTION)}  # whether it is Threes!
_SAMPLED_GAMES, _SAMPLED_CHARACTERS = 25, 2000


def recognises(text: str) -> bool:
    return bool(re.search(f"^{_HEADER.pattern}", text, re.MULTILINE))


def games(document: Document) -> Iterator[Game]:
    lines = list(document.game_lines(_HEADER, "an episode, PLAYER:ENVIRONMENT@TIME|ACTIONS|WINNER@TIME"))
    # A file does not say which bag its project had. One game with a wrong card must not change the rules for itself.
    fits = [fit for _, line in lines[:_SAMPLED_GAMES] if (fit := _fits_bag_of_three(line)) is not None]
    small_bag = {"deck": (1, 1, 1), "bonus_odds": 0} if 2 * sum(fits) >= len(fits) else {}
    original, threes = get_rules(), get_rules("threes", **small_bag, spawn_lanes="any")
    return (partial(_game, where, line, original, threes) for where, line in lines)


def _dialect(line: str) -> tuple[bool, re.Pattern[str]] | None:
    opening = _OPENING.match(line, line.index("|") + 1)
    return _OPENING_DIGITS.get(len(_BRACKETED.sub("", opening[0]))) if opening else None


def _fits_bag_of_three(line: str) -> bool | None:
    """None unless it is a game of Threes!."""
    if not (dialect := _dialect(line)) or not dialect[0]:
        return None
    cards = [action[3] for action in dialect[1].finditer(line.split("|")[1][:_SAMPLED_CHARACTERS]) if action[3]]
    # The opening counts as a whole, as it does for the referee.
    hands = [cards[:9], *(cards[first : first + 3] for first in range(9, len(cards) - 2, 3))]
    return all(3 * hand.count(card) == len(hand) for hand in hands for card in "123")


def _game(where: Place, line: str, original: Rules, threes: Rules) -> Record:
    offset, end, number = line.index("|") + 1, line.rindex("|"), where.line
    if end < offset or not _ENDING.fullmatch(line, end):
        at = Place(number, where.column + (len(line) if end < offset else end))
        raise InputError(f"{at}: an episode ends with |WINNER@TIME, so this one is cut short or damaged")
    if not (dialect := _dialect(line)):
        at = Place(number, where.column + offset)
        raise InputError(f"{at}: an episode opens with two placements in 2048 and nine in Threes!, unlike this one")
    (is_threes, pattern), steps = dialect, Steps(NAME, where)
    rules, hinted, score, scores = threes if is_threes else original, 0, 0, {}
    while offset < end:
        column = where.column + offset
        if not (action := pattern.match(line, offset, end)):
            found = quoted(line[offset : min(offset + 12, end)])
            raise InputError(f"{Place(number, column)}: expected a slide such as #L or a placement, but found {found}")
        direction, cell, digit, hint, reward = action.groups()
        offset, score = action.end(), score + int(reward or 0)
        if direction:
            steps.slide(direction, number, column)
            continue
        rank = int(digit, 36)
        steps.tile(*divmod(int(cell, 16), 4), rules.tiles.value(rank), number, column)
        if hinted and min(hinted, FIRST_BONUS) != min(rank, FIRST_BONUS):
            reason = f"the hint was {'a bonus' if hinted >= FIRST_BONUS else hinted}, not {rules.tiles.label(rank)}"
            steps.contradictions.setdefault(len(steps.moves), reason)
        hinted, scores[len(steps.moves)] = int(hint or "0", 36), score
    if any(scores.values()):
        # Before the hints came, students wrote Threes! themselves, and each with rewards of their own.
        binding = not is_threes or pattern is _HINTING_ACTION
        stated = scores.items() if binding else [scores.popitem()]
        steps.statements += [Statement(move, "score", total, "the sum of rewards", binding) for move, total in stated]
    return steps.record(rules, (4, 4))
