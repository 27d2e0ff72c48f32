"""Every public function and class has a numpydoc docstring that fits its signature, with an example to paste."""

import ast
import builtins
import dataclasses
import doctest
import inspect
from functools import cached_property
from importlib import import_module

import pytest
from numpydoc.docscrape import NumpyDocString
from numpydoc.validate import validate

from tests.support.public import PACKAGES

OURS = {package.partition(".")[0] for package in PACKAGES}
# An extended summary and See Also are optional. A summary may be a noun or a question, and a text may start with code.
# The types stand in the signature.
OPTIONAL = {"PR04", "ES01", "SA01", "SS02", "SS03", "SS05", "PR08", "RT04", "GL01"}


def listed(docstring, *sections):
    parsed = NumpyDocString(docstring)
    return [name.strip(" *") for section in sections for entry in parsed[section] for name in entry.name.split(",")]


def undefined_names(docstring):
    """What the examples take from the module around them, which a reader who pastes them does not have."""
    source = "".join(example.source for example in doctest.DocTestParser().get_examples(docstring))
    used, defined = set(), set(dir(builtins))
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Name(id=name, ctx=ast.Load()):
                used.add(name)
            case ast.alias(name=name, asname=alias):
                defined.add(alias or name.partition(".")[0])
            case ast.Name(id=name) | ast.arg(arg=name) | ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                defined.add(name)
            case ast.ExceptHandler(name=name):
                defined.add(name)
    return sorted(used - defined)


def member_faults(cls, docstring):
    """A class lists its fields, as parameters if users make it and as attributes if they get it."""
    described = listed(docstring, "Parameters", "Attributes")
    fields = (
        [one.name for one in dataclasses.fields(cls)] if dataclasses.is_dataclass(cls) else getattr(cls, "_fields", ())
    )
    if missing := [name for name in fields if name[0] != "_" and name not in described]:
        yield f"the fields {missing} are not described"
    for name, member in inspect.getmembers_static(cls):
        owner = next(base for base in cls.__mro__ if name in vars(base)) if name[0] != "_" else object
        is_code = inspect.isroutine(member) or isinstance(member, property | cached_property)
        if not is_code or name in described or name in fields or owner.__module__.split(".")[0] not in OURS:
            continue
        if not (text := inspect.getdoc(getattr(cls, name))):
            yield f".{name} has no docstring"
        elif shown := listed(text, "Parameters"):
            real = [one for one in inspect.signature(getattr(cls, name)).parameters if one != "self"]
            if shown != real:
                yield f".{name} describes {shown}, but takes {real}"


def faults(path, public):
    docstring, optional = inspect.cleandoc(public.__doc__ or ""), OPTIONAL
    if inspect.isclass(public):
        yield from member_faults(public, docstring)
        if not listed(docstring, "Parameters"):
            optional = {*optional, "PR01"}
    for code, message in validate(path)["errors"]:
        if code not in optional:
            yield f"{code} {message}"
    if ">>>" not in docstring:
        yield "it has no running example"
    if names := undefined_names(docstring):
        yield f"the example does not import {names}"


@pytest.mark.extended
@pytest.mark.parametrize("package", PACKAGES)
def test_the_public_names_are_documented(package):
    members = {name: getattr(import_module(package), name) for name in PACKAGES[package]}
    found = [
        f"{name}: {fault}"
        for name, public in members.items()
        if inspect.isclass(public) or inspect.isfunction(inspect.unwrap(public))
        for fault in faults(f"{package}.{name}", public)
    ]
    if found:
        pytest.fail("\n".join(found), pytrace=False)


def stale(rows, tile):
    """A function whose docstring was left behind.

    Parameters
    ----------
    rows, target : int
        Its arguments.

    Examples
    --------
    >>> from toolkit.games import Board
    >>> Board, Rules  # doctest: +SKIP
    """
    return rows, tile


@pytest.mark.extended
def test_a_stale_docstring_is_caught():
    found = "\n".join(faults(f"{__name__}.stale", stale))
    for fault in ("{'tile'} not documented", "Unknown parameters {'target'}", "No Returns", "import ['Rules']"):
        assert fault in found
