"""Exact answers on 2048 and Threes!, each with evidence that you can check.

>>> import toolkit
>>> toolkit.states.count_states("2x2").states
110

Each package loads when it is first used. Below, `toolkit.` is left out, and `help` on any name gives an example.

About a whole game
    How high or low can tiles and scores be?         bounds.bounds("4x4")
    Which game attains such a bound?                 witness.find_witness("4x4", "max-score")
    How many states are there?                       states.count_states("3x3")
        ... roughly, on a larger board?              reach.estimate_states("4x4", samples=2000)
        ... at most, by a formula?                   theory.counting_bound("4x4", tile=2048)
    What does the best play achieve?                 solve.solve("2x3")
    What chance can be proved on the real board?     certify.certify("4x4", tile=2048, minutes=10)
    Do the published figures hold?                   papers.reproduce()

About one board
    How do I enter it?                               formats.read_board("2 2 ./4 . .")
    What does a slide do?                            games.get_rules("2048").slide(board, "L")
    Which slide is best, and what is my chance?      endgame.endgame(board, tile=256)
    Can it occur in a game?                          reach.decide(board)
    Can a tile be made within K moves?               sat.decide(sat.ask(board, tile=16, moves=5))

About a played game
    How do I read it, or make one?                   formats.read_record(file), games.random_game("4x4")
    Is it legal?                                     replay.replay(record)
    Which moves were mistakes?                       review.review(record)

Showing and playing
    Boards for a notebook, a slide or a paper        draw.Diagram(board), draw.to_latex(board)
    Plots                                            plots.plot_score(record), plots.plot_states_by_sum("2x3")
    Playing, or stepping through a game              widgets.Playground("4x4"), widgets.Player(record)

Machine learning
    Values for a whole array of boards               solve.solve("3x3").analyse_many(array)
    A Gymnasium environment, with exact regrets      env.GameEnv("3x3", solution=solution)

Other rules
    Threes!, other odds, walls, a game of your own   games.get_rules("threes"), games.register_game(name, rules)

A shape is "3x4", (3, 4) or the two arguments 3, 4, rows first. A goal tile is `tile=`, and the rules are `game=`.
A refusal is an errors.InputError, whose message says what would work.

The hardness proofs are in the package `reductions`. `python -m toolkit` lists the commands.
"""

from toolkit import _lazy

__version__ = "0.1.0"

__getattr__, __dir__ = _lazy.subpackages(__name__, "errors")
