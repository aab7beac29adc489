"""Typesetting the report: markup, blocks and the Typst templates."""
