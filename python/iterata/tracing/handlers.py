"""Find the `except` clauses that turn a failed operation into a branch."""

import dis
import itertools
from types import CodeType

from .errors import Place

_NUMERIC_FAILURES = {
    "ArithmeticError",
    "BaseException",
    "Exception",
    "FloatingPointError",
    "OverflowError",
    "RuntimeWarning",
    "ValueError",
    "ZeroDivisionError",
}


def numeric_handler(code: CodeType) -> Place | None:
    """Where `code` would catch a failure such as `math.log(-1)`, which no traced number raises."""
    instructions = list(dis.get_instructions(code)) if code.co_exceptiontable else []
    for index, (before, this) in enumerate(itertools.pairwise(instructions)):
        # A clause starts where the exception arrives, or where the clause before it jumps to.
        bare = this.opname == "POP_TOP" and (
            before.opname == "PUSH_EXC_INFO" or _follows_failed_match(instructions, this.offset)
        )
        if bare or (this.opname == "CHECK_EXC_MATCH" and _names_failure(instructions[: index + 1])):
            line = this.positions.lineno if this.positions else None
            return code.co_filename, line or code.co_firstlineno
    inner = (numeric_handler(each) for each in code.co_consts if isinstance(each, CodeType))
    return next(filter(None, inner), None)


def _follows_failed_match(instructions: list[dis.Instruction], offset: int) -> bool:
    pairs = itertools.pairwise(instructions)
    return any(match.opname == "CHECK_EXC_MATCH" and jump.argval == offset for match, jump in pairs)


def _names_failure(before_match: list[dis.Instruction]) -> bool:
    loads = itertools.takewhile(
        lambda step: step.opname.startswith(("LOAD_", "BUILD_TUPLE")), reversed(before_match)
    )
    return any(step.argval in _NUMERIC_FAILURES for step in loads)
