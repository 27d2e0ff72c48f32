import Rules

/-! Facts that both games use. Every quantity is a `total`: a sum over the cells, which ignores where they stand. -/

def total (f : Nat → Nat) (l : List Nat) : Nat := (l.map f).sum

section
variable {f g : Nat → Nat} {l k : List Nat} {x : Nat}

@[simp] theorem total_nil : total f [] = 0 := rfl
@[simp] theorem total_cons : total f (x :: l) = f x + total f l := rfl
@[simp] theorem total_append : total f (l ++ k) = total f l + total f k := by simp [total]
@[simp] theorem total_reverse : total f l.reverse = total f l := by simp [total]
@[simp] theorem total_replicate {n : Nat} : total f (List.replicate n x) = n * f x := by simp [total]

theorem total_id : total id l = l.sum := by simp [total]

theorem total_const : total (fun _ => x) l = l.length * x := by
  induction l <;> grind [total_nil, total_cons]

theorem total_add : total (fun x => f x + g x) l = total f l + total g l := by
  induction l <;> grind [total_nil, total_cons]

theorem total_mono (h : ∀ x ∈ l, f x ≤ g x) : total f l ≤ total g l := by
  induction l <;> grind [total_nil, total_cons]

theorem total_eq_zero : total f l = 0 ↔ ∀ x ∈ l, f x = 0 := by
  induction l <;> simp_all

theorem le_total (h : x ∈ l) : f x ≤ total f l := by
  induction l <;> grind [total_cons]

theorem total_set {i new : Nat} (h : l[i]? = some x) : total f (l.set i new) + f x = total f l + f new := by
  induction l generalizing i with
  | nil => simp at h
  | cons a l ih => cases i <;> grind [total_cons]

end

@[simp] theorem cells_nil : cells [] = [] := rfl
@[simp] theorem cells_cons {row : Lane} {b : Board} : cells (row :: b) = row ++ cells b := rfl

structure Shape (rows cols : Nat) (b : Board) : Prop where
  height : b.length = rows
  width : ∀ row ∈ b, row.length = cols

variable {rows cols : Nat} {b b' : Board} {f : Nat → Nat}

theorem Shape.size (h : Shape rows cols b) : (cells b).length = rows * cols := by
  obtain ⟨rfl, width⟩ := h
  induction b <;> grind [cells_nil, cells_cons]

theorem Shape.map {g : Lane → Lane} (h : Shape rows cols b) (hg : ∀ l, (g l).length = l.length) :
    Shape rows cols (b.map g) :=
  ⟨by simp [h.height], by simpa [hg] using h.width⟩

theorem Shape.set {i : Nat} {row : Lane} (h : Shape rows cols b) (hr : row.length = cols) :
    Shape rows cols (b.set i row) :=
  ⟨by simp [h.height], fun r hm => (List.mem_or_eq_of_mem_set hm).elim (h.width r) (· ▸ hr)⟩

theorem shape_empty : Shape rows cols (emptyBoard rows cols) := by
  constructor <;> simp [emptyBoard]

theorem total_empty : total f (cells (emptyBoard rows cols)) = rows * cols * f 0 := by
  simp [cells, emptyBoard]

theorem total_set_row {i : Nat} {old new : Lane} (h : b[i]? = some old) :
    total f (cells (b.set i new)) + total f old = total f (cells b) + total f new := by
  induction b generalizing i with
  | nil => simp at h
  | cons a l ih => cases i <;> grind [cells_cons, total_append]

/-- One empty cell of `before` holds `tile` in `after`. -/
def Placed (tile : Nat) (before after : List Nat) : Prop := ∀ f, total f after + f 0 = total f before + f tile

theorem place_spec {new : Spawn} (h : place b new = some b') (shape : Shape rows cols b) :
    Shape rows cols b' ∧ Placed new.tile (cells b) (cells b') ∧ 0 ∈ cells b := by
  cases hr : b[new.row]? with
  | none => simp [place, hr] at h
  | some row =>
    obtain ⟨empty, rfl⟩ : row[new.col]? = some 0 ∧ _ = b' := by simpa [place, hr] using h
    have mem := List.mem_of_getElem? hr
    refine ⟨shape.set (by simp [shape.width row mem]), fun f => ?_,
      List.mem_flatten_of_mem mem (List.mem_of_getElem? empty)⟩
    have := total_set (f := f) (new := new.tile) empty
    have := total_set_row (f := f) (new := row.set new.col new.tile) hr
    omega

theorem zip_spec {row : Lane} (h : Shape row.length cols b) :
    Shape row.length (cols + 1) (List.zipWith (· :: ·) row b) ∧
    ∀ f, total f (cells (List.zipWith (· :: ·) row b)) = total f row + total f (cells b) := by
  obtain ⟨height, width⟩ := h
  induction row generalizing b with
  | nil => exact ⟨⟨by simp, by simp⟩, by simp_all⟩
  | cons x row ih =>
    match b with
    | col :: b =>
      obtain ⟨first, others⟩ := List.forall_mem_cons.mp width
      obtain ⟨shape, sum⟩ := ih (b := b) (by simpa using height) others
      exact ⟨⟨congrArg (· + 1) shape.height, List.forall_mem_cons.mpr ⟨by simp [first], shape.width⟩⟩,
        fun f => by simp [sum]; omega⟩

theorem transpose_spec (h : Shape rows cols b) (pos : 0 < rows) :
    Shape cols rows (transpose b) ∧ ∀ f, total f (cells (transpose b)) = total f (cells b) := by
  obtain ⟨rfl, width⟩ := h
  fun_induction transpose b with
  | case1 => simp at pos
  | case2 row =>
    refine ⟨⟨by simp_all, by simp⟩, fun f => ?_⟩
    clear width pos
    induction row <;> simp_all
  | case3 row below more ih =>
    obtain ⟨shape, sum⟩ := ih (by grind) (List.length_pos_iff.mpr more)
    obtain rfl := width row (by simp)
    exact ⟨(zip_spec shape).1, fun f => by simp [(zip_spec shape).2, sum]⟩

theorem total_mirror : total f (cells (b.map List.reverse)) = total f (cells b) := by
  induction b <;> simp_all

/-- The lanes of a direction are a rectangle of the same cells, and any such rectangle makes a board again. -/
theorem lanes_spec (d : Direction) (h : Shape rows cols b) (pos : 0 < rows * cols) :
    ∃ m n, Shape m n (lanes d b) ∧ (∀ f, total f (cells (lanes d b)) = total f (cells b)) ∧
      ∀ ls, Shape m n ls → Shape rows cols (ofLanes d ls) ∧ ∀ f, total f (cells (ofLanes d ls)) = total f (cells ls) := by
  have mirror {m n b} (h : Shape m n b) := h.map (g := List.reverse) (by simp)
  have ⟨turned, sum⟩ := transpose_spec h (Nat.pos_of_mul_pos_right pos)
  have wide := Nat.pos_of_mul_pos_left pos
  cases d
  · exact ⟨rows, cols, h, fun _ => rfl, fun _ s => ⟨s, fun _ => rfl⟩⟩
  · exact ⟨rows, cols, mirror h, fun _ => total_mirror, fun _ s => ⟨mirror s, fun _ => total_mirror⟩⟩
  · exact ⟨cols, rows, turned, sum, fun _ s => transpose_spec s wide⟩
  · refine ⟨cols, rows, mirror turned, fun f => total_mirror.trans (sum f), fun _ s => ?_⟩
    have ⟨back, sum⟩ := transpose_spec (mirror s) wide
    exact ⟨back, fun f => (sum f).trans total_mirror⟩

theorem play_keeps {State Step : Type} {step : State → Step → Option State} {P : State → Prop}
    (keeps : ∀ s m t, step s m = some t → P s → P t) {s t : State} {steps : List Step}
    (h : play step s steps = some t) (start : P s) : P t := by
  induction steps generalizing s with
  | nil => simp_all [play]
  | cons m rest ih =>
    obtain ⟨next, first, later⟩ := Option.bind_eq_some_iff.mp h
    exact ih later (keeps _ _ _ first start)
