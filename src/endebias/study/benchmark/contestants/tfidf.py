"""TF-IDF of words and word pairs, and logistic regression with its ridge tuned in three folds."""

import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV

from endebias.study.benchmark.contestants._contract import Answer, Seen


def fit(seen: Seen) -> Answer:
    if seen.is_table or not isinstance(seen.raw, pd.DataFrame):
        return {}
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, min_df=2)
    model = LogisticRegression(class_weight="balanced", max_iter=300)
    tuned = GridSearchCV(model, {"C": [0.3, 3, 30]}, scoring="balanced_accuracy", cv=3)
    tuned.fit(words.fit_transform(seen.raw["text"]), seen.labels)
    return {"test": tuned.predict_proba(words.transform(seen.raw_test["text"]))}
