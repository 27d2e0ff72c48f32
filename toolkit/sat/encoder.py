"""A question as a formula: the start, then for each move a hint, a slide, a spawn and a test of the goal."""

from collections import Counter
from collections.abc import Callable, Collection, Container, Hashable, Mapping
from functools import cache, partial
from itertools import chain, groupby, pairwise
from typing import NamedTuple

from toolkit._budget import Budget
from toolkit.errors import OutOfBudget
from toolkit.games import Move, Placement, Record
from toolkit.games.board import Cell
from toolkit.games.contract import merges_in_pairs
from toolkit.games.dealers import Stock
from toolkit.sat.aids import Census, SymmetryBreaker, Tallies, is_full_when_over
from toolkit.sat.ceilings import Ceilings
from toolkit.sat.circuit import FALSE, TRUE, Formula, Group, Key, Literal, OneOf
from toolkit.sat.question import Choice, Question, Ranks
from toolkit.sat.slides import CIRCUITS, Content, Lane, Slid, Slider, TableSlider, alike_directions, is_empty

AIDS = ("sharing", "pruning", "tallies", "census", "symmetry")
# The census slows the many small calls of a QBF search, and a hostile dealer's spawns break the symmetry first.
_NOT_FOR_QBF = ("census", "symmetry")

Layout = dict[Cell, Content]


class _Afterstate(NamedTuple):
    board: Layout
    entries: dict[Cell, Literal]  # the cell is the far end of a lane that moved
    merges: list[OneOf[int]]


class Encoder:
    """Grows a formula move by move. Play stops at the goal, so "within the moves so far" is the one literal `done`."""

    def __init__(self, question: Question, aids: Collection[str], budget: Budget) -> None:
        self._ceilings = Ceilings(question, by_rank="pruning" in aids)
        aids = [aid for aid in aids if not (question.hostile and aid in _NOT_FOR_QBF)]
        aids = [aid for aid in aids if aid != "census" or merges_in_pairs(question.rules)]
        self.question, self.aids, self.moves = question, aids, 0
        formula = self.formula = Formula(budget)
        self.cell = formula.group("cell", "t,row,col,tile", "after t moves the cell holds the tile, 0 for none")
        self.goal = formula.group("goal", "t", "the board after t moves meets the goal")
        self.playing = formula.group("playing", "t", "no board before move t has met the goal, so the move is made")
        self.hint = formula.group("hint", "t,tiles", "before move t, its spawn is known to be one of the tiles")
        self.slide = formula.group("slide", "t,direction", "the slide of move t")
        self.after = formula.group("after", "t,row,col,tile", "as cell, between the slide and the spawn of move t")
        self.spawn = formula.group("spawn", "t,row,col", "a tile spawns on the cell in move t")
        self.spawned = formula.group("spawned", "t,tile", "the tile that the dealer spawns in move t")

        self._tile = cache(question.rules.tiles.written)
        self._lanes = {direction: sorted(lanes, key=len) for direction, lanes in question.topology.lanes.items()}
        self._full_when_over = question.goal.over and is_full_when_over(question)
        self.dealing = Dealing(formula, question)
        cells = list(question.topology.cells)
        hand: OneOf[Ranks] = {}
        if question.start:
            self._board = {(row, col): {question.start.ranks[row][col]: TRUE} for row, col in cells}
        else:
            self._board, hand = self.dealing.opening(cells, self._ceilings.hands)
        self._first_board = self._board
        self._steps: list[tuple[OneOf[str], Layout]] = []  # the slide and the spawns of each move

        self._tallies = Tallies(formula, question, self._ceilings, hand) if "tallies" in aids else None
        counted = formula, question.rules.tiles, self._board.values(), self._ceilings[0]
        self._census = Census(*counted) if "census" in aids else None
        self._symmetry = SymmetryBreaker(formula, question) if "symmetry" in aids else None
        self._test_goal(TRUE)

    @property
    def done(self) -> Literal:
        return -self.playing[self.moves + 1,]

    def add_move(self) -> None:
        formula, question = self.formula, self.question
        self.moves = t = self.moves + 1
        playing = self.playing[t,]
        formula.require(-playing, -self._has_final_tile())

        hint = {} if question.script else self.dealing.hint(t, self._board, playing)
        self.hint.name_all((t,), {"|".join(str(self._tile(rank)) for rank in ranks): hint[ranks] for ranks in hint})

        slide = formula.choose(dict.fromkeys(self._lanes, TRUE), TRUE)
        # Once play has stopped, nothing is left to choose.
        formula.require(playing, slide[question.topology.directions[0]])
        self.slide.name_all((t,), slide)
        after, entries, merges = self._afterstate(slide, playing)
        self._name(self.after, after)

        open_cells = entries if question.rules.spawns_in_lanes else {cell: is_empty(after[cell]) for cell in after}
        rank: OneOf[int] = {}
        if question.script:
            planned = question.script.planned(t)
            lands = {(row, col): formula.all_of(playing, open_cells.get((row, col), FALSE)) for row, col, _ in planned}
            tiles = {(row, col): {question.rules.tiles.rank(value): TRUE} for row, col, value in planned}
            spawns = [dict.fromkeys(tiles[cell], here) for cell, here in lands.items()]
        else:
            lands, rank = self.dealing.spawn(t, hint, open_cells, playing)
            tiles, spawns = dict.fromkeys(lands, rank), [rank]
        self.spawn.name_all((t,), lands)
        self.spawned.name_all((t,), {self._tile(key): literal for key, literal in rank.items()})
        new = {cell: formula.select([(here, tiles[cell]), (-here, after[cell])]) for cell, here in lands.items()}
        self._board = after | new
        self._steps.append((slide, new))

        if self._symmetry:
            self._symmetry.restrict(slide)
        if self._tallies:
            self._tallies.move(t, rank, merges)
        if self._census:
            self._census.move(merges, spawns, self._board.values(), self._ceilings[t])
        self._test_goal(playing)

    def _afterstate(self, slide: OneOf[str], playing: Literal) -> _Afterstate:
        """Turn the board so that the chosen slide goes to the wall, slide each lane, and turn it back."""
        formula, (slide_lane, changes) = self.formula, self._lane_circuits(self.moves)
        outcomes: dict[Cell, list[tuple[Literal, Content]]] = {cell: [] for cell in self._board}
        entries: list[tuple[Cell, Literal]] = []
        merges: list[OneOf[int]] = []
        for directions in self._directions_by_circuit():
            in_use = TRUE if len(directions) == len(slide) else formula.any_of(*map(slide.__getitem__, directions))
            views = [slide[direction] for direction in directions]
            if in_use != TRUE:  # an idle circuit also needs exactly one view of the board
                views[-1] = -formula.any_of(*views[:-1])
            moved = []
            for alike in zip(*(self._lanes[direction] for direction in directions), strict=True):
                places = [[self._board[cell] for cell in cells] for cells in zip(*alike, strict=True)]
                turned = [formula.select(zip(views, contents, strict=True)) for contents in places]
                slid = slide_lane(turned)
                moved.append(changes(turned))
                merges += [
                    {rank: formula.all_of(in_use, x) for rank, x in made.items()} for made in slid.merges if made
                ]
                for direction, lane in zip(directions, alike, strict=True):
                    for cell, content in zip(lane, slid.lane, strict=True):
                        outcomes[cell].append((slide[direction], content))
                    if self.question.rules.spawns_in_lanes:
                        entries.append((lane[-1], formula.all_of(slide[direction], moved[-1])))
            formula.require(-playing, -in_use, *moved)
        for direction, lanes in self._lanes.items():
            for cell in self._board.keys() - chain(*lanes):  # in no lane, so it stays as it is
                outcomes[cell].append((slide[direction], self._board[cell]))
        board = {cell: formula.select(cases) for cell, cases in outcomes.items()}
        return _Afterstate(board, formula.any_by_key(entries), merges)

    def _directions_by_circuit(self) -> list[list[str]]:
        """Slides whose lanes are equally long share a circuit, unless that would blur a board that is mostly known."""
        known = sum(len(content) == 1 for content in self._board.values())
        if "sharing" not in self.aids or 2 * known > len(self._board):
            return [[direction] for direction in self._lanes]
        return alike_directions(self.question.topology)

    def _test_goal(self, playing: Literal) -> None:
        formula, goal, board, t = self.formula, self.question.goal, self._board, self.moves
        self._name(self.cell, board)
        met = formula.all_of(
            holds_at_least(formula, board, goal.rank) if goal.rank else TRUE,
            *(board[cell].get(rank, FALSE) for cell, rank in goal.fixed_cells.items()),
            self._is_over() if goal.over else TRUE,
        )
        for need in self._tallies.needs(t) if self._tallies else ():
            formula.require(-playing, -met, need)
        self.goal[t,] = met
        self.playing[t + 1,] = formula.all_of(playing, -met)

    def _has_final_tile(self) -> Literal:
        final = self.question.rules.final_rank
        return FALSE if final is None else holds_at_least(self.formula, self._board, final)

    def _is_over(self) -> Literal:
        formula, board, rules = self.formula, self._board, self.question.rules
        lanes = [[board[cell] for cell in lane] for some in self._lanes.values() for lane in some]
        if self._full_when_over:  # the same, in a form that propagates better
            slider = Slider(formula, rules.tiles, self._ceilings[self.moves + 1].top)
            stuck = [-is_empty(content) for content in board.values()]
            stuck += [-slider.can_merge(ahead, behind) for lane in lanes for ahead, behind in pairwise(lane)]
        else:
            _, changes = self._lane_circuits(self.moves + 1)
            stuck = [-changes(lane) for lane in lanes]
        return formula.any_of(formula.all_of(*stuck), self._has_final_tile())

    def _lane_circuits(self, move: int) -> tuple[Callable[[Lane], Slid], Callable[[Lane], Literal]]:
        """For this move: what becomes of a lane, and whether it changes."""
        rules, top = self.question.rules, self._ceilings[move].top
        if merges_in_pairs(rules):
            slider = Slider(self.formula, rules.tiles, top)
            return partial(CIRCUITS[rules.slide_rule], slider), slider.changes
        table = TableSlider(self.formula, partial(self._ceilings.table, move), top)
        return table.slide, table.changes

    def _name(self, group: Group, board: Layout) -> None:
        for cell, content in board.items():
            group.name_all((self.moves, *cell), {self._tile(rank): literal for rank, literal in content.items()})

    def record(self, true: Container[Literal]) -> Record:
        """The game in a model, given as its true literals."""
        rules, tiles = self.question.rules, self.question.rules.tiles

        def rank(content: Content) -> int:
            return next((key for key, literal in content.items() if literal in true), 0)

        start = {cell: rank(content) for cell, content in self._first_board.items()}
        moves = []
        for t, (slide, new) in enumerate(self._steps, 1):
            if self.playing[t,] not in true:
                break
            spawns = [Placement(*cell, tiles.value(rank(new[cell]))) for cell in new if self.spawn[t, *cell] in true]
            moves.append(Move(next(direction for direction in slide if slide[direction] in true), tuple(spawns)))
        return self.question.record(rules.empty_board(*self.question.shape).with_ranks(start), moves)


def encode_moves(question: Question, aids: Collection[str], budget: Budget) -> Encoder:
    """All the moves of the question, and the clause that the goal is met within them."""
    encoder = Encoder(question, aids, budget)
    try:
        for _ in range(question.bound):
            encoder.add_move()
    except OutOfBudget:
        encoder.formula.discard()
        raise
    encoder.formula.require(encoder.done)
    return encoder


def holds_at_least(formula: Formula, board: Layout, rank: int) -> Literal:
    """The board has a tile of this rank or higher."""
    return formula.any_of(*(held for cell in board.values() for key, held in cell.items() if key >= rank))


class Dealing:
    """The dealer as a circuit: the opening, the hint before each slide, and the spawn after it.

    The dealer is an automaton whose states are its stocks. Its transitions are read off the rules, so the deck, the
    bonuses and the batches of Threes! need no encoding of their own.
    Each choice is the solver's or, with hostile spawns, universal. `codes` then has each option's true bits.
    """

    def __init__(self, formula: Formula, question: Question) -> None:
        self._formula, self._question = formula, question
        self._stock: OneOf[Stock] = {question.first_stock(question.start): TRUE} if question.start else {}
        meaning = "universal: a binary digit of the option that the dealer takes, lowest first"
        self._bits = formula.group("dealer", "choice,move or cell,digit", meaning)
        self.codes: dict[Choice, Mapping[Hashable, list[int]]] = {}

    def _choose(self, choice: Choice, allowed: Mapping[Key, Literal], when: Literal) -> OneOf[Key]:
        if not self._question.hostile:
            return self._formula.choose(allowed, when)
        chosen, codes = self._formula.let_opponent_choose(allowed, when)
        self.codes[choice] = dict(codes.items())
        bits = sorted(set().union(*codes.values()))
        self._bits.name_all((choice[0], str(choice[1]).replace(" ", "")), dict(enumerate(bits)))
        return chosen

    def opening(self, cells: list[Cell], hands: dict[Ranks, Stock]) -> tuple[Layout, OneOf[Ranks]]:
        """Choose the opening's tiles, then lay them out cell by cell, counting down what is left."""
        formula = self._formula
        hand = self._choose(("hand", 0), dict.fromkeys(hands, TRUE), TRUE)
        self._stock = formula.any_by_key((hands[ranks], literal) for ranks, literal in hand.items())
        counts = {ranks: Counter(ranks) + Counter({0: len(ranks)}) for ranks in hand}  # rank 0 counts all tiles
        left = {
            rank: formula.any_by_key((counts[ranks][rank], literal) for ranks, literal in hand.items())
            for rank in sorted(set().union(*counts.values()))
        }
        board: Layout = {}
        for index, cell in enumerate(cells):
            allowed = {rank: -count.get(0, FALSE) for rank, count in left.items()}
            allowed[0] = -left[0].get(len(cells) - index, FALSE)
            content = board[cell] = self._choose(("opening", cell), allowed, TRUE)
            for rank, count in left.items():
                used = content.get(rank, FALSE) if rank else -content.get(0, FALSE)
                fewer = {n - 1: literal for n, literal in count.items() if n}
                left[rank] = formula.select([(used, fewer), (-used, count)])
        return board, hand

    def hint(self, move: int, board: Layout, playing: Literal) -> OneOf[Ranks]:
        """The draw before a slide."""
        formula, question = self._formula, self._question
        first_top = question.start.top_rank if question.start else 1
        tops = sorted({rank for content in board.values() for rank in content if rank >= first_top})
        has_top = cache(partial(holds_at_least, formula, board))
        offers: list[tuple[Literal, Ranks, Stock]] = []
        for stock, held in self._stock.items():
            # The draws depend on the largest tile, but alike for whole runs of ranks.
            by_draws = groupby(tops, key=partial(question.draws, stock, played=move - 1))
            runs = [(draws, next(ranks)) for draws, ranks in by_draws]
            reached = [TRUE, *(has_top(lowest) for _, lowest in runs[1:]), FALSE]
            for (draws, _), (this_run, next_run) in zip(runs, pairwise(reached), strict=True):
                situation = formula.all_of(held, this_run, -next_run)
                offers += [(situation, hint, following) for hint, following in draws.items() if situation != FALSE]
        hint = self._choose(("hint", move), formula.any_by_key((hint, when) for when, hint, _ in offers), playing)
        if len({following for _, _, following in offers}) == 1:
            self._stock = {offers[0][2]: TRUE}
        else:
            self._stock = formula.any_by_key(
                (following, formula.all_of(when, hint.get(shown, FALSE))) for when, shown, following in offers
            )
        return hint

    def spawn(
        self, move: int, hint: OneOf[Ranks], open_cells: dict[Cell, Literal], playing: Literal
    ) -> tuple[OneOf[Cell], OneOf[int]]:
        """The cell and the rank of the spawn after a slide."""
        formula = self._formula
        doubtful = {ranks: literal for ranks, literal in hint.items() if len(ranks) > 1}
        offered = formula.any_by_key((rank, literal) for ranks, literal in doubtful.items() for rank in ranks)
        picked = self._choose(("rank", move), offered, formula.any_of(*doubtful.values()))
        certain = [(ranks[0], literal) for ranks, literal in hint.items() if len(ranks) == 1]
        return self._choose(("cell", move), open_cells, playing), formula.any_by_key([*certain, *picked.items()])
