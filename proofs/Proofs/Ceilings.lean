import Proofs.Invariant

/-! From the invariant of 2048 to the largest tile, the largest sum, the highest score and the longest game. -/

namespace Game2048

abbrev sorted (l : List Nat) : List Nat := l.mergeSort (· ≥ ·)

theorem total_sorted (f : Nat → Nat) (l : List Nat) : total f (sorted l) = total f l :=
  ((List.mergeSort_perm l _).map f).sum_nat

theorem sorted_falls (l : List Nat) : (sorted l).Pairwise (· ≥ ·) := by
  simpa using List.pairwise_mergeSort (le := fun a b : Nat => a ≥ b) (by simp; omega) (by simp; omega) l

theorem index_lt_atLeast {l : List Nat} {i x : Nat} (falls : l.Pairwise (· ≥ ·)) (h : l[i]? = some x) :
    i < total (atLeast x) l := by
  induction l generalizing i with
  | nil => simp at h
  | cons a l ih =>
    obtain ⟨first, others⟩ := List.pairwise_cons.mp falls
    cases i with
    | zero => simp_all [atLeast]; omega
    | succ i =>
      have := ih (i := i) others h
      have : atLeast x a = 1 := if_pos (first x (List.mem_of_getElem? (i := i) h))
      rw [total_cons]; omega

/-- A list under the envelope falls short of the whole envelope in at most its last `j` places, and loses 4 for each. -/
theorem under_envelope {l : List Nat} (valid : ∀ x ∈ l, IsCell x)
    (under : ∀ i x, l[i]? = some x → x ≤ 2 ^ (l.length + 1 - i)) :
    total id l + 4 ≤ 2 ^ (l.length + 2) ∧ ∃ j, 2 ^ (l.length + 2) ≤ total id l + 2 ^ (j + 2) ∧
      total worth l + 4 * j + 2 ^ (l.length + 2) ≤ l.length * 2 ^ (l.length + 2) + 4 := by
  induction l with
  | nil => exact ⟨by simp, 0, by simp⟩
  | cons x l ih =>
    obtain ⟨first, others⟩ := List.forall_mem_cons.mp valid
    obtain ⟨sum, j, near, loss⟩ := ih others fun i x h => by simpa using under (i + 1) x h
    have head : x ≤ 2 ^ (l.length + 2) := under 0 x rfl
    simp only [List.length_cons, total_cons, id]
    clear ih under valid others
    generalize l.length = n at *
    have powers : 2 ^ (n + 1) = 2 * 2 ^ n ∧ 2 ^ (n + 2) = 4 * 2 ^ n ∧ 2 ^ (n + 1 + 2) = 8 * 2 ^ n := by grind
    refine ⟨by omega, ?_⟩
    by_cases full : x = 2 ^ (n + 2)
    · exact ⟨j, by omega, by rw [full, worth_pow]; simp only [powers] at loss ⊢; grind⟩
    · have short : worth x ≤ n * 2 ^ (n + 1) := by
        obtain rfl | ⟨k, rfl⟩ := first
        · exact Nat.zero_le _
        · have : k + 1 < n + 2 := (Nat.pow_lt_pow_iff_right (a := 2) (by omega)).mp (by omega)
          exact worth_pow k ▸ Nat.mul_le_mul (by omega) (Nat.pow_le_pow_right (by omega) (by omega))
      have := Nat.lt_two_pow_self (n := n)
      exact ⟨n + 1, by omega, by simp only [powers] at loss short ⊢; grind⟩

variable {c score dealt fours : Nat} {l : List Nat} (h : Invariant c l score dealt fours)
include h

theorem Invariant.ranked {i x : Nat} (at_i : (sorted l)[i]? = some x) : x ≤ 2 ^ (c + 1 - i) := by
  have inside : i < c := by simpa [h.length] using (List.getElem?_eq_some_iff.mp at_i).1
  have many := total_sorted _ l ▸ index_lt_atLeast (sorted_falls l) at_i
  obtain rfl | ⟨k, rfl⟩ := h.valid x (List.mem_mergeSort.mp (List.mem_of_getElem? at_i))
  · exact Nat.zero_le _
  · apply Nat.pow_le_pow_right (by omega)
    cases k with
    | zero => omega
    | succ q => have := Nat.lt_of_lt_of_le many (h.envelope q); omega

theorem Invariant.tile_le {x : Nat} (mem : x ∈ l) : x ≤ 2 ^ (c + 1) := by
  obtain ⟨i, at_i⟩ := List.getElem?_of_mem (l := sorted l) (List.mem_mergeSort.mpr mem)
  exact Nat.le_trans (h.ranked at_i) (Nat.pow_le_pow_right (by omega) (by omega))

theorem Invariant.under : total id l + 4 ≤ 2 ^ (c + 2) ∧ ∃ j, 2 ^ (c + 2) ≤ total id l + 2 ^ (j + 2) ∧
    total worth l + 4 * j + 2 ^ (c + 2) ≤ c * 2 ^ (c + 2) + 4 := by
  have length : (sorted l).length = c := by simp [h.length]
  simpa only [length, total_sorted] using
    under_envelope (l := sorted l) (by simpa using h.valid) fun _ _ at_i => length ▸ h.ranked at_i

theorem Invariant.sum_le : l.sum ≤ 2 ^ (c + 2) - 4 := by
  have := total_id ▸ h.under.1
  omega

theorem Invariant.score_le : score ≤ 4 * (c - 1) * (2 ^ c - 1) := by
  obtain ⟨_, j, near, loss⟩ := h.under
  have := h.tight j near
  have := h.earned
  have key : score + 4 * c + 2 ^ (c + 2) ≤ c * 2 ^ (c + 2) + 4 := by omega
  obtain ⟨p, power⟩ := Nat.exists_eq_add_one.mpr (Nat.two_pow_pos c)
  rw [Nat.pow_add, power] at key
  rw [power]
  cases c <;> simp only [Nat.add_sub_cancel] <;> grind

theorem Invariant.dealt_le : dealt + c + 2 ≤ 2 ^ (c + 1) := by
  have sum := h.sum
  have top := h.under.1
  have : 2 ^ (c + 2) = 4 * 2 ^ c := by grind
  -- Each tight sum that the game has not passed leaves it at least one tile short.
  suffices ∀ j, c ≤ fours + j → dealt + c + 2 ≤ 2 ^ (c + 1) from this c (by omega)
  intro j
  induction j with
  | zero => omega
  | succ j ih =>
    have := h.tight j
    have := Nat.lt_two_pow_self (n := j)
    have : 2 ^ (j + 2) = 4 * 2 ^ j := by grind
    omega

end Game2048
