import Rules

/-!
A form of `Game2048.move` that Lean's kernel runs quickly, and the proof that it is the same.

The kernel is lazy, and slow on definitions by cases. So these use recursors, and build each list in full before they
return it. Equal lanes are then equal terms, and the kernel slides each only once.
-/

namespace Game2048

deriving instance DecidableEq for Game

namespace Fast
noncomputable section
variable {α β : Type}

/-- Evaluate `n` before going on. -/
def force (n : Nat) (k : Nat → α) : α := Nat.rec (k 0) (fun m _ => k m.succ) n

def push (x : α) (l : List α) : List α := List.rec [x] (fun head tail _ => x :: head :: tail) l

def evaluated (l : Lane) : Lane := List.rec [] (fun x _ rest => force x fun x => push x rest) l

@[simp] theorem force_eq (n : Nat) (k : Nat → α) : force n k = k n := by cases n <;> rfl
@[simp] theorem push_eq (x : α) (l : List α) : push x l = x :: l := by cases l <;> rfl
@[simp] theorem evaluated_eq (l : Lane) : evaluated l = l := by induction l <;> simp_all [evaluated]

def zip (row : Lane) : Board → Board :=
  List.rec (fun _ => []) (fun x _ go columns => List.rec [] (fun c cs _ => push (x :: c) (go cs)) columns) row

theorem zip_eq (row : Lane) (b : Board) : zip row b = List.zipWith (· :: ·) row b := by
  induction row generalizing b <;> cases b <;> simp_all [zip]

def turn (b : Board) : Board :=
  List.rec [] (fun row below turned =>
    List.rec (List.rec [] (fun x _ rest => push [x] rest) row) (fun _ _ _ => zip row turned) below) b

@[simp] theorem turn_eq (b : Board) : turn b = transpose b := by
  induction b with
  | nil => rfl
  | cons row below ih =>
    cases below with
    | nil => induction row <;> simp_all [turn, transpose]
    | cons next below => exact (zip_eq row (turn (next :: below))).trans (by rw [ih]; rfl)

structure Slid (α : Type) where (result : α) (points : Nat) (same : Bool)

/-- `view` is `id` or `List.reverse`. -/
def slideOne (view : Lane → Lane) (l : Lane) : Slid Lane :=
  List.rec ⟨[], lanePoints (view l), slideLane (view l) = view l⟩
    (fun x rest _ => ⟨x :: rest, lanePoints (view l), slideLane (view l) = view l⟩)
    (evaluated (view (slideLane (view l))))

theorem slideOne_eq (view : Lane → Lane) (l : Lane) :
    slideOne view l = ⟨view (slideLane (view l)), lanePoints (view l), slideLane (view l) = view l⟩ := by
  rw [slideOne, evaluated_eq]
  cases view (slideLane (view l)) <;> rfl

def slideAll (view : Lane → Lane) (b : Board) : Slid Board :=
  List.rec ⟨[], 0, true⟩ (fun l _ others =>
    Slid.rec (fun l p same => Slid.rec (fun ls ps all => ⟨l :: ls, Nat.add p ps, Bool.rec false all same⟩) others)
      (slideOne view l)) b

theorem slideAll_eq (view : Lane → Lane) (b : Board) : slideAll view b =
    ⟨((b.map view).map slideLane).map view, ((b.map view).map lanePoints).sum,
      (b.map view).map slideLane = b.map view⟩ := by
  induction b with
  | nil => rfl
  | cons l b ih =>
    unfold slideAll at ih ⊢
    simp only [ih]
    by_cases same : slideLane (view l) = view l <;> simp [slideOne_eq, same]

def slideColumns (view : Lane → Lane) (b : Board) : Slid Board :=
  Slid.rec (fun columns points same => ⟨turn columns, points, same⟩) (slideAll view (turn b))

def slide (d : Direction) (b : Board) : Slid Board :=
  Direction.rec (slideAll id b) (slideAll List.reverse b) (slideColumns id b) (slideColumns List.reverse b) d

theorem slide_eq (d : Direction) (b : Board) : slide d b =
    ⟨ofLanes d ((lanes d b).map slideLane), ((lanes d b).map lanePoints).sum, (lanes d b).map slideLane = lanes d b⟩ := by
  cases d <;> simp only [slide, slideColumns, slideAll_eq, turn_eq, lanes, ofLanes, List.map_id] <;> rfl

/-- Change the item at an index, if there is one and `f` allows it. -/
def change (f : α → Option α) (l : List α) : Nat → Option (List α) :=
  List.rec (fun _ => none) (fun x rest go i =>
    Nat.rec (Option.rec none (fun y => some (y :: rest)) (f x))
      (fun i _ => Option.rec none (fun rest => some (x :: rest)) (go i)) i) l

theorem change_eq (f : α → Option α) (l : List α) (i : Nat) : change f l i = (l[i]?.bind f).map (l.set i) := by
  induction l generalizing i with
  | nil => rfl
  | cons x l ih =>
    unfold change at ih ⊢
    cases i with
    | zero => cases h : f x <;> simp [h] <;> rfl
    | succ i => cases h : l[i]?.bind f <;> simp [ih, h]

def fill (tile cell : Nat) : Option Nat := if cell = 0 ∧ (tile = 2 ∨ tile = 4) then force tile some else none

def put (b : Board) (new : Spawn) : Option Board :=
  Spawn.rec (fun row col tile => change (fun lane => change (fill tile) lane col) b row) new

theorem put_eq (b : Board) (new : Spawn) : put b new = spawn b new := by
  obtain ⟨row, col, tile⟩ := new
  simp only [put, change_eq, spawn, place]
  cases b[row]? with
  | none => simp
  | some lane => cases h : lane[col]? <;> simp [h, fill] <;> grind

def run (moves : List Move) : Board → Nat → Option (Board × Nat) :=
  List.rec (fun b score => some (b, score)) (fun m _ go b score =>
    Move.rec (fun d new => Slid.rec (fun after points same =>
      Bool.rec (Option.rec none (fun b => force (Nat.add score points) (go b)) (put after new)) none same)
      (slide d b)) m) moves

theorem run_cons (m : Move) (moves : List Move) (g : Game) :
    run (m :: moves) g.board g.score = (move g m).bind fun next => run moves next.board next.score := by
  obtain ⟨d, new⟩ := m
  unfold run
  simp only [slide_eq, put_eq, force_eq, move]
  by_cases same : (lanes d g.board).map slideLane = lanes d g.board
  · simp [same]
  · cases spawn (ofLanes d ((lanes d g.board).map slideLane)) new <;> simp [same]

def replay (g : Game) (moves : List Move) : Option Game :=
  (run moves g.board g.score).map fun (board, score) => { board, score, moves := g.moves + moves.length }

theorem replay_eq (g : Game) (moves : List Move) : replay g moves = play move g moves := by
  induction moves generalizing g with
  | nil => rfl
  | cons m moves ih =>
    rw [replay, run_cons, play]
    cases moved : move g m with
    | none => rfl
    | some next =>
      obtain ⟨board, _, rfl⟩ := Option.map_eq_some_iff.mp (Option.ite_none_left_eq_some.mp moved).2
      simp only [Option.bind_some, ← ih, replay, List.length_cons, Nat.add_assoc, Nat.add_comm 1]

end
end Fast

/-- A long game is checked in parts, so that the kernel needs little memory. -/
theorem play_on {start middle finish : Game} {earlier later : List Move}
    (first : play move start earlier = some middle) (second : Fast.replay middle later = some finish) :
    play move start (earlier ++ later) = some finish := by
  rw [Fast.replay_eq] at second
  induction earlier generalizing start with
  | nil => exact Option.some.inj first ▸ second
  | cons m rest ih =>
    obtain ⟨next, moved, others⟩ := Option.bind_eq_some_iff.mp first
    simp [play, moved, ih others]

end Game2048
