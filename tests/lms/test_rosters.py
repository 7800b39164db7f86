"""A roster as a spreadsheet saves it reads as the clean one does, or gets a message."""

import csv
from datetime import UTC, datetime

import pytest

from autograder.classlist.people import Person
from autograder.classlist.roster import read_roster
from autograder.classlist.times import read_time
from autograder.errors import CourseError
from tests.lms.sample_class import SYSTEMS, table

VARIANTS = {
    "semicolons": lambda rows: table(rows, ";"),
    "tabs": lambda rows: table(rows, "\t"),
    "byte-order mark": lambda rows: "\ufeff" + table(rows),
    "utf-16": lambda rows: table(rows, "\t").encode("utf-16"),
    "all quoted": lambda rows: table(rows, quoting=csv.QUOTE_ALL),
    "unix line ends": lambda rows: table(rows).replace("\r\n", "\n").rstrip(),
    "old mac line ends": lambda rows: table(rows).replace("\r\n", "\r"),
    "blank rows": lambda rows: table([row for real in rows for row in ([], real, [""] * 3)]),
    "title": lambda rows: table([["Class list, spring"], [], *rows]),
    "separator line": lambda rows: "sep=;\r\n" + table(rows, ";"),
    "capitals": lambda rows: table([[title.upper() for title in rows[0]], *rows[1:]]),
    "underscores": lambda rows: table([[t.replace(" ", "_") for t in rows[0]], *rows[1:]]),
    "padding": lambda rows: table([[f" {cell}\xa0" for cell in row] for row in rows]),
    "empty columns": lambda rows: table([["", *row, "", ""] for row in rows]),
    "ragged": lambda rows: table(rows).replace(",\r\n", "\r\n"),
    "reordered": lambda rows: table([row[::-1] for row in rows]),
    "total row": lambda rows: table([*rows, ["Total"]]),
    "header repeated": lambda rows: table([*rows[:4], rows[0], *rows[4:]]),
}


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("system", ["canvas", "moodle", "blackboard", "brightspace", "plain"])
def test_variants(desk, system, variant):
    rows = SYSTEMS[system][1]("Lab")
    clean, varied = (
        read_roster(desk.roster(rows)),
        read_roster(desk.roster(VARIANTS[variant](rows))),
    )
    assert len(clean.people) == 6
    assert (varied.kind, [*varied.people.values()]) == (clean.kind, [*clean.people.values()])


def test_excels_western_encoding_is_read_with_a_warning(desk):
    messages = desk.take({"z.ipynb": ""}, roster="id;name\nz;Zoë Núñez".encode("cp1252"))
    assert desk.people["z"].name == "Zoë Núñez"
    assert "was read as Western European" in messages


@pytest.mark.parametrize(
    ("text", "person"),
    [
        ("student\n007", Person(ids={"label": "007"})),
        ('id\n"=""007"""', Person(ids={"label": "007"})),
        ("id\n7.0", Person(ids={"label": "7"})),
        ("Student\nAda Sample", Person("Ada Sample")),
        ("Identifier\nada", Person(ids={"label": "ada"})),
        ("Identifier\ns123", Person(ids={"label": "s123"})),
        ("Name,Surname\nAda,Sample", Person("Ada Sample")),
        ('id, name\nada, "Sample, Ada"', Person("Sample, Ada", ids={"label": "ada"})),
        ("id,first_name,last_name,email\na,A,S,a@x.edu", Person("A S", "a@x.edu", {"label": "a"})),
        ("LastName,FirstName,ID,Section\nS,A,41,X", Person("A S", ids={"canvas": "41"})),
        ("Student,ID,Section\nA S,41,X\nA S,41,Y", Person("A S", ids={"canvas": "41"})),
        ('Student,ID,Section\nA S,41,X\n"Student, Test",9,X', Person("A S", ids={"canvas": "41"})),
        (
            "ID;Vollständiger Name;Status;Bewertung;Bestwertung;Zuletzt geändert (Abgabe)\n"
            "Teilnehmer/in5501;A S;;;100,00;-",
            Person("A S", ids={"moodle": "5501"}),
        ),
    ],
)
def test_columns(desk, text, person):
    people = list(read_roster(desk.roster(text)).people.values())
    assert people and all(one == person for one in people)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no heading"),
        ("ada,Ada Sample\nben,Ben Test", "no heading"),
        ("id,name\n", "lists nobody"),
        ("이름\n김".encode("cp949"), "CSV UTF-8"),
        (b"PK\x03\x04\x14\x00\x06\x00", "CSV UTF-8"),
        ("id,name\n1,Ada\n2,Ben\n1,Cy", "rows 2 and 4, both have '1'"),
        ("name\nAda Sample\nAda Sample", "rows 2 and 3"),
        ("id,name\n2.027E+11,Ada", "row 2: a spreadsheet has rounded"),
        ("name,id\nSample, Ada,1", "row 2, has more cells"),
        ('id,name\n1,"Ada\n2,Ben', "Check its quotes"),
        ("id,name,ID\n1,Ada,2", "two columns headed"),
    ],
)
def test_what_is_ambiguous_names_its_cause(desk, content, cause):
    with pytest.raises(CourseError, match=cause):
        read_roster(desk.roster(content))


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("2027-02-03 21:07", datetime(2027, 2, 3, 21, 7)),
        ("2027/2/3 9pm", datetime(2027, 2, 3, 21, 0)),
        ("2027-02-03", datetime(2027, 2, 3, 23, 59)),
        ("Wednesday, 3 February 2027, 9:07 PM", datetime(2027, 2, 3, 21, 7)),
        ("13/02/2027 12:07 AM", datetime(2027, 2, 13, 0, 7)),
        ("2027-02-03T21:07:00Z", datetime(2027, 2, 3, 21, 7, tzinfo=UTC)),
        ("2027-02-03 21:07 UTC+1", datetime(2027, 2, 3, 20, 7, tzinfo=UTC)),
        ("2027-02-03 13:07:00.000000000 -08:00", datetime(2027, 2, 3, 21, 7, tzinfo=UTC)),
    ],
)
def test_times(text, time):
    assert read_time(text) == time


@pytest.mark.parametrize(
    "text",
    [
        "02/03/2027",
        "Friday",
        "Feb 3",
        "2027-02",
        "21:07",
        "2027-02-03 21:07 CST",
        "46421.5",
        "",
        "13/02/27",
    ],
)
def test_times_that_could_be_misread(text):
    with pytest.raises(ValueError, match="like 2027-02-03"):
        read_time(text)
