"""What a pair shares, in sentences and on a page that shows the two side by side."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from itertools import groupby

from autograder.assignment.model import Assignment
from autograder.pages import template
from autograder.reports.similar.pairs import Comparison, Match, Pair
from autograder.reports.similar.papers import MASTER, Paper, Papers, Piece, traits_of
from autograder.reports.similar.traits import PHRASE, phrases, remarks, words_in
from autograder.wording import listed, with_number
from coursekit.checking.values import readable

MOST_SHOWN = 200  # pairs on the page
_QUOTED = 120  # characters
_TRIED = 20  # of an answer's rarest phrases, in search of the longest run
_SENTENCE = 20  # words of the master's in a row: a shorter run can be the natural way to say it

Stretches = list[tuple[str, bool]]  # a cell's text, in stretches that are shared or not


@dataclass(frozen=True)
class SharedAnswer:
    """One answer of a pair on the page: what the two share in it, and their cells side by side."""

    evidence: list[str]
    sides: tuple[list[Stretches], list[Stretches]]


def as_json(pair: Pair) -> dict[str, list[str]]:
    """Return a pair's two students and the sentences of its evidence, for `--json`."""
    return {"students": [pair.first.student, pair.second.student], "evidence": evidence(pair)}


def evidence(pair: Pair) -> list[str]:
    """Return the sentences that say what a pair's two papers have in common."""
    on_answers = (line for place in pair.places for line in _on_answer(pair, place))
    return [*_on_combination(pair), *on_answers]


def notes(papers: Papers, comparison: Comparison) -> list[str]:
    """Return notes on what the list of pairs leaves out, such as work that was not compared."""
    found = list(papers.notes)
    if count := comparison.within_groups:
        found.append(f"Left out: {with_number(count, 'pair')} of students who are in one group.")
    return found + list(_masters_words(papers, comparison))


def render_page(assignment: Assignment, papers: Papers, pairs: list[Pair], notes: list[str]) -> str:
    """Return the page, as HTML, that shows the strongest pairs side by side."""
    return template("autograder.reports.similar", "page.html").render(
        title=assignment.title,
        compared=len(papers.students),
        count=len(pairs),
        pairs=pairs[:MOST_SHOWN],
        sections=lambda pair: _sections(pair, papers.provided),
        on_combination=_on_combination,
        notes=notes,
        master=MASTER,
    )


def _on_combination(pair: Pair) -> Iterator[str]:
    if found := pair.combination:
        same = "The master's" if pair.second.student == MASTER else "The same"
        yield (
            f"{same} statements, whatever their names and order, in {len(found.places)} of the "
            f"{found.answered} exercises that both answered ({_who(found.others)} combination)."
        )


def _on_answer(pair: Pair, place: str) -> Iterator[str]:
    by_kind = defaultdict(list)
    for match in pair.matches.get(place, ()):
        by_kind[match.piece.kind].append(match)
    same = "the master's" if pair.second.student == MASTER else "the same"
    if pair.combination and place in pair.combination.places:
        yield f"{place}: {same} statements throughout ({_who(pair.combination.places[place])})."
    if code := by_kind["code"]:
        piece, trait, others, _ = code[0]
        theirs = (_text(one).split() for one in _having(pair.second, {trait}))
        what = "steps lead to" if trait == piece.history else "structure in"
        sentence = f"{place}: {same} {what} `{_quote(_text(piece))}`"
        if _text(piece).split() not in theirs:
            sentence += ", written another way"
        sentence += f" ({_who(others)})."
        if len(code) > 1:
            sentence += f" Also {with_number(len(code) - 1, 'other rare statement')}."
        yield sentence
    if words := by_kind["words"]:
        runs = ((_run_around(match, pair.second), match) for match in words[:_TRIED])
        (first, last), match = max(runs, key=lambda found: found[0][1] - found[0][0])
        start, end = _characters(match.piece, [(first, last)])[0]
        yield (
            f"{place}: {same} {last - first + PHRASE} words in a row, "
            f"“{_quote(match.piece.source[start:end])}” ({_who(match.others, 'at most ')})."
        )
    for match in by_kind["mistake"]:
        yield f"{place}: the same mistake ({_who(match.others)}). {_quote(match.piece.source, 300)}"


def _masters_words(papers: Papers, comparison: Comparison) -> Iterator[str]:
    """Yield a note on those who have a sentence of the master's, but are not paired with it.

    A model answer that has gone round the class is not rare, but the instructor should know.
    """
    pieces = [piece for piece in papers.master.pieces if piece.kind == "words"]
    own = set(traits_of(pieces)) - papers.provided
    paired = {pair.first for pair in comparison.pairs if pair.second is papers.master}
    students = [
        paper.student
        for paper in papers.students
        if paper not in paired
        and any(
            last - first + PHRASE >= _SENTENCE
            for piece in _having(paper, own)
            for first, last in _runs(piece, own)
        )
    ]
    if students:
        yield (
            f"Not listed, but with {_SENTENCE} or more of the master's own words in a row: "
            f"{listed(students, 30)}."
        )


def _sections(pair: Pair, provided: Set[int]) -> Iterator[SharedAnswer]:
    for place in pair.places:
        counted = {match.trait for match in pair.matches.get(place, ())}
        shared = set(pair.shared)
        if pair.combination and place in pair.combination.places:
            answer = (one for one in pair.first.pieces if one.place == place and one.kind == "code")
            shared.update(piece.traits[0] for piece in answer)
        sides = (
            _side(paper, place, counted, shared, provided) for paper in (pair.first, pair.second)
        )
        yield SharedAnswer(list(_on_answer(pair, place)), (next(sides), next(sides)))


def _side(
    paper: Paper, place: str, counted: Set[int], shared: Set[int], provided: Set[int]
) -> list[Stretches]:
    """Return one paper's cells for a place, each cut into stretches that are shared or not.

    They are the cells that hold the `counted` matches, or else the answer in which the mistake is.
    """
    written = [piece for piece in paper.pieces if piece.kind != "mistake"]
    holding = [piece for piece in written if not counted.isdisjoint(traits_of([piece]))]
    here = [piece for piece in holding if piece.place == place]
    shown = here or holding or [piece for piece in written if piece.place == place]
    by_cell = defaultdict(list)
    for piece in written:
        by_cell[piece.source].append(piece)
    cells = []
    for source in dict.fromkeys(piece.source for piece in shown):
        is_shared = bytearray(len(source))
        for piece in by_cell[source]:
            if piece.kind == "words":
                spans = _characters(piece, _runs(piece, shared))
            elif shared.isdisjoint(traits_of([piece])):
                spans = []
            else:
                spans = [(piece.start, piece.end)]
            for start, end in spans:
                is_shared[start:end] = b"\1" * (end - start)
        letters = list(zip(source, is_shared, strict=True))
        for remark in reversed(list(remarks(source))):
            is_long = remark["long"] and "\n" in remark[0]
            said = set(phrases(remark[0])) if is_long else set()
            if said and provided >= said:
                letters[remark.start() : remark.end()] = [('"""(as released)"""', 0)]
        stretches = groupby(letters, key=lambda letter: letter[1])
        texts = (("".join(c for c, _ in some), bool(flag)) for flag, some in stretches)
        cells.append([(readable(text, len(text)), flag) for text, flag in texts])
    return cells


def _having(paper: Paper, wanted: Set[int]) -> Iterator[Piece]:
    return (piece for piece in paper.pieces if not wanted.isdisjoint(traits_of([piece])))


def _runs(piece: Piece, shared: Set[int]) -> Iterator[tuple[int, int]]:
    """Yield the indexes of the first and last phrase of each unbroken run of shared ones."""
    for is_shared, run in groupby(range(len(piece.traits)), lambda at: piece.traits[at] in shared):
        if is_shared:
            places = list(run)
            yield places[0], places[-1]


def _run_around(match: Match, other: Paper) -> tuple[int, int]:
    """Return the first and last phrase of the run around a match that `other` has verbatim."""
    ours, theirs = match.piece.traits, next(_having(other, {match.trait})).traits
    first = last = ours.index(match.trait)
    shift = theirs.index(match.trait) - first
    while min(first, first + shift) > 0 and ours[first - 1] == theirs[first + shift - 1]:
        first -= 1
    while (
        last + 1 < min(len(ours), len(theirs) - shift)
        and ours[last + 1] == theirs[last + shift + 1]
    ):
        last += 1
    return first, last


def _characters(piece: Piece, runs: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """Turn runs of a piece's phrases into spans of characters in its source."""
    words, at = words_in(piece.source[piece.start : piece.end]), piece.start
    return [
        (at + words[first].start(), at + words[last + PHRASE - 1].end()) for first, last in runs
    ]


def _text(piece: Piece) -> str:
    return piece.source[piece.start : piece.end]


def _quote(text: str, width: int = _QUOTED) -> str:
    return readable(" ".join(text.split()), width)


def _who(others: int, bound: str = "") -> str:
    if not others:
        return "no other student has this"
    verb = "has" if others == 1 else "have"
    return f"{bound}{with_number(others, 'other student')} {verb} this"
