"""The GitHub Pages workflow's shell, in a course made by `autograder init`, with a mock pip."""

import subprocess

import yaml

MOCK_PIP = 'pip() { test -f "$3" && echo "$@"; }\n'  # the file after `install --constraint`


def install(course, package):
    workflow = yaml.safe_load((course.root / ".github/workflows/pages.yml").read_bytes())
    step = next(step for step in workflow["jobs"]["build"]["steps"] if "env" in step)
    return subprocess.run(
        ["/bin/bash", "-e", "-c", MOCK_PIP + step["run"]],
        cwd=course.root,
        env={"COURSE_PACKAGE": package},
        capture_output=True,
        text=True,
    )


def test_the_named_package_is_installed_with_the_courses_constraints(course):
    run = install(course, "my wheels/course.whl")
    assert run.returncode == 0
    assert run.stdout.endswith("constraints.txt my wheels/course.whl\n")


def test_without_a_package_it_says_what_to_set_unless_the_course_is_a_checkout(course):
    run = install(course, "")
    assert run.returncode == 1
    assert "Set the Actions variable COURSE_PACKAGE" in run.stdout
    (course.root / "pyproject.toml").touch()
    assert install(course, "").stdout.endswith("constraints.txt .\n")


def test_a_new_course_does_not_get_the_projects_own_workflow(course):
    assert [path.name for path in course.root.glob(".github/workflows/*")] == ["pages.yml"]
