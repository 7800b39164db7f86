"""Python's errors in a teaching assistant's words."""

import re

from coursekit.checking.cases import Crash

# The first pattern that "Type: message" has decides.
_MEANINGS = {
    r"^NotImplementedError$": "That placeholder must go once the answer is written.",
    r"^UnboundLocalError": "The variable is read on a path on which it was never given a value.",
    r"^NameError": "Check the spelling, and that the name is defined in the notebook itself.",
    r"^(ModuleNotFound|Import)Error": "Only the course's own packages can be imported here.",
    r"^RecursionError": "The function keeps calling itself and never reaches a case that returns.",
    r"^MemoryError": "It asks for more memory than an answer may use.",
    r"^ZeroDivisionError": "Work out what the contract asks for when the denominator is zero.",
    r"^SystemExit": "An answer returns its result; it must not end the program.",
    r"^EOFError": "An answer takes its input from its arguments; nobody is there to type.",
    r"^PermissionError": "An answer is run without access to files, programs or the network.",
    r"^AssertionError": "An `assert` of your own rejects an input that the contract allows.",
    r"no attribute 'trapz'": "NumPy 2.4 has dropped `np.trapz`; its new name is `np.trapezoid`.",
    r"NoneType": "Something is `None` here. A function with no `return` gives `None`.",
    r"truth value|Boolean value of Tensor": (
        "`if`, `and`, `or` and `not` need one value, not an array. "
        "To combine arrays item by item, use `&` and `|`."
    ),
    r"broadcast|must match the size|expanded size|cannot be multiplied|inconsistent numbers": (
        "Two shapes do not fit together. Print `.shape` of each just before this line."
    ),
    r"values to unpack|Dimension out of range|too many indices|AxisError|invalid for input": (
        "The code expects another shape than this input has. Print its `.shape` and compare."
    ),
    r"selected index k out of range": "It asks for more items than that dimension has.",
    r"^IndexError|out of bounds": "An index is past the end, or of the wrong kind. Print it.",
    r"^KeyError": "The dictionary does not have that key yet.",
    r"as a data type|Field elements must be": (
        "A shape, or a list of rows, is one argument: it needs its own brackets, "
        "as in `np.zeros((2, 3))`."
    ),
    r"dtype|scalar type|not implemented for '|ufunc": (
        "The operation does not work on this number type. Print `.dtype` of its operands."
    ),
    r"positional argument|unexpected keyword": (
        "A call and its function disagree about the arguments. Keep each stub's signature."
    ),
    r"not callable": "It calls something that is no function; a variable may have taken its name.",
    r"not subscriptable|not iterable|has no len|len\(\) of": (
        "It treats a single value, or a method without its `()`, as a sequence."
    ),
    r"^AttributeError": "That object has no such attribute. Check the spelling and its `type()`.",
}


def explain(crash: Crash) -> str:
    error = f"{crash.types[0]}: {crash.message}".removesuffix(": ")
    where = f"`{crash.function}` stops at {crash.place}" if crash.place else "The call stops"
    line = f", `{crash.source}`," if crash.source else ""
    meaning = next((text for pattern, text in _MEANINGS.items() if re.search(pattern, error)), "")
    return (
        f"{where}{line} with `{' '.join(error.replace('`', chr(39)).split())}`. {meaning}".strip()
    )
