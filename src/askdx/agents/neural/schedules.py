"""Values that change as training goes from 0 (its start) to 1 (its end), and its pace."""

from askdx.agents.neural.resumable import Resumable


def linear(first: float, last: float, progress: float, until: float = 1.0) -> float:
    """From `first` to `last`, which is reached when the progress is `until`."""
    return last if progress >= until else first + (last - first) * progress / until


def warm_then_decay(peak: float, progress: float, warm_until: float) -> float:
    """Up from 0 to the peak, then down to 0."""
    if progress < warm_until:
        return linear(0, peak, progress, warm_until)
    return linear(peak, 0, progress - warm_until, 1 - warm_until)


class Pace(Resumable):
    """Keeps updates in step with experience, however many dialogues run at once."""

    def __init__(self, batch: int, reuse: float) -> None:
        """On average, each transition is learned from `reuse` times."""
        self._updates_per_transition = reuse / batch
        self._owed = 0.0

    def updates(self, transitions: int) -> int:
        """How many updates are due, now that this many more transitions have come."""
        due, self._owed = divmod(self._owed + transitions * self._updates_per_transition, 1)
        return int(due)
