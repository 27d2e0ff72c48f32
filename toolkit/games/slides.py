"""How one line of ranks slides towards its first cell. Both rules return the line and the tiles made."""

from toolkit.games.board import Line
from toolkit.games.tiles import Tiles


def slide_to_wall(line: Line, tiles: Tiles) -> tuple[Line, Line]:
    """The slide of 2048: tiles go all the way. Pairs merge nearest the wall first, and no tile merges twice.

    Parameters
    ----------
    line
        Ranks, beginning with the cell that tiles slide towards.
    tiles
        Their merge rule.

    Returns
    -------
    tuple
        The new line, and the ranks that merges made.

    Examples
    --------
    >>> from toolkit.games import PowersOfTwo, slide_to_wall
    >>> slide_to_wall((1, 1, 0, 2), PowersOfTwo())
    ((2, 2, 0, 0), (2,))
    """
    settled: list[int] = []
    made: list[int] = []
    may_merge = False
    for rank in filter(None, line):
        if may_merge and (merged := tiles.merge(settled[-1], rank)):
            settled[-1] = merged
            made.append(merged)
            may_merge = False
        else:
            settled.append(rank)
            may_merge = True
    return (*settled, *[0] * (len(line) - len(settled))), tuple(made)


def slide_one_step(line: Line, tiles: Tiles) -> tuple[Line, Line]:
    """The slide of Threes!: the first tile that can move or merge, and all behind it, advance one cell.

    Parameters
    ----------
    line
        Ranks, beginning with the cell that tiles slide towards.
    tiles
        Their merge rule.

    Returns
    -------
    tuple
        The new line, and the ranks that merges made.

    Examples
    --------
    >>> from toolkit.games import ThreesTiles, slide_one_step
    >>> slide_one_step((1, 2, 0, 3), ThreesTiles())
    ((3, 0, 3, 0), (3,))
    """
    for place in range(len(line) - 1):
        if not line[place]:
            return (*line[:place], *line[place + 1 :], 0), ()
        if line[place + 1] and (merged := tiles.merge(line[place], line[place + 1])):
            return (*line[:place], merged, *line[place + 2 :], 0), (merged,)
    return line, ()
