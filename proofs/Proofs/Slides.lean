import Proofs.Boards

/-! What a slide of 2048 does to the cells, whatever the shape and the direction. -/

namespace Game2048

/-- `before` holds the cells `kept`, and two of each tile in `pairs`. In `after`, each pair is one tile and a gap. -/
def Merged (before after : List Nat) (points : Nat) : Prop := ∃ kept pairs,
  (∀ f, total f before = total f kept + 2 * total f pairs) ∧
  (∀ f, total f after = total f kept + total (fun x => f (x + x) + f 0) pairs) ∧
  points = 2 * total id pairs

theorem merge_spec (l : List Nat) : ∃ kept pairs,
    (∀ f, total f l = total f kept + 2 * total f pairs) ∧
    (∀ f, total f (merge l) = total f kept + total (fun x => f (x + x)) pairs) ∧
    mergePoints l = 2 * total id pairs := by
  fun_induction merge l with
  | case1 a rest ih =>
    obtain ⟨kept, pairs, old, new, points⟩ := ih
    refine ⟨kept, a :: pairs, fun f => ?_, fun f => ?_, ?_⟩ <;> simp [mergePoints, *] <;> omega
  | case2 a b rest differ ih =>
    obtain ⟨kept, pairs, old, new, points⟩ := ih
    refine ⟨a :: kept, pairs, fun f => ?_, fun f => ?_, ?_⟩
    · rw [total_cons, old, total_cons]; omega
    · rw [total_cons, new, total_cons]; omega
    · simp [mergePoints, differ, points]
  | case3 short h => exact ⟨short, [], by simp, by simp, by rw [mergePoints]; rfl; exact h⟩

theorem gaps_spec (l : Lane) : ∃ gaps, ∀ f, total f l = total f (l.filter (· ≠ 0)) + gaps * f 0 := by
  induction l with
  | nil => exact ⟨0, by simp⟩
  | cons x l ih =>
    obtain ⟨gaps, h⟩ := ih
    by_cases zero : x = 0
    · exact ⟨gaps + 1, fun f => by simp [zero, h, Nat.add_mul]; omega⟩
    · exact ⟨gaps, fun f => by simp [zero, h]; omega⟩

theorem slideLane_spec (l : Lane) : (slideLane l).length = l.length ∧ Merged l (slideLane l) (lanePoints l) := by
  obtain ⟨gaps, all⟩ := gaps_spec l
  obtain ⟨kept, pairs, old, new, points⟩ := merge_spec (l.filter (· ≠ 0))
  have length : l.length = (merge (l.filter (· ≠ 0))).length + (gaps + pairs.length) := by
    have h := And.intro (all fun _ => 1) (And.intro (old fun _ => 1) (new fun _ => 1))
    simp only [total_const] at h
    omega
  simp only [slideLane, length, Nat.add_sub_cancel_left]
  refine ⟨by simp, kept ++ List.replicate gaps 0, pairs, fun f => ?_, fun f => ?_, points⟩
  · rw [all, old, total_append, total_replicate]; omega
  · simp only [total_append, new, total_replicate, total_add, total_const, Nat.add_mul]; omega

theorem slideLanes_spec (ls : List Lane) : Merged (cells ls) (cells (ls.map slideLane)) (ls.map lanePoints).sum := by
  induction ls with
  | nil => exact ⟨[], [], by simp⟩
  | cons l ls ih =>
    obtain ⟨k₁, p₁, old₁, new₁, points₁⟩ := (slideLane_spec l).2
    obtain ⟨k₂, p₂, old₂, new₂, points₂⟩ := ih
    refine ⟨k₁ ++ k₂, p₁ ++ p₂, fun f => ?_, fun f => ?_, ?_⟩ <;> simp [*] <;> omega

variable {rows cols : Nat}

theorem spawn_spec {b b' : Board} {new : Spawn} (h : spawn b new = some b') (shape : Shape rows cols b) :
    (new.tile = 2 ∨ new.tile = 4) ∧ Shape rows cols b' ∧ Placed new.tile (cells b) (cells b') ∧ 0 ∈ cells b := by
  obtain ⟨tile, placed⟩ := Option.ite_none_right_eq_some.mp h
  exact ⟨tile, place_spec placed shape⟩

theorem move_spec {g g' : Game} {m : Move} (h : move g m = some g') (shape : Shape rows cols g.board)
    (pos : 0 < rows * cols) : ∃ after points, Shape rows cols after ∧ Merged (cells g.board) (cells after) points ∧
      spawn after m.new = some g'.board ∧ g'.score = g.score + points ∧ g'.moves = g.moves + 1 := by
  obtain ⟨board, spawned, rfl⟩ := Option.map_eq_some_iff.mp (Option.ite_none_left_eq_some.mp h).2
  obtain ⟨_, _, turned, same, back⟩ := lanes_spec m.direction shape pos
  obtain ⟨after, same'⟩ := back _ (turned.map fun l => (slideLane_spec l).1)
  refine ⟨_, _, after, ?_, spawned, rfl, rfl⟩
  simpa only [Merged, same, same'] using slideLanes_spec (lanes m.direction g.board)

end Game2048
