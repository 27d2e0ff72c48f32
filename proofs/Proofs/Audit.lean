import Lean.Elab.Command
import Lean.Util.CollectAxioms

/-! The commands that fail a build whose theorems rest on anything but Lean's three standard axioms. -/

open Lean Elab Command

/-- An unfinished proof, an axiom of our own and a proof by compiled code each add an axiom to these. -/
private def standard : List Name := [``propext, ``Classical.choice, ``Quot.sound]

private def audit (name : Name) : CommandElabM Unit := do
  let axioms := (← collectAxioms name).qsort Name.lt |>.toList
  match axioms.filter (· ∉ standard) with
  | [] => logInfo m!"{name} is proved, with the axioms {axioms}"
  | others => logError m!"{name} is NOT proved: it rests on {others}"

/-- Print the axioms of one theorem. -/
elab "#audit " name:ident : command => do audit (← liftCoreM (realizeGlobalConstNoOverload name))

/-- Each `Claim.name` must be the very statement of the theorem `name`. Print the axioms of each. -/
elab "#audit_claims" : command => do
  let env ← getEnv
  let claims := env.constants.fold (init := #[]) fun found name _ =>
    if name.getPrefix == `Claim && !name.isInternal then found.push name else found
  if claims.isEmpty then throwError "there are no claims"
  for claim in claims.qsort Name.lt do
    let name := claim.replacePrefix `Claim .anonymous
    match env.find? name with
    | some (.thmInfo proof) =>
      if proof.type.isConstOf claim then audit name else logError m!"{name} is NOT proved: it states something else"
    | _ => logError m!"{name} is NOT proved: there is no such theorem"
