"""CASANDE (Fansi Tchango et al. 2022): reinforcement learning towards a doctor's differential."""

from askdx.agents.casande.agent import Casande
from askdx.agents.casande.settings import CasandeSettings

__all__ = ["Casande", "CasandeSettings"]
