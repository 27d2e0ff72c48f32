"""python-sat's solvers by name: what each can honour, and a session with one in a child process."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from toolkit._budget import Budget
from toolkit._children import Hosted
from toolkit._results import alternatives
from toolkit.errors import InputError
from toolkit.formats.text import quoted
from toolkit.sat.circuit import Literal

DEFAULT, DIRECT, DEPQBF = "cadical195", "direct", "depqbf"
DEFAULT_FOR_QBF = "minisat22"  # the quickest at very many easy calls


class Abilities(NamedTuple):
    proves: bool = False  # its DRAT proofs verify; Maplesat's do not
    resumes: bool = True  # it can be called again, with assumptions; Kissat aborts the process


SAT_SOLVERS = {
    **dict.fromkeys(("cadical195", "cadical153", "cadical300", "glucose42", "glucose4"), Abilities(proves=True)),
    **dict.fromkeys(("maplesat", "minisat22"), Abilities()),
    "kissat404": Abilities(resumes=False),
}
SOLVERS = (*SAT_SOLVERS, DIRECT, DEPQBF)
_SHORT_NAMES = {"cadical": DEFAULT, "glucose": "glucose42", "minisat": "minisat22", "kissat": "kissat404"}

# An attempt may take this many conflicts divided by the clauses, about a second. No clock enters, so runs repeat.
_WORK_PER_ATTEMPT = 300_000_000
_CLAUSES_PER_BATCH = 100_000


def solver_name(name: str) -> str:
    known = _SHORT_NAMES.get(str(name).lower(), str(name).lower())
    if known not in SOLVERS:
        raise InputError(f"unknown solver {quoted(str(name))}: choose {alternatives(SOLVERS)}")
    return known


def configure(solver: Any, name: str) -> None:
    if name.startswith("cadical"):  # rare restarts suit planning problems
        solver.configure({"stabilizeonly": 1})


class Session:
    """A hosted solver, fed from a list of clauses that may grow between calls."""

    def __init__(self, solver: Hosted, clauses: Sequence[Sequence[Literal]]) -> None:
        self._solver, self._clauses, self._loaded = solver, clauses, 0

    def configure(self, options: dict[str, int]) -> None:
        self._solver.queue("configure", options)

    def call(self, method: str, *arguments: Any) -> Any:
        """A method of the solver, once that has all the clauses."""
        while self._loaded < len(self._clauses):
            batch = self._clauses[self._loaded : self._loaded + _CLAUSES_PER_BATCH]
            self._solver.call("append_formula", batch)
            self._loaded += len(batch)
        return self._solver.call(method, *arguments)

    def solve(self, assumptions: Sequence[Literal] = ()) -> bool:
        return bool(self.call("solve", assumptions))

    def attempt(self, assumptions: Sequence[Literal]) -> bool | None:
        """A short try, None if it settles nothing."""
        self.call("conf_budget", min(max(_WORK_PER_ATTEMPT // len(self._clauses), 50), 5000))
        satisfiable: bool | None = self.call("solve_limited", assumptions)
        return satisfiable

    def model(self) -> list[Literal]:
        """The true literal of variable 1, 2, ..."""
        return list(self.call("get_model"))

    def proof(self) -> str:
        """DRAT text. The solvers leave out the empty clause when propagation alone finds it."""
        lines = [line.strip() for line in self.call("get_proof")]
        return "\n".join(lines if lines[-1:] == ["0"] else [*lines, "0"]) + "\n"


@contextmanager
def hosted_session(
    factory: str, options: dict[str, Any], clauses: Sequence[Sequence[Literal]], budget: Budget
) -> Iterator[Session]:
    """`factory` names a class with python-sat's `append_formula`. The end of the budget kills its process."""
    budget.check()
    with Hosted(factory, options) as solver, budget.killing(solver.kill):
        yield Session(solver, clauses)


@contextmanager
def solver_session(
    name: str, clauses: Sequence[Sequence[Literal]], budget: Budget, with_proof: bool = False
) -> Iterator[Session]:
    options = {"name": name, "with_proof": True} if with_proof else {"name": name}
    with hosted_session("pysat.solvers.Solver", options, clauses, budget) as session:
        configure(session, name)
        yield session
