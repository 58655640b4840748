"""JTT held to the 50 copies of END's paper, to stand beside a JTT whose copies are tuned."""

from typing import Literal

from endebias.methods import jtt


class Settings(jtt.Settings):
    copies: Literal[50] = 50


fit = jtt.fit
