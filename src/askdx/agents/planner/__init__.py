"""The default agent: a Bayesian belief, and the question that is expected to sharpen it most."""

from askdx.agents.planner.agent import Planner
from askdx.agents.planner.settings import PlannerSettings

__all__ = ["Planner", "PlannerSettings"]
