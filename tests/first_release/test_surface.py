"""Whatever could be typed or called in the first release still can be. More may be added."""

import json
from pathlib import Path

import pytest

from tests.first_release import surface

RELEASED = json.loads(Path(__file__).with_name("surface.json").read_text())
POSITIONAL = "POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD", "VAR_POSITIONAL"


@pytest.mark.parametrize("name", RELEASED["commands"])
def test_a_command_takes_what_it_took(name):
    then, now = RELEASED["commands"][name], surface.command(name)
    count = len(then["arguments"])
    for old, new in zip(then["arguments"], now["arguments"][:count], strict=True):
        assert new.startswith("[") or not old.startswith("["), f"{old} was optional"
        assert "..." in new or "..." not in old, f"{old} could be repeated"
    assert [new for new in now["arguments"][count:] if not new.startswith("[")] == []

    assert then["options"].keys() <= now["options"].keys()
    for flag, old in then["options"].items():
        new = now["options"][flag]
        assert bool(old) == bool(new), f"whether {flag} takes a value"
        if "|" in old:
            assert set(old.strip("<>").split("|")) <= set(new.strip("<>").split("|"))


@pytest.mark.parametrize("name", RELEASED["names"])
def test_a_public_name_is_called_as_it_was(name):
    then, now = RELEASED["names"][name], surface.parameters(name)
    if then is None:  # a constant or an exception, which had only to be found
        return
    today = {parameter: (kind, default) for parameter, kind, default in now}
    for parameter, kind, default in then:
        new_kind, new_default = today.pop(parameter)
        assert new_kind == kind or (kind, new_kind) == ("KEYWORD_ONLY", "POSITIONAL_OR_KEYWORD")
        assert default in (None, new_default), f"the default of {parameter}"
    for parameter, (kind, default) in today.items():
        assert default is not None or kind.startswith("VAR_"), f"{parameter} is new and required"

    in_order = [parameter for parameter, kind, _ in then if kind in POSITIONAL]
    assert [parameter for parameter, *_ in now][: len(in_order)] == in_order
