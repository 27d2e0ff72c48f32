/-!
# The rules of 2048 and Threes!, and what is proved about them

This is the only file that you need to read: Lean checks the rest.

* `Nat` is 0, 1, 2, ... Division rounds down, and a difference that would be negative is 0.
* `f x y` applies `f` to `x` and `y`. `(· ≠ 0)` and `fun x => x ≠ 0` are the same function.
* `a :: rest` is the list that starts with `a`, and `++` joins lists. `list[i]?` counts from 0.
* Lines that start with `|` are cases, of which the first that fits is taken.
* An `Option` is `some result`, or `none`. Here `none` always means "illegal".
-/

/-! ## Boards -/

/-- A row or a column: the numbers on its tiles, with 0 for an empty cell. -/
abbrev Lane := List Nat

/-- The rows, from the top. -/
abbrev Board := List Lane

inductive Direction | L | R | U | D

/-- A new tile and its cell. Rows and columns count from 0. -/
structure Spawn where (row col tile : Nat)

def emptyBoard (rows cols : Nat) : Board := List.replicate rows (List.replicate cols 0)

/-- All cells in one list. -/
def cells (board : Board) : List Nat := board.flatten

/-- The cell must be on the board, and empty. -/
def place (board : Board) (new : Spawn) : Option Board :=
  let row := board[new.row]?.getD []
  if row[new.col]? = some 0 then some (board.set new.row (row.set new.col new.tile)) else none

/-- `[[a, b], [c, d]]` becomes `[[a, c], [b, d]]`. -/
def transpose : Board → Board
  | [] => []
  | [row] => row.map fun cell => [cell]
  | row :: below => List.zipWith (· :: ·) row (transpose below)

/-- The lanes of a slide. Each starts at the wall that its tiles move towards. -/
def lanes : Direction → Board → List Lane
  | .L, board => board
  | .R, board => board.map List.reverse
  | .U, board => transpose board
  | .D, board => (transpose board).map List.reverse

/-- The board that has these lanes. -/
def ofLanes : Direction → List Lane → Board
  | .L, lanes => lanes
  | .R, lanes => lanes.map List.reverse
  | .U, lanes => transpose lanes
  | .D, lanes => transpose (lanes.map List.reverse)

/-- Take the steps in order. All must be legal. -/
def play {State Step : Type} (step : State → Step → Option State) : State → List Step → Option State
  | state, [] => some state
  | state, first :: rest => (step state first).bind fun next => play step next rest

/-! ## 2048 -/

namespace Game2048

/-- Equal neighbours merge, nearest the wall first, and no tile merges twice. -/
def merge : List Nat → List Nat
  | a :: b :: rest => if a = b then (a + b) :: merge rest else a :: merge (b :: rest)
  | short => short

/-- Each of those merges scores the new tile. -/
def mergePoints : List Nat → Nat
  | a :: b :: rest => if a = b then (a + b) + mergePoints rest else mergePoints (b :: rest)
  | _ => 0

/-- Close the gaps, merge, and fill up with empty cells. -/
def slideLane (lane : Lane) : Lane :=
  let tiles := merge (lane.filter (· ≠ 0))
  tiles ++ List.replicate (lane.length - tiles.length) 0

def lanePoints (lane : Lane) : Nat := mergePoints (lane.filter (· ≠ 0))

def spawn (board : Board) (new : Spawn) : Option Board :=
  if new.tile = 2 ∨ new.tile = 4 then place board new else none

/-- Where a game stands. -/
structure Game where (board : Board) (score moves : Nat)

structure Move where (direction : Direction) (new : Spawn)

/-- A slide, which must change some lane, and then a spawn. -/
def move (game : Game) (m : Move) : Option Game :=
  let before := lanes m.direction game.board
  let after := before.map slideLane
  if after = before then none
  else (spawn (ofLanes m.direction after) m.new).map fun board =>
    { board, score := game.score + (before.map lanePoints).sum, moves := game.moves + 1 }

/-- Two spawns on the empty board. -/
def opening (rows cols : Nat) (first second : Spawn) : Option Game :=
  (play spawn (emptyBoard rows cols) [first, second]).map fun board => { board, score := 0, moves := 0 }

/-- Some legal opening and some legal moves lead to `game`. It need not be over. -/
def Reachable (rows cols : Nat) (game : Game) : Prop :=
  ∃ first second start moves, opening rows cols first second = some start ∧ play move start moves = some game

end Game2048

/-! ## Threes! -/

namespace Threes

def merges (a b : Nat) : Bool := (a = 1 ∧ b = 2) ∨ (a = 2 ∧ b = 1) ∨ (a = b ∧ a ≥ 3)

/-- The first tile that can step into a gap or merge advances one cell, with all behind it. -/
def slideLane : Lane → Lane
  | a :: b :: rest => if a = 0 ∨ merges a b then (a + b) :: rest ++ [0] else a :: slideLane (b :: rest)
  | short => short

/-- 3·2^j scores 3^(j+1). A 1 or a 2 scores nothing. -/
def points (tile : Nat) : Nat := if tile < 3 then 0 else 3 ^ (Nat.log2 (tile / 3) + 1)

def score (board : Board) : Nat := ((cells board).map points).sum

def hasFinalTile (board : Board) : Bool := (cells board).any (· ≥ 12288)

/-- 12288 has been made, or no slide changes a lane. -/
def isOver (board : Board) : Bool :=
  hasFinalTile board || [Direction.L, .R, .U, .D].all fun d => (lanes d board).map slideLane = lanes d board

/-- Where a game stands. `deck` has the cards that are left, which may come in any order. -/
structure Game where (board : Board) (deck : List Nat)

/-- Take a card. A new deck follows when the last has run out. -/
def draw (deck : List Nat) (card : Nat) : Option (List Nat) :=
  let deck := if deck = [] then [1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3] else deck
  if card ∈ deck then some (deck.erase card) else none

/-- A bonus is at most an eighth of some tile. So it needs a 48, and below 12288 this list is complete. -/
def isBonus (board : Board) (tile : Nat) : Bool :=
  tile ∈ [6, 12, 24, 48, 96, 192, 384, 768] ∧ (cells board).any (· ≥ 8 * tile)

/-- `lane` is the row (for L and R) or the column (for U and D) that the new `tile` enters. -/
structure Move where (direction : Direction) (lane tile : Nat)

/-- A slide. Then a bonus, which takes no card, or else a card enters at the far end of a lane that changed. -/
def move (game : Game) (m : Move) : Option Game :=
  let before := lanes m.direction game.board
  let after := before.map slideLane
  if hasFinalTile game.board ∨ after[m.lane]? = before[m.lane]? then none
  else
    let board := ofLanes m.direction (after.modify m.lane fun lane => lane.dropLast ++ [m.tile])
    if isBonus game.board m.tile then some { board, deck := game.deck }
    else (draw game.deck m.tile).map fun deck => { board, deck }

def deal (game : Game) (new : Spawn) : Option Game :=
  (draw game.deck new.tile).bind fun deck => (place game.board new).map fun board => { board, deck }

/-- Cards on empty cells: nine on 4x4, the only official shape. -/
def opening (rows cols : Nat) (cards : List Spawn) : Option Game :=
  if cards.length = max 1 ((rows - 1) * (cols - 1)) then play deal { board := emptyBoard rows cols, deck := [] } cards
  else none

/-- Some legal opening and some legal moves lead to `game`. It need not be over. -/
def Reachable (rows cols : Nat) (game : Game) : Prop :=
  ∃ cards start moves, opening rows cols cards = some start ∧ play move start moves = some game

end Threes

/-! ## The claims

`∀` is "for all", `∃` "there is", `∧` "and", and `→` "implies".
Theorems.lean proves each `Claim.name` as the theorem `name`, and the build fails if one is missing. -/

namespace Claim

section
open Game2048

/-- The rank envelope: on c cells, the k-th largest tile is at most 2^(c+2-k). -/
def envelope := ∀ rows cols game, Reachable rows cols game → ∀ k ≥ 1, ∀ tile,
  ((cells game.board).mergeSort (· ≥ ·))[k - 1]? = some tile → tile ≤ 2 ^ (rows * cols + 2 - k)

def max_tile := ∀ rows cols game, Reachable rows cols game →
  ∀ tile ∈ cells game.board, tile ≤ 2 ^ (rows * cols + 1)

def max_sum := ∀ rows cols game, Reachable rows cols game →
  (cells game.board).sum ≤ 2 ^ (rows * cols + 2) - 4

def max_score := ∀ rows cols game, Reachable rows cols game →
  game.score ≤ 4 * (rows * cols - 1) * (2 ^ (rows * cols) - 1)

def max_moves := ∀ rows cols game, Reachable rows cols game →
  game.moves ≤ 2 ^ (rows * cols + 1) - 4 - rows * cols

/-- On 4x4, one game reaches all four bounds. -/
def perfect_game := ∃ game, Reachable 4 4 game ∧
  131072 ∈ cells game.board ∧ (cells game.board).sum = 262140 ∧ game.score = 3932100 ∧ game.moves = 131052

/-- No game on 4x4 passes it. -/
def maxima_4x4 := ∀ game, Reachable 4 4 game →
  (∀ tile ∈ cells game.board, tile ≤ 131072) ∧ (cells game.board).sum ≤ 262140 ∧
  game.score ≤ 3932100 ∧ game.moves ≤ 131052

end

open Threes

def threes_min_score := ∀ game, Reachable 4 4 game → isOver game.board → score game.board ≥ 12

def threes_lowest_game := ∃ game, Reachable 4 4 game ∧ isOver game.board ∧ score game.board = 12

/-- That no game scores more is not proved in Lean. -/
def threes_highest_game := ∃ game, Reachable 4 4 game ∧ isOver game.board ∧ score game.board = 7243344

end Claim
