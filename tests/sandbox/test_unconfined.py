"""Systems that cannot confine: macOS, Windows, an old kernel."""

import subprocess
import sys
from contextlib import closing

import pytest

from autograder.errors import CourseError
from autograder.marking.grader import Grader, Job
from autograder.sandbox.box import Options
from autograder.sandbox.limits import Limits
from autograder.workflows.plan import require_confinement
from tests.toy import UNSIGNED

# Runs a command on what looks like a kernel from before Landlock.
OLD_KERNEL = """
import errno, os, sys, pyseccomp as seccomp
calls = seccomp.SyscallFilter(seccomp.ALLOW)
calls.add_rule(seccomp.ERRNO(errno.ENOSYS), "landlock_create_ruleset")
calls.load()
os.execv(sys.argv[1], sys.argv[1:])
"""


def test_without_fork_each_exercise_still_has_a_process_and_a_time_limit(toy):
    toy.hand_in("sample", total="def total(values):\n    while True:\n        pass")
    options = Options(Limits(cpu_seconds=0.5), fork=False)
    with pytest.raises(CourseError, match="--unconfined"):
        require_confinement(toy.course, "sums", options)
    with closing(Grader(toy.samples.assignment, 0, options)) as grader:
        exercises = grader.grade(Job("sample", toy.download / "sample")).result.exercises
    assert (exercises["total"].score, exercises["mean"].score) == (0, 4)
    assert "time limit" in exercises["total"].message


@pytest.mark.skipif(sys.platform != "linux", reason="needs seccomp")
def test_on_an_old_kernel_grade_asks_for_the_flag_and_check_just_works(toy):
    def run(*arguments):
        command = [sys.executable, "-c", OLD_KERNEL, *toy.command(*arguments)]
        return subprocess.run(command, capture_output=True, text=True)

    toy.hand_in("sample", total=UNSIGNED)
    refused = run("grade", "sums", toy.download)
    assert refused.returncode == 2
    assert "read the solutions" in refused.stderr and "--unconfined" in refused.stderr
    assert toy.scores == {}
    assert run("grade", "sums", toy.download, "--unconfined").returncode == 0
    assert toy.scores == {"sample": 6}
    assert "6 of 8" in run("check", toy.download / "sample/sums.ipynb").stdout
