"""What the figures that run over thresholds share."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import matplotlib.axes
    import matplotlib.figure


def threshold_axes(
    figure: "matplotlib.figure.Figure", methods: Sequence[str], label: str
) -> dict[str, "matplotlib.axes.Axes"]:
    """A panel for each method, side by side."""
    panels = dict(zip(methods, figure.subplots(1, len(methods), sharey=True, squeeze=False)[0], strict=True))
    for method, axes in panels.items():
        axes.set(title=method.upper(), xlabel="Threshold")
        axes.grid(axis="y")
    panels[methods[0]].set_ylabel(label)
    # Nearly all JCN scores lie between 0.04 and 0.2, and a few far above.
    panels["jcn"].set_xscale("log")
    panels["jcn"].set_xticks([0.05, 0.1, 0.2, 0.5, 1], ["0.05", "0.1", "0.2", "0.5", "1"])
    return panels
