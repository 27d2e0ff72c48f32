"""Rules, bounds and exact enumeration for 2048 and Threes!. `python -m toolkit` lists the commands."""

__version__ = "0.1.0"
