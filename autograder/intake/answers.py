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
    provided = {"", *texts}
    own_text = {c for c in work.cells if c.kind != "code" and _squeezed(c.source) not in provided}
    for index, question in enumerate(ids):
        if question not in answers:
            continue
        placeholder = source_of(given[index]).strip()
        marked = [cell for cell in work.cells if cell.grade_id == question]
        landmarks = provided - {"", texts[index]}
        below = _cells_below(work, texts[index - 1], question, landmarks, set(ids))
        cells = sorted(marked + [c for c in below if c.kind != "code"], key=lambda c: c.number)
        own_text.difference_update(cells)
        parts = _texts(cells, placeholder) or _texts(below, placeholder)
        if len(parts) > 1:
            notes.append(f"The answer to '{question}' is in {len(parts)} cells; all are shown.")
        elif parts and not _texts(marked, placeholder):
            notes.append(f"The answer to '{question}' was found by its place in the notebook.")
        if parts or cells:
            answers[question] = "\n\n".join(parts)

    for question, answer in answers.items():
        # A blank earns nothing unseen, so it must be certain: other text may hold the answer.
        if answer is None or (own_text and not answer):
            answers[question] = None
            notes.append(f"No answer to '{question}' was found; see the student's own cells.")
    return answers, tuple(notes)


def _squeezed(text: str) -> str:
    return text.replace(" ", "").replace("\n", "")


def _texts(cells: list[Cell], placeholder: str) -> list[str]:
    texts = (cell.source.strip().removeprefix(placeholder).strip() for cell in cells)
    return list(dict.fromkeys(filter(None, texts)))


def _cells_below(
    work: Work, asked: str, question: str, landmarks: set[str], ids: set[str | None]
) -> list[Cell]:
    """The unmarked cells from the question, or its answer cell, to the next provided cell."""
    found = []
    within = False
    for cell in work.cells:
        text = _squeezed(cell.source)
        if cell.grade_id == question:
            within = True
        elif asked and asked in text:
            within = True
            if text != asked:  # the answer was typed into the question's cell
                found.append(cell)
        elif text in landmarks or (cell.grade_id and cell.grade_id in ids):
            within = False
        elif within:
            found.append(cell)
    return found
