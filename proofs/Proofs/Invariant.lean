import Proofs.Ones
import Proofs.Slides

/-! What holds throughout a game of 2048: the rank envelope, and that each tight sum has cost a spawned 4. -/

namespace Game2048

def IsCell (x : Nat) : Prop := x = 0 ∨ ∃ k, x = 2 ^ (k + 1)

def atLeast (t x : Nat) : Nat := if t ≤ x then 1 else 0

/-- What a tile has earned if it was built from 2s. -/
def worth (x : Nat) : Nat := (x.log2 - 1) * x

theorem worth_pow (k : Nat) : worth (2 ^ (k + 1)) = k * 2 ^ (k + 1) := by simp [worth, Nat.log2_two_pow]

theorem IsCell.double {x : Nat} (h : IsCell x) : IsCell (x + x) ∧ worth (x + x) = 2 * worth x + 2 * x := by
  obtain rfl | ⟨k, rfl⟩ := h
  · exact ⟨.inl rfl, rfl⟩
  · rw [show 2 ^ (k + 1) + 2 ^ (k + 1) = 2 ^ (k + 1 + 1) by omega, worth_pow, worth_pow]
    exact ⟨.inr ⟨_, rfl⟩, by grind⟩

open Classical in
noncomputable def bad (x : Nat) : Nat := if IsCell x then 0 else 1

theorem no_bad {l : List Nat} : total bad l = 0 ↔ ∀ x ∈ l, IsCell x := by simp [total_eq_zero, bad]

/-- The cells `l` of a game that has been dealt `dealt` tiles, of which `fours` were 4s. -/
structure Invariant (c : Nat) (l : List Nat) (score dealt fours : Nat) : Prop where
  length : l.length = c
  valid : ∀ x ∈ l, IsCell x
  envelope : ∀ q, total (atLeast (2 ^ (q + 2))) l ≤ c - q
  sum : total id l = 2 * dealt + 2 * fours
  earned : score + 4 * fours ≤ total worth l
  tight : ∀ j, 2 ^ (c + 2) ≤ total id l + 2 ^ (j + 2) → c ≤ fours + j

theorem atLeast_le_length (t : Nat) (l : List Nat) : total (atLeast t) l ≤ l.length := by
  induction l <;> grind [total_nil, total_cons, atLeast]

theorem ones_lt_length {l : List Nat} (valid : ∀ x ∈ l, IsCell x) :
    ones (total id l) + l.count 0 ≤ l.length := by
  induction l with
  | nil => simp [ones_zero]
  | cons x l ih =>
    obtain ⟨first, others⟩ := List.forall_mem_cons.mp valid
    have := ih others
    obtain rfl | ⟨k, rfl⟩ := first
    · simp; omega
    · have := ones_add_pow (total id l) (k + 1)
      simp [Nat.add_comm _ (total id l)]; omega

variable {c score dealt fours : Nat} {l l' : List Nat}

theorem Invariant.slide {points : Nat} (h : Invariant c l score dealt fours) (merged : Merged l l' points) :
    Invariant c l' (score + points) dealt fours := by
  obtain ⟨kept, pairs, old, new, rfl⟩ := merged
  have compare {f g : Nat → Nat} (le : ∀ x ∈ pairs, f x ≤ g x) := total_mono le
  have noBad := old bad ▸ no_bad.mpr h.valid
  have valid : ∀ x ∈ pairs, IsCell x := no_bad.mp (by omega)
  have length : l'.length = c := by
    have both := And.intro (old fun _ => 1) (new fun _ => 1)
    simp only [total_const, h.length] at both
    omega
  have sum : total id l' = total id l := by
    have : total (fun x => id (x + x) + id 0) pairs = total id pairs + total id pairs := total_add (f := id) (g := id)
    rw [old, new]; omega
  refine ⟨length, no_bad.mp ?_, fun q => ?_, sum ▸ h.sum, ?_, sum ▸ h.tight⟩
  · have : total (fun x => bad (x + x) + bad 0) pairs = 0 :=
      total_eq_zero.mpr fun x hx => by simp [bad, (valid x hx).double.1, show IsCell 0 from .inl rfl]
    rw [new]; omega
  · cases q with
    | zero => exact length ▸ atLeast_le_length _ _
    | succ q =>
      -- A new tile of the higher rank uses up two of the lower one.
      have lower := old _ ▸ h.envelope q
      have higher := old _ ▸ h.envelope (q + 1)
      have : total (atLeast (2 ^ (q + 1 + 2))) kept ≤ total (atLeast (2 ^ (q + 2))) kept :=
        total_mono (by grind [atLeast])
      have := compare (f := fun x => atLeast (2 ^ (q + 1 + 2)) (x + x) + atLeast (2 ^ (q + 1 + 2)) 0)
        (g := atLeast (2 ^ (q + 2))) (by have := Nat.two_pow_pos q; grind [atLeast])
      rw [new]; omega
  · have before := old _ ▸ h.earned
    have gain := compare (f := fun x => (worth x + worth x) + (id x + id x)) (g := fun x => worth (x + x) + worth 0)
      fun x hx => by simp [(valid x hx).double.2]; omega
    rw [total_add, total_add, total_add] at gain
    rw [new]; omega

theorem Invariant.spawn {tile : Nat} (h : Invariant c l score dealt fours) (small : tile = 2 ∨ tile = 4)
    (placed : Placed tile l l') (gap : 0 ∈ l) : Invariant c l' score (dealt + 1) (fours + tile / 4) := by
  have length : l'.length = c := by simpa [total_const, h.length] using placed fun _ => 1
  have sum : total id l' = total id l + tile := placed id
  have even := h.sum
  refine ⟨length, no_bad.mp ?_, fun q => ?_, by omega, ?_, fun j passed => ?_⟩
  · have valid : IsCell tile := small.elim (.inr ⟨0, ·⟩) (.inr ⟨1, ·⟩)
    have := no_bad.mpr h.valid ▸ placed bad
    grind [bad]
  · cases q with
    | zero => exact length ▸ atLeast_le_length _ _
    | succ q =>
      have := placed (atLeast (2 ^ (q + 1 + 2)))
      have := h.envelope (q + 1)
      have : 2 ^ 3 ≤ 2 ^ (q + 1 + 2) := Nat.pow_le_pow_right (by omega) (by omega)
      have : atLeast (2 ^ (q + 1 + 2)) tile = 0 := if_neg (by omega)
      omega
  · have := placed worth
    have := h.earned
    have : worth 0 = 0 ∧ worth 4 = 4 := by decide
    obtain rfl | rfl := small <;> omega
  · -- Two more than a tight sum needs all c cells, but this board has a gap.
    have : total id l + 2 ^ (j + 2) + 2 ≠ 2 ^ (c + 2) := fun full => by
      have := ones_all (n := total id l + 2 ^ (j + 2) + 1) full
      have := ones_succ (total id l + 2 ^ (j + 2))
      have := ones_add_pow (total id l) (j + 2)
      have := h.length ▸ ones_lt_length h.valid
      have := List.count_pos_iff.mpr gap
      omega
    have := h.tight j
    have := h.tight (j + 1)
    have := Nat.two_pow_pos j
    have : 2 ^ (j + 2) = 4 * 2 ^ j ∧ 2 ^ (j + 1 + 2) = 8 * 2 ^ j ∧ 2 ^ (c + 2) = 4 * 2 ^ c := by grind
    omega

theorem invariant_empty (rows cols : Nat) : Invariant (rows * cols) (cells (emptyBoard rows cols)) 0 0 0 where
  length := shape_empty.size
  valid := no_bad.mp (by simp [total_empty, bad, IsCell])
  envelope q := by simp [total_empty, atLeast]
  sum := by simp [total_empty]
  earned := Nat.zero_le _
  tight j := by simp [total_empty, Nat.pow_le_pow_iff_right]

theorem Reachable.invariant {rows cols : Nat} {game : Game} (h : Reachable rows cols game) :
    ∃ fours, Invariant (rows * cols) (cells game.board) game.score (game.moves + 2) fours := by
  obtain ⟨first, second, start, moves, opened, played⟩ := h
  obtain ⟨board, dealt, rfl⟩ := Option.map_eq_some_iff.mp opened
  obtain ⟨half, one, two⟩ : ∃ half, spawn _ first = some half ∧ spawn half second = some board := by
    simpa [play, Option.bind_eq_some_iff] using dealt
  obtain ⟨small₁, shape₁, placed₁, gap₁⟩ := spawn_spec one shape_empty
  obtain ⟨small₂, shape₂, placed₂, gap₂⟩ := spawn_spec two shape₁
  have pos : 0 < rows * cols := shape₁.size ▸ List.length_pos_of_mem gap₂
  refine (play_keeps (P := fun g : Game => Shape rows cols g.board ∧
    ∃ fours, Invariant (rows * cols) (cells g.board) g.score (g.moves + 2) fours) ?_ played
    ⟨shape₂, _, ((invariant_empty rows cols).spawn small₁ placed₁ gap₁).spawn small₂ placed₂ gap₂⟩).2
  intro g m g' moved ⟨shape, _, invariant⟩
  obtain ⟨after, points, shape, merged, spawned, score, moves⟩ := move_spec moved shape pos
  obtain ⟨small, shape, placed, gap⟩ := spawn_spec spawned shape
  rw [score, moves]
  exact ⟨shape, _, (invariant.slide merged).spawn small placed gap⟩

end Game2048
