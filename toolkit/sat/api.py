"""The public functions: answering a question, encoding it, and checking evidence that comes from elsewhere."""

import os
import warnings
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from toolkit._budget import Budget, Seconds, as_budget
from toolkit._progress import progress_display
from toolkit._results import alternatives, plural
from toolkit.errors import InputError, OutOfBudget
from toolkit.formats.dimacs import read_model
from toolkit.formats.text import Source, check_outputs, quoted
from toolkit.games import Record
from toolkit.sat.ceilings import SizeEstimate, check_moves, check_openings
from toolkit.sat.encoder import AIDS, encode_moves
from toolkit.sat.qbf import find_depqbf
from toolkit.sat.question import Question
from toolkit.sat.referee import check_game, check_tree
from toolkit.sat.results import Answer, Encoding
from toolkit.sat.search import SolverRun
from toolkit.sat.solvers import DEFAULT, DEFAULT_FOR_QBF, DEPQBF, DIRECT, SAT_SOLVERS, solver_name
from toolkit.sat.strategy import Strategy, longest_game, read_strategy


def decide(
    question: Question,
    *,
    solver: str | None = None,
    shortest: bool = False,
    seconds: Seconds = None,
    dimacs: Source | None = None,
    proof: Source | None = None,
    aids: Iterable[str] = AIDS,
    force: bool = False,
    progress: bool = True,
) -> Answer:
    """Answer by a SAT solver, by `depqbf`, or by the `direct` search. After `seconds` or Ctrl-C, it is unknown.

    `shortest` finds the fewest moves. `dimacs` and `proof` name files for the formula and for the DRAT proof of a no.
    `aids` are the improvements of the encoding, and `force` lifts the limit on its size.

    >>> from toolkit.sat import ask
    >>> decide(ask("2 2 4/. . 8", tile=16), shortest=True).moves
    3
    """
    solver = solver_name(solver or (DEFAULT_FOR_QBF if question.hostile else DEFAULT))
    aids, budget = _checked_aids(aids), as_budget(seconds)
    run = SolverRun(question, solver, aids, budget, shortest, dimacs, proof)

    def work() -> Answer:
        _check_request(question, solver, shortest, dimacs, proof)
        if solver != DIRECT or dimacs is not None:
            _limit_size(run, force)
        evidence = run.evidence()
        return _no(run) if evidence is None else _checked_yes(question, evidence, solver, budget)

    with progress_display(solver, shown=progress) as show:

        def show_status() -> None:
            show(note="" if run.ruled_out is None else f"not within {plural(run.ruled_out, 'move')}")

        try:
            answer = budget.enforce(work, show_status)
        except OutOfBudget as reason:
            answer = Answer(question, "unknown", str(reason), solver, budget.spent)
        answer = _with_figures(answer, run)
        if shortest and proof is not None and answer.answer != "unknown":
            with suppress(OutOfBudget):  # the answer stands without it
                budget.enforce(run.prove_fewest, show_status)
            answer = replace(answer, proof_moves=run.proof_moves)
    if proof is not None and answer.proof_moves is None:
        unfinished = shortest and answer.answer != "unknown" and answer.moves != 0
        why = "the search for it was cut short" if unfinished else f"the answer is {answer.answer}"
        stale = f"; {os.fspath(proof)} is from an earlier run" * os.path.isfile(os.path.expanduser(proof))
        warnings.warn(f"no proof was written, because {why}{stale}", stacklevel=2)
    return answer


def _limit_size(run: SolverRun, force: bool) -> None:
    question, estimate = run.question, SizeEstimate(run.question, run.aids)
    # A formula that grows move by move may find its answer before it gets large.
    writes = run.dimacs is not None or run.proof is not None
    grows = question.moves is None or (run.shortest and not writes and not question.hostile)
    if not force:
        estimate.check(0 if grows else question.bound)
        run.estimate = estimate


def _check_request(
    question: Question, solver: str, shortest: bool, dimacs: Source | None, proof: Source | None
) -> None:
    if question.moves is None:
        _check_open_ended(question, solver, shortest, writes=dimacs is not None and proof is None)
    check_moves(question)
    check_openings(question)
    if solver == DEPQBF:
        if not question.hostile:
            raise InputError("depqbf decides the QBF of --spawns hostile; these spawns give a CNF, for a SAT solver")
        find_depqbf()
    if solver in SAT_SOLVERS and not SAT_SOLVERS[solver].resumes:
        for option, asked in ("--shortest", shortest), ("hostile spawns", question.hostile):
            if asked:
                raise InputError(f"{solver} solves only once, so it cannot honour {option}")
    if proof is not None:
        if question.hostile:
            raise InputError(
                "a DRAT proof refutes a CNF, and hostile spawns give a QBF; check a no with a second solver"
            )
        provers = [name for name, abilities in SAT_SOLVERS.items() if abilities.proves]
        if solver not in provers:
            raise InputError(f"{solver} writes no DRAT proof that verifies; choose {alternatives(provers)}")
    check_outputs({"the formula": dimacs, "the proof": proof})


def _check_open_ended(question: Question, solver: str, shortest: bool, writes: bool) -> None:
    if question.hostile or writes:
        other_way = ", as hostile spawns need it" if question.hostile else ", as the formula needs it"
    elif not shortest:
        other_way = ", or ask for the shortest game (--shortest)"
    elif question.script and solver != DIRECT:
        other_way = ", or use --solver direct: once nothing spawns, a game can go on for ever"
    else:
        return
    raise InputError(f"give the number of moves (--moves K){other_way}")


def _no(run: SolverRun) -> Answer:
    question = run.question
    if run.direct:
        reason = "the direct search " + ("beat every strategy" if question.hostile else "met every position in reach")
    elif question.moves is None and run.ruled_out is not None:
        reason = f"the formula is unsatisfiable: no game meets the goal or lasts {plural(run.ruled_out, 'move')}"
    else:
        reason = "the QBF is false" if question.hostile else "the formula is unsatisfiable"
    return Answer(question, "no", reason, run.solver, run.budget.spent)


def _checked_yes(question: Question, evidence: Record | Strategy, solver: str, budget: Budget) -> Answer:
    strategy, reason = None, "the referee has replayed the game"
    if isinstance(evidence, Strategy):
        check_tree(question, strategy := evidence, budget)
        reason = f"a strategy of {plural(len(strategy.branches), 'position')} has been checked against every spawn"
        evidence = longest_game(question, strategy)
    board = check_game(question, evidence)
    return Answer(question, "yes", reason, solver, budget.spent, evidence, board, strategy)


def _with_figures(answer: Answer, run: SolverRun) -> Answer:
    variables, clauses = run.size or (None, None)
    return replace(
        answer,
        ruled_out=run.ruled_out,
        variables=variables,
        clauses=clauses,
        positions=run.direct.positions if run.direct else None,
        proof_moves=run.proof_moves,
    )


def encode(question: Question, *, aids: Iterable[str] = AIDS, force: bool = False) -> Encoding:
    """The question as a CNF or, against hostile spawns, a QBF. One past the size limit is refused, unless `force`."""
    aids = _checked_aids(aids)
    check_moves(question)
    estimate = SizeEstimate(question, aids)
    if not force:
        estimate.check(question.bound)
    return Encoding(encode_moves(question, aids, Budget()))


def _checked_aids(aids: Iterable[str]) -> tuple[str, ...]:
    chosen = list(aids) if isinstance(aids, Iterable) and not isinstance(aids, str) else [aids]
    for aid in chosen:
        if aid not in AIDS:
            raise InputError(f"unknown aid {quoted(str(aid))}: choose from {alternatives(AIDS)}")
    return tuple(aid for aid in AIDS if aid in chosen)


def check_model(
    question: Question, model: Source | Iterable[int], *, aids: Iterable[str] = AIDS, force: bool = False
) -> Answer:
    """The yes in an outside solver's model of `encode(question)`: its output file, or the literals."""
    budget, literals = Budget(), read_model(model) if isinstance(model, str | os.PathLike) else model
    encoding = encode(question, aids=aids, force=force)
    answer = _checked_yes(question, encoding.decode(literals), "a given model", budget)
    return replace(answer, variables=encoding.variables, clauses=len(encoding.clauses))


def check_strategy(question: Question, strategy: Strategy | Source) -> Answer:
    """The yes in a strategy, or in its file. Raises `CheckFailed` on the first position where it fails."""
    if not question.hostile:
        raise InputError("a strategy answers a question with --spawns hostile")
    check_moves(question)
    check_openings(question)
    if not isinstance(strategy, Strategy):
        strategy = read_strategy(strategy, question.rules)
    return _checked_yes(question, strategy, "a given strategy", Budget())
