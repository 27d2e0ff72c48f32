"""The public functions: answering a question, encoding it, and checking evidence that comes from elsewhere."""

import os
import warnings
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from toolkit._arguments import arg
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
    """Answer a question from `ask`.

    Parameters
    ----------
    question
        What is asked.
    solver
        The name of a SAT solver of python-sat, `depqbf`, or `direct` for a search of the game itself. By default one is
        chosen.
    shortest
        Find the fewest moves.
    seconds
        After this long, or after Ctrl-C, the answer is unknown.
    dimacs
        A file for the formula.
    proof
        A file for the DRAT proof of a no.
    aids
        The improvements of the encoding to use, of those in `AIDS`.
    force
        Lift the limit on the formula's size.
    progress
        Whether a long run shows a progress bar.

    Returns
    -------
    Answer
        Yes with a game, no, or unknown.

    Examples
    --------
    >>> from toolkit.sat import ask, decide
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
            raise InputError(
                f"depqbf decides the QBF of {arg('spawns', 'hostile')}; these spawns give a CNF, for a SAT solver"
            )
        find_depqbf()
    if solver in SAT_SOLVERS and not SAT_SOLVERS[solver].resumes:
        for option, asked in (arg("shortest", True), shortest), ("hostile spawns", question.hostile):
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
        other_way = f", or ask for the shortest game ({arg('shortest', True)})"
    elif question.script and solver != DIRECT:
        other_way = f", or use {arg('solver', DIRECT)}: once nothing spawns, a game can go on for ever"
    else:
        return
    raise InputError(f"give the number of moves ({arg('moves', metavar='K')}){other_way}")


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
    """A question as a CNF or, against hostile spawns, as a QBF.

    Parameters
    ----------
    question
        From `ask`, with a number of moves.
    aids
        The improvements of the encoding to use, of those in `AIDS`.
    force
        Lift the limit on the formula's size.

    Returns
    -------
    Encoding
        Its `write` makes a file for any solver.

    Examples
    --------
    >>> from toolkit.sat import ask, encode
    >>> encode(ask("3x3", tile=16, moves=5)).variables > 100
    True
    """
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
    """Turn an outside solver's model of `encode(question)` into a game, and check it.

    Parameters
    ----------
    question
        From `ask`.
    model
        The solver's output file, or the true literals.
    aids, force
        As they were given to `encode`.

    Returns
    -------
    Answer
        A yes that has passed the referee.

    Examples
    --------
    >>> from pysat.solvers import Solver
    >>> from toolkit.sat import ask, check_model, encode
    >>> question = ask("2 2/. .", tile=8, moves=3)
    >>> with Solver(bootstrap_with=encode(question).clauses) as solver:
    ...     solver.solve(), check_model(question, solver.get_model()).answer
    (True, 'yes')
    """
    budget, literals = Budget(), read_model(model) if isinstance(model, str | os.PathLike) else model
    encoding = encode(question, aids=aids, force=force)
    answer = _checked_yes(question, encoding.decode(literals), "a given model", budget)
    return replace(answer, variables=encoding.variables, clauses=len(encoding.clauses))


def check_strategy(question: Question, strategy: Strategy | Source) -> Answer:
    """Play a strategy against every spawn, by the plain rules.

    Parameters
    ----------
    question
        From `ask`, with hostile spawns.
    strategy
        A `Strategy`, or its file.

    Returns
    -------
    Answer
        A yes. The first position where the strategy fails raises `CheckFailed`.

    Examples
    --------
    >>> from toolkit.sat import ask, check_strategy, decide
    >>> question = ask("2 2/4 .", tile=8, moves=2, spawns="hostile")
    >>> check_strategy(question, decide(question).strategy).answer
    'yes'
    """
    if not question.hostile:
        raise InputError(f"a strategy answers a question with {arg('spawns', 'hostile')}")
    check_moves(question)
    check_openings(question)
    if not isinstance(strategy, Strategy):
        strategy = read_strategy(strategy, question.rules)
    return _checked_yes(question, strategy, "a given strategy", Budget())
