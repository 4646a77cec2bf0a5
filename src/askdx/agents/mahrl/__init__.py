"""MA-HRL, and HRL (Liao et al. 2020), which is MA-HRL with its three additions switched off.

In the paper's order: `hierarchy` (section 3.2), `classifier` (3.3), `rewards` (3.4) and `knowledge`
(3.5). `learner` trains them together.
"""

from askdx.agents.mahrl.agent import Hrl, MaHrl
from askdx.agents.mahrl.settings import HrlSettings, MaHrlSettings

__all__ = ["Hrl", "HrlSettings", "MaHrl", "MaHrlSettings"]
