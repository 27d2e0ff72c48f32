"""python-sat's solvers by name: what each can honour, and a session that keeps to the budget."""

import ctypes
import signal
import sys
from collections.abc import Sequence
from typing import NamedTuple, Self

from toolkit._budget import Budget
from toolkit._results import alternatives
from toolkit.errors import InputError, OutOfBudget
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

# A call may take this many conflicts divided by the clauses, about a second. No clock enters, so runs repeat.
_WORK_PER_CALL = 300_000_000
_CLAUSES_PER_BATCH = 100_000


def solver_name(name: str) -> str:
    known = _SHORT_NAMES.get(str(name).lower(), str(name).lower())
    if known not in SOLVERS:
        raise InputError(f"unknown solver {quoted(str(name))}: choose {alternatives(SOLVERS)}")
    return known


def _flush_c_streams() -> None:
    """python-sat closes a proof's descriptor, but leaves its C stream open and unflushed.

    At exit, C would write the rest into whichever file has that descriptor by then. `get_proof` flushes too, but takes
    as long as the search did. `PyDLL` keeps the GIL, so no solver in another thread writes meanwhile.
    """
    ctypes.PyDLL("ucrtbase" if sys.platform == "win32" else None).fflush(None)


class Session:
    """One solver, fed from a list of clauses that may grow between calls."""

    def __init__(self, name: str, clauses: list[Sequence[Literal]], budget: Budget, with_proof: bool = False) -> None:
        from pysat.solvers import Solver

        self._solver = Solver(name=name, with_proof=True) if with_proof else Solver(name=name)
        if name.startswith("cadical"):  # rare restarts suit planning problems
            self._solver.configure({"stabilizeonly": 1})
        self._resumes, self._clauses, self._loaded, self._budget = SAT_SOLVERS[name].resumes, clauses, 0, budget
        self._with_proof = with_proof

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._with_proof:
            _flush_c_streams()
        self._solver.delete()

    def solve(self, assumptions: Sequence[Literal] = ()) -> bool:
        if not self._resumes:
            return self._solve_at_once()
        while (satisfiable := self.attempt(assumptions)) is None:
            pass
        return satisfiable

    def attempt(self, assumptions: Sequence[Literal]) -> bool | None:
        """A short try, None if it settles nothing. CaDiCaL cannot be interrupted, but its conflicts can be limited."""
        self._load()
        self._budget.check()
        self._solver.conf_budget(min(max(_WORK_PER_CALL // self._loaded, 50), 5000))
        satisfiable: bool | None = self._solver.solve_limited(assumptions)
        return satisfiable

    def _load(self) -> None:
        while self._loaded < len(self._clauses):
            self._budget.check()
            batch = self._clauses[self._loaded : self._loaded + _CLAUSES_PER_BATCH]
            self._solver.append_formula(batch)
            self._loaded += len(batch)

    def _solve_at_once(self) -> bool:
        import pysolvers

        self._load()
        try:
            return bool(self._solver.solve())
        except pysolvers.error:  # Ctrl-C; python-sat leaves its own handler in place, and the signal blocked
            signal.signal(signal.SIGINT, signal.getsignal(signal.SIGINT))
            if hasattr(signal, "pthread_sigmask"):
                signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
            raise OutOfBudget("interrupted") from None

    def model(self) -> list[Literal]:
        """The true literal of variable 1, 2, ..."""
        return list(self._solver.get_model())

    def core(self) -> list[Literal]:
        """Assumptions that cannot all hold."""
        return list(self._solver.get_core() or ())

    def proof(self) -> str:
        """DRAT text. The solvers leave out the empty clause when propagation alone finds it."""
        lines = [line.strip() for line in self._solver.get_proof()]
        return "\n".join(lines if lines[-1:] == ["0"] else [*lines, "0"]) + "\n"
