"""TPKA: CASANDE with an adaptive number of questions a round, and of conditions on the list."""

from askdx.agents.tpka.agent import Tpka
from askdx.agents.tpka.settings import TpkaSettings

__all__ = ["Tpka", "TpkaSettings"]
