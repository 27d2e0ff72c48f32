"""Checking a record against the rules alone, and showing it."""

from toolkit.replay.exports import save_animation, save_picture
from toolkit.replay.referee import replay
from toolkit.replay.spawn_models import SpawnModel
from toolkit.replay.timeline import Frame, Timeline
from toolkit.replay.verdict import Fault, Replay

__all__ = ["Fault", "Frame", "Replay", "SpawnModel", "Timeline", "replay", "save_animation", "save_picture"]
