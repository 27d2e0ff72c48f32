"""The backward search for Threes!. It takes back whole moves, from a position to the positions before it.

A position is a board and a stock. A screenshot does not show the stock, so the search starts from each that fits.
"""
