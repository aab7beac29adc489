"""A recommendation: which learner, how much data, what matters, and how to use it."""
