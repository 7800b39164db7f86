"""What this Linux has, and how to make it look like one that has less."""

import errno
import os
import subprocess

import pytest


def lacking(*calls):
    """A `preexec_fn` after which these system calls do not exist."""
    import pyseccomp as seccomp

    system = seccomp.SyscallFilter(seccomp.ALLOW)
    for call in calls:
        system.add_rule(seccomp.ERRNO(errno.ENOSYS), call)
    return system.load


def need_namespaces():
    if subprocess.run(["unshare", "--map-root-user", "--mount", "true"]).returncode:
        assert not os.environ.get("CI"), "CI must allow user namespaces"
        pytest.skip("this system allows no user namespaces")
