"""Text that stays text in LaTeX, and the document around a fragment."""

import re
import unicodedata
from pathlib import PurePath

from toolkit.formats.text import Source, write_text

LATEX_SUFFIXES = (".tex", ".tikz")  # a document, and a fragment

_COMMANDS = r"""
¬lnot ∧land ∨lor ∀forall ∃exists ←leftarrow →rightarrow ↑uparrow ↓downarrow ↔leftrightarrow ⇒Rightarrow ×times ·cdot
≤leq ≥geq ≠neq ≈approx ±pm ∞infty ∈in ✓surd ⊤top ⊥bot •bullet \backslash αalpha βbeta γgamma δdelta εvarepsilon
λlambda μmu πpi σsigma φvarphi ψpsi ΔDelta ΣSigma ΦPhi
"""  # noqa: RUF001
_LETTERS = {
    **{letter: f"\\{letter}" for letter in "#%&_"},
    **{letter: f"${letter}$" for letter in "<>|"},
    **{letter: f"$\\{letter}$" for letter in "{}"},
    **{letter: f"{{{letter}}}" for letter in "[]*`"},  # alone, they could be options of \\ or form ligatures
    **{word[0]: f"${{\\{word[1:]}}}$" for word in _COMMANDS.split()},
    "$": "\\symbol{36}",
    "^": "\\^{}",
    "~": "\\~{}",
    '"': "\\texttt{\\symbol{34}}",
    "ß": "\\ss{}",
    "\N{NO-BREAK SPACE}": "~",
    "\N{MINUS SIGN}": "$-$",
    "\N{EN DASH}": "--",
    "\N{EM DASH}": "---",
    "\N{HORIZONTAL ELLIPSIS}": "\\dots{}",
    "\N{LEFT SINGLE QUOTATION MARK}": "{`}",
    "\N{RIGHT SINGLE QUOTATION MARK}": "'",
    "\N{LEFT DOUBLE QUOTATION MARK}": "{``}",
    "\N{RIGHT DOUBLE QUOTATION MARK}": "''",
}
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc", strict=True)
)
_PIECE = re.compile(r"(?P<lowered>[₀-₉]+)|(?P<raised>[⁰¹²³⁴-⁹]+)|(?P<dash>-(?=-))|.", re.DOTALL)

_DOCUMENT = r"""\documentclass{article}
\usepackage{amsmath,tikz}
%% Each page is as large as what it holds.
\newsavebox{\content}
\newenvironment{page}{\begin{lrbox}{\content}}{\end{lrbox}%%
  \pdfpagewidth=\dimexpr\wd\content+8pt\relax \pdfpageheight=\dimexpr\ht\content+\dp\content+8pt\relax
  \shipout\box\content}
\hoffset=\dimexpr4pt-1in\relax \voffset=\hoffset
\begin{document}
%s
\end{document}
"""


def latex_text(text: str) -> str:
    """Plain ASCII that needs no package. A character that LaTeX's own fonts lack shows as its code, such as U+4E2D."""
    return _PIECE.sub(_piece, unicodedata.normalize("NFC", text))


def _piece(match: re.Match[str]) -> str:
    piece = match[0]
    if match["lowered"] or match["raised"]:
        return f"\\text{'sub' if match['lowered'] else 'super'}script{{{unicodedata.normalize('NFKC', piece)}}}"
    if match["dash"]:
        return "-\\kern0pt"
    if piece in _LETTERS:
        return _LETTERS[piece]
    if piece.isspace() or piece.isascii():
        return piece if piece.isprintable() else " "
    parts = unicodedata.normalize("NFD", piece)
    letter, accent = parts[0], parts[1:]
    if letter.isascii() and letter.isalpha() and accent in _ACCENTS:
        return f"\\{_ACCENTS[accent]}{{{letter}}}"
    return f"(U+{ord(piece):04X})"


def document(*pages: str) -> str:
    """A file that pdflatex compiles alone."""
    return _DOCUMENT % "\n".join(f"\\begin{{page}}\n{page}\n\\end{{page}}" for page in pages)


def write_latex(path: Source, picture: str) -> None:
    write_text(path, document(picture) if PurePath(path).suffix.lower() == ".tex" else f"{picture}%\n")
