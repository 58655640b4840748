"""Regression calibration of a table's noisy columns, ahead of any method and any target."""
