"""The report's text. Each module turns a study's results into sentences and tables on a subject.

The sentences are Typst markup. A function returns "" where its sentence does not apply.
"""
