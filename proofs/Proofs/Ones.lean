/-! The number of one bits, which is the fewest powers of two that add up to a number. -/

def ones (n : Nat) : Nat := if n = 0 then 0 else ones (n / 2) + n % 2

theorem ones_zero : ones 0 = 0 := by simp [ones]

theorem ones_halve (n : Nat) : ones n = ones (n / 2) + n % 2 := by
  by_cases zero : n = 0
  · simp [zero]
  · rw [ones]; simp [zero]

theorem ones_succ (n : Nat) : ones (n + 1) ≤ ones n + 1 := by
  induction n using Nat.strongRecOn with | _ n ih
  rw [ones_halve n, ones_halve (n + 1)]
  by_cases even : n % 2 = 0
  · rw [show (n + 1) / 2 = n / 2 by omega]; omega
  · have := ih (n / 2) (by omega)
    rw [show (n + 1) / 2 = n / 2 + 1 by omega]; omega

theorem ones_add_pow (n k : Nat) : ones (n + 2 ^ k) ≤ ones n + 1 := by
  induction k generalizing n with
  | zero => exact ones_succ n
  | succ k ih =>
    have := ih (n / 2)
    rw [ones_halve n, ones_halve (n + _), show (n + 2 ^ (k + 1)) / 2 = n / 2 + 2 ^ k by omega]; omega

theorem ones_all {n k : Nat} (h : n + 1 = 2 ^ k) : ones n = k := by
  induction k generalizing n with
  | zero => rw [show n = 0 by omega, ones_zero]
  | succ k ih => rw [ones_halve, ih (by omega)]; omega
