"""The search for a cue: something that goes with the class without being its reason."""
