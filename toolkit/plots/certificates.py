"""How the loss of a certificate falls as its set grows."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from toolkit.certify import Certificate
from toolkit.plots.common import GREY, chart, key, legend_beside, looks, several, unexpected

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Certified = Certificate | Mapping[str, Any]


def plot_certified_loss(
    certificates: Certified | Iterable[Certified], *, marks: Mapping[str, float] | None = None, ax: "Axes | None" = None
) -> "Axes":
    """The loss against the afterstates, for each round of the search for some certificates.

    Parameters
    ----------
    certificates
        Each a `Certificate`, or its JSON. The star is its checked loss, and the rest are the search's estimates.
    marks
        Losses to draw as lines, by their labels.
    ax
        Where to draw. Default: a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        Those drawn on.

    Examples
    --------
    >>> from toolkit.plots import plot_certified_loss
    >>> from toolkit.certify import certify
    >>> plot_certified_loss(certify("2x3", 32, progress=False)).get_xlabel()
    'afterstates in the set'
    """
    found = []
    for given in [certificates] if isinstance(certificates, Mapping) else several(certificates, "certificate"):
        if not isinstance(one := given.to_json() if isinstance(given, Certificate) else given, Mapping):
            raise unexpected(given, "a Certificate from toolkit.certify, or its JSON")
        found.append(one)
    ax = chart(ax, "The loss of a certificate", "afterstates in the set", "chance of dying or of leaving the set")
    handles = []
    for one, look in zip(found, looks(), strict=False):
        for exploring, style in (True, {"mfc": "white", "lw": 1}), (False, {"ls": ""}):
            rounds = [listed for listed in one["rounds"] if listed["exploring"] == exploring and listed["loss"]]
            ax.plot([r["afterstates"] for r in rounds], [r["loss"] for r in rounds], ms=4, **look, **style)
        if loss := float(Fraction(one["loss"])):
            ax.plot(one["afterstates"], loss, "*", ms=11, color=look["color"])
        handles.append(key(f"{one['tile']} on {one['rows']}x{one['cols']}", ms=4, **look))
    for label, loss in (marks or {}).items():
        ax.axhline(loss, color=GREY, ls="--", lw=1)
        ax.text(0.01, loss, label, transform=ax.get_yaxis_transform(), va="bottom", size=9, parse_math=False)
    ax.set(xscale="log", yscale="log")
    dot = {"ls": "", "marker": "o", "ms": 4}
    handles += [key("exploring", mfc="white", **dot), key("best slides only", **dot)]
    legend_beside(ax, handles=[*handles, key("checked", ls="", marker="*", ms=10)])
    return ax
