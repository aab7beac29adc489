"""Bayesian logistic regression on three kinds of feature, with the evidence choosing the prior."""
