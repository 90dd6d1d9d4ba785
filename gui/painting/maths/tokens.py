"""A formula's source as a queue of tokens, with its macros expanded as they are reached."""

import re
from collections import deque
from collections.abc import Container

from linearlens.gui.painting.maths.boxes import FormulaError
from linearlens.gui.painting.maths.symbols import EMS_IN_UNIT, MACROS

# Writing systems that the maths font lacks. A run of their words is one token, as their letters
# may join or be reordered.
OTHER_SCRIPT = "[\u0530-\u1cff\u2e80-\ud7ff\uf900-\ufdff\ufe70-\uffef]"
TOKEN = re.compile(
    rf"\\[a-zA-Z]+|\\.|#[1-9]|{OTHER_SCRIPT}(?:[ \u200c\u200d]*{OTHER_SCRIPT})*|.", re.DOTALL
)
LENGTH = re.compile(rf"([-+]?(?:\d+\.?\d*|\.\d+))({'|'.join(EMS_IN_UNIT)})")
PARAMETER = re.compile("#([1-9])")
END = ""
# The limit on tokens, counting expansions, which stops a recursive macro.
MOST_TOKENS = 20_000
LONGEST_SPACE = 40


class Tokens:
    """The stream of a formula's tokens.

    Spaces are skipped unless they are asked for. After the last token comes `END`.
    """

    def __init__(self, source: str) -> None:
        self._queue: deque[str] = deque()
        self._count = 0
        self._macros: dict[str, tuple[int, list[str]]] = {}
        self.put_back(TOKEN.findall(re.sub(r"\s", " ", source)))

    def put_back(self, tokens: list[str]) -> None:
        self._count += len(tokens) + 1
        if self._count > MOST_TOKENS:
            raise FormulaError("it is too long, or one of its macros uses itself")
        self._queue.extendleft(reversed(tokens))

    def take_as_written(self) -> str:
        """Take the next token as it is written, even if it is a space or a macro's name."""
        return self._queue.popleft() if self._queue else END

    def peek(self, expand: bool = True) -> str:
        while self._queue:
            token = self._queue[0]
            if token == " ":
                self._queue.popleft()
            elif expand and (token in self._macros or token in MACROS):
                self._expand(self._queue.popleft())
            else:
                return token
        return END

    def take(self, expand: bool = True) -> str:
        self.peek(expand)
        return self.take_as_written()

    def skip(self, token: str) -> bool:
        """Take the next token if it is this one."""
        return self.peek(expand=False) == token and bool(self.take_as_written())

    def argument(self, command: str) -> list[str]:
        """What is in the next braces, or else the next token, unexpanded."""
        token = self.take(expand=False)
        if token in (END, "}", "&"):
            raise FormulaError(f"{command} lacks an argument")
        return self._until("}") if token == "{" else [token]

    def word(self, command: str) -> str:
        """An argument that is a name or a number."""
        return "".join(self.argument(command)).replace(" ", "")

    def option(self) -> list[str] | None:
        """What is in the next square brackets, if they come next."""
        return self._until("]") if self.skip("[") else None

    def touches(self, token: str) -> bool:
        """Whether this token comes next, with no space before it."""
        return bool(self._queue) and self._queue[0] == token

    def length(self, command: str) -> float:
        r"""Read a length, in ems. It may be in braces, or bare as after `\kern`."""
        if self.peek(expand=False) == "{":
            return length_of(self.word(command), command)
        written = ""
        while self.peek(expand=False) and sum(map(str.isalpha, written)) < 2:
            written += self.take_as_written()
        return length_of(written, command)

    def ahead_in_group(self, wanted: Container[str]) -> str | None:
        """Look ahead for the first `wanted` token in this group or cell, outside nested groups."""
        depth = 0
        for token in self._queue:
            depth += token in ("{", r"\left", r"\begin")
            depth -= token in ("}", r"\right", r"\end")
            if depth < 0 or (depth == 0 and token in ("&", r"\\")):
                break
            if depth == 0 and token in wanted:
                return token
        return None

    def define(self, name: str, parameters: int, body: list[str]) -> None:
        self._macros[name] = parameters, body

    def _expand(self, name: str) -> None:
        if name not in self._macros:
            parameters = max(map(int, PARAMETER.findall(MACROS[name])), default=0)
            self.define(name, parameters, TOKEN.findall(MACROS[name]))
        parameters, body = self._macros[name]
        arguments = {f"#{number + 1}": self.argument(name) for number in range(parameters)}
        for token in reversed(body):
            self.put_back(arguments.get(token, [token]))

    def _until(self, closing: str) -> list[str]:
        tokens = []
        depth = 0
        while (token := self.take_as_written()) != closing or depth:
            if token == END:
                raise FormulaError(f"a {closing} is missing")
            depth += (token == "{") - (token == "}")
            tokens.append(token)
        return tokens


def length_of(written: str, command: str) -> float:
    """Convert a written length, such as 1cm, to ems."""
    if not (match := LENGTH.fullmatch(written)):
        raise FormulaError(f"{command} needs a length such as 2em or 1cm, not {written!r}")
    ems = float(match[1]) * EMS_IN_UNIT[match[2]]
    if abs(ems) > LONGEST_SPACE:
        raise FormulaError(f"{written} is too long for {command}: the most is {LONGEST_SPACE}em")
    return ems
