"""Checking every game of a file."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from toolkit._arguments import worded
from toolkit._progress import brief_interrupt, progress_display
from toolkit._results import Result, Table, number_text, parts_text, plural
from toolkit.errors import InputError
from toolkit.formats import Records, read_records
from toolkit.formats.text import Source
from toolkit.replay.quick import quick_player
from toolkit.replay.referee import judged
from toolkit.replay.verdict import Replay

_SHOWN_GAMES = 20  # in a notebook


@dataclass(frozen=True)
class Replays(Result):
    r"""The verdicts on all games of a file, from `replay_all`.

    Attributes
    ----------
    format
        The file's.
    games
        For each, its `Replay` or, if it is damaged, the message that says where.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from toolkit.replay import replay_all
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = (file := pathlib.Path(folder, "histories.txt")).write_text("[28, 26, 1, 14]\n[0, 3]")
    ...     found = replay_all(file)
    >>> found.legal, [game.moves for game in found.games]
    (True, [1, 0])
    """

    format: str
    games: tuple[Replay | str, ...]

    @property
    def legal(self) -> bool:
        """Whether every game could be read, and is legal."""
        return not (self.illegal or self.unreadable)

    @property
    def illegal(self) -> list[int]:
        """The numbers of those games, counting from 1."""
        return [number for number, game in enumerate(self.games, 1) if isinstance(game, Replay) and not game.legal]

    @property
    def unreadable(self) -> list[int]:
        """The numbers of the damaged games, counting from 1."""
        return [number for number, game in enumerate(self.games, 1) if isinstance(game, str)]

    def __str__(self) -> str:
        return parts_text([self._table(len(self.games)), self._summary()])

    def _parts(self) -> list[object]:
        more = len(self.games) - _SHOWN_GAMES
        return [self._summary(), self._table(_SHOWN_GAMES), f"and {more:,} more; print shows all" * (more > 0)]

    def _brief(self) -> str:
        return parts_text(self._parts())

    def _read(self) -> list[Replay]:
        return [game for game in self.games if isinstance(game, Replay)]

    def _table(self, count: int) -> Table:
        mixed = len({game._game() for game in self._read()}) > 1
        rows = [(str(number), *_cells(game, mixed)) for number, game in enumerate(self.games[:count], 1)]
        return Table([("game", "moves", "score", "largest tile", "over", "verdict"), *rows], ">>>><<")

    def _summary(self) -> str:
        read, faults = self._read(), {"ILLEGAL": self.illegal, "UNREADABLE": self.unreadable}
        rules = {game._game() for game in read}
        agreeing = Counter(what for game in read if game.legal for what in game.checked)
        checked = [f"{what} ({plural(games, 'game')})" for what, games in agreeing.items()]
        counts = [f"{sum(game.legal for game in read):,} legal"]
        counts += [f"{len(games):,} {kind} (the first is game {games[0]})" for kind, games in faults.items() if games]
        lines = [f"{plural(len(self.games), 'game')} in the format {self.format}: {', '.join(counts)}"]
        if len(rules) == 1:
            lines.append(f"{rules.pop()}, {plural(sum(game.moves for game in read), 'move')} in all")
        if checked:
            lines.append(f"checked against the file: {', '.join(checked)}")
        if notes := {n: game.notes for n, game in enumerate(self.games, 1) if isinstance(game, Replay) and game.notes}:
            each = worded(python=".games", command="--game-number")
            others = f" ({len(notes):,} games have notes; {each} shows each)" * (len(notes) > 1)
            lines.append(f"note on game {min(notes)}: {'; '.join(notes[min(notes)])}{others}")
        return "\n".join(lines)

    def to_json(self) -> dict[str, Any]:
        games = [
            {"game_number": number, **(game.to_json() if isinstance(game, Replay) else {"legal": False, "error": game})}
            for number, game in enumerate(self.games, 1)
        ]
        counts = {"illegal": self.illegal, "unreadable": self.unreadable}
        return {"legal": self.legal, "format": self.format, **counts, "games": games}


def _cells(game: Replay | str, with_rules: bool) -> tuple[str, ...]:
    if isinstance(game, str):
        return "", "", "", "", f"UNREADABLE at {game}"
    verdict = f"ILLEGAL at {game.fault}" if game.fault else "legal" + ", from a given position" * (not game.new_game)
    verdict += ", with a note" * bool(game.notes) + f"; {game._game()}" * with_rules
    tile = game.board.tiles.label(game.board.top_rank)
    return f"{game.moves:,}", number_text(game.score), tile, "yes" if game.over else "no", verdict


@brief_interrupt("the games were not all checked")
def replay_all(
    games: Records | Source, *, format: str | None = None, new_game: bool = False, progress: bool = True
) -> Replays:
    r"""Check every game of a file. An illegal or damaged one does not stop the check of the others.

    Parameters
    ----------
    games
        A file, or what `toolkit.formats.read_records` made of one.
    format
        One of `toolkit.formats.RECORD_FORMATS`. By default the content tells.
    new_game
        Whether a start that is no legal opening is a fault.
    progress
        Whether a long check shows a progress bar.

    Returns
    -------
    Replays
        A verdict for each game.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from toolkit.replay import replay_all
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = (file := pathlib.Path(folder, "histories.txt")).write_text("[28, 26, 1, 14]\n[28, 26, 1, 30]")
    ...     replay_all(file).illegal
    [2]
    """
    records = games if isinstance(games, Records) else read_records(games, format=format)
    verdicts: list[Replay | str] = []
    with progress_display("replay", "games", total=len(records), shown=progress) as show:
        for index in range(len(records)):
            try:
                record = records.unannounced(index)
                verdicts.append(judged(record, None, new_game, play=quick_player(record)))
            except InputError as error:
                verdicts.append(str(error))
            show(index + 1)
    return Replays(records.format, tuple(verdicts))
