"""Sets LaTeX formulas by TeX's rules.

`reader` parses the source, `glyphs` makes a box for each character, and `layout` and `tables`
arrange the boxes. ziamath supplies the font and its metrics, and latex2mathml the names of the
symbols. Their own converter is not used, because it silently drops commands that it does not know,
and its time doubles with each level of nesting.
"""
