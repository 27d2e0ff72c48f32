"""Checking a record against the rules alone, and showing it."""

from toolkit.replay.exports import save_animation, save_picture
from toolkit.replay.lean import save_lean
from toolkit.replay.many import Replays, replay_all
from toolkit.replay.referee import SpawnModel, replay
from toolkit.replay.timeline import Frame, Timeline
from toolkit.replay.verdict import Fault, Replay

__all__ = [
    "Fault",
    "Frame",
    "Replay",
    "Replays",
    "SpawnModel",
    "Timeline",
    "replay",
    "replay_all",
    "save_animation",
    "save_lean",
    "save_picture",
]
