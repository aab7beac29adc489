"""How the report is set: markup, blocks and the Typst templates."""
