import Lean.Elab.Term
import Rules

/-!
`moves% "L 0 1 2, U 3 0 4"` is the list `[⟨.L, ⟨0, 1, 2⟩⟩, ⟨.U, ⟨3, 0, 4⟩⟩]`, which Lean would read far more slowly.
Nothing trusts this notation: the kernel checks the list that it makes.
-/

open Lean

private def readMove (text : String) : Option Expr := do
  let [direction, row, col, tile] := (text.trimAscii.toString.splitOn " ") | none
  guard (direction ∈ ["L", "R", "U", "D"])
  let numbers ← #[row, col, tile].mapM fun word => word.toNat?.map mkRawNatLit
  return mkApp2 (mkConst ``Game2048.Move.mk) (mkConst (.str ``Direction direction)) (mkAppN (mkConst ``Spawn.mk) numbers)

elab "moves% " text:str : term => do
  let moves ← (text.getString.splitOn ",").mapM fun move =>
    (readMove move).getDM (throwError "a move is a slide, a row, a column and a tile, such as L 0 1 2, not {move}")
  Meta.mkListLit (mkConst ``Game2048.Move) moves
