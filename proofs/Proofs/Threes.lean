import Proofs.Boards

/-! The lowest score of Threes! on 4x4: a finished board is full, so it has had a whole deck, with four 3s. -/

namespace Threes

def occupied (x : Nat) : Nat := if x = 0 then 0 else 1

theorem points_ge {x j : Nat} (h : 3 * 2 ^ j ≤ x) : 3 ^ (j + 1) ≤ points x := by
  have := Nat.two_pow_pos j
  have : j ≤ (x / 3).log2 := (Nat.le_log2 (by omega)).mpr (by omega)
  rw [points, if_neg (by omega)]
  exact Nat.pow_le_pow_right (by omega) (by omega)

theorem points_merge {a b : Nat} (h : a = 0 ∨ merges a b) : points a + points b ≤ points (a + b) := by
  obtain rfl | ⟨rfl, rfl⟩ | ⟨rfl, rfl⟩ | ⟨rfl, white⟩ := by simpa [merges] using h
  · simp [points]
  · decide
  · decide
  · have := Nat.log2_self_le (n := a / 3) (by omega)
    have := points_ge (x := a + a) (j := (a / 3).log2 + 1) (by omega)
    have : points a = 3 ^ ((a / 3).log2 + 1) := if_neg (by omega)
    omega

theorem slideLane_spec (l : Lane) : (slideLane l).length = l.length ∧
    total points l ≤ total points (slideLane l) ∧ total occupied (slideLane l) ≤ total occupied l ∧
    (slideLane l ≠ l → ∃ front, slideLane l = front ++ [0]) := by
  fun_induction slideLane l with
  | case1 a b rest h =>
    have := points_merge h
    exact ⟨by simp, by simp; omega, by simp; grind [occupied], fun _ => ⟨_, rfl⟩⟩
  | case2 a b rest _ ih =>
    obtain ⟨length, score, tiles, far⟩ := ih
    refine ⟨by simp [length], Nat.add_le_add_left score _, Nat.add_le_add_left tiles _, fun moved => ?_⟩
    obtain ⟨front, h⟩ := far (by simpa using moved)
    exact ⟨a :: front, by simp [h]⟩
  | case3 => simp

theorem slideLanes_spec (ls : List Lane) : total points (cells ls) ≤ total points (cells (ls.map slideLane)) ∧
    total occupied (cells (ls.map slideLane)) ≤ total occupied (cells ls) := by
  induction ls with
  | nil => simp
  | cons l ls ih => have := slideLane_spec l; simp; omega

/-- The board gains `tile`, and loses no points. -/
structure Gains (tile : Nat) (before after : Board) : Prop where
  shape : Shape 4 4 after
  score : total points (cells before) + points tile ≤ total points (cells after)
  tiles : total occupied (cells after) ≤ total occupied (cells before) + 1
  holds : occupied tile ≤ total occupied (cells after)

theorem slide_gains {b : Board} (m : Move) (shape : Shape 4 4 b)
    (moved : ((lanes m.direction b).map slideLane)[m.lane]? ≠ (lanes m.direction b)[m.lane]?) :
    Gains m.tile b
      (ofLanes m.direction (((lanes m.direction b).map slideLane).modify m.lane fun l => l.dropLast ++ [m.tile])) := by
  obtain ⟨_, _, turned, same, back⟩ := lanes_spec m.direction shape (by decide)
  generalize lanes m.direction b = ls at *
  cases found : ls[m.lane]? with
  | none => simp [found] at moved
  | some l =>
    obtain ⟨front, far⟩ := (slideLane_spec l).2.2.2 (by simpa [found] using moved)
    have slid := turned.map fun l => (slideLane_spec l).1
    have lane : (ls.map slideLane)[m.lane]? = some (front ++ [0]) := by simp [found, far]
    rw [List.modify_eq_set, lane, Option.getD_some, List.dropLast_concat]
    obtain ⟨shape, same'⟩ := back _
      (slid.set (i := m.lane) (row := front ++ [m.tile]) (by simpa using slid.width _ (List.mem_of_getElem? lane)))
    have placed (f) := total_set_row (f := f) (new := front ++ [m.tile]) lane
    have score := placed points
    have tiles := placed occupied
    have := slideLanes_spec ls
    have : points 0 = 0 ∧ occupied 0 = 0 ∧ occupied m.tile ≤ 1 := by grind [points, occupied]
    simp only [total_append, total_cons, total_nil] at score tiles
    refine ⟨shape, ?_, ?_, ?_⟩ <;> simp only [← same, same'] <;> omega

/-- Until the score is 12, the first deck is in play, and its 3s will bring the score there. -/
structure Invariant (g : Game) : Prop where
  shape : Shape 4 4 g.board
  started : 0 < total occupied (cells g.board)
  deck : 12 ≤ total points (cells g.board) ∨ 12 ≤ total points (cells g.board) + 3 * g.deck.count 3 ∧
    total occupied (cells g.board) + g.deck.length ≤ 12
  cards : 0 ∉ g.deck

theorem draw_spec {deck left : List Nat} {card : Nat} (h : draw deck card = some left) (cards : 0 ∉ deck) :
    card ≠ 0 ∧ 0 ∉ left ∧ left.length + 1 = (if deck = [] then 12 else deck.length) ∧
      3 * (if deck = [] then 4 else deck.count 3) ≤ 3 * left.count 3 + points card := by
  obtain ⟨mem, erased⟩ := Option.ite_none_right_eq_some.mp h
  have perm := Option.some.inj erased ▸ List.perm_cons_erase mem
  have length := perm.length_eq
  have threes := perm.count_eq 3
  have zero := perm.mem_iff (a := 0)
  have : points 3 = 3 := by decide
  clear h mem erased perm
  split at length <;> simp_all [List.count_cons] <;> grind

theorem Invariant.card {g : Game} {board : Board} {deck : List Nat} {card : Nat} (h : Invariant g)
    (drawn : draw g.deck card = some deck) (gains : Gains card g.board board) : Invariant { board, deck } := by
  obtain ⟨tile, cards, length, threes⟩ := draw_spec drawn h.cards
  obtain ⟨shape, score, tiles, holds⟩ := gains
  have before := h.deck
  rw [occupied, if_neg tile] at holds
  refine ⟨shape, holds, ?_, cards⟩
  by_cases empty : g.deck = [] <;> simp [empty] at length threes before ⊢ <;> omega

theorem place_gains {b b' : Board} {new : Spawn} (h : place b new = some b') (shape : Shape 4 4 b) :
    Gains new.tile b b' := by
  obtain ⟨shape, placed, _⟩ := place_spec h shape
  have := placed points
  have := placed occupied
  have : points 0 = 0 ∧ occupied 0 = 0 ∧ occupied new.tile ≤ 1 := by grind [points, occupied]
  exact ⟨shape, by omega, by omega, by omega⟩

theorem deal_spec {g g' : Game} {new : Spawn} (h : deal g new = some g') :
    draw g.deck new.tile = some g'.deck ∧ place g.board new = some g'.board := by
  obtain ⟨deck, drawn, rest⟩ := Option.bind_eq_some_iff.mp h
  obtain ⟨board, placed, rfl⟩ := Option.map_eq_some_iff.mp rest
  exact ⟨drawn, placed⟩

theorem opening_invariant {cards : List Spawn} {g : Game} (h : opening 4 4 cards = some g) : Invariant g := by
  obtain ⟨nine, dealt⟩ := Option.ite_none_right_eq_some.mp h
  match cards with
  | first :: others =>
    obtain ⟨next, one, rest⟩ := Option.bind_eq_some_iff.mp dealt
    refine play_keeps (fun _ _ _ dealt h => ?_) rest ?_
    · exact h.card (deal_spec dealt).1 (place_gains (deal_spec dealt).2 h.shape)
    · obtain ⟨tile, cards, length, threes⟩ := draw_spec (deal_spec one).1 (by simp)
      obtain ⟨shape, score, tiles, holds⟩ := place_gains (deal_spec one).2 shape_empty
      rw [occupied, if_neg tile] at holds
      simp [total_empty, occupied] at length threes tiles
      exact ⟨shape, holds, by omega, cards⟩

theorem large_tile {b : Board} {t : Nat} (h : (cells b).any (· ≥ t)) (large : 12 ≤ t) : 12 ≤ total points (cells b) := by
  obtain ⟨x, mem, ge⟩ := List.any_eq_true.mp h
  have := points_ge (x := x) (j := 2) (by simp at ge; omega)
  have := le_total (f := points) mem
  omega

theorem Invariant.move {g g' : Game} {m : Move} (moved : move g m = some g') (h : Invariant g) : Invariant g' := by
  obtain ⟨legal, result⟩ := Option.ite_none_left_eq_some.mp moved
  have gains := slide_gains m h.shape (not_or.mp legal).2
  split at result
  next bonus =>
    obtain rfl := Option.some.inj result
    obtain ⟨listed, eighth⟩ := of_decide_eq_true bonus
    have six : 6 ≤ m.tile := by simp at listed; omega
    have := large_tile eighth (by omega)
    have holds := gains.holds
    rw [occupied, if_neg (by omega)] at holds
    exact ⟨gains.shape, holds, .inl (by have := gains.score; dsimp only; omega), h.cards⟩
  next =>
    obtain ⟨deck, drawn, rfl⟩ := Option.map_eq_some_iff.mp result
    exact h.card drawn gains

/-- A lane that stays has no tile behind a gap. -/
theorem stays {a b : Nat} {rest : Lane} (h : slideLane (a :: b :: rest) = a :: b :: rest) :
    occupied b ≤ occupied a ∧ slideLane (b :: rest) = b :: rest := by
  rw [slideLane] at h
  split at h
  next gap =>
    obtain ⟨sum, shifted⟩ := List.cons.inj h
    obtain rfl : b = 0 := by omega
    refine ⟨Nat.zero_le _, ?_⟩
    cases rest with
    | nil => rfl
    | cons c rest => simpa [slideLane] using shifted
  next tile => exact ⟨by grind [occupied], (List.cons.inj h).2⟩

theorem stays_both_ways {a b c d : Nat} (forth : slideLane [a, b, c, d] = [a, b, c, d])
    (back : slideLane [d, c, b, a] = [d, c, b, a]) :
    occupied b = occupied a ∧ occupied c = occupied a ∧ occupied d = occupied a := by
  have chain {a b c d} (h : slideLane [a, b, c, d] = [a, b, c, d]) :=
    And.intro (stays h).1 (And.intro (stays (stays h).2).1 (stays (stays (stays h).2).2).1)
  have := chain forth
  have := chain back
  omega

theorem four {α : Type} : ∀ {l : List α}, l.length = 4 → ∃ a b c d, l = [a, b, c, d]
  | [a, b, c, d], _ => ⟨a, b, c, d, rfl⟩

theorem stuck_is_full {b : Board} (shape : Shape 4 4 b) (stuck : ∀ d, (lanes d b).map slideLane = lanes d b) :
    total occupied (cells b) % 16 = 0 := by
  obtain ⟨r₁, r₂, r₃, r₄, rfl⟩ := four shape.height
  obtain ⟨_, _, _, _, rfl⟩ := four (shape.width r₁ (by simp))
  obtain ⟨_, _, _, _, rfl⟩ := four (shape.width r₂ (by simp))
  obtain ⟨_, _, _, _, rfl⟩ := four (shape.width r₃ (by simp))
  obtain ⟨_, _, _, _, rfl⟩ := four (shape.width r₄ (by simp))
  have all := And.intro (And.intro (stuck .L) (stuck .R)) (And.intro (stuck .U) (stuck .D))
  simp [lanes, transpose] at all
  obtain ⟨⟨⟨l₁, l₂, l₃, l₄⟩, r₁, r₂, r₃, r₄⟩, ⟨up, _⟩, down, _⟩ := all
  have := stays_both_ways l₁ r₁
  have := stays_both_ways l₂ r₂
  have := stays_both_ways l₃ r₃
  have := stays_both_ways l₄ r₄
  have := stays_both_ways up down
  simp
  omega

theorem Reachable.twelve {game : Game} (h : Reachable 4 4 game) (over : isOver game.board) : 12 ≤ score game.board := by
  obtain ⟨_, _, _, opened, played⟩ := h
  obtain ⟨shape, started, deck, _⟩ := play_keeps (fun _ _ _ => Invariant.move) played (opening_invariant opened)
  show 12 ≤ total points _
  obtain final | stuck := Bool.or_eq_true_iff.mp over
  · exact large_tile final (by omega)
  · have := stuck_is_full shape fun d => of_decide_eq_true (List.all_eq_true.mp stuck d (by cases d <;> simp))
    omega

/-- A game that replays to the end shows that its score is possible. -/
theorem of_endsWith {cards : List Spawn} {moves : List Move} {points : Nat}
    (h : ((opening 4 4 cards).bind (play move · moves)).any fun g => isOver g.board && score g.board == points) :
    ∃ game, Reachable 4 4 game ∧ isOver game.board ∧ score game.board = points := by
  obtain ⟨game, replayed, ending⟩ := (Option.any_eq_true _ _).mp h
  obtain ⟨start, legal⟩ := Option.bind_eq_some_iff.mp replayed
  exact ⟨game, ⟨cards, start, moves, legal⟩, by simpa using ending⟩

end Threes
