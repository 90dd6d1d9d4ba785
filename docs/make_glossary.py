"""Writes glossary.md from resources/glossary.toml. Run it after changing a term."""

from pathlib import Path

from linearlens.engine.explain.glossary import Term, glossary

INTRODUCTION = """# Glossary

In the window, rest the pointer on a term in a caption, a slide or a panel to see its entry. Help ▸
Glossary (G) lists them all and opens each one's scene, and the search (`/`) finds them too.
`make_glossary.py` writes this page from `resources/glossary.toml`.

In the formulas, $x$ is an input, $y$ its correct class, $s$ the scores, $p$ the probabilities,
$W$ the weights, $b$ the biases, $L$ the loss, $N$ the number of examples and $K$ that of classes.
"""


def section(term: Term) -> str:
    paragraphs = [f"## {term.title}", term.definition]
    if term.formula:
        paragraphs.append(f"```math\n{term.formula}\n```")
    remarks = []
    if term.synonyms:
        remarks.append(f"Also: {', '.join(term.synonyms)}.")
    if term.scene:
        remarks.append(f"Scene: “{term.scene}”, in `{term.lesson}`.")
    if remarks:
        paragraphs.append(" ".join(remarks))
    return "\n\n".join(paragraphs) + "\n"


def page() -> str:
    return "\n".join([INTRODUCTION, *map(section, glossary())])


if __name__ == "__main__":
    Path(__file__).with_name("glossary.md").write_text(page(), "utf-8")
