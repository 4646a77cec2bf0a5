"""Diaformer (Chen et al. 2022): a Transformer that writes out a patient's remaining symptoms."""

from askdx.agents.diaformer.agent import Diaformer

__all__ = ["Diaformer"]
