"""TPKA's settings. The paper gives none of these numbers, so both presets use ours."""

from dataclasses import dataclass

from askdx.agents.casande import CasandeSettings
from askdx.agents.settings import bounded
from askdx.errors import InputError


@dataclass(frozen=True)
class TpkaSettings(CasandeSettings):
    # Algorithm 1.
    k_questions: tuple[int, int, int] = (1, 2, 12)  # the least, the first and the most
    k_questions_step: int = bounded(3, ge=0)
    recall_threshold: float = bounded(0.7, ge=0, le=1)  # also Algorithm 3's τ
    precision_threshold: float = bounded(0.5, ge=0, le=1)
    round_margin: float = bounded(1.0, ge=0)  # how far a question's Q may trail the round's best

    # Algorithm 2. At most 99 conditions can be above 0.01, so the largest K loses none of them.
    k_conditions: tuple[int, int, int] = (5, 20, 100)
    k_conditions_step: int = bounded(4, ge=0)
    coverage_threshold: float = bounded(0.99, ge=0, le=1)

    # Algorithm 3.
    shift_step: float = bounded(0.05, ge=0)
    max_shift: float = bounded(0.2, ge=0)

    # Equations 4, 6 and 9.
    alpha: float = bounded(26 / 30, ge=0)
    beta: float = bounded(0.2, ge=0)
    confirmation_gamma: float = bounded(0.5, ge=0)
    squared_loss: bool = False  # eq. 9 as printed, in place of Rainbow's categorical loss

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("k_questions", "k_conditions"):
            least, first, most = getattr(self, name)
            if not 1 <= least <= first <= most:
                raise InputError(f"{name} must be the least, the first and the most, from 1 up")
