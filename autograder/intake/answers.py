"""Finding the written answers, also where their cells have lost their marks."""

from autograder.intake.work import Cell, Work
from autograder.master import Master, Notebook, nbgrader_fields, source_of


def written_answers(
    work: Work, master: Master, released: Notebook
) -> tuple[dict[str, str | None], tuple[str, ...]]:
    """Each question's answer ("" if left blank, None if not found), and notes on the search."""
    answers: dict[str, str | None] = dict.fromkeys(master.written)
    if work.is_script:
        return answers, ()
    given = released["cells"]
    texts = [_squeezed(source_of(cell)) for cell in given]
    ids = [nbgrader_fields(cell).get("grade_id") for cell in given]
    notes = []
    for index, question in enumerate(ids):
        if question not in answers:
            continue
        placeholder = source_of(given[index]).strip()
        landmarks = set(texts) - {texts[index]}
        marked = [cell for cell in work.cells if cell.grade_id == question]
        below = _cells_below(work, texts[index - 1], question, landmarks, set(ids))
        parts = _texts(sorted(marked + below, key=lambda cell: cell.number), placeholder)
        if not marked and not below:
            notes.append(f"No answer to '{question}' was found; see the student's own cells.")
            continue
        if len(parts) > 1:
            notes.append(f"The answer to '{question}' is in {len(parts)} cells; all are shown.")
        elif parts and not _texts(marked, placeholder):
            notes.append(f"The answer to '{question}' was found by its place in the notebook.")
        answers[question] = "\n\n".join(parts)
    return answers, tuple(notes)


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _texts(cells: list[Cell], placeholder: str) -> list[str]:
    texts = (cell.source.strip().removeprefix(placeholder).strip() for cell in cells)
    return list(dict.fromkeys(filter(None, texts)))


def _cells_below(
    work: Work, asked: str, question: str, landmarks: set[str], ids: set[str | None]
) -> list[Cell]:
    """The text cells from the question, or its answer cell, to the next provided cell."""
    found = []
    within = False
    for cell in work.cells:
        text = _squeezed(cell.source)
        if cell.grade_id == question:
            within = True
        elif asked and text.startswith(asked):
            within = True
            if text != asked:  # the answer was typed into the question's cell
                found.append(cell)
        elif (text and text in landmarks) or (cell.grade_id and cell.grade_id in ids):
            within = False
        elif within and cell.kind != "code":
            found.append(cell)
    return found
