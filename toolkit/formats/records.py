"""The toolkit's own format for records. Reading checks only the form; the referee judges the game."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby, repeat
from typing import Any

from toolkit._results import alternatives
from toolkit.errors import InputError, TooLarge
from toolkit.formats.numbers import read_number
from toolkit.formats.text import place, plain_text, quoted
from toolkit.games import DIRECTIONS, GAMES, Move, Placement, PowersOfTwo, Record, Rules, get_rules
from toolkit.games.record import MAX_REPEATED_MOVES, MAX_RUN_SPAWNS, SPAWN_MODELS, Repeats, Run, Runs
from toolkit.games.shapes import as_shape

# 2 adds runs of cells; 3 other games and their rules; 4 repeat counts. A record gets the lowest that holds it.
FORMAT_VERSION = 4
_FORMAT_1_GAMES = ("2048", "threes", "threes-kylen314", "fibonacci")
_FORMAT_3_RULES = {"walls", "depth", "spawn_lanes", "final_tile"}

# The version is a comment, so that verifiers which know only `start` and moves still read our records.
_VERSION = re.compile(r"""["']?#\s*record format (\d{1,9})\b""", re.IGNORECASE)
_SEPARATORS = re.compile(r"""[\s,;"]+""")
_RUN = re.compile(r"(\d{1,8})\.\.(\d{1,8})(?:/(\d{1,8}))?")
# The fence of a pasted block, with its language; a spreadsheet's note of its delimiter.
_WRAPPING = re.compile(r"""^\s*(?:`{3,}\s*(?![lrudfb]\s*$)[\w+-]+|"?sep=.?"?)[\s,;]*$|`{3,}""", re.IGNORECASE)
_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|NAME\?|(?:REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC)!|#{2,}(?=[,;\t][\d,;\t]))")
_HEADERS = ("game", "size", "rule", "spawns", "deck", "next")
_SLIDE_WORDS = {"left": "L", "right": "R", "up": "U", "down": "D", "front": "F", "back": "B"}
_ONE_VALUE = ("p4", "bonus_odds", "bonus_hint", "opening", "depth", "spawn_lanes", "final_tile")


def parse_own_format(text: str | bytes, first_line: int = 1) -> Record:
    """Read one record, whose text begins at that line of its file.

    >>> parse_own_format("size 1 2\\nstart 0 0 2\\nstart 0 1 2\\nL 0 1 4").moves
    (Move(direction='L', spawns=(Placement(row=0, col=1, value=4),)),)
    """
    headers: dict[str, tuple[int, list[str]]] = {}
    start: list[Placement] = []
    moves: list[Move] = []
    lines: list[int] = []
    counts: dict[int, int] = {}  # by line, for the moves that repeat
    known: dict[str, Move] = {}  # long games repeat a few hundred lines
    header: dict[str, Any] = {}
    slides: dict[str, str] = {}
    for number, line in enumerate(plain_text(text).split("\n"), first_line):
        if line in known:
            moves.append(known[line])
            lines.append(number)
            continue
        with place(f"line {number}"):
            keyword, *fields = split_fields(_WRAPPING.sub(" ", line)) or [""]
            if error := _SPREADSHEET_ERROR.match(line, max(line.find("#"), 0)):
                raise InputError(f"{quoted(error[0])} is a spreadsheet's error, where a value belongs")
        if not keyword:
            continue
        if not header and keyword not in ("start", *_HEADERS):  # the first move, whose directions depend on the game
            header = _read_headers(headers)
            slides = _slide_words(header["rules"].on(*header["shape"]).directions)
        with place(f"line {number}"):
            if keyword in slides:
                moves.append(known.setdefault(line, Move(slides[keyword], _read_spawns(fields))))
                lines.append(number)
            elif keyword == "repeat":
                move, counts[number] = _read_repeat(fields, slides)
                moves.append(move)
                lines.append(number)
            elif keyword in ("start", *_HEADERS) and moves:
                raise InputError(f"a {keyword} line must come before the first move")
            elif keyword == "start":
                if any(map(_RUN.fullmatch, fields)):
                    raise InputError("only a move takes runs; list each tile of the start")
                tiles = read_placements(fields or ["?"])
                start += tiles
                lines += [number] * len(tiles)
            elif keyword in _HEADERS:
                name = f"rule {fields.pop(0)}" if keyword == "rule" and fields else keyword
                if name in headers:
                    raise InputError(f"line {headers[name][0]} has given {quoted(name)} already")
                headers[name] = number, fields
            else:
                raise InputError(_unknown_keyword(keyword, [*dict.fromkeys(slides.values())]))
    if not start:
        raise InputError("no start line: a record needs its first tiles, each as `start ROW COLUMN VALUE`")
    header_lines = {name: number for name, (number, _) in headers.items()}
    header = header or _read_headers(headers)
    record = Record(start=tuple(start), moves=tuple(moves), lines=tuple(lines), header_lines=header_lines, **header)
    if counts:
        times = [counts.get(number, 1) for number in lines]
        repeated = Repeats(zip(moves, times[len(start) :], strict=True))
        record = replace(record, moves=repeated.as_tuple(), lines=Repeats(zip(lines, times, strict=True)).as_tuple())
    _check_sizes(record)
    return record


def _read_repeat(fields: list[str], slides: dict[str, str]) -> tuple[Move, int]:
    direction = slides.get(fields[1].lower().removesuffix(":")) if fields[1:] else None
    if not direction or (count := _integer(fields[0])) < 1:
        raise InputError("repeat takes a count from 1, without commas, and then a move, such as `repeat 500 L 3 3 2`")
    if count > MAX_REPEATED_MOVES:
        raise TooLarge(f"{count:,} moves pass the limit of {MAX_REPEATED_MOVES:,}")
    return Move(direction, _read_spawns(fields[2:])), count


def _counted(record: Record) -> Iterable[tuple[Move, int]]:
    """The move of each line, and its count."""
    return record.moves.stretches if isinstance(record.moves, Repeats) else zip(record.moves, repeat(1))


def _check_sizes(record: Record) -> None:
    def where(index: int) -> str:
        return f"line {record.lines[len(record.start) + index]}" if record.lines else f"move {index + 1:,}"

    if len(record.moves) > MAX_REPEATED_MOVES:
        raise TooLarge(f"{where(MAX_REPEATED_MOVES)}: the moves up to here pass the limit of {MAX_REPEATED_MOVES:,}")
    index = spawns = 0
    for move, count in _counted(record):
        if isinstance(move.spawns, Runs):
            if record.rules.tiles != PowersOfTwo():  # other huge tiles are too slow to work out in bulk
                raise InputError(f"{where(index)}: only 2048 takes runs; in {record.rules.name}, list each spawn")
            if (spawns := spawns + count * len(move.spawns)) > MAX_RUN_SPAWNS:
                raise TooLarge(f"{where(index)}: the runs up to here pass the limit of {MAX_RUN_SPAWNS:,} spawns")
        index += count


def split_fields(line: str) -> list[str]:
    if (version := _VERSION.match(line.lstrip())) and int(version[1]) > FORMAT_VERSION:
        raise InputError(f"this record has format {version[1]}, and this release reads up to {FORMAT_VERSION}; upgrade")
    fields = [field for field in _SEPARATORS.split(line.partition("#")[0]) if field]
    return [field.lower().removesuffix(":") for field in fields[:1]] + fields[1:]


def begins_like_record(line: str) -> bool:
    keyword, *fields = split_fields(line) or [""]
    return keyword in ("start", *_HEADERS) or (keyword in _slide_words(DIRECTIONS) and "".join(fields).isdigit())


def _slide_words(directions: Sequence[str]) -> dict[str, str]:
    words = {direction.lower(): direction for direction in directions}
    return words | {word: way for word, way in _SLIDE_WORDS.items() if way in directions and word not in words}


def _unknown_keyword(keyword: str, directions: Sequence[str]) -> str:
    choices = alternatives(directions)
    if keyword.isdigit():
        return f"write slides as {choices}, not {quoted(keyword)}: programs number them differently"
    if keyword in ("w", "a", "s") and "D" in directions:
        return f"write slides as {choices}, not WASD: D means down here"
    if keyword in _SLIDE_WORDS or keyword.upper() in (*DIRECTIONS, "F", "B"):
        box = "; a box needs a line such as `rule depth 2`" * (keyword[0] in "fb")
        return f"the slides of this game are {choices}, not {quoted(keyword.upper())}{box}"
    move = "a move such as `L 3 3 2`" if tuple(directions) == DIRECTIONS else f"a move ({choices})"
    return (
        f"expected {move}, or {alternatives(('start', *_HEADERS))}, but found {quoted(keyword)}; "
        "put # before a title or a remark"
    )


def read_placements(fields: list[str]) -> tuple[Placement, ...]:
    if len(fields) % 3:
        raise InputError("each tile takes three numbers: row, column and value")
    triples = zip(fields[::3], fields[1::3], fields[2::3], strict=True)
    return tuple(Placement(_integer(row), _integer(col), read_number(value)) for row, col, value in triples)


def _read_spawns(fields: list[str]) -> tuple[Placement, ...]:
    if len(fields) % 3 or not any(".." in field for field in fields):
        return read_placements(fields)
    triples = zip(fields[::3], fields[1::3], fields[2::3], strict=True)
    return Runs.as_spawns(Run(_read_run(rows), _read_run(cols), read_number(value)) for rows, cols, value in triples)


def _read_run(text: str) -> range:
    if ".." not in text:
        return range(only := _integer(text), only + 1)
    if run := _RUN.fullmatch(text):
        first, last, step = map(int, run.groups("1"))
        if step and last in (numbers := range(first, last + 1, step)):
            return numbers
    raise InputError(f"a run is FIRST..LAST or FIRST..LAST/STEP, such as 3..9/2 for 3, 5, 7 and 9, not {quoted(text)}")


def _written_run(numbers: range) -> str:
    if len(numbers) == 1:
        return str(numbers[0])
    return f"{numbers[0]}..{numbers[-1]}" + ("" if numbers.step == 1 else f"/{numbers.step}")


def _integer(text: str) -> int:
    if not (whole := re.fullmatch(r"([-+]?\d{1,18})(\.0*)?", text)):
        raise InputError(f"expected a whole number, but found {quoted(text)}")
    return int(whole[1])


def _read_headers(headers: dict[str, tuple[int, list[str]]]) -> dict[str, Any]:
    read: dict[str, Any] = {"rules": get_rules(), "shape": (4, 4)}
    parameters: dict[str, Any] = {}
    for name, (number, fields) in sorted(headers.items(), key=lambda header: header[0] != "game"):
        with place(f"line {number}"):
            if name == "game":
                read["rules"] = get_rules(" ".join(fields))
            elif name == "size":
                read["shape"] = as_shape(" ".join(fields), least=1)  # a plane may be one cell
            elif name == "spawns":
                read["spawns"] = " ".join(fields).lower()
                if read["spawns"] not in SPAWN_MODELS:
                    raise InputError(f"spawns must be {alternatives(SPAWN_MODELS)}")
            elif name in ("deck", "next"):
                if not read["rules"].cards:
                    raise InputError(f"{read['rules'].name} has no cards; `{name}` needs a line such as `game threes`")
                read[name] = tuple(map(read_number, fields))
                check_cards(name, read[name], read["rules"].cards)
            else:
                parameter = name.removeprefix("rule").strip()
                parameter = parameter.lower() if read["rules"].name in GAMES else parameter
                parameters[parameter] = _parameter(parameter, fields)
                read["rules"] = _made(read["rules"].name, parameters)
    with place(f"line {headers['size'][0]}" if "size" in headers else "without a size line, the board is 4x4"):
        read["rules"].opening_sizes(*read["shape"])
    return read


def check_cards(header: str, values: tuple[int, ...], cards: tuple[int, ...]) -> None:
    if header == "deck" and not (values and set(values) <= set(cards)):
        example = f"deck {cards[0]} {cards[0]} {cards[2]}"
        raise InputError(f"deck lists the cards that are left, such as `{example}`, not their counts")
    if header == "next" and (not values or (len(values) > 1 and set(values) & set(cards))):
        raise InputError("next takes one card, or the values that a hinted bonus may have")


def _parameter(name: str, fields: list[str]) -> Any:
    if name == "deck":
        return tuple(map(_integer, fields))
    if name == "odds" and len(fields) % 2 == 0:
        odds = dict(zip(map(read_number, fields[::2]), fields[1::2], strict=True))
        if 2 * len(odds) < len(fields):
            raise InputError("the odds name a tile twice")
        return odds
    if name == "walls":
        if len(fields) % 2:
            raise InputError("each wall takes a row and a column, such as `rule walls 0 1 2 2` for two")
        return list(zip(map(_integer, fields[::2]), map(_integer, fields[1::2]), strict=True))
    if not fields or name in ("odds", "game") or (fields[1:] and name in _ONE_VALUE):
        raise InputError("expected a line such as `rule p4 0.2`, `rule deck 5 5 5` or `rule odds 2 0.8 8 0.2`")
    text = " ".join(fields)
    return _integer(text) if name in ("opening", "depth") or re.fullmatch(r"-?\d{1,18}", text) else text


def _made(game: str, parameters: dict[str, Any]) -> Rules:
    try:
        return get_rules(game, **parameters)
    except InputError:
        raise
    except Exception as error:  # of any kind, as the maker of a registered game is the user's
        raise InputError(f"{game} cannot be made with this: {type(error).__name__}: {error}") from None


def format_record(record: Record) -> str:
    """The text of a record, in the toolkit's own format.

    Parameters
    ----------
    record
        The game.

    Returns
    -------
    str
        Plain 2048 on 4x4 gets no header lines.

    Examples
    --------
    >>> from toolkit.formats import format_record, parse_record
    >>> from toolkit.games import random_game
    >>> parse_record(format_record(record := random_game("2x2"))) == record
    True
    """
    rules, tiles = record.rules, record.rules.tiles

    def written(value: int) -> str:
        return tiles.label(tiles.rank(value)) if tiles.is_tile(value) else str(value)

    def line(keyword: str, placements: Iterable[Placement]) -> str:
        if isinstance(placements, Runs):
            runs = (f"{_written_run(r)} {_written_run(c)} {written(v)}" for r, c, v in placements.runs if r and c)
            return " ".join([keyword, *runs])
        return " ".join([keyword, *(f"{row} {col} {written(value)}" for row, col, value in placements)])

    if not can_be_named(rules):
        raise InputError(
            "a record can name only rules that get_rules makes from a name and its parameters as text, "
            "and these were changed by hand or do not read back; give them a name with register_game"
        )
    _check_sizes(record)
    repeated = isinstance(record.moves, Repeats) and len(record.moves) > len(record.moves.stretches)
    compact = repeated or any(isinstance(move.spawns, Runs) for move in record.moves)
    variant = rules.name not in _FORMAT_1_GAMES or not _FORMAT_3_RULES.isdisjoint(dict(rules.parameters))
    lines = [f"# record format {4 if repeated else 3 if variant else 2 if compact else 1}"]
    if variant or (rules.name, record.shape) != ("2048", (4, 4)):
        lines += [f"game {rules.name}", f"size {record.shape[0]} {record.shape[1]}"]
    lines += [f"rule {name} {value}" for name, value in rules.parameters]
    if record.spawns != "rules":
        lines.append(f"spawns {record.spawns}")
    for header, values in (("deck", record.deck), ("next", record.next)):
        if values is not None:
            lines.append(" ".join([header, *map(written, values)]))
    if compact:
        lines += [line("start", row) for _, row in groupby(record.start, lambda placement: placement.row)]
    else:
        lines += [line("start", [placement]) for placement in record.start]
    for move, count in _counted(record):
        lines.append(line(f"repeat {count} {move.direction}" if count > 1 else move.direction, move.spawns))
    return "\n".join(lines) + "\n"


def can_be_named(rules: Rules) -> bool:
    """Whether the game's name and parameters, written and read again, give these rules back."""
    if not all(text.isprintable() for text in (rules.name, *dict(rules.parameters).values())):
        return False
    try:
        lines = [split_fields(plain_text(f"rule {name} {value}")) for name, value in rules.parameters]
        return rules == _made(rules.name, {name: _parameter(name, fields) for _, name, *fields in lines})
    except InputError:
        return False
