"""The chance of a tile within some moves, by the plain rules and fractions alone."""

from functools import cache


def naive_chances(rules, state, rank, moves, on=None):
    """After each legal slide. With the rank None, the chance of making all the moves or the final tile."""

    def wins(board, direction, after, left):
        if rank is None:
            return left == 1 or rules.has_final_tile(after.board)
        topology = rules.on(*board.size)
        for lane, line in zip(topology.lanes[direction], topology.lines(board.ranks, direction), strict=True):
            slid, made = rules.slide_rule(line, rules.tiles)
            if rank in made and (on is None or any(cell in on for cell in made_on(lane, line, slid))):
                return True
        return False

    def made_on(lane, line, slid):
        """Tiles keep their order and their sum, so a tile that stood before has as much between it and the wall."""
        before = {sum(map(rules.tiles.value, line[:place])) for place, held in enumerate(line) if held == rank}
        places = [place for place, held in enumerate(slid) if held == rank]
        return [lane[place] for place in places if sum(map(rules.tiles.value, slid[:place])) not in before]

    def slide(state, direction, after, left):
        if wins(state.board, direction, after, left):
            return 1
        return sum(odds * best(other, left - 1) for odds, other in rules.spawns(state, after)) if left > 1 else 0

    @cache
    def best(state, left):
        highest = 0
        for direction, after in rules.slides(state.board).items():
            if (highest := max(highest, slide(state, direction, after, left))) == 1:
                break
        return highest

    return {direction: slide(state, direction, after, moves) for direction, after in rules.slides(state.board).items()}
