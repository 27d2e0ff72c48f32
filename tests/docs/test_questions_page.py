"""docs/questions.md: its commands run, print what the page shows, and bear out its bold figures."""

import codecs
import io
import re
import shlex
from importlib import import_module
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[2] / "docs" / "questions.md").read_text(encoding="utf-8")
SECTIONS = dict(re.findall(r"^### (\d+)\.(.*?)(?=^##|\Z)", PAGE, re.MULTILINE | re.DOTALL))
FIGURE = r"\d+(?:[,.^]\d+)*"


def sessions(section):
    """Each command, with the lines that the page shows for it."""
    blocks = "".join(re.findall(r"```console\n(.*?)```", section, re.DOTALL))
    return [(lines[0], lines[1:]) for lines in map(str.splitlines, re.split(r"^\$ ", blocks, flags=re.MULTILINE)[1:])]


def cases():
    for number, section in SECTIONS.items():
        quick = [session for session in sessions(section) if "#" not in session[0]]
        long = [session for session in sessions(section) if "#" in session[0]]
        yield from [pytest.param(quick, id=number)] * bool(quick)
        yield from [pytest.param(long, id=f"{number}-long", marks=pytest.mark.slow)] * bool(long)


def run_here(command, monkeypatch):
    words = shlex.split(command, comments=True)
    if words[0] == "printf":
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(codecs.escape_decode(words[1])[0])))
        words = words[3:]
    assert words[:2] == ["python", "-m"]
    module = import_module(words[2])
    return (module if hasattr(module, "main") else import_module(f"{words[2]}.__main__")).main(words[3:])


def shows(output, line):
    pattern = r"\s+".join(".*" if word == "..." else re.escape(word) for word in line.split())
    return re.search(rf"(?<!\S){pattern}(?![,.]?\d)", output)


@pytest.mark.parametrize("commands", list(cases()))
def test_the_commands_print_what_the_page_shows(commands, capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for command, lines in commands:
        assert run_here(command, monkeypatch) == 0
        output = capsys.readouterr().out
        assert lines
        assert not [line for line in lines if not shows(output, line)], output


def test_an_excerpt_must_hold_the_whole_figure():
    assert shows("states   1,100 in all", "states 1,100")
    assert not any(shows("states   1,100 in all", line) for line in ("states 1", "states 1,10", "100 in all"))


@pytest.mark.parametrize("number", range(1, 24))
def test_each_bold_figure_comes_from_a_command(number):
    section = SECTIONS[str(number)]
    printed = re.findall(FIGURE, "\n".join(line for _, lines in sessions(section) for line in lines))
    stated = re.findall(r"\*\*(.*?)\*\*", section)
    assert stated
    for figure in stated:
        digits = len(figure.partition(".")[2])
        assert figure in (f"{float(found):.{digits}f}" if digits and "." in found else found for found in printed)
