"""A recursive-descent parser of LaTeX, which makes the box of each part as it reads."""

import re
import unicodedata
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from dataclasses import replace

from PySide6.QtGui import QColor

from linearlens.gui.painting.maths import glyphs, layout, symbols
from linearlens.gui.painting.maths.boxes import (
    DISPLAY,
    SCRIPT,
    SCRIPT_SCRIPT,
    Box,
    FormulaError,
    Style,
    combined,
    rule,
    side_by_side,
    space,
)
from linearlens.gui.painting.maths.tables import ALIGNED, ENVIRONMENTS, Environment, Row, table
from linearlens.gui.painting.maths.tokens import END, Tokens, length_of

# The deepest nesting, to stay within Python's recursion limit. It allows sixty nested fractions.
DEEPEST = 125
NEW_ROW = (r"\\", r"\cr", r"\newline")
# The tokens that end a row of atoms, each with the error message for when it is misplaced.
ENDINGS = {
    "}": "a } closes nothing",
    "&": r"& belongs in a matrix, cases or aligned; write \& for the sign",
    r"\right": r"\right has no \left",
    r"\middle": r"\middle has no \left",
    r"\end": r"\end has no \begin",
    "$": r"write \$ for a dollar sign",
    r"\)": r"\) closes nothing",
    **dict.fromkeys(NEW_ROW, r"\\ cannot start a new line inside braces or brackets"),
    **dict.fromkeys(symbols.INFIX_FRACTIONS, r"two fractions such as \over need braces"),
}
BIG = re.compile(r"\\([bB]igg?)([lrm]?)")


def formula_box(source: str) -> Box:
    """Typeset a formula. Raises `FormulaError` for anything that it cannot set."""
    return Reader(source).formula()


class Reader:
    """Parses one formula.

    A method that takes a `command` reads that command's arguments, and returns its box.
    """

    def __init__(self, source: str) -> None:
        self._tokens = Tokens(source)
        self._depth = 0

    def formula(self) -> Box:
        style = Style()
        if self._tokens.skip(r"\displaystyle"):
            style = Style(DISPLAY)
        lines = [self._line(style)]
        while self._tokens.peek() in NEW_ROW:
            self._tokens.take()
            lines.append(self._line(style))
        self._expect(END)
        if len(lines) == 1:
            return lines[0]
        return table([Row([line]) for line in lines], Environment("l", row_gap=0.2), style)

    def _line(self, style: Style) -> Box:
        """Read one line of a formula.

        Empty boxes keep the space around a sign at either end, as in "L =". The caller may paint
        a changing number beside it.
        """
        atoms = self._atoms(style)
        if len(atoms) > 1 and atoms[-1].kind in ("rel", "bin", "punct"):
            atoms.append(Box())
        if atoms and atoms[0].kind == "rel":
            atoms = [Box(), *atoms, Box()]
        return layout.row(atoms, style)

    def _expect(self, closing: str) -> None:
        token = self._tokens.take()
        if token != closing:
            is_misplaced = token in ENDINGS and (closing == END or token not in ("}", r"\end"))
            raise FormulaError(ENDINGS[token] if is_misplaced else f"a {closing} is missing")

    @contextmanager
    def _nested(self) -> Iterator[None]:
        self._depth += 1
        if self._depth > DEEPEST:
            raise FormulaError("its parts are nested too deeply")
        yield
        self._depth -= 1

    # Rows and scripts.

    def _atoms(self, style: Style) -> list[Box]:
        """Read atoms up to the end of the group."""
        while self._tokens.peek() in symbols.SWITCHES:
            style = replace(style, **symbols.SWITCHES[self._tokens.take()])
        infix = self._tokens.ahead_in_group(symbols.INFIX_FRACTIONS)
        if infix is None:
            return self._sequence(style)
        inner = style.in_fraction
        top = layout.row(self._sequence(inner), inner)
        self._expect(infix)
        bottom = layout.row(self._sequence(inner.cramped), inner)
        has_bar, brackets = symbols.INFIX_FRACTIONS[infix]
        box = layout.fraction(top, bottom, style, has_bar)
        return [layout.bracketed(brackets[0], [box], brackets[1], style) if brackets else box]

    def _sequence(self, style: Style) -> list[Box]:
        atoms: list[Box] = []
        while (token := self._tokens.peek()) != END and token not in ENDINGS:
            if token in symbols.SWITCHES:
                style = replace(style, **symbols.SWITCHES[self._tokens.take()])
            elif token == r"\color":
                style = replace(style, colour=self._colour(self._tokens.take()))
            elif token in (r"\limits", r"\nolimits") and atoms:
                atoms[-1] = replace(atoms[-1], has_limits=self._tokens.take() == r"\limits")
            elif token in ("^", "_", "'"):
                base = atoms.pop() if atoms and atoms[-1].kind != "space" else Box()
                atoms.append(self._scripted(base, style))
            else:
                atoms += self._next_atoms(style)
        return atoms

    def _scripted(self, base: Box, style: Style) -> Box:
        small = style.script
        scripts: dict[str, list[Box]] = {}
        primes = []
        while (sign := self._tokens.peek()) in ("^", "_", "'"):
            self._tokens.take()
            if sign == "'":
                primes.append(glyphs.character("\u2032", small))
            elif sign in scripts:
                raise FormulaError(f"a second {sign} on one symbol needs braces")
            else:
                scripts[sign] = self._argument_atoms(sign, small if sign == "^" else small.cramped)
        sub, sup = (
            layout.row(atoms, small) if atoms else None
            for atoms in (scripts.get("_"), primes + scripts.get("^", []))
        )
        return layout.with_scripts(base, sub, sup, style)

    def _argument_atoms(self, command: str, style: Style) -> list[Box]:
        token = self._tokens.peek()
        if token in (END, "^", "_") or token in ENDINGS:
            raise FormulaError(f"{command} lacks an argument")
        if not self._tokens.skip("{"):
            return self._next_atoms(style)
        with self._nested():
            atoms = self._atoms(style)
        self._expect("}")
        return atoms

    def _argument(self, command: str, style: Style) -> Box:
        return layout.row(self._argument_atoms(command, style), style)

    def _option(self, command: str, style: Style) -> Box | None:
        if (tokens := self._tokens.option()) is None:
            return None
        self._tokens.put_back(["{", *tokens, "}"])
        return self._argument(command, style)

    def _next_atoms(self, style: Style) -> list[Box]:
        """Read the next group, command or symbol, which is usually one atom.

        A font or colour command gives its argument's atoms separately, so they are spaced as usual.
        """
        with self._nested():
            if self._tokens.peek() == "{":
                return [self._argument("{", style)]
            token = self._tokens.take()
            if token in symbols.MATH_FONTS:
                return self._argument_atoms(token, replace(style, **symbols.MATH_FONTS[token]))
            if token == r"\textcolor":
                return self._argument_atoms(token, replace(style, colour=self._colour(token)))
            if token in (r"\newcommand", r"\renewcommand", r"\def", r"\DeclareMathOperator"):
                self._define(token)
                return []
            return [self._method_for(token)(token, style)]

    def _method_for(self, token: str) -> Callable[[str, Style], Box]:
        methods: tuple[tuple[Container[str], Callable[[str, Style], Box]], ...] = (
            (symbols.SPACES, self._fixed_space),
            (symbols.TEXT_FONTS, self._text),
            (symbols.ACCENTS, self._accent),
            (symbols.SPANS, self._span),
            (symbols.LABELLED_ARROWS, self._arrow),
            (symbols.KIND_OF_COMMAND, self._of_kind),
            (symbols.STRIKES, self._struck_out),
            (symbols.OVERLAPS, self._overlap),
            ((r"\hspace", r"\hskip", r"\kern", r"\mspace", r"\mskip", r"\mkern"), self._space),
            ((r"\phantom", r"\hphantom", r"\vphantom", r"\smash"), self._phantom),
            ((r"\boxed", r"\colorbox", r"\fcolorbox"), self._frame),
            ((r"\overset", r"\underset"), self._labelled),
            ((r"\raise", r"\lower"), self._raised),
            ((r"\frac",), self._fraction),
            ((r"\sqrt",), self._root),
            ((r"\left",), self._bracketed),
            ((r"\begin",), self._environment),
            ((r"\operatorname",), self._operator_name),
            ((r"\not",), self._negated),
            ((r"\rule",), self._rule),
        )
        usual = self._big if BIG.fullmatch(token) else self._symbol
        return next((method for commands, method in methods if token in commands), usual)

    # Symbols and words.

    def _symbol(self, token: str, style: Style) -> Box:
        if token == r"\dots":
            following = symbols.character_of(self._tokens.peek()) or ""
            token = r"\cdots" if symbols.kind_of(following) in ("bin", "rel") else token
        char = symbols.character_of(token)
        if char is None or (token.startswith("\\") and unicodedata.combining(char)):
            raise FormulaError(f"{token} is not a command that Linear Lens knows")
        if len(char) > 1:
            return glyphs.text(char, style)
        kind = symbols.kind_of(char)
        if kind == "op":
            return glyphs.large_operator(char, style)
        return glyphs.character(char, style, kind)

    def _text(self, command: str, style: Style) -> Box:
        self._tokens.put_back([*self._tokens.argument(command), "}"])
        return self._words(replace(style, **symbols.TEXT_FONTS.get(command, {})))

    def _words(self, style: Style) -> Box:
        """Read in text mode, up to the closing brace."""
        boxes = []
        words = ""
        while (token := self._tokens.take_as_written()) not in ("}", END):
            if token == r"\-" or (token == " " and words.endswith(" ")):
                continue
            if token in ("~", "\\ "):
                words += " "
            elif token == "-" and words.endswith("-"):
                words = words[:-1] + "–"
            elif re.fullmatch(r"\\[_%&#${}]|[^\\{$].*", token):
                words += token.removeprefix("\\")
            else:
                boxes += [glyphs.text(words, style), self._within_words(token, style)]
                words = ""
        return side_by_side(*boxes, glyphs.text(words, style))

    def _within_words(self, token: str, style: Style) -> Box:
        """Read the group, command or inline formula that this token starts in text mode."""
        with self._nested():
            if token == "{":
                return self._words(style)
            if token == r"\textcolor":
                return self._text(token, replace(style, colour=self._colour(token)))
            if token in symbols.SWITCHES:
                rest = self._words(replace(style, **symbols.SWITCHES[token]))
                self._tokens.put_back(["}"])
                return rest
            if token in ("$", r"\("):
                atoms = self._atoms(replace(style, alphabet=None))
                self._expect("$" if token == "$" else r"\)")
                return layout.row(atoms, style)
            self._tokens.put_back([token])
            return self._argument(token, style)

    def _operator_name(self, command: str, style: Style) -> Box:
        has_limits = self._tokens.skip("*") and style.level == DISPLAY
        name = self._text(command, replace(style, alphabet=""))
        return replace(name, kind="op", has_limits=has_limits, is_character=True)

    def _of_kind(self, command: str, style: Style) -> Box:
        kind = symbols.KIND_OF_COMMAND[command]
        has_limits = kind == "op" and style.level == DISPLAY
        return replace(self._argument(command, style), kind=kind, has_limits=has_limits)

    def _negated(self, command: str, style: Style) -> Box:
        char = symbols.character_of(self._tokens.peek()) or ""
        if char and len(negated := unicodedata.normalize("NFC", char + "\u0338")) == 1:
            self._tokens.take()
            return glyphs.character(negated, style, "rel")
        return replace(layout.struck_out(self._argument(command, style), 0, 1, style), kind="rel")

    def _define(self, command: str) -> None:
        star = ["*"] * self._tokens.skip("*")
        name = self._tokens.word(command)
        parameters = 0
        while self._tokens.skip(f"#{parameters + 1}"):
            parameters += 1
        count = "".join(self._tokens.option() or [str(parameters)])
        if not (re.fullmatch(r"\\[a-zA-Z]+", name) and re.fullmatch("[0-9]", count)):
            raise FormulaError(f"{command} needs a command's name and at most 9 parameters")
        body = self._tokens.argument(command)
        if command == r"\DeclareMathOperator":
            body = [r"\operatorname", *star, "{", *body, "}"]
        self._tokens.define(name, int(count), body)

    def _colour(self, command: str) -> str:
        prefix = "#" if self._tokens.option() == list("HTML") else ""
        name = prefix + self._tokens.word(command)
        if not QColor.isValidColorName(name):
            raise FormulaError(f"{name} is not a colour's name, nor of the form #rrggbb")
        return name if name == "black" else QColor(name).name()

    # Spaces.

    def _fixed_space(self, command: str, style: Style) -> Box:
        return space(symbols.SPACES[command] / 18 * style.scale)

    def _space(self, command: str, style: Style) -> Box:
        self._tokens.skip("*")
        return space(self._tokens.length(command) * style.scale)

    def _rule(self, command: str, style: Style) -> Box:
        lift = length_of("".join(self._tokens.option() or "0em"), command)
        width = self._tokens.length(command)
        return combined(width, (0, lift, rule(width, self._tokens.length(command), style.colour)))

    def _raised(self, command: str, style: Style) -> Box:
        lift = self._tokens.length(command) * (1 if command == r"\raise" else -1)
        body = self._argument(command, style)
        return combined(body.width, (0, lift, body))

    def _phantom(self, command: str, style: Style) -> Box:
        body = self._argument(command, style)
        if command == r"\smash":
            return Box(body.width, contents=((0, 0, body),))
        if command == r"\hphantom":
            return Box(body.width)
        return Box(body.width if command == r"\phantom" else 0, body.ascent, body.descent)

    def _overlap(self, command: str, style: Style) -> Box:
        body = self._argument(command, style)
        return combined(0, (-body.width * symbols.OVERLAPS[command], 0, body))

    # Marks on an argument.

    def _accent(self, command: str, style: Style) -> Box:
        base = self._argument(command, style.cramped)
        return layout.accented(base, symbols.ACCENTS[command], style)

    def _span(self, command: str, style: Style) -> Box:
        is_over = not command.startswith(r"\under")
        box = layout.spanned(self._argument(command, style), symbols.SPANS[command], is_over, style)
        return replace(box, has_limits=command.endswith(("brace", "bracket")))

    def _struck_out(self, command: str, style: Style) -> Box:
        return layout.struck_out(self._argument(command, style), *symbols.STRIKES[command], style)

    def _frame(self, command: str, style: Style) -> Box:
        if command == r"\boxed":
            return layout.framed(self._argument(command, style), style, style.colour)
        edge = self._colour(command) if command == r"\fcolorbox" else None
        fill = self._colour(command)
        return layout.framed(self._text(command, style), style, edge, fill)

    def _labelled(self, command: str, style: Style) -> Box:
        label = self._argument(command, style.script)
        atoms = self._argument_atoms(command, style)
        base = atoms[0] if len(atoms) == 1 else layout.row(atoms, style)
        under, over = (None, label) if command == r"\overset" else (label, None)
        return layout.with_limits(base, under, over, style)

    def _arrow(self, command: str, style: Style) -> Box:
        under = self._option(command, style.script)
        over = self._argument(command, style.script)
        length = max(over.width, under.width if under else 0) + 0.7 * style.scale
        arrow = glyphs.stretched(symbols.LABELLED_ARROWS[command], length, style, upright=False)
        return layout.with_limits(replace(arrow, kind="rel"), under, over, style)

    # Fractions, roots, brackets and tables.

    def _fraction(self, command: str, style: Style) -> Box:
        top = self._argument(command, style.in_fraction)
        return layout.fraction(top, self._argument(command, style.in_fraction.cramped), style)

    def _root(self, command: str, style: Style) -> Box:
        degree = self._option(command, replace(style, level=SCRIPT_SCRIPT))
        return layout.root(self._argument(command, style.cramped), degree, style)

    def _delimiter(self, command: str) -> str:
        token = self._tokens.word(command)
        char = symbols.DELIMITERS.get(token, symbols.character_of(token))
        if char is None or len(char) > 1 or char not in symbols.DELIMITER_CHARACTERS:
            raise FormulaError(f"{command} needs a bracket or a full stop after it, not {token}")
        return char

    def _big(self, command: str, style: Style) -> Box:
        size, side = BIG.findall(command)[0]
        height = symbols.BIG_HEIGHTS[size] * style.scale
        return layout.delimiter(self._delimiter(command), height, style, symbols.BIG_KINDS[side])

    def _bracketed(self, command: str, style: Style) -> Box:
        left = self._delimiter(command)
        atoms = self._atoms(style)
        middles = []
        while self._tokens.skip(r"\middle"):
            middles.append((len(atoms), self._delimiter(r"\middle")))
            atoms += self._atoms(style)
        self._expect(r"\right")
        height = layout.height_to_enclose(atoms, style)
        for index, char in reversed(middles):
            atoms.insert(index, layout.delimiter(char, height, style, "ord"))
        return layout.bracketed(left, atoms, self._delimiter(r"\right"), style)

    def _environment(self, command: str, style: Style) -> Box:
        name = self._tokens.word(command)
        if (environment := ENVIRONMENTS.get(name.removesuffix("*"))) is None:
            raise FormulaError(f"{name} is not an environment that Linear Lens knows")
        columns = environment.columns
        if name in ("array", "subarray"):
            columns = self._tokens.word(name)
        elif name.endswith("matrix*"):
            columns = "".join(self._tokens.option() or columns)
        if not re.fullmatch(r"\|*[lcr][lcr|]*", columns):
            raise FormulaError(f"the columns of {name} are l, c, r and |, not {columns!r}")
        environment = environment._replace(columns=columns)
        level = environment.level if style.level < SCRIPT else max(environment.level, style.level)
        rows = self._rows(environment, replace(style, level=level))
        self._expect(r"\end")
        if (ending := self._tokens.word(r"\end")) != name:
            raise FormulaError(rf"\begin{{{name}}} ends with \end{{{ending}}}")
        return table(rows, environment, style)

    def _rows(self, environment: Environment, style: Style) -> list[Row]:
        rows = [Row()]
        while True:
            last = rows[-1]
            while self._tokens.skip(r"\hline") or self._tokens.skip(r"\hdashline"):
                last.has_line_above = True
            if not last.cells and self._tokens.peek() == r"\end":
                return rows
            # In `aligned`, an empty box before each right-hand cell gives its = the usual space.
            continues = environment == ALIGNED and len(last.cells) % 2
            last.cells.append(layout.row([Box()] * continues + self._atoms(style), style))
            if self._tokens.peek() in NEW_ROW:
                self._tokens.take()
                if self._tokens.touches("["):
                    last.gap_below = length_of("".join(self._tokens.option() or []), r"\\")
                rows.append(Row())
            elif not self._tokens.skip("&"):
                return rows
