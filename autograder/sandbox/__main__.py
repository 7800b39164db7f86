"""The process that students' processes come from. It is started afresh, so it holds no secret.

Given a control socket, it imports the libraries once and forks for each request. Without one
(macOS, Windows) it is itself the student's process, and speaks on its standard streams.
"""

import os
import socket
import sys

import msgspec

from autograder.garbage import collect_seldom
from autograder.sandbox.setup import READY, Setup


def main() -> None:
    collect_seldom()
    setup = msgspec.json.decode(sys.argv[1], type=Setup)
    if len(sys.argv) > 2:
        _fork_for_each_run(socket.socket(fileno=int(sys.argv[2])), setup)
    else:
        _serve_one_run(setup)


def _fork_for_each_run(control: socket.socket, setup: Setup) -> None:
    """Set up the machine, if one is wanted, and then fork a process for each of the grader's runs.

    The grader waits to hear whether there is a machine, so the slow imports come after that.
    """
    machine = None
    if setup.on_machine:
        from autograder.sandbox.machine import Machine

        try:
            machine = Machine(setup)
        except OSError as error:
            control.send(str(error).encode())
            return
        control.send(READY)

    from autograder.sandbox.forking import fork_on_request

    fork_on_request(control, setup, machine)


def _serve_one_run(setup: Setup) -> None:
    from autograder.sandbox.serving import serve

    orders, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for statement in setup.preload:
        exec(statement, {})
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in 0, 1, 2:
        os.dup2(nothing, descriptor)
    serve(orders, replies)


if __name__ == "__main__":
    main()
    os._exit(0)  # unloading torch takes a second that nobody needs
