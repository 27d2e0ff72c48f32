"""Results as pandas frames: what their `to_frame` methods return."""

from collections.abc import Iterable, Mapping, Sequence
from math import nan
from typing import TYPE_CHECKING, Any, TypeAlias

from toolkit._arguments import arg
from toolkit._extras import from_extra
from toolkit.errors import InputError

if TYPE_CHECKING:
    import pandas

Frame: TypeAlias = "pandas.DataFrame"


def _frame(rows: Iterable[Mapping[str, Any]], columns: Sequence[str], index: int = 0) -> Frame:
    """The first `index` columns become the index. Integers past 64 bits stay Python's own, and so exact."""
    pandas, listed = from_extra("pandas", "data", "to_frame"), list(rows)

    def column(name: str) -> Any:
        values = [row.get(name) for row in listed]
        is_long = any(isinstance(value, int) and abs(value) >= 2**63 for value in values)
        return pandas.Series(values, dtype=object if is_long else None)

    frame = pandas.DataFrame({name: column(name) for name in columns})
    return frame.set_index(list(columns[:index])) if index else frame


def counts_frame(counts: Any, by: str) -> Frame:
    if by == "tile":
        return _frame((count._asdict() for count in counts.by_largest_tile), ["tile", "states", "dead"], index=1)
    if by != "sum":
        raise InputError(f"give {arg('by', 'sum')} or {arg('by', 'tile')}, not {by!r}")
    return _frame(counts.to_json()["layers"], ["sum", "states", "dead", "afterstates", "raw_states", "boards"], index=1)


def bounds_frame(bounds: Any) -> Frame:
    columns = ["game", "name", "value", "kind", "status", "assumes", "witness"]
    return _frame(bounds.to_json()["bounds"], columns, index=2)


def review_frame(review: Any) -> Frame:
    account, directions = ["loss", "luck", "value", "outcome"], review.record.rules.on(*review.record.shape).directions
    rows = (
        {"move": move.move, "played": move.played, "best": move.best, "board": move.board.inline(), "next": move.next}
        | {name: float(getattr(move, name)) for name in account}
        | {f"after_{way}": nan if move.slides.get(way) is None else float(move.slides[way]) for way in directions}
        for move in review.moves
    )
    slides, hint = [f"after_{way}" for way in directions], ["next"] * any(move.next for move in review.moves)
    return _frame(rows, ["move", "played", "best", *account, *slides, "board", *hint], index=1)


def papers_frame(report: Any) -> Frame:
    columns = ["source", "quantity", "relation", "published", "computed", "status", "reason", "condition"]
    rows = (row.to_json() | {"computed": row.computed} for row in (*report.rows, *report.not_recomputed))
    return _frame(rows, columns)
