"""The data file beside a notebook: visible inputs, expected results and mistakes' results."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from coursekit.checking.cases import Case, Contract, Crash, Outcome, Request
from coursekit.checking.diagnosis import Catalogue, Suspect
from coursekit.checking.findings import Finding, Section
from coursekit.checking.rules import Rules

FORMAT = 1


def file_name(assignment: str) -> str:
    return f"{assignment}.checks.json"


class VisibleChecks:
    def __init__(self, path: Path) -> None:
        data = json.loads(path.read_bytes())
        if data["format"] > FORMAT:
            raise ValueError("it needs a newer coursekit")
        self.book_url: str = data["book_url"]
        self._exercises: dict[str, Any] = data["exercises"]
        self.names = list(self._exercises)

    def contract(self, name: str) -> Contract:
        data = self._exercises[name]
        cases = (
            Case(
                Request(case["code"], case["inputs"]),
                case["check"],
                tuple(map(_outcome, case["results"][: case["accepted"]])),
                case["tolerance"],
                case["check_dtype"],
            )
            for case in data["cases"]
        )
        return Contract(
            name,
            _section(data["section"]),
            tuple(data["builds_on"]),
            Rules(**data["rules"] | {"banned": tuple(data["rules"]["banned"])}),
            tuple(data["checks"]),
            tuple(cases),
            tuple(Request(**probe) for probe in data["probes"]),
            {
                f["id"]: Finding(f["id"], f["text"], _section(f["section"]))
                for f in data["findings"]
            },
        )

    def catalogue(self, name: str) -> Catalogue:
        data = self._exercises[name]

        def suspect(entry: dict[str, Any]) -> Suspect:
            def outcome(i: int) -> Outcome | None:
                index = entry["results"][i]
                return None if index < 0 else _outcome(data["cases"][i]["results"][index])

            return Suspect(tuple(entry["ids"]), outcome, entry["error"])

        def combine(plausible: Sequence[Suspect]) -> list[Suspect]:
            ids = {single.ids[0] for single in plausible}
            return [suspect(pair) for pair in data["pairs"] if ids.issuperset(pair["ids"])]

        return Catalogue([suspect(entry) for entry in data["mistakes"]], combine)


def _outcome(data: dict[str, Any]) -> Outcome:
    if "raises" in data:
        return Outcome(crash=Crash(tuple(data["raises"])))
    return Outcome(data["value"], data.get("dtype", ""))


def _section(data: dict[str, str] | None) -> Section | None:
    return Section(**data) if data else None
