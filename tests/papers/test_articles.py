"""The claims of the Wikipedia article and of kylen314's post: each holds as listed, and each check can fail."""

import json
import re
from dataclasses import replace

import pytest

from toolkit.errors import CheckFailed
from toolkit.games import (
    DeckDealer,
    PowersOfTwo,
    Rules,
    ThreesTiles,
    get_rules,
    slide_one_step,
    slide_to_wall,
)
from toolkit.games.dealers import BatchDealer, uniform
from toolkit.papers import kylen314, observing, reproduce, wikipedia
from toolkit.papers.api import judge
from toolkit.papers.computations import Computations

ORIGINAL, THREES, OWN = map(get_rules, ("2048", "threes", "threes-kylen314"))
CLAIMS = (*wikipedia.CLAIMS, *kylen314.CLAIMS)
# These replay the perfect game, or start other processes.
SLOW = ("highest score", "spawned 4", "4x4: largest tile", "m x n", "NP-hard", "PSPACE")


def claim_on(words):
    (claim,) = (claim for claim in CLAIMS if words in claim.quantity)
    return claim


def case(words, *more):
    return pytest.param(words, *more, id=words, marks=[pytest.mark.slow] * any(slow in words for slow in SLOW))


@pytest.fixture(scope="module")
def run():
    return Computations()


@pytest.mark.parametrize("words", [case(claim.quantity) for claim in CLAIMS])
def test_a_claim_holds_and_a_wrong_figure_does_not(words, run):
    claim = claim_on(words)
    row = judge(claim, run)
    assert row.status == ("explained" if claim.difference else "match")
    assert bool(row.condition) == bool(claim.condition)
    wrong = re.sub(r"\d$", lambda digit: str(int(digit[0]) + 1), claim.published).replace("yes", "no")
    refuted = judge(claim._replace(published=wrong), run)
    assert (refuted.status, refuted.condition) == ("mismatch", None)


class Changed(Computations):
    def __init__(self, game, rules):
        super().__init__()
        self._changed = {game: rules}

    def rules(self, game):
        return self._changed.get(game) or super().rules(game)


class DoublePoints(PowersOfTwo):
    def points(self, rank):
        return 2 * self.value(rank)


class Capped(PowersOfTwo):
    def merge(self, first, second):
        return super().merge(first, second) * (first < 3)


class FaceValues(ThreesTiles):
    def points(self, rank):
        return self.value(rank)


class LargePoints(ThreesTiles):
    def points(self, rank):
        return 100 * super().points(rank)


class OnesMerge(ThreesTiles):
    def merge(self, first, second):
        return 2 if first == second == 1 else super().merge(first, second)


class OneWayRound(ThreesTiles):
    def merge(self, first, second):
        return 0 if (first, second) == (2, 1) else super().merge(first, second)


def far_pairs_first(line, tiles):
    slid, made = slide_to_wall(line[::-1], tiles)
    kept = tuple(filter(None, slid))[::-1]
    return (*kept, *[0] * (len(line) - len(kept))), made


class NeverUp(Rules):
    def directions(self, board):
        return "L", "R", "D"


class IdleSlides(Rules):
    def slides(self, board):
        return dict.fromkeys(self.directions(board), next(iter(super().slides(board).values()), None))


class FirstLaneTwice(Rules):
    def spawn_cells(self, after):
        return [*after.entries, after.entries[0]]


def with_a_quarter(dealer):
    class Quarter(dealer):
        def draws(self, stock, top):
            return [
                draw if draw.hint[0][0] <= 3 else draw._replace(hint=uniform([top - 2]))
                for draw in super().draws(stock, top)
            ]

    return Quarter


def subclassed(kind, rules):
    return kind(**vars(rules))


QUARTER = replace(THREES, dealer=subclassed(with_a_quarter(DeckDealer), THREES.dealer))
OWN_QUARTER = replace(OWN, dealer=subclassed(with_a_quarter(BatchDealer), OWN.dealer))


@pytest.mark.parametrize(
    ("words", "game", "rules"),
    [
        case("spawned 4", "2048", replace(ORIGINAL, tiles=DoublePoints())),
        case("m x n", "2048", get_rules("2048", p4=0)),
        case("and go on", "2048", replace(ORIGINAL, final_rank=11)),
        case("odds of a 2", "2048", get_rules("2048", p4="0.101")),
        case("directions", "2048", subclassed(NeverUp, ORIGINAL)),
        case("as far as they can", "2048", replace(ORIGINAL, slide_rule=slide_one_step)),
        case("into their sum", "2048", replace(ORIGINAL, tiles=Capped())),
        case("any free cell", "2048", replace(ORIGINAL, spawns_in_lanes=True)),
        case("is no move", "2048", subclassed(IdleSlides, ORIGINAL)),
        pytest.param("slide left", "2048", replace(ORIGINAL, slide_rule=far_pairs_first), marks=pytest.mark.slow),
        pytest.param("slide right", "2048", replace(ORIGINAL, slide_rule=far_pairs_first), marks=pytest.mark.slow),
        case("a merge scores", "2048", replace(ORIGINAL, scores_board=True)),
        case("the game ends", "2048", replace(ORIGINAL, final_rank=4)),
        case("scores 3^k", "threes", replace(THREES, tiles=FaceValues())),
        case("points of a 1", "threes", replace(THREES, tiles=FaceValues())),
        case("cells that a tile moves", "threes", replace(THREES, slide_rule=slide_to_wall)),
        case("every tile that can move", "threes", replace(THREES, slide_rule=slide_to_wall)),
        case("what 1 and 2", "threes", replace(THREES, tiles=OneWayRound())),
        case("and double", "threes", replace(THREES, tiles=OnesMerge())),
        case("a lane that moved", "threes", replace(THREES, spawns_in_lanes=False)),
        case("chosen at random", "threes", subclassed(FirstLaneTwice, THREES)),
        case("that the hint shows", "threes", get_rules("threes", deck=(4, 4, 0))),
        case("cards in a deck", "threes", get_rules("threes", deck=(5, 5, 2))),
        case("Threes!: cards for each bonus", "threes-kylen314", get_rules("threes-kylen314", deck=(3, 3, 3))),
        case("version: cards for each bonus", "threes-kylen314", get_rules("threes-kylen314", deck=(3, 3, 3))),
        case("not its value", "threes", QUARTER),
        case("Threes!: largest tile over", "threes", QUARTER),
        case("version: largest tile over", "threes-kylen314", OWN_QUARTER),
        pytest.param("30 to 39", "threes", replace(THREES, tiles=LargePoints()), marks=pytest.mark.slow),
    ],
)
def test_a_check_fails_on_changed_rules(words, game, rules, monkeypatch):
    monkeypatch.setattr(observing, "SEEDS", 1)
    row = judge(claim_on(words), Changed(game, rules))
    assert row.status == "mismatch"
    assert row.computed is not None  # so the check itself saw the change


def test_the_kernels_are_checked_against_the_plain_rules():
    class Reversed(Rules):
        def slide(self, board, direction):
            return super().slide(board, {"L": "R", "R": "L"}.get(direction, direction))

    with pytest.raises(CheckFailed, match="the kernels and the plain rules differ"):
        observing.slid_row(subclassed(Reversed, ORIGINAL), [4, 4, 4], "L")


@pytest.mark.slow
@pytest.mark.parametrize(("words", "instances"), [("NP-hard", "_FORMULAS"), ("PSPACE-hard", "_FLIPS")])
def test_a_reduction_answers_for_the_instance_that_it_is_given(words, instances, monkeypatch):
    true, false = getattr(wikipedia, instances)
    monkeypatch.setattr(wikipedia, instances, (false, true))
    row = judge(claim_on(words), Computations())
    assert (row.status, row.computed) == ("mismatch", "no; yes")
    monkeypatch.setattr(wikipedia, instances, ("no formula", true))
    assert "ended with the status 2" in judge(claim_on(words), Computations()).reason


@pytest.mark.parametrize("words", ["NP-hard", "PSPACE-hard", "in PSPACE"])
def test_a_yes_needs_a_game_that_gets_there(words, monkeypatch, run):
    for game in None, run.attained("2048-2x2-max-score").verdict:
        said = {"answer": "yes", "target": 2048, "goal": [[2, 2], [2, 2]]}
        monkeypatch.setattr(wikipedia, "run_reduction", lambda *_, found=(said, game): found)
        assert "the referee finds no such game" in judge(claim_on(words), Computations()).reason


def test_the_post_is_listed_with_its_reasons_and_conditions():
    report = reproduce(sources="kylen314", progress=False)
    assert "Known differences\n  Threes! 4x4: lowest score: 24 (K)" in str(report)
    assert "True under a condition\n  Threes! 5x5: lowest score: 24 (K)" in str(report)
    assert "Only once the board holds a 48" in report._repr_html_()
    assert "second-hand" not in str(report)
    rows = json.loads(json.dumps(report.to_json()))["rows"]
    assert {row["source"] for row in rows} == {"K"}
    assert [(row["published"], row["computed"]) for row in rows if not row["match"]] == [(24, 12), (24, 12), (24, 20)]
    assert ("yes", "yes") in [(row["published"], row["computed"]) for row in rows]


@pytest.mark.slow
def test_the_article_matches_from_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    report = reproduce(sources="Wikipedia", progress=False)
    assert [row.status for row in report.rows] == ["match"] * len(wikipedia.CLAIMS)
    assert "beyond the first 16" in str(report).replace("\n      ", " ")
    assert not list(tmp_path.iterdir())
