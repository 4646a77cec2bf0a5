"""The planner's settings. docs/planner.md says what each one buys."""

from dataclasses import dataclass

from askdx.agents.settings import Settings, bounded


@dataclass(frozen=True)
class PlannerSettings(Settings):
    # How often people are assumed to deny what they have, and to affirm what they do not.
    miss: float = bounded(0.08, gt=0, lt=0.5)
    false_yes: float = bounded(0.015, gt=0, lt=0.5)
    # A knowledge table weighs as much as this many cases of each condition.
    knowledge_cases: float = bounded(10.0, gt=0)

    # Questions are chosen for the belief raised to this power. Above 1, telling the leading
    # conditions apart counts for more than tidying the tail.
    focus: float = bounded(1.3, gt=0, le=10)
    # How many conditions a question is scored on, where there are over four times as many.
    # 0 scores them all, and None follows the catalog's size.
    top_k: int | None = bounded(None, ge=0)

    # What a positive answer is worth on record, in nats, beside the information that it brings.
    quick_bonus: float = bounded(0.002, ge=0)
    thorough_bonus: float = bounded(0.5, ge=0)
    # Without a budget, stop when no question is worth this share of the uncertainty that an
    # interview starts with: the log of the number of conditions.
    quick_stop: float = bounded(0.0009, ge=0)
    thorough_stop: float = bounded(0.004, ge=0)

    # The network that predicts a doctor's differential, where the cases have one.
    head_width: int = bounded(384, ge=1, le=8192)
    head_epochs: int = bounded(50, ge=1)

    def shortlist(self, conditions: int) -> int:
        """A few conditions choose good questions, but it takes more to tell when to give up."""
        if self.top_k is not None:
            return self.top_k
        return max(24, conditions // 33) if conditions > 500 else 0  # below that, it saves little

    def bonus(self, mode: str) -> float:
        return self.thorough_bonus if mode == "thorough" else self.quick_bonus

    def stop(self, mode: str) -> float:
        return self.thorough_stop if mode == "thorough" else self.quick_stop
