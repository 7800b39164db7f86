"""From what a student handed in to the code and the written answers that are graded.

`reading` gives one `Work`. From that, `program` gives what each exercise needs (through `syntax`
and `selection`), `answers` the written answers, and `rebuild` the notebook that the marker sees.
"""
