"""Writing the data file that `coursekit.checking.visible` reads. It holds results, never code."""

import json
from dataclasses import asdict
from typing import Any

from autograder.checks.key import ExerciseKey
from coursekit.checking.cases import Outcome
from coursekit.checking.diagnosis import Suspect
from coursekit.checking.visible import FORMAT

_VALUES_OF_A_PAIR = 4  # on its other cases, only that it fails is kept
_SOME_WRONG_VALUE = -1


def visible_checks(keys: dict[str, ExerciseKey], book_url: str) -> str:
    exercises = {name: _Table(exercise).as_data() for name, exercise in keys.items()}
    data = {"format": FORMAT, "book_url": book_url, "exercises": exercises}
    return json.dumps(data, separators=(",", ":")) + "\n"


class _Table:
    """Each case lists its distinct results once, and a mistake is an index into each list."""

    def __init__(self, key: ExerciseKey) -> None:
        self._key = key
        self._cases = key.contract.cases
        self._results = [[_as_data(outcome) for outcome in case.accepted] for case in self._cases]

    def as_data(self) -> dict[str, Any]:
        contract, catalogue = self._key.contract, self._key.catalogue
        mistakes = [self._entry(suspect, len(self._cases)) for suspect in catalogue.singles]
        seen = {self._behaviour(suspect) for suspect in catalogue.singles}
        pairs = []
        for suspect in catalogue.combine(catalogue.singles):
            if len(suspect.ids) > 2:
                break
            always_crashes = all(outcome.crash for outcome in self._outcomes(suspect))
            if not always_crashes and (behaviour := self._behaviour(suspect)) not in seen:
                seen.add(behaviour)
                pairs.append(self._entry(suspect, _VALUES_OF_A_PAIR))
        return {
            "section": contract.section and asdict(contract.section),
            "builds_on": contract.builds_on,
            "rules": asdict(contract.rules),
            "checks": contract.checks,
            "probes": [asdict(probe) for probe in contract.probes],
            "findings": [asdict(finding) for finding in contract.findings.values()],
            "cases": [
                {
                    "code": case.request.code,
                    "inputs": case.request.inputs,
                    "check": case.check,
                    "tolerance": case.tolerance,
                    "check_dtype": case.check_dtype,
                    "accepted": len(case.accepted),
                    "results": results,
                }
                for case, results in zip(self._cases, self._results, strict=True)
            ],
            "mistakes": mistakes,
            "pairs": pairs,
        }

    def _outcomes(self, suspect: Suspect) -> list[Outcome]:
        return [suspect.outcome(i) or Outcome() for i in range(len(self._cases))]

    def _behaviour(self, suspect: Suspect) -> str:
        return json.dumps([_as_data(outcome) for outcome in self._outcomes(suspect)])

    def _entry(self, suspect: Suspect, most_values: int) -> dict[str, Any]:
        outcomes = self._outcomes(suspect)
        right = [case.accepts(got) for case, got in zip(self._cases, outcomes, strict=True)]
        wrong = [i for i, got in enumerate(outcomes) if not right[i] and not got.crash]
        spread = range(most_values)
        dropped = set(wrong) - {wrong[n * len(wrong) // most_values] for n in spread if wrong}
        indices = [
            0 if right[i] else _SOME_WRONG_VALUE if i in dropped else self._index(i, outcome)
            for i, outcome in enumerate(outcomes)
        ]
        return {"ids": suspect.ids, "error": suspect.error, "results": indices}

    def _index(self, case: int, outcome: Outcome) -> int:
        results, data = self._results[case], _as_data(outcome)
        if data not in results:
            results.append(data)
        return results.index(data)


def _as_data(outcome: Outcome) -> dict[str, Any]:
    if outcome.crash:
        return {"raises": outcome.crash.types}
    digits = 7 if outcome.dtype == "float32" else 13
    value = json.loads(
        json.dumps(outcome.value), parse_float=lambda text: float(f"{float(text):.{digits}g}")
    )
    return {"value": value, "dtype": outcome.dtype} if outcome.dtype else {"value": value}
