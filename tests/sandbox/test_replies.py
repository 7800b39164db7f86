"""Whatever a student's process sends, the grader reads it or refuses it."""

import contextlib
import io
import struct

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.assignment.loading import load_assignment
from autograder.checks.key import AnswerKey
from autograder.marking.exercise import mark, with_explanation
from autograder.reports.feedback import render_page
from autograder.results import Result
from autograder.sandbox.messages import MAX_REPLY_BYTES, BadReply, parse_reply, receive
from coursekit.checking.values import is_plain, plain

scalars = st.none() | st.booleans() | st.integers(-(2**63), 2**64 - 1) | st.floats() | st.text()
values = st.recursive(
    scalars, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=12
)
crashes = st.fixed_dictionaries(
    {"types": st.lists(st.text() | st.just("MemoryError"), max_size=2)},
    optional=dict.fromkeys(["message", "place", "source", "function"], st.text()),
)
rules = st.dictionaries(st.text() | st.just("python-loop"), st.text(), max_size=2)
outcomes = st.fixed_dictionaries(
    {}, optional={"value": values | st.binary(), "crash": crashes, "breaches": rules}
)


@pytest.fixture(scope="module")
def marking(toy_course):
    master = load_assignment(toy_course, "sums")
    return master, AnswerKey(master, 0).exercises["total"]


@given(st.binary() | values.map(msgspec.msgpack.encode))
def test_noise_is_refused(payload):
    with pytest.raises(BadReply):
        parse_reply(payload, 3)


@given(st.lists(outcomes, min_size=1, max_size=3))
def test_any_reply_that_is_read_can_be_marked_stored_and_shown(toy_course, marking, sent):
    master, key = marking

    def runner(requests):
        reply = {"outcomes": (sent * len(requests))[: len(requests)]}
        return parse_reply(msgspec.msgpack.encode(reply), len(requests))

    with contextlib.suppress(BadReply):
        exercise = with_explanation(key, mark(key, runner), runner)
        assert exercise.score == 0
        result = Result("sample", "graded", 10, exercises={"total": exercise})
        stored = msgspec.json.decode(msgspec.json.encode(result), type=Result)
        assert stored.as_json() == result.as_json()
        assert render_page(master, stored).encode()


def test_deep_nesting_is_refused():
    deep = b"\x81\xa8outcomes\x91\x81\xa5value" + b"\x91" * 100_000 + b"\x00"
    with pytest.raises(BadReply):
        parse_reply(deep, 1)


def test_a_reply_past_the_limit_is_refused_unread():
    with pytest.raises(BadReply, match="output limit of 4 MB"):
        receive(io.BytesIO(struct.pack("!I", 2**31)), MAX_REPLY_BYTES)


@given(values)
def test_what_an_honest_process_sends_is_always_plain(value):
    assert is_plain(plain(value))
