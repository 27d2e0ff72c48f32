"""OpenSpiel's 2048: a playthrough, or the numbers of the actions as `history()` and `serialize()` give them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from toolkit._results import plural
from toolkit.errors import InputError
from toolkit.formats.replays.document import Document, Game, Place
from toolkit.formats.replays.steps import Steps
from toolkit.formats.text import place, quoted
from toolkit.games import Board, Record, get_rules
from toolkit.games.record import Statement

NAME = "openspiel"
_RULES, _SLIDES, _SLIDE_NAMES, _SPAWNS = get_rules(), "URDL", ("Up", "Right", "Down", "Left"), 32
_PLAYTHROUGH = re.compile(r"^[ \t]*action: *\d", re.MULTILINE)
_LABEL = re.compile(r"(?:state\.)?history(?:_?str(?:ing)?)?(?:\(\))? *[=:]|\[State\]", re.IGNORECASE)
_SERIALIZED = re.compile(r"\[Meta\]|Version: \d+|\[Game\]|2048\(.*\)")
_NUMBERS = re.compile(r"""[\d\s,;"'\[\]()]*""")
_TOKEN = re.compile(r"\d+|[\[\]()]")
_ROW = re.compile(r"#((?: +\d{1,6}){4})")
_NAME = re.compile(r'# Apply action "([^"]*)')
_RETURNS = re.compile(r"Returns\(\) = \[(\d{1,12})(?:\.0*)?\]")


@dataclass
class _Play:
    where: Place
    actions: list[tuple[int, Place]] = field(default_factory=list)
    names: dict[int, str] = field(default_factory=dict)  # by action, from 0: how the playthrough describes it
    stated: dict[int, list[tuple[Any, Any, str]]] = field(default_factory=dict)  # by the number of actions before
    scored: bool = True

    def add(self, digits: str, where: Place) -> None:
        if not (digits.isdecimal() and len(digits) < 9 and int(digits) < _SPAWNS):
            raise InputError(f"{where}: an action of OpenSpiel's 2048 is 0 to {_SPAWNS - 1}, not {quoted(digits)}")
        self.actions.append((int(digits), where))

    def state(self, what: str, value: Any, line: int) -> None:
        self.stated.setdefault(len(self.actions), []).append((what, value, f"line {line}"))


def is_labelled(text: str) -> bool:
    return bool(_PLAYTHROUGH.search(text) or re.search(rf"^[ \t]*(?:{_LABEL.pattern})", text, re.I | re.MULTILINE))


def recognises(text: str) -> bool:
    """Bare numbers may also be a board, which holds only tiles, or a table, which has rows without brackets."""
    if is_labelled(text):
        return True
    if re.search(r"(?m)^[^\W\d].*\d[ \t]+\d", text):  # no title, but a line of another format, such as `p cnf 2 1`
        return False
    text = re.sub(r"(?m)^(?:#|[^\W\d]).*", "", text).strip()
    if not _NUMBERS.fullmatch(text) or re.search(r"\d{3}", text) or len(re.findall(r"\d+", text[:99])) < 2:
        return False
    is_table = "[" not in text and "\n" in text and re.search(r"\d[ \t,;]+\d", text) and '"' not in text
    return not is_table and not set(re.findall(r"\d+", text)) <= {"0", "2", "4", "8", "16", "32", "64"}


def games(document: Document) -> Iterator[Game]:
    plays = _playthroughs(document) if _PLAYTHROUGH.search(document.text) else _histories(document)
    return (partial(_game, play) for play in plays)


def _histories(document: Document) -> Iterator[_Play]:
    """A game is a list in brackets, a line of numbers, or a run of lines with one number each."""
    play, depth, where = None, 0, Place(1, 1)
    for where, line in document.lines():
        if _SERIALIZED.fullmatch(line.strip()):
            continue
        first = label.end() if (label := _LABEL.match(line)) else 0
        if not _NUMBERS.fullmatch(line, first):
            if depth or label:
                raise InputError(f"{where}: a history holds only numbers, unlike {quoted(line)}")
            document.skip(where, line, "a history of OpenSpiel's 2048, such as [28, 26, 1, 14]")
            continue
        ends_game = not depth and not line.strip().isdecimal()
        for token in [None] * ends_game + [*_TOKEN.finditer(line, first)] + [None] * ends_game:
            if token and token[0].isdecimal():
                play = play or _Play(where)
                play.add(token[0], Place(where.line, where.column + token.start()))
            elif token or not depth:
                depth = max(depth + (1 if token[0] in "[(" else -1), 0) if token else 0
                yield from [play] if play else ()
                play = None
    if depth:
        raise InputError(f"line {where.line}: the list does not end, so the file is cut short")
    yield from [play] if play else ()


def _playthroughs(document: Document) -> Iterator[_Play]:
    play, rows = _Play(Place(1, 1)), list[list[int]]()
    for where, line in document.lines():
        key, _, rest = (line := line.rstrip()).partition(":")
        rows = [*rows, [*map(int, row[1].split())]] if (row := _ROW.fullmatch(line)) else []
        if len(rows) == 4:
            with place(f"line {where.line - 3}"):
                play.state("board", Board.from_values(rows).ranks, where.line - 3)
            rows = []
        elif key == "action":
            play.add(rest.strip(), where)
        elif key == "game":
            if rest.strip().partition("(")[0] != "2048":
                raise InputError(f"{where}: of OpenSpiel's games only 2048 is read, not {quoted(rest.strip())}")
            yield from [play] if play.actions else ()
            play = _Play(where)
        elif named := _NAME.match(line):
            play.names[len(play.actions)] = named[1]
        elif line.startswith("History() = "):
            listed = re.findall(r"\d+", line)
            if len(listed) != len(play.actions) or listed != [str(action) for action, _ in play.actions]:
                raise InputError(f"{where}: this history differs from the actions before it, so the file is damaged")
        elif returns := _RETURNS.fullmatch(line):
            if play.scored:
                play.state("score", int(returns[1]), where.line)
        elif line.endswith("RewardModel.TERMINAL"):
            play.scored = False
        elif not re.match(r"#|[A-Z][\w.]*(\(\d*\))?( =|:)|[^\x00-\x7f]", line):  # its other facts, and their tensors
            document.skip(where, line, "a line of a playthrough, such as `action: 28`")
    if len(play.actions) in play.names:
        raise InputError(f"line {where.line}: the last action has no number, so the file is cut short")
    yield play


def _game(play: _Play) -> Record:
    """The numbers 0 to 3 are both slides and spawns, and a slide that moves nothing has no spawn. So it is played."""
    steps, board, idle = Steps(NAME, play.where), _RULES.empty_board(4, 4), []
    for done, (action, where) in enumerate(play.actions, 1):
        is_last = done == len(play.actions)
        if steps.waiting or len(steps.start) < 2:
            (row, col), rank = divmod(action // 2, 4), 1 + action % 2
            name, move = f"{2 * rank} added to row {row + 1}, column {col + 1}", steps.slides
            steps.tile(row, col, 2 * rank, *where)
            board = board.with_ranks({(row, col): rank})
        elif action < len(_SLIDES):
            name, move, after = _SLIDE_NAMES[action], steps.slides + 1, _RULES.slide(board, _SLIDES[action])
            if after or _is_followed_by_spawn(play, done):
                steps.slide(_SLIDES[action], *where)
                board = after.board if after else board
            else:
                idle.append(where)
        else:
            raise InputError(f"{where}: a slide is due, which is 0 to 3, not {action}")
        if play.names.get(done - 1, name) != name:
            reason = f"the action {action} in line {where.line} is {name!r}, not {quoted(play.names[done - 1])}"
            steps.contradictions.setdefault(move, reason)
        if is_last or (done > 1 and not steps.waiting):
            steps.statements += [Statement(steps.slides, *stated) for stated in play.stated.get(done, ())]
    if idle:
        steps.notes.append(f"left out {plural(len(idle), 'slide')} that moved nothing, the first at {idle[0]}")
    if not play.scored:
        steps.notes.append("the returns of this early version of OpenSpiel are not the score, and are not checked")
    return steps.record(_RULES, (4, 4))


def _is_followed_by_spawn(play: _Play, done: int) -> bool:
    return done < len(play.actions) and (play.actions[done][0] >= len(_SLIDES) or "added" in play.names.get(done, ""))
