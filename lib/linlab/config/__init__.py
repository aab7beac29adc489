"""The configuration: its layers, its keys, and the learners that it defines."""
