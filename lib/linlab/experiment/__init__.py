"""Splitting, training, measuring and testing: plain functions from records to records."""
