"""Results as pandas frames, and what a missing extra says."""

import subprocess
import sys

import pytest

from toolkit.bounds import bounds
from toolkit.games import random_game
from toolkit.papers import reproduce
from toolkit.review import review
from toolkit.states import count_states


def test_counts():
    counts = count_states("2x2")
    assert counts.to_frame()["states"].sum() == counts.to_frame("tile")["states"].sum() == counts.states
    assert counts.to_frame().loc[4, "raw_states"] == 6


def test_bounds_stay_exact():
    for shape in "4x4", "10x10":
        table = bounds(shape)
        assert table.to_frame().loc[("2048", "max_score"), "value"] == table["2048", "max_score"].value


def test_a_review():
    found = review(random_game("2x2", "threes", seed=1), exact=True)
    frame = found.to_frame()
    assert frame["loss"].sum() == pytest.approx(float(found.total_loss))
    assert frame.filter(like="after_").max(axis=1).tolist() == frame["value"].tolist()


def test_the_papers():
    report = reproduce(sources="E", progress=False)
    assert report.to_frame()["status"].tolist() == ["match"] * len(report.rows)


@pytest.mark.extended
@pytest.mark.parametrize(
    ("library", "code", "extra"),
    [
        ("pandas", "toolkit.bounds.bounds(2, 2).to_frame()", "data"),
        ("pyarrow", "toolkit.solve.solve(2, 2).to_parquet('t.parquet')", "data"),
        ("gymnasium", "import toolkit.env", "gym"),
        ("gymnasium", "toolkit.env", "gym"),
    ],
)
def test_a_missing_extra_is_named(library, code, extra):
    script = f"import sys, toolkit; sys.modules['{library}'] = None; {code}"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert f"needs {library}, from the {extra} extra" in done.stderr.splitlines()[-1]
