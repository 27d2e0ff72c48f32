"""The environment, against Gymnasium's checker, the referee and the solver."""

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from tests.support.variants import HEXAGON_GAME
from toolkit.env import GameEnv
from toolkit.errors import IllegalStep, InputError
from toolkit.games import GAMES, get_rules
from toolkit.replay import replay
from toolkit.review import review
from toolkit.solve import solve


def episode(env, seed):
    """The reward and the info of each step, with random legal actions."""
    (observation, info), ended, steps = env.reset(seed=seed), False, []
    env.action_space.seed(seed)
    while not ended and info["action_mask"].any() and len(steps) < 150:
        assert observation in env.observation_space
        observation, reward, ended, _, info = env.step(env.action_space.sample(info["action_mask"]))
        steps.append((reward, info))
    return steps


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("game", GAMES)
def test_every_shipped_game_passes_the_checker(game):
    check_env(gymnasium.make(f"complexity2048/{game}-v0").unwrapped)


@pytest.mark.parametrize(
    ("shape", "game"),
    [*(("4x4", game) for game in GAMES), ("2x2", get_rules(depth=2, walls=[(0, 0)])), ("5x5", HEXAGON_GAME)],
)
def test_an_episode_is_a_legal_game_and_its_rewards_are_the_score(shape, game):
    env = GameEnv(shape, game)
    check_env(env, skip_render_check=True)
    first = env.reset(seed=3)[1]["score"]
    steps = episode(env, 3)
    verdict = replay(env.record, new_game=True)
    assert (verdict.legal, verdict.moves, verdict.board) == (True, len(steps), env.state.board)
    assert verdict.score == first + sum(reward for reward, _ in steps)
    assert verdict.over == (not env.action_masks().any())


@pytest.mark.parametrize(("game", "tile"), [("2048", None), ("2048", 32), ("threes", None)])
def test_the_regrets_are_the_losses_of_a_review(game, tile):
    solution = solve("2x2", game)
    env = GameEnv(solution=solution, tile=tile)
    total = 0
    for seed in range(8):
        regrets = [info["regret"] for _, info in episode(env, seed)]
        assert regrets == pytest.approx([move.loss for move in review(env.record, tile=tile, solution=solution).moves])
        total += sum(regrets)
    assert total > 0


def test_the_hint_and_the_deck_are_those_of_the_next_spawn():
    env = GameEnv("4x4", "threes")
    observation, info = env.reset(seed=1)
    env.step(info["action_mask"].argmax())
    assert observation["next"].tolist() == [env.record.moves[0].spawns[0].value] * 2
    assert observation["deck"].sum() == 12 - 9 - 1


def test_an_illegal_action_changes_nothing():
    env = GameEnv(board="2 4/. .", solution=solve("2x2"), render_mode="ansi")
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)
    before, _ = env.reset()
    after, reward, ended, _, info = env.step(0)
    assert (after.tolist(), reward, ended, info["illegal"]) == (before.tolist(), 0, False, True)
    assert (np.isnan(info["regret"]), env.render()) == (True, "2 4\n. .\n")
    with pytest.raises(IllegalStep):
        env.regret(0)
    with pytest.raises(InputError, match="from 0 to 3"):
        env.step(4)
    with pytest.raises(InputError, match="the solution is of 2048 on 2x2"):
        GameEnv("3x3", solution=solve("2x2"))
