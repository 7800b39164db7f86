"""Who is who: across downloads, rosters and assignments."""

import pytest
import yaml

from autograder.gradebook.attempts import submissions
from tests.lms.desk import WORKS, Desk
from tests.lms.sample_class import SYSTEMS

NB = "knn.ipynb"


def moodle(*people):
    return {f"{person}_assignsubmission_file/{NB}": person for person in people}


def brightspace(*people):
    return {f"{i}-9 - {p} - Feb 3, 2027 907 PM/{NB}": p for i, p in enumerate(people, 1)}


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_later_roster_changes_no_id(desk, system):
    download, roster = SYSTEMS[system]
    desk.take(download(WORKS, NB))
    before = desk.work
    assert desk.take(roster=roster("Lab")) == ""
    assert {student: work for student, work in desk.work.items() if work} == before
    assert [one.name for one in desk.people.values() if not one.folder] in (
        ["Max Absent"],
        ["Absent, Max"],
    )


@pytest.mark.parametrize("system", SYSTEMS)
def test_the_missing_keep_their_ids_when_they_hand_in(desk, system):
    download, roster = SYSTEMS[system]
    desk.take(roster=roster("Lab"))
    before = set(desk.work)
    desk.take(download(WORKS, NB))
    assert set(desk.work) == before
    assert sum(map(bool, desk.work.values())) == 5


def test_one_id_in_every_assignment(desk):
    other = Desk(desk.folder, "metrics")
    desk.take({f"sampleada_4101_900001_{NB}": ""})
    other.take({f"marriedada_4101_900002_{NB}": ""})
    assert list(other.work) == ["sampleada-4101"]


def test_moodles_numbers_do_not_cross_assignments_but_addresses_do(desk):
    other = Desk(desk.folder, "metrics")
    desk.take(moodle("Ada_1"), roster="Identifier,Email address\nParticipant 1,ada@example.edu")
    rows = "Identifier,Email address\nParticipant 1,ada@example.org\nParticipant 2,ada@example.edu"
    other.take(moodle("Other_1", "Ada_2"), roster=rows)
    assert other.work == {"ada": {NB: "Ada_2"}, "ada-2": {NB: "Other_1"}}


def test_names_that_differ_only_slightly_are_different_students(desk):
    labels = ["Ada", "ada", "007", "7", "a?b", "a*b", "CON"]
    for _ in range(2):
        desk.take({f"{label}/{NB}": label for label in labels})
    assert [*desk.work] == ["007", "7", "Ada", "a_b", "a_b-2", "ada-2", "student-CON"]
    desk.take({f"07/{NB}": "07"})
    assert sorted(work[NB] for work in desk.work.values()) == sorted([*labels, "07"])


def test_zeros_that_a_spreadsheet_dropped(desk):
    desk.take({"0042.ipynb": ""}, roster="id,name\n42,Ada Sample")
    assert {s: one.name for s, one in desk.people.items()} == {"0042": "Ada Sample"}


def test_a_number_that_is_equal_by_chance_does_not_match(desk):
    desk.take(moodle("Ada Sample_1", "Ben Test_2"), roster="id,name\n1,Ben Test\n2,Ada Sample")
    assert desk.work == {"1": {NB: "Ben Test_2"}, "2": {NB: "Ada Sample_1"}}


def test_a_match_by_name_alone_is_reported(desk):
    messages = desk.take(
        {f"nunezzoe_1_900001_{NB}": ""}, roster="Name,Email\nZoë Núñez,z@example.edu"
    )
    assert list(desk.work) == ["z"]
    assert "by name alone" in messages


def test_two_of_one_name_are_not_guessed_and_the_advice_works(desk):
    rows = [["Name", "Email"], ["Ada Sample", "a@example.edu"], ["Ada Sample", "b@example.edu"]]
    messages = desk.take(brightspace("Ada Sample", "Ada Sample"), roster=rows)
    assert "Cannot tell whether Ada Sample (a@example.edu) is ada-sample-1 or" in messages
    assert desk.work["a"] is desk.work["b"] is None
    ids = ["id", "ada-sample-2", "ada-sample-1"]
    assert desk.take(roster=[[*row, id] for row, id in zip(rows, ids, strict=True)]) == ""
    emails = {student: one.email for student, one in desk.people.items()}
    assert emails == {"ada-sample-1": "b@example.edu", "ada-sample-2": "a@example.edu"}


def test_a_namesake_who_left_the_course_does_not_lend_their_work(desk):
    messages = desk.take(
        {f"sampleada_1_900001_{NB}": ""}, roster='Student,ID,Section\n"Sample, Ada",2,A'
    )
    assert "1 handed in work but matched no row of the roster: sampleada-1." in messages
    assert [bool(work) for work in desk.work.values()] == [False, True]


def test_anonymous_canvas_work_keeps_its_id_when_names_are_shown(desk):
    roster = "Student,ID,SIS Login ID,Section\nAda,4101,ada,A"
    assert "with the names shown" in desk.take({f"anon_Zq3xP_900003_{NB}": "work"}, roster=roster)
    desk.take({f"ada_4101_900003_{NB}": "work"})
    assert desk.work == {"Zq3xP": {NB: "work"}}
    assert desk.people["Zq3xP"].listed.ids["login"] == "ada"
    assert desk.people["Zq3xP"].notes == ()


def test_blind_marking_in_moodle(desk):
    desk.take(moodle("Participant_1", "Participant_2"), roster="Identifier\nParticipant 2")
    desk.take(moodle("Ada Sample_1", "Ben Test_2"))
    assert [one.name for one in desk.people.values()] == ["Ben Test", "Ada Sample"]


@pytest.mark.parametrize("roster_later", [False, True])
def test_a_moodle_team_counts_for_its_members_and_not_for_whoever_has_its_number(
    desk, roster_later
):
    roster = (
        "Identifier,Email address,Group\nParticipant 1,a@example.edu,Heron\n"
        "Participant 2,b@example.edu,Heron\nParticipant 77,c@example.edu,Wren"
    )
    desk.take(moodle("Heron_77"), roster=None if roster_later else roster)
    assert desk.take(roster=roster) == ""
    shares = {student: one.shares for student, one in desk.people.items()}
    assert shares == {"a": "heron-77", "b": "heron-77", "c": "", "heron-77": ""}
    to_grade = {one.student: bool(one.folder) for one in submissions(desk.course, "knn")}
    assert to_grade == {"c": False, "heron-77": True}


def test_canvas_groups_come_from_a_table_and_survive_the_gradebook(desk):
    groups = "Canvas ID,Username,Group\n1,a,Team Heron\n2,b,Team Heron"
    desk.take({f"teamheron_1_900001_{NB}": ""}, roster=groups)
    desk.take(roster="Student,ID,Section\nA,1,S\nB,2,S")
    assert {s: one.shares for s, one in desk.people.items()} == {"a": "", "b": "a"}


def test_a_tutorial_group_shares_nothing(desk):
    desk.take({"a.ipynb": ""}, roster="id,group\na,Monday\nb,Monday")
    assert desk.people["b"].receipt is None


def gradescope(day, *logins):
    submitters = [
        {":name": login, ":sid": None, ":email": f"{login}@example.edu"} for login in logins
    ]
    metadata = {
        "submission_1": {":submitters": submitters, ":created_at": f"2027-02-0{day} 10:00 Z"}
    }
    return {"submission_metadata.yml": yaml.dump(metadata), f"submission_1/{NB}": str(day)}


def test_gradescope_partners_share_the_latest_work(desk):
    desk.take(gradescope(1, "b"))
    desk.take(gradescope(2, "a", "b", "c"))
    assert {s: one.shares for s, one in desk.people.items()} == {"a": "", "b": "a", "c": "a"}
    desk.take(gradescope(3, "c"))
    assert {s: one.shares for s, one in desk.people.items()} == {"a": "", "b": "a", "c": ""}


def test_gradescope_work_without_a_submitter_is_kept(desk):
    desk.take(gradescope(1))
    assert "does not say whose" in desk.people["submission_1"].notes[0]


@pytest.mark.parametrize(
    "submitters",
    [["{':name': Ada}", "{':name': Ada}"], [f"{{':sid': n/a, ':email': {x}@x.edu}}" for x in "ab"]],
)
def test_gradescope_submitters_with_no_id_of_their_own_are_known_again(desk, submitters):
    lines = [f"submission_{i}: {{':submitters': [{one}]}}" for i, one in enumerate(submitters)]
    files = {f"submission_{i}/knn.ipynb": str(i) for i in range(2)}
    files["submission_metadata.yml"] = "\n".join(lines)
    assert "2 new" in desk.take(files)
    assert "2 unchanged" in desk.take(files)
