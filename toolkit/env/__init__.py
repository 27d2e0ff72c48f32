"""Every game as a Gymnasium environment, with exact regrets where it is solved. It needs the `gym` extra.

Importing this registers `complexity2048/NAME-v0` for each shipped game, for `gymnasium.make`.
"""

from toolkit.env.environment import GameEnv

__all__ = ["GameEnv"]
