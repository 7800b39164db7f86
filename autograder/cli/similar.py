"""The command that looks for similar work."""

import json
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.options import AssignmentArgument, CourseOption, open_course, say, warn
from autograder.files import write_private

_LINES = 3  # of evidence for each pair; the page has the rest


def similar(
    assignment: AssignmentArgument,
    as_json: Annotated[bool, typer.Option("--json", help="Print the pairs as JSON.")] = False,
    course: CourseOption = Path(),
) -> None:
    """List the pairs that share what is rare in this class. Changes no mark."""
    from autograder.assignment.loading import load_assignment
    from autograder.reports.similar import evidence
    from autograder.reports.similar.pairs import Comparison
    from autograder.reports.similar.papers import read_papers

    loaded = load_assignment(open_course(course), assignment)
    papers = read_papers(loaded)
    comparison = Comparison(papers)
    pairs, notes = comparison.pairs, evidence.notes(papers, comparison)
    page = loaded.course.root / "reports" / f"{assignment}-similar.html"
    write_private(page, evidence.render_page(loaded, papers, pairs, notes))
    if as_json:
        print(json.dumps([evidence.as_json(pair) for pair in pairs], indent=2))
    else:
        for pair in pairs:
            say(f"{pair.first.student} and {pair.second.student} (strength {pair.strength:.1f})")
            lines = evidence.evidence(pair)
            for line in lines[:_LINES]:
                say(f"    {line}")
            if lines[_LINES:]:
                say(f"    And {len(lines) - _LINES} more.")
    for note in notes:
        warn(note)
    tell = warn if as_json else say  # standard output then holds only the JSON
    tell(
        f"Compared: {len(papers.students)}. Pairs worth a look: {len(pairs)}. "
        f"Likeness is not proof of copying.\nWrote {page}"
    )


COMMANDS = [similar]
