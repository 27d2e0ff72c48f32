"""A game with random spawns, behind Gymnasium's interface."""

from random import Random
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from toolkit._extras import from_extra
from toolkit.errors import IllegalStep, InputError
from toolkit.games import GAMES, Afterstate, Move, Placement, Record, Rules, State, get_rules
from toolkit.games.contract import independent_odds
from toolkit.games.dealers import Stock, pick
from toolkit.games.play import first_position
from toolkit.games.record import placements
from toolkit.games.shapes import AnyShape, as_shape
from toolkit.replay.given import given_board, listed
from toolkit.theory.counting import target_rank

if TYPE_CHECKING:
    import gymnasium

    from toolkit.games import Board
    from toolkit.solve import Solution
else:
    gymnasium = from_extra("gymnasium", "gym", "toolkit.env")

MOST_RANK = 255


class GameEnv(gymnasium.Env[Any, Any]):
    """A game with random spawns, as a Gymnasium environment.

    An observation is the board's ranks, an array of bytes: in 2048, the exponents. In a game with hints it is a dict of
    that `board`, the lowest and the highest rank that the `next` tile may have, and each card's count in the `deck`.
    An action is the number of a slide in `directions`. The reward is what it adds to the score. An illegal action
    changes nothing, and `info["action_mask"]` has a 1 for each legal one.

    Parameters
    ----------
    shape
        Such as `"3x3"`. Default: that of the `solution` or the `board`, or else 4x4.
    game
        A game's name, or its `Rules`. Default: that of the `solution`, or else 2048.
    tile
        The episode ends when this tile stands, and the reward is 1 for making it and else 0.
    board
        Where each episode starts, with a fresh deck. Default: a random opening.
    solution
        What `toolkit.solve.solve` returned. Each step's `info` then has the `regret` of its action.
    render_mode
        `"ansi"` makes `render` give the board as text.

    Attributes
    ----------
    rules, shape, directions
        The game, its rows and columns, and the slide of each action.
    state
        The `State` of the episode.

    Examples
    --------
    >>> from toolkit.env import GameEnv
    >>> from toolkit.solve import solve
    >>> env = GameEnv(board="4 4/. .", tile=8, solution=solve("2x2"))
    >>> observation, info = env.reset(seed=1)
    >>> observation.tolist(), info["action_mask"].tolist()
    ([[2, 2], [0, 0]], [1, 1, 0, 1])
    >>> observation, reward, terminated, truncated, info = env.step(0)
    >>> reward, terminated, info["regret"]
    (1.0, True, 0.0)
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 4}  # noqa: RUF012

    def __init__(
        self,
        shape: AnyShape | None = None,
        game: str | Rules | None = None,
        *,
        tile: int | None = None,
        board: Any = None,
        solution: "Solution | None" = None,
        render_mode: str | None = None,
    ) -> None:
        self.rules = rules = get_rules(game or (solution.rules if solution else "2048"))
        self._first = None if board is None else given_board(board, rules, shape)
        known = self._first.size if self._first else solution.shape if solution else (4, 4)
        self.shape = known if shape is None else as_shape(shape, least=1)
        if self._first and self._first.size != self.shape:
            raise InputError("the board is {}x{}, but the shape given is {}x{}".format(*known, *self.shape))
        if solution and (solution.rules, solution.shape) != (rules, self.shape):
            raise InputError("the solution is of {} on {}x{}, not of this game".format(solution.rules, *solution.shape))
        if render_mode not in (None, "ansi"):
            raise InputError(f'render_mode is "ansi" or None, not {render_mode!r}')
        if not self._first:
            rules.opening_sizes(*self.shape)
        self._rank = 0 if tile is None else target_rank(tile, rules, least=1)
        self._solution, self.render_mode = solution, render_mode
        self._aim = solution and solution._aim(f"win:{tile}" if tile else "score")
        topology = rules.on(*self.shape)
        self.directions, self.action_space = topology.directions, gymnasium.spaces.Discrete(len(topology.directions))
        self.observation_space = ranks = gymnasium.spaces.Box(0, MOST_RANK, topology.shape, np.uint8)
        self._has_hints = not independent_odds(rules.dealer)
        if self._has_hints:
            spaces: dict[str, Any] = {"board": ranks, "next": gymnasium.spaces.Box(0, MOST_RANK, (2,), np.uint8)}
            if rules.cards:
                spaces["deck"] = gymnasium.spaces.Box(0, np.array(rules.dealer.fresh(0).deck), dtype=np.int64)
            self.observation_space = gymnasium.spaces.Dict(spaces)
        self._slides: dict[str, Afterstate] | None = None

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        """Start an episode, and give its first observation and info."""
        super().reset(seed=seed)
        self._dice = Random(int(self.np_random.integers(2**63)))
        board, stock = first_position(self.rules, self.shape, self._dice.getrandbits(63), self._first)
        self._start, self._moves, self._points = board, list[Move](), 0
        self._deal(board, stock)
        return self._observation(), self._info()

    def step(self, action: int) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Play a slide, and give the observation, the reward, whether the episode has ended, False, and the info."""
        slides, direction = self._legal_slides(), self._direction(action)
        after, more, before = slides.get(direction), dict[str, Any](), self._score()
        if self._solution:
            more["regret"] = self.regret(action) if after else np.nan
        if after:
            (_, stock, hint), cells = self.state, self.rules.spawn_cells(after)
            rank, cell = hint[pick(self._dice, [chance for _, chance in hint])][0], self._dice.choice(cells)
            self._moves.append(Move(direction, (Placement(*cell, self.rules.tiles.value(rank)),)))
            self._points += after.points
            self._deal(after.board.with_ranks({cell: rank}), stock)
        reward = bool(after) and self._is_won() if self._rank else self._score() - before
        return self._observation(), float(reward), not self._slides, False, self._info() | more | {"illegal": not after}

    def action_masks(self) -> NDArray[np.bool_]:
        """Whether each action is legal."""
        return np.array([direction in self._legal_slides() for direction in self.directions])

    def regret(self, action: int) -> float:
        """What a legal action gives away against the best: in expected score or, with a `tile`, in its chance."""
        if not (self._solution and self._aim):
            raise InputError(
                "a regret needs the best play: make the environment with solution=toolkit.solve.solve(...)"
            )
        if (direction := self._direction(action)) not in self._legal_slides():
            raise IllegalStep(f"the slide {direction} is not legal on {self.state.board.inline()}")
        found = self._solution.analyse(self.state)
        if direction in found.best[self._aim.name]:
            return 0.0
        return float(found._values[self._aim] - found.slides[direction]._values[self._aim])

    @property
    def record(self) -> Record:
        """The episode so far, for `toolkit.replay` and `toolkit.review`."""
        self._legal_slides()
        rules = self.rules
        deck = listed(rules, rules.dealer.fresh(0).deck) if self._first and rules.cards else None
        return Record(rules, self.shape, placements(self._start), tuple(self._moves), deck=deck)

    def render(self) -> Any:
        """The board as text, if the `render_mode` is `"ansi"`."""
        self._legal_slides()
        return f"{self.state.board}\n" if self.render_mode else None

    def _legal_slides(self) -> dict[str, Afterstate]:
        if self._slides is None:
            raise gymnasium.error.ResetNeeded("call reset first")
        return self._slides

    def _direction(self, action: int) -> str:
        if not self.action_space.contains(action):
            raise InputError(f"an action is a number from 0 to {len(self.directions) - 1}, not {action!r}")
        return self.directions[int(action)]

    def _deal(self, board: "Board", stock: Stock) -> None:
        _, hint, stock = self.rules.dealer.random_draw(stock, board.top_rank, self._dice)
        self.state = State(board, stock, hint)
        self._slides = {} if self._is_won() else self.rules.slides(board)

    def _is_won(self) -> bool:
        return 0 < self._rank <= self.state.board.top_rank

    def _score(self) -> int:
        return self.rules.score(self.state.board, self._points)

    def _observation(self) -> Any:
        board, stock, hint = self.state
        ranks = np.array(board.ranks, np.uint8)
        if not self._has_hints:
            return ranks
        deck = {"deck": np.array(stock.deck, np.int64)} if self.rules.cards else {}
        return {"board": ranks, "next": np.array([min(hint)[0], max(hint)[0]], np.uint8), **deck}

    def _info(self) -> dict[str, Any]:
        return {"action_mask": self.action_masks().astype(np.int8), "score": self._score()}


for _name in GAMES:
    gymnasium.register(f"complexity2048/{_name}-v0", f"{__name__}:GameEnv", kwargs={"game": _name})
