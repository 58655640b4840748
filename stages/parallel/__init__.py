"""Run DVC's ready stages side by side: `python -m stages.parallel --help`."""
