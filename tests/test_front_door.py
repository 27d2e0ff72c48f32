"""What a newcomer meets first: completion, help, the lists of commands, and arguments that are spelled alike."""

import ast
import inspect
import re
import subprocess
import sys
from importlib import import_module

import pytest

import reductions
import toolkit
from tests.support.processes import answer, run
from tests.support.public import PACKAGES, ROOT
from toolkit.errors import InputError


def python(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def children(parent):
    return sorted(name.rpartition(".")[2] for name in PACKAGES if name.rpartition(".")[0] == parent)


def test_every_package_is_offered_and_none_is_loaded():
    listed, loaded = python(
        "import sys, toolkit, reductions\n"
        "print(*(name for top in (toolkit, reductions) for name in dir(top) if name[0] != '_'))\n"
        "print(*(name for name in sys.modules if name.startswith(('toolkit.', 'reductions.', 'numpy'))))"
    ).splitlines()
    assert (listed.split(), loaded) == (children("toolkit") + children("reductions"), "toolkit._lazy")


def test_a_package_loads_on_use():
    assert python("import reductions; print(reductions.pspace.real.__name__)").strip() == "reductions.pspace.real"
    assert {"real", "membership", "solve"} <= set(dir(reductions.pspace))
    with pytest.raises(AttributeError, match=r"no attribute 'count_states'; help\(toolkit\)"):
        _ = toolkit.count_states


@pytest.mark.extended
@pytest.mark.parametrize("jedi", [True, False])
def test_completion_in_ipython(jedi):
    offered = python(
        "from IPython.core.completer import provisionalcompleter\n"
        "from IPython.core.interactiveshell import InteractiveShell\n"
        "from traitlets.config import Config\n"
        "shell = InteractiveShell(config=Config(HistoryManager={'enabled': False}))\n"
        f"shell.Completer.use_jedi = {jedi}\n"
        "shell.run_cell('import toolkit')\n"
        "with provisionalcompleter():\n"
        "    print(*(one.text.rpartition('.')[2] for one in shell.Completer.completions('toolkit.', 8)))"
    ).split()
    assert {name for name in offered if name[0] != "_"} - {"board", "play"} == set(children("toolkit"))


@pytest.mark.extended
def test_help_needs_no_extra():
    hidden = dict.fromkeys(["anywidget", "distributed", "gymnasium", "ipywidgets", "pandas", "pyarrow"])
    assert "How many states" in python(f"import sys; sys.modules.update({hidden}); import toolkit; help(toolkit)")


@pytest.mark.parametrize("top", [toolkit, reductions])
def test_the_map_names_every_package_and_its_calls_fit(top):
    _, _, questions = top.__doc__.partition("gives an example")
    assert all(re.search(rf"\b{name}\.\w", questions) for name in children(top.__name__))
    calls = [
        node
        for line in re.findall(r"^ {4}.*?   (\w.*)", questions, re.MULTILINE)
        for node in ast.walk(ast.parse(line))
        if isinstance(node, ast.Call) and not isinstance(node.func.value, ast.Call)
    ]
    assert len(calls) > 9
    for call in calls:
        package, _, name = f"{top.__name__}.{ast.unparse(call.func)}".rpartition(".")
        assert name in PACKAGES[package]
        signature = inspect.signature(getattr(import_module(package), name))
        signature.bind_partial(*call.args, **{keyword.arg: None for keyword in call.keywords})


def test_the_reductions_list_their_commands():
    listed = [entry["command"] for entry in answer("reductions")["commands"]]
    mains = (ROOT / "reductions").glob("*/**/__main__.py")
    assert sorted(listed) == sorted(".".join(path.parent.relative_to(ROOT).parts) for path in mains)
    wrong = run("reductions nphard")
    assert (wrong.returncode, "python -m reductions.nphard FORMULA" in wrong.stderr) == (2, True)


@pytest.mark.parametrize(
    ("function", "more"),
    [
        ("games.random_game", {}),
        ("theory.counting_bound", {"tile": 16}),
        ("theory.envelope_count", {}),
        ("witness.find_witness", {"aim": "max-score"}),
        ("states.count_states", {"tile": 8, "progress": False}),
        ("reach.Superset", {"tile": 16}),
    ],
)
def test_a_shape_is_one_argument_or_two(function, more):
    package, name = function.split(".")
    call = getattr(getattr(toolkit, package), name)
    assert call("2x3", **more) == call((2, 3), **more) == call(2, 3, **more) != call(2, 2, **more)


def test_closed_forms_take_a_shape_too():
    forms = toolkit.theory.closed_forms
    assert list(forms("2x3")) == list(forms((2, 3))) == list(forms(2, 3))


def test_a_shape_as_the_start_of_a_question():
    ask = toolkit.sat.ask
    assert ask("2x3", tile=8) == ask((2, 3), tile=8) == ask("new:2x3", tile=8)
    walled = toolkit.games.get_rules(walls=[(0, 1)])
    assert ask("2 X 4/. . .", tile=8, game=walled).start.values == [[2, 0, 4], [0, 0, 0]]


@pytest.mark.parametrize(
    ("call", "older"),
    [
        (lambda **goal: toolkit.states.count_states(2, 2, progress=False, **goal), "target"),
        (lambda **goal: list(toolkit.states.state_graph(2, 2, **goal)), "target"),
        (lambda **goal: toolkit.theory.counting_bound(2, 2, **goal), "target"),
        (lambda **goal: toolkit.theory.board_free_chain(**goal), "target"),
        (lambda **goal: toolkit.reach.Superset(2, 2, **goal), "below"),
    ],
)
def test_the_older_name_of_the_tile(call, older):
    assert call(tile=16) == call(**{older: 16}) != call(tile=8)
    with pytest.raises(InputError, match=f"{older}= is another name for tile="):
        call(tile=8, **{older: 16})


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda: toolkit.formats.parse_board("2 2 2 2 2 2"), 'shape="ROWSxCOLS"'),
        (lambda: toolkit.formats.parse_board("3 6/. ."), 'game="threes"'),
        (lambda: toolkit.formats.parse_board("2 X/. ."), "game=get_rules(NAME, walls=[(0, 1)])"),
        (lambda: toolkit.reach.decide("2 2/. .", next=1), 'next= needs game="threes"'),
        (lambda: toolkit.sat.ask("2x2"), "tile=T"),
        (lambda: toolkit.sat.encode(toolkit.sat.ask("2x2", tile=8)), "moves=K"),
        (lambda: toolkit.witness.find_witness("2x2", "max-score", tile=8), "tile= goes with"),
        (lambda: reductions.pspace.real.build(toolkit.formats.Cnf(1, [[1]])), "first= and last="),
    ],
)
def test_an_error_names_arguments(call, advice):
    with pytest.raises(InputError, match=re.escape(advice)) as raised:
        call()
    assert "--" not in str(raised.value)


@pytest.mark.parametrize(("p4", "shown"), [("1e-400", "1e-400"), ("1/3", "1/3"), (f"1/{3**40}", "about 8.2252633")])
def test_odds_are_shown_briefly_and_kept_exactly(p4, shown):
    rules = toolkit.games.get_rules(p4=p4)
    assert str(rules).startswith(f"2048 (p4 {shown}")
    record = toolkit.games.random_game("2x2", rules)
    assert toolkit.formats.parse_record(toolkit.formats.format_record(record)).rules == rules
    for result in toolkit.states.count_states("2x2", rules, progress=False), toolkit.bounds.bounds(2, 2, rules):
        assert "0" * 20 not in str(result) + result._repr_html_()
