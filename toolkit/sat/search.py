"""One run of a solver on a question. What it has learned so far stays readable if the budget ends it."""

import traceback
from dataclasses import dataclass

from toolkit._budget import Budget
from toolkit._results import plural
from toolkit.errors import CheckFailed, OutOfBudget
from toolkit.formats.text import Source, write_text
from toolkit.games import Board, Record
from toolkit.games.dealers import Stock
from toolkit.sat.ceilings import MAX_MOVES, SizeEstimate
from toolkit.sat.direct import DirectSearch
from toolkit.sat.encoder import Encoder, encode_moves
from toolkit.sat.qbf import depqbf_says, solve_qbf
from toolkit.sat.question import Question, Ranks
from toolkit.sat.results import Encoding
from toolkit.sat.solvers import DEPQBF, DIRECT, SAT_SOLVERS, Session, solver_session
from toolkit.sat.strategy import History, Player, Strategy, grow_strategy

_FIRST_HORIZON = 100  # moves; a longer formula is built only if no short game turns up


@dataclass
class SolverRun:
    question: Question
    solver: str
    aids: tuple[str, ...]
    budget: Budget
    shortest: bool
    dimacs: Source | None
    proof: Source | None

    estimate: SizeEstimate | None = None  # None if the formula may grow without limit
    ruled_out: int | None = None
    proof_moves: int | None = None
    encoder: Encoder | None = None  # the latest that was solved
    direct: DirectSearch | None = None
    size: tuple[int, int] | None = None  # the variables and clauses that `evidence` ended with

    def evidence(self) -> Record | Strategy | None:
        """The evidence for a yes, not yet checked, or None for a no."""
        try:
            return self._search()
        except OutOfBudget as reason:
            traceback.clear_frames(reason.__traceback__)  # so that nothing else holds what is freed below
            raise
        finally:
            if self.encoder:
                self.size = self.encoder.formula.variables, len(self.encoder.formula.clauses)
            self._discard()

    def _discard(self) -> None:
        if self.encoder:
            self.encoder.formula.discard()
        if self.direct:
            self.direct.discard()
        self.encoder = None

    def _search(self) -> Record | Strategy | None:
        question = self.question
        if self.dimacs is not None and question.moves is not None:  # first, so that an unknown leaves it too
            self._write(self.dimacs, Encoding(self._encoder_for(question)).dimacs())
        if self.solver == DIRECT:
            self.direct = DirectSearch(question, self.budget)
        if question.hostile:
            evidence: Record | Strategy | None = self._force_soonest()
        elif self.direct:
            evidence = self.direct.shortest_game(self._rule_out)
        else:
            evidence = self._solve_move_by_move() if self.shortest else self._solve(question)
        if evidence is None and question.moves is not None:
            self.ruled_out = question.moves
        return evidence

    def prove_fewest(self) -> None:
        """After a move-by-move search. A proof must refute one fixed formula, which the growing one is not."""
        if self.ruled_out is None:
            return
        too_few = self.question.within(self.ruled_out)
        try:
            if self._solve(too_few):
                raise CheckFailed(f"the solver said both no and yes for {plural(too_few.bound, 'move')}")
            if self.dimacs is not None:
                self._write(self.dimacs, Encoding(self._encoder_for(too_few)).dimacs())
        finally:
            self._discard()

    def _write(self, path: Source, text: str) -> None:
        with self.budget.unbroken():
            write_text(path, text)

    def _rule_out(self, moves: int) -> None:
        self.ruled_out = moves

    def _encoder_for(self, question: Question) -> Encoder:
        if self.encoder is None or self.encoder.question != question:
            self.encoder = encode_moves(question, self.aids, self.budget)
        return self.encoder

    def _solve(self, question: Question) -> Record | None:
        may_assume = self.proof is None and SAT_SOLVERS[self.solver].resumes
        if may_assume and question.bound > _FIRST_HORIZON and self.encoder is None:
            encoder = self._encoder_for(question.within(_FIRST_HORIZON))
            with solver_session(self.solver, encoder.formula.clauses, self.budget) as session:
                if self._short_game_found(encoder, session):
                    return encoder.record(set(session.model()))
        encoder = self._encoder_for(question)
        with solver_session(
            self.solver, encoder.formula.clauses, self.budget, with_proof=self.proof is not None
        ) as session:
            if (may_assume and self._short_game_found(encoder, session)) or session.solve():
                return encoder.record(set(session.model()))
            if self.proof is not None:
                self._write(self.proof, session.proof())
                self.proof_moves = question.bound
        return None

    def _short_game_found(self, encoder: Encoder, session: Session) -> bool:
        """Try fewer moves first, briefly: the less slack the tallies have, the more they tell the solver."""
        moves, stride = 0 if self.ruled_out is None else self.ruled_out + 1, 1
        while moves < encoder.moves:
            if found := session.attempt([-encoder.playing[moves + 1,]]):
                return True
            if found is None:
                moves, stride = moves + stride, 2 * stride
            else:
                self.ruled_out, moves = moves, moves + 1
        return False

    def _solve_move_by_move(self) -> Record | None:
        """One solver keeps what it has learned as the formula grows."""
        encoder = self.encoder = Encoder(self.question, self.aids, self.budget)
        with solver_session(self.solver, encoder.formula.clauses, self.budget) as session:
            while not session.solve([encoder.done]):
                self.ruled_out = moves = encoder.moves
                encoder.formula.require(-encoder.done)
                # Now and then, ask whether any game lasts this long, whatever its goal.
                if moves == self.question.moves or (moves % 16 == 15 and session.attempt(()) is False):
                    return None
                if moves == MAX_MOVES or (self.estimate and not self.estimate.fits(moves + 1)):
                    raise OutOfBudget("one more move would pass the limit on the formula's size")
                encoder.add_move()
            return encoder.record(set(session.model()))

    def _force_soonest(self) -> Strategy | None:
        """Fewer moves first, because a player with moves to spare wanders, and its strategy grows with each."""
        moves, limit = 0, self.question.bound
        while not (strategy := self._force(self.question.within(moves))) and moves < limit:
            self.ruled_out, moves = moves, min(moves + (1 if self.shortest else 1 + moves // 4), limit)
        return strategy

    def _force(self, question: Question) -> Strategy | None:
        if self.direct:
            player = self._direct_player(self.direct, question.bound) if self.direct.can_force(question.bound) else None
        elif self.solver == DEPQBF:
            player = self._depqbf_player(question)
        else:
            player = self._qbf_player(question)
        return player and grow_strategy(question, player, self.budget)

    @staticmethod
    def _direct_player(search: DirectSearch, moves: int) -> Player:
        def play(board: Board, stock: Stock, hint: Ranks, played: int, history: History) -> str:
            if slide := search.winning_slide(board, stock, hint, played, moves):
                return slide
            raise CheckFailed(f'the solver said yes, but the direct search finds no win from "{board.inline()}"')

        return play

    def _depqbf_player(self, question: Question) -> Player | None:
        """DepQBF only says true or false, so the direct search supplies the strategy."""
        if not depqbf_says(Encoding(self._encoder_for(question)).dimacs(), self.budget):
            return None
        return self._direct_player(DirectSearch(question, self.budget), question.bound)

    def _qbf_player(self, question: Question) -> Player | None:
        encoder = self._encoder_for(question)
        answers = solve_qbf(encoder.formula, list(encoder.slide.values()), self.solver, self.budget)
        if answers is None:
            return None

        def play(board: Board, stock: Stock, hint: Ranks, played: int, history: History) -> str:
            codes = encoder.dealing.codes
            chosen = answers.against({bit for choice, option in history for bit in codes[choice].get(option, ())})
            return next(str(slide) for (t, slide), x in encoder.slide.items() if t == played + 1 and x in chosen)

        return play
