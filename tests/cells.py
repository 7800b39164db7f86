"""Reading a notebook's raw cells, without the code under test."""


def source_of(cell):
    return "".join(cell["source"])


def nbgrader_fields(cell):
    return cell["metadata"].get("nbgrader", {})
