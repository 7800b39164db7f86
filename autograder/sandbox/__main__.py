"""The process that students' processes come from. It is started afresh, so it holds no secret.

Given a control socket, it imports the libraries once and forks for each request. Without one
(macOS, Windows) it is itself the student's process, and speaks on its standard streams.
"""

import contextlib
import gc
import os
import signal
import socket
import sys
import tempfile

import msgspec
import numpy.random  # noqa: F401  (NumPy loads it on first use, which each fork would pay for)

from autograder.sandbox.libraries import prepare
from autograder.sandbox.messages import Setup, send
from autograder.sandbox.serving import serve


def main() -> None:
    setup = msgspec.json.decode(sys.argv[1], type=Setup)
    for statement in setup.preload:
        exec(statement, {})
    if len(sys.argv) > 2:
        fork_on_request(socket.socket(fileno=int(sys.argv[2])), setup)
    else:
        orders, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        close_standard_streams()
        serve(orders, replies)


def fork_on_request(control: socket.socket, setup: Setup) -> None:
    from autograder.sandbox.confinement import Confinement

    confinement = Confinement(setup)
    while True:
        request, descriptors, _, _ = socket.recv_fds(control, 8192, 1)
        if not descriptors:
            return
        scratch, libraries = msgspec.msgpack.decode(request)
        for name in libraries:
            prepare(name)
        gc.freeze()  # a collection would write to every object, and so copy every page
        with socket.socket(fileno=descriptors[0]) as channel:
            if (pid := os.fork()) == 0:
                try:
                    control.close()
                    os.setsid()
                    signal.signal(signal.SIGINT, signal.SIG_DFL)  # never an error of the answer's
                    os.chdir(scratch)
                    tempfile.tempdir = os.environ["HOME"] = str(os.fsdecode(scratch))
                    close_standard_streams()
                    lacks = confinement.apply(tempfile.tempdir)
                    descriptor = channel.fileno()
                    orders, replies = os.fdopen(descriptor, "rb"), os.fdopen(descriptor, "wb")
                    send(replies, msgspec.msgpack.encode(lacks))
                    serve(orders, replies)
                finally:
                    os._exit(1)
        try:
            control.send(str(pid).encode())
            control.recv(1)  # until it is wanted no more, or the grader has gone
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(pid, signal.SIGKILL)
            os.kill(pid, signal.SIGKILL)
        control.send(str(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])).encode())


def close_standard_streams() -> None:
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in 0, 1, 2:
        os.dup2(nothing, descriptor)
    os.close(nothing)


if __name__ == "__main__":
    main()
    os._exit(0)  # unloading torch takes a second that nobody needs
