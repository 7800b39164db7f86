"""The public surface of whichever release is installed, as plain data."""

import contextlib
import importlib
import inspect
import io
import re
import runpy
from unittest import mock

# A module without a list is public as a whole.
MODULES = {
    "autograder.checks": None,
    "autograder.marking.hidden": ["mark"],
    "autograder.publishing.book.extension": ["setup"],
    "coursekit.checking": None,
    "coursekit.checking.values": ["close"],
    "coursekit.data": None,
    "coursekit.downloads": None,
    "coursekit.estimators": None,
    "coursekit.plots": None,
}


def public_names():
    """Each name as 'module:name' or 'module:Class.member'."""
    for path, names in MODULES.items():
        module = importlib.import_module(path)
        if names is None:
            defined = (n for n, value in vars(module).items() if callable(value))
            own = (n for n in defined if getattr(module, n).__module__ == path)
            names = sorted({*getattr(module, "__all__", ()), *own})
        for name in names:
            if not name.startswith("_"):
                yield f"{path}:{name}"
                if inspect.isclass(value := getattr(module, name)):
                    for member, method in vars(value).items():
                        is_public = member == "__call__" or not member.startswith("_")
                        if is_public and inspect.isfunction(method):
                            yield f"{path}:{name}.{member}"


def parameters(name):
    """Each one's name, kind and default; None for what has no signature, such as a constant."""
    path, _, attributes = name.partition(":")
    value = importlib.import_module(path)
    for attribute in attributes.split("."):
        value = getattr(value, attribute)
    try:
        signature = inspect.signature(value)
    except (TypeError, ValueError):
        return None
    return [
        [one.name, one.kind.name, None if one.default is one.empty else repr(one.default)]
        for one in signature.parameters.values()
    ]


def command_names():
    return re.findall(r"(?m)^  (\w\S*)", _help().partition("Commands:")[2])


def command(name):
    """Its arguments as its usage line spells them, and what each option takes."""
    text = _help(name)
    arguments = text.partition("\n\n")[0].partition("[OPTIONS]")[2].split()
    options = re.findall(r"(?m)^  (?:-\w, )?(--[\w-]+)(?: (\S+))?", text.partition("Options:")[2])
    return {"arguments": arguments, "options": dict(options)}


def _help(*words):
    with (
        mock.patch("sys.argv", ["autograder", *words, "--help"]),
        contextlib.redirect_stdout(io.StringIO()) as printed,
        contextlib.suppress(SystemExit),
    ):
        runpy.run_module("autograder", run_name="__main__")
    return printed.getvalue()
