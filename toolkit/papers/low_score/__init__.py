"""The best chance of ending a game of Threes! on a low score."""
