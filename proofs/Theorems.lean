import Games.Perfect
import Games.Threes
import Proofs.Audit
import Proofs.Ceilings
import Proofs.Threes

/-! One theorem for each claim of Rules.lean. -/

theorem envelope : Claim.envelope := fun rows cols _ reachable k _ _ kth => by
  obtain ⟨_, invariant⟩ := reachable.invariant
  rw [show rows * cols + 2 - k = rows * cols + 1 - (k - 1) by omega]
  exact invariant.ranked kth

theorem max_tile : Claim.max_tile := fun _ _ _ reachable _ => reachable.invariant.elim fun _ h => h.tile_le

theorem max_sum : Claim.max_sum := fun _ _ _ reachable => reachable.invariant.elim fun _ h => h.sum_le

theorem max_score : Claim.max_score := fun _ _ _ reachable => reachable.invariant.elim fun _ h => h.score_le

theorem max_moves : Claim.max_moves := fun _ _ _ reachable => reachable.invariant.elim fun _ h => by
  have := h.dealt_le
  omega

theorem perfect_game : Claim.perfect_game := ⟨_, Recorded.reachable, by decide⟩

theorem maxima_4x4 : Claim.maxima_4x4 := fun game reachable =>
  ⟨max_tile 4 4 game reachable, max_sum 4 4 game reachable, max_score 4 4 game reachable, max_moves 4 4 game reachable⟩

theorem threes_min_score : Claim.threes_min_score := fun _ reachable => reachable.twelve

theorem threes_lowest_game : Claim.threes_lowest_game :=
  Threes.of_endsWith (cards := Threes.lowestCards) (moves := Threes.lowestMoves) (by decide +kernel)

theorem threes_highest_game : Claim.threes_highest_game :=
  Threes.of_endsWith (cards := Threes.highestCards) (moves := Threes.highestMoves) (by decide +kernel)

#audit_claims
