"""Choose among recorded trials and score them against the truth."""
