"""Earlier names, until their callers have moved."""

from endebias.metrics.eval_set import EvalSet, Predictions

Answers, Exam = Predictions, EvalSet
