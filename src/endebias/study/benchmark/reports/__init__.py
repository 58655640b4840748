"""The benchmark's tables and figure. All are made from the one table of runs."""
