"""What Wine needs and Windows does not. Every Python under Wine runs this as it starts."""

import os
import subprocess

import psutil

_start = subprocess.Popen.__init__


def _start_under_wine(self, *args, env=None, **options):
    """The sandbox gives a process a new environment, which must keep Wine's variables."""
    if env is not None:
        env = {name: os.environ[name] for name in os.environ if name.startswith("WINE")} | env
    _start(self, *args, env=env, **options)


def _cpu_times(self):
    """Wine 8 gives the caller's own times for any process, but the right ones for its threads."""
    threads = self.threads()
    return sum(t.user_time for t in threads), sum(t.system_time for t in threads)


subprocess.Popen.__init__ = _start_under_wine
psutil.Process.cpu_times = _cpu_times
