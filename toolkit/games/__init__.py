"""The single definition of the rules, in plain Python with unbounded tiles.

>>> rules = get_rules("2048")
>>> after = rules.slide(Board.from_values([[2, 2, 4], [0, 0, 8]]), "L")
>>> after.board.values, after.points
([[4, 4, 0], [8, 0, 0]], 4)
"""

from toolkit.games.board import Board
from toolkit.games.catalogue import GAMES, get_rules, odds_dealer, register_game
from toolkit.games.dealers import Dealer, DeckDealer, Draw, Stock
from toolkit.games.play import random_game
from toolkit.games.record import Move, Placement, Record
from toolkit.games.rules import DIRECTIONS, Afterstate, Rules, State
from toolkit.games.slides import slide_one_step, slide_to_wall
from toolkit.games.tiles import FibonacciTiles, FivesTiles, PowersOfTwo, ThreesTiles, Tiles
from toolkit.games.topology import Topology

__all__ = [
    "DIRECTIONS",
    "GAMES",
    "Afterstate",
    "Board",
    "Dealer",
    "DeckDealer",
    "Draw",
    "FibonacciTiles",
    "FivesTiles",
    "Move",
    "Placement",
    "PowersOfTwo",
    "Record",
    "Rules",
    "State",
    "Stock",
    "ThreesTiles",
    "Tiles",
    "Topology",
    "get_rules",
    "odds_dealer",
    "random_game",
    "register_game",
    "slide_one_step",
    "slide_to_wall",
]
