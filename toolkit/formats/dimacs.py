"""Reading formulas in DIMACS CNF and QDIMACS, and the models that SAT solvers print."""

import re
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby
from operator import index, itemgetter

from toolkit._results import plural
from toolkit.errors import InputError, TooLarge
from toolkit.formats.pastes import Line, fenced_lines
from toolkit.formats.text import Source, place, plain_text, quoted, read_bytes, source_name

MAX_FORMULA_BYTES = 16 * 2**20
MAX_VARIABLE = 2**31 - 1

_SEPARATORS = str.maketrans(',;"', "   ")
_NUMBER = re.compile(r"([-+]?[1-9][0-9]*|0)(?:\.0+)?")
_REMARK = re.compile(r"#|//|\sc(?:\s|$)")
_OTHER_LINES = {"x": "XOR clauses", "d": "dependency quantifiers and proof steps", "r": "random quantifiers"}
_OTHER_FORMATS = {  # each with a pattern of a line that tells it
    "QCIR; convert it to QDIMACS": r"#\s*qcir|(?:forall|exists|free|output) *\(",
    "AIGER; convert it to DIMACS CNF": r"a[ai]g \d",
    "SMT-LIB; convert it to DIMACS CNF": r"\((?:set-logic|set-info|set-option|declare-|assert)",
    "OPB, a pseudo-Boolean formula; convert it to DIMACS CNF": r"\* *#variable|min:|[-+]?\d{1,9} ~?x\d[^=\n]*=",
    "TPTP; convert it to DIMACS CNF": r"(?:cnf|fof|tff)\(",
    "WCNF, a formula with weights; give DIMACS CNF, without them": r"p\s+wcnf|h -?\d",
    "a graph; give a formula in DIMACS CNF": r"p\s+(?:edge|col)",
    "a solver's output; give the formula that it read": r"(?:s )?(?:un)?sat(?:isfiable)?\s*$|v -?\d",
}

_LITERAL = re.compile(r"[-+]?\d{1,12}")
_V_LINE = re.compile(r"^[ \t]*v[ \t]", re.IGNORECASE | re.MULTILINE)
_SATISFIABLE = re.compile(r"(s\s+)?SAT(ISFIABLE)?", re.IGNORECASE)
_NO_MODEL = re.compile(r"(s\s+)?(UNSAT(ISFIABLE)?|UNKNOWN|INDET(ERMINATE)?)", re.IGNORECASE)
_COMMENT = re.compile(r"c\b|#", re.IGNORECASE)


@dataclass(frozen=True)
class Cnf:
    """A formula in conjunctive normal form.

    Parameters
    ----------
    variables
        How many there are. They count from 1.
    clauses
        Each a list of literals, of which one must be true. The literal -v is "not v".

    Examples
    --------
    >>> from toolkit.formats import Cnf
    >>> Cnf(2, [[1, -2], [2]])
    Cnf(variables=2, clauses=((1, -2), (2,)))
    """

    variables: int
    clauses: tuple[tuple[int, ...], ...]

    def __post_init__(self) -> None:
        try:
            object.__setattr__(self, "variables", index(self.variables))
            object.__setattr__(self, "clauses", tuple(tuple(map(index, clause)) for clause in self.clauses))
        except TypeError:
            raise InputError("a formula is a number of variables and lists of literals: Cnf(2, [[1, -2]])") from None
        if self.variables < 0:
            raise InputError(f"a formula cannot have {self.variables} variables")
        for number, clause in enumerate(self.clauses, 1):
            for literal in clause:
                if not 0 < abs(literal) <= self.variables:
                    raise InputError(f"clause {number} has {literal}, but the variables are 1 to {self.variables}")


@dataclass(frozen=True)
class Qbf:
    """A quantified Boolean formula.

    Parameters
    ----------
    prefix
        Blocks, outermost first. Each is "e" (exists) or "a" (for all), and its variables.
    matrix
        The `Cnf` under the quantifiers.

    Examples
    --------
    >>> from toolkit.formats import Cnf, Qbf
    >>> Qbf((("a", (1,)), ("e", (2,))), Cnf(2, [[1, 2], [-1, -2]])).matrix.variables
    2
    """

    prefix: tuple[tuple[str, tuple[int, ...]], ...]
    matrix: Cnf


def read_dimacs(source: Source, *, max_literals: int | None = None, max_size: int | None = None) -> Cnf:
    r"""Read a CNF formula from a file, which may be compressed, or from standard input for `-`.

    Parameters
    ----------
    source : str or path
        The file.
    max_literals, max_size : int, optional
        As in `parse_dimacs`.

    Returns
    -------
    Cnf
        The formula.

    Examples
    --------
    >>> import gzip, pathlib, tempfile
    >>> from toolkit.formats import read_dimacs
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = (path := pathlib.Path(folder, "f.cnf.gz")).write_bytes(gzip.compress(b"p cnf 2 1\n1 -2 0"))
    ...     read_dimacs(path)
    Cnf(variables=2, clauses=((1, -2),))
    """
    with place(source_name(source)):
        return parse_dimacs(read_bytes(source, MAX_FORMULA_BYTES), max_literals=max_literals, max_size=max_size)


def parse_dimacs(text: str | bytes, *, max_literals: int | None = None, max_size: int | None = None) -> Cnf:
    r"""Read a CNF formula from its text. Clauses are kept as written, repeats included.

    Parameters
    ----------
    text : str or bytes
        In the DIMACS format.
    max_literals : int, optional
        Raise `TooLarge` past this many literals: at the header if that shows it, and else as soon as they are read.
    max_size : int, optional
        The same for the literals, clauses and quantified variables together.

    Returns
    -------
    Cnf
        The formula.

    Examples
    --------
    >>> from toolkit.formats import parse_dimacs
    >>> parse_dimacs("p cnf 3 2\n1 -2 0 2\n3 0\n%\n0")
    Cnf(variables=3, clauses=((1, -2), (2, 3)))
    """
    return _Reader(plain_text(text, MAX_FORMULA_BYTES), False, max_literals, max_size).read().matrix


def read_qdimacs(source: Source, *, max_literals: int | None = None, max_size: int | None = None) -> Qbf:
    r"""Read a quantified formula from a file, which may be compressed.

    Parameters
    ----------
    source
        The file, or `-` for standard input.
    max_literals, max_size
        As in `parse_dimacs`.

    Returns
    -------
    Qbf
        The formula.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from toolkit.formats import read_qdimacs
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = (file := pathlib.Path(folder, "f.qdimacs")).write_text("p cnf 1 1\na 1 0\n1 0")
    ...     read_qdimacs(file).prefix
    (('a', (1,)),)
    """
    with place(source_name(source)):
        return parse_qdimacs(read_bytes(source, MAX_FORMULA_BYTES), max_literals=max_literals, max_size=max_size)


def parse_qdimacs(text: str | bytes, *, max_literals: int | None = None, max_size: int | None = None) -> Qbf:
    r"""Read a quantified formula from its text.

    Parameters
    ----------
    text
        In the QDIMACS format.
    max_literals, max_size
        As in `parse_dimacs`.

    Returns
    -------
    Qbf
        Variables that occur free are existential and outermost.

    Examples
    --------
    >>> from toolkit.formats import parse_qdimacs
    >>> parse_qdimacs("p cnf 3 1\na 1 0\na 2 0\n1 2 3 0").prefix
    (('e', (3,)), ('a', (1, 2)))
    """
    return _Reader(plain_text(text, MAX_FORMULA_BYTES), True, max_literals, max_size).read()


@dataclass
class _Reader:
    text: str
    quantified: bool
    max_literals: int | None
    max_size: int | None
    literals: int = 0  # an empty clause counts as one
    size: int = 0
    header: tuple[int, int, int] | None = None  # line, variables, clauses
    bound: dict[int, tuple[str, int]] = field(default_factory=dict)  # variable: quantifier, line
    clauses: list[tuple[int, ...]] = field(default_factory=list)
    open_clause: list[int] = field(default_factory=list)
    open_lines: list[int] = field(default_factory=list)  # those that end within a clause
    last_line: int = 0  # the last with a part of a clause

    def read(self) -> Qbf:
        try:
            self._read_lines()
            self._close_last_clause()
        except InputError:
            if not self.header:
                _check_format(self.text)
            raise
        used = {abs(literal) for clause in self.clauses for literal in clause}
        matrix = Cnf(self._variables(max(used | self.bound.keys(), default=0)), tuple(self.clauses))
        order = [("e", variable) for variable in sorted(used - self.bound.keys())]
        order += [(kind, variable) for variable, (kind, _) in self.bound.items()]
        blocks = groupby(order, itemgetter(0))
        return Qbf(tuple((kind, tuple(variable for _, variable in block)) for kind, block in blocks), matrix)

    def _read_lines(self) -> None:
        lines = fenced_lines(self.text, "formula")
        for number, line in lines:
            if line.lstrip(' \t"').startswith("%"):
                return _check_trailer(lines, number)
            try:
                self._read_line(number, line.translate(_SEPARATORS).lstrip())
            except InputError as error:
                raise type(error)(f"line {number}: {error}") from None

    def _check_size(self, literals: int, size: int, what: str = "the formula passes", where: str = " here") -> None:
        if self.max_literals is not None and literals > self.max_literals:
            raise TooLarge(f"{what} the limit of {plural(self.max_literals, 'literal')}{where}")
        if self.max_size is not None and size > self.max_size:
            raise TooLarge(f"{what} the limit of {self.max_size:,} variables, clauses and literals together{where}")

    def _read_line(self, number: int, line: str) -> None:
        if line.startswith(("c", "C")) or not (fields := _REMARK.split(line, maxsplit=1)[0].split()):
            return
        keyword = fields[0].lower()
        if keyword == "p":
            self._read_header(number, fields[1:])
        elif keyword in ("a", "e"):
            self._read_block(number, keyword, fields[1:])
        elif keyword.rstrip("-0123456789") in _OTHER_LINES:
            raise InputError(f"{_OTHER_LINES[keyword[0]]} are not supported, and {quoted(fields[0])} begins one")
        else:
            self._read_literals(number, fields)

    def _read_literals(self, number: int, fields: list[str]) -> None:
        for literal in map(_integer, fields):
            self.literals += bool(literal) or not self.open_clause
            self.size += 1
            self._check_size(self.literals, self.size)
            if literal:
                self.open_clause.append(literal)
            else:
                self.clauses.append(tuple(self.open_clause))
                self.open_clause.clear()
        self.last_line = number
        if self.open_clause:
            self.open_lines.append(number)

    def _read_header(self, number: int, fields: list[str]) -> None:
        if self.header:
            raise InputError(f"line {self.header[0]} has given the header already; a file holds one formula")
        if self.last_line:
            raise InputError(f"the header must come before the clauses, and line {self.last_line} has one")
        if len(fields) != 3 or fields[0].lower() != "cnf" or min(map(_integer, fields[1:])) < 0:
            raise InputError(f"the header must be `p cnf VARIABLES CLAUSES`, not {quoted(' '.join(['p', *fields]))}")
        self.header = number, _integer(fields[1]), (clauses := _integer(fields[2]))
        if self.text.count("0") >= clauses:  # or else the header is wrong, which gets only a note
            self._check_size(clauses, clauses, f"the header's {plural(clauses, 'clause')} pass", "")

    def _read_block(self, number: int, kind: str, fields: list[str]) -> None:
        if not self.quantified:
            raise InputError("a quantifier makes this QDIMACS, which reductions.pspace and read_qdimacs take")
        if self.last_line:
            raise InputError(f"quantifiers must come before the clauses, and line {self.last_line} has a clause")
        if not fields or _integer(fields[-1]):
            raise InputError("a line of quantified variables must end with 0")
        for variable in map(_integer, fields[:-1]):
            if variable <= 0:
                raise InputError(f"a quantifier takes variables, which count from 1, not {variable}")
            first_kind, first_line = self.bound.setdefault(variable, (kind, number))
            if (first_kind, first_line) != (kind, number):
                raise InputError(f"line {first_line} has quantified variable {variable} already")
            self.size = len(self.bound)
            self._check_size(0, self.size)

    def _close_last_clause(self) -> None:
        """Refuse the slips that would silently change the formula: a 0 too few, or one too many."""
        if not (self.header or self.last_line):
            raise InputError("no formula: expected a line `p cnf VARIABLES CLAUSES`, then clauses such as `1 -2 0`")
        declared = self.header[2] if self.header else None
        unclosed, any_zero = bool(self.open_clause), bool(self.clauses)
        if unclosed:
            self.clauses.append(tuple(self.open_clause))
        breaks = self.open_lines[: -1 if unclosed else None]
        if breaks and declared != len(self.clauses) and (not any_zero or declared == len(self.clauses) + len(breaks)):
            raise InputError(f"line {breaks[0]}: this seems to be a whole clause without its 0; end each clause with 0")
        if declared == len(self.clauses) - 1 and not self.clauses[-1]:
            raise InputError(
                f"line {self.last_line}: this 0 ends an empty clause, which would make the formula false, "
                "but the header does not count it; remove the 0 or correct the header"
            )
        if unclosed:
            _note(f"line {self.last_line}: the last clause has no 0; the file may be cut short")

    def _variables(self, largest: int) -> int:
        if not self.header:
            _note(f"no `p cnf` line; read {plural(largest, 'variable')} and {plural(len(self.clauses), 'clause')}")
            return largest
        line, variables, clauses = self.header
        if largest > variables:
            _note(f"line {line}: the header declares {plural(variables, 'variable')}, but variable {largest} occurs")
        if clauses != len(self.clauses):
            _note(f"line {line}: the header declares {plural(clauses, 'clause')}, but there are {len(self.clauses):,}")
        return max(variables, largest)


def _check_format(text: str) -> None:
    """Name the format of a file that has turned out to be no DIMACS."""
    for name, pattern in _OTHER_FORMATS.items():
        if re.search(f"^(?:{pattern})", text[:10_000], re.IGNORECASE | re.MULTILINE):
            raise InputError(f"this is {name}")


def _check_trailer(lines: Iterable[Line], mark: int) -> None:
    """SATLIB's files end with a % and a 0. Clauses after that would be dropped in silence."""
    for number, line in lines:
        if line.translate(_SEPARATORS).strip()[:1] in tuple("p-123456789"):
            raise InputError(f"line {number}: the % in line {mark} has ended the formula; begin a comment with c")


def _integer(text: str) -> int:
    if not (whole := _NUMBER.fullmatch(text)):
        raise InputError(f"expected a number such as 3, -3 or 0, but found {quoted(text)}; begin a comment with c")
    if len(whole[1]) > 11 or abs(number := int(whole[1])) > MAX_VARIABLE:
        raise TooLarge(f"{quoted(text)} is past the limit of {MAX_VARIABLE:,}")
    return number


def _note(message: str) -> None:
    warnings.warn(message, stacklevel=5)


def read_model(source: Source) -> list[int]:
    """The literals in a solver's output file, or in standard input for `-`. See `parse_model`."""
    with place(source_name(source)):
        return parse_model(read_bytes(source))


def parse_model(text: str | bytes) -> list[int]:
    """The literals in a solver's output: `v` lines, MiniSat's result file, or a plain list. A lone 0 is no literals.

    >>> parse_model("s SATISFIABLE\\nv -1 2 0")
    [-1, 2]
    """
    text = plain_text(text)
    has_v_lines = bool(_V_LINE.search(text))  # then the rest is the solver's chatter
    literals: list[int] = []
    ended = False
    for number, written in fenced_lines(text, "model"):
        if _NO_MODEL.fullmatch(line := written.strip()):
            raise InputError(f"line {number}: the solver says {quoted(line)}, so there is no model to decode")
        if line.startswith("p cnf"):
            raise InputError(f"line {number}: this is a formula; give the output of the solver that read it")
        is_v_line = bool(_V_LINE.match(line))
        if _COMMENT.match(line) or _SATISFIABLE.fullmatch(line) or (has_v_lines and not is_v_line):
            continue
        for word in filter(None, re.split(r"[\s,;\[\]()]+", line.partition("#")[0][is_v_line:])):
            if not _LITERAL.fullmatch(word):
                raise InputError(f"line {number}: expected a literal, such as 7 or -7, but found {quoted(word)}")
            if ended:
                raise InputError(f"line {number}: a second model starts here; give one")
            ended = not int(word)
            literals += [] if ended else [int(word)]
    if not (literals or ended):
        raise InputError("found no model: expected lines such as `v 1 -2 3 0`")
    return literals
