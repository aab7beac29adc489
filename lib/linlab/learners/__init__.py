"""Learners and their models. They know nothing of files, clocks or printing."""
