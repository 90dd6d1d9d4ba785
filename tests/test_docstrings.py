"""Whatever the docs name has a docstring with its parameters and an example, and examples run."""

import ast
import doctest
import inspect
import re
from importlib import import_module
from pathlib import Path
from typing import get_args, get_type_hints

import pytest

PROJECT = Path(__file__).parents[1]
PAGES = ["python.md", "methods.md", "data.md", "landscape.md", "students.md"]
PYTHON_BLOCK = re.compile(r"```python\n(.*?)```", re.DOTALL)


def is_ours(thing):
    is_code = inspect.isclass(thing) or inspect.isroutine(thing)
    return is_code and (getattr(thing, "__module__", None) or "").startswith("linearlens.")


def imported_by(code):
    """Each module that some code imports from, and each thing that it imports."""
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("linearlens"):
            yield import_module(node.module)
            names = {}
            exec(ast.unparse(node), names)
            yield from (names[alias.asname or alias.name] for alias in node.names)


def offered_by(module):
    """A package's exports, or the public names that a module itself defines."""
    own = [
        name
        for name, thing in vars(module).items()
        if getattr(thing, "__module__", None) == module.__name__ and not name.startswith("_")
    ]
    return getattr(module, "__all__", own)


def classes_returned_by(function):
    returned = get_type_hints(function).get("return")
    return [each for each in (returned, *get_args(returned)) if is_ours(each)]


def named_in(text):
    """The functions, classes and methods that some Markdown imports, calls or quotes."""
    code = "\n".join(PYTHON_BLOCK.findall(text))
    quoted = re.findall(r"`([^`\n]+)`", re.sub(r"```.*?```", "", text, flags=re.DOTALL))
    called = set(re.findall(r"(\w+)\(", "\n".join([code, *quoted])))
    mentioned = called | {words.rpartition(".")[2] for words in quoted}

    imported = list(imported_by(code))
    found = set(filter(is_ours, imported))
    for module in filter(inspect.ismodule, imported):
        found |= {getattr(module, name) for name in mentioned.intersection(offered_by(module))}
    found = set(filter(is_ours, found))

    classes = set(filter(inspect.isclass, found))
    for function in filter(inspect.isfunction, found):
        classes.update(classes_returned_by(function))
    for kind in classes:
        methods = (getattr(kind, name) for name in called.intersection(vars(kind)))
        found.update(filter(is_ours, methods))
    return sorted(found, key=full_name)


def full_name(thing):
    return f"{thing.__module__.removeprefix('linearlens.')}.{thing.__qualname__}"


def missing_from_docstring(thing):
    """The parameters that its prose does not mention, and "an example" if it has none."""
    prose, prompt, _ = (thing.__doc__ or "").partition(">>>")
    # A pydantic model describes each of its fields where it declares it.
    takes_arguments = inspect.isroutine(thing) or not (
        issubclass(thing, Exception) or hasattr(thing, "model_fields")
    )
    parameters = inspect.signature(thing).parameters if takes_arguments else ()
    missing = [n for n in parameters if n != "self" and not re.search(rf"\b{n}\b", prose)]
    return missing if prompt else [*missing, "an example"]


def modules_with_examples():
    for folder in ("engine", "gui"):
        for path in sorted((PROJECT / folder).rglob("*.py")):
            if ">>> " in path.read_text("utf-8"):
                parts = path.relative_to(PROJECT).with_suffix("").parts
                yield ".".join(["linearlens", *parts]).removesuffix(".__init__")


def test_names_are_found_in_code_and_in_prose_and_a_bare_docstring_is_noticed():
    page = "Call `seek(3)` or `hinge_loss`.\n```python\nfrom linearlens.engine import Run\n```"
    assert [each.__qualname__ for each in named_in(page)] == ["hinge_loss", "Run", "Run.seek"]

    def bare(rows, split):
        """Takes some rows."""

    assert missing_from_docstring(bare) == ["split", "an example"]


def test_all_that_the_docs_name_has_its_parameters_and_an_example():
    text = "\n".join((PROJECT / "docs" / page).read_text("utf-8") for page in PAGES)
    missing = {full_name(thing): missing_from_docstring(thing) for thing in named_in(text)}
    assert {name: parts for name, parts in missing.items() if parts} == {}


@pytest.mark.parametrize("name", list(modules_with_examples()))
def test_the_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    results = doctest.testmod(import_module(name), optionflags=flags)
    assert results.attempted
    assert not results.failed
