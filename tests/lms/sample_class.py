"""One made-up class, as each system would hand it to an instructor. Nobody here is real."""

import csv
import io
import zipfile
from dataclasses import dataclass
from datetime import datetime, timedelta

import yaml

DUE = datetime(2027, 2, 3, 23, 59)
EARLY, LATE = DUE - timedelta(hours=3), DUE + timedelta(hours=30)


@dataclass(frozen=True)
class Sample:
    first: str
    last: str
    login: str
    serial: int
    work: str | None  # which of the works they handed in
    time: datetime = EARLY

    @property
    def name(self):
        return f"{self.first} {self.last}"

    @property
    def email(self):
        return f"{self.login}@example.edu"

    @property
    def number(self):
        return f"00270{self.serial:03}"


CLASS = [
    Sample("Ada", "Sample", "asample", 1, "right"),
    Sample("Ada", "Sample", "asample2", 2, "wrong"),
    Sample("Zoë", "O'Test-Núñez", "z_test", 3, "right", LATE),
    Sample("样本", "李", "lsample", 4, "wrong"),
    Sample("Pat", "Broken", "pbroken", 5, "broken"),
    Sample("Max", "Absent", "mabsent", 6, None),
]
HANDED_IN = [one for one in CLASS if one.work]
# Where attempts are kept, the first student also has an earlier and worse one.
ATTEMPTS = [*HANDED_IN, Sample("Ada", "Sample", "asample", 1, "wrong", EARLY - timedelta(days=9))]


def write_zip(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def table(rows, delimiter=",", quoting=csv.QUOTE_MINIMAL):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, quoting=quoting).writerows(rows)
    return text.getvalue()


def canvas_download(works, filename):
    def prefix(one):
        name = "".join(filter(str.isalpha, one.last + one.first)).lower()
        return f"{name}{'_LATE' * (one.time > DUE)}_{4100 + one.serial}_{900000 + one.serial}"

    return {f"{prefix(one)}_{filename}": works[one.work] for one in HANDED_IN}


def canvas_roster(title):
    header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Quiz (88001)"]
    return [
        [*header, f"{title} (88123)", "Current Score"],
        ["", "", "", "", "", "Manual Posting", "Manual Posting", ""],
        ["    Points Possible", "", "", "", "", "10.00", "100.00", "(read only)"],
        *(
            [f"{s.last}, {s.first}", str(4100 + s.serial), s.number, s.login, "A", "7.50", "", "75"]
            for s in CLASS
        ),
    ]


def moodle_download(works, filename):
    return {
        f"{one.name}_{5500 + one.serial}_assignsubmission_file/{filename}": works[one.work]
        for one in HANDED_IN
    }


def moodle_roster(title):
    def row(one):
        time = f"{one.time:%A, %d %B %Y, %I:%M %p}" if one.work else "-"
        status = "Submitted for grading" if one.work else "No submission"
        who = [f"Participant {5500 + one.serial}", one.name, one.email]
        return [*who, status, "", "100.00", "Yes", time, "-", ""]

    header = (
        "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,"
        "Last modified (submission),Last modified (grade),Feedback comments"
    )
    return [header.split(","), *map(row, CLASS)]


def blackboard_download(works, filename):
    files = {}
    for one in ATTEMPTS:
        head = f"Lab_1_{one.login}_attempt_{one.time:%Y-%m-%d-%H-%M-%S}"
        files[f"{head}_mangled.bin"] = works[one.work]
        files[f"{head}.txt"] = (
            f"Name: {one.name} ({one.login})\r\nAssignment: Lab_1\r\n\r\nComments:\r\nHello\r\n\r\n"
            f"Files:\r\n\tOriginal filename: {filename}\r\n\tFilename: {head}_mangled.bin\r\n"
        )
    return files


def blackboard_roster(title):
    header = ["Last Name", "First Name", "Username", "Student ID"]
    rows = [[one.last, one.first, one.login, one.number, ""] for one in CLASS]
    return [[*header, f"{title} [Total Pts: 100 Score] |4471"], *rows]


def brightspace_download(works, filename):
    files = {"index.html": "<html>"}
    for one in ATTEMPTS:
        when = f"{one.time:%b} {one.time.day}, 2027 {one.time.hour % 12}{one.time:%M %p}"
        folder = f"{30100 + one.serial}-8842 - {one.name} {one.number} - {when}"
        files[f"Lab Download/{folder}/{filename}"] = works[one.work]
    return files


def brightspace_roster(title):
    column = f"{title} Points Grade <Numeric MaxPoints:100 Weight:10>"
    header = [
        "OrgDefinedId",
        "Username",
        "Last Name",
        "First Name",
        column,
        "End-of-Line Indicator",
    ]
    return [header, *([f"#{s.number}", f"#{s.login}", s.last, s.first, "", "#"] for s in CLASS)]


def gradescope_download(works, filename):
    files, metadata = {}, {}
    for one in HANDED_IN:
        folder = f"submission_{71230000 + one.serial}"
        files[f"assignment_660011_export/{folder}/{filename}"] = works[one.work]
        submitter = {":name": one.name, ":sid": one.number, ":email": one.email}
        metadata[folder] = {":submitters": [submitter], ":created_at": f"{one.time} -05:00"}
    return files | {"assignment_660011_export/submission_metadata.yml": yaml.dump(metadata)}


def plain_download(works, filename):
    return {f"class/{one.login}/{filename}": works[one.work] for one in HANDED_IN}


def plain_roster(title):
    header = ["Student ID", "Username", "Name", "Email", title]
    return [header, *([one.number, one.login, one.name, one.email, ""] for one in CLASS)]


SYSTEMS = {
    "canvas": (canvas_download, canvas_roster),
    "moodle": (moodle_download, moodle_roster),
    "blackboard": (blackboard_download, blackboard_roster),
    "brightspace": (brightspace_download, brightspace_roster),
    "gradescope": (gradescope_download, plain_roster),
    "plain": (plain_download, plain_roster),
}
