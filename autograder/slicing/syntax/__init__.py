"""From the text of a cell to its top-level statements, and the names that each binds and reads."""
