"""Our method and its audit. `method.py` joins four parts: learners, flips, cue and balance."""
