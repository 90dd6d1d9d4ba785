"""Sets LaTeX formulas by TeX's rules.

`reader` follows the commands, `layout` and `tables` arrange boxes, and `glyphs` fills them.
ziamath supplies the font and its measurements, and latex2mathml the names of the symbols. Their
own way from LaTeX to a picture drops what it does not know, and doubles its work at each nesting.
"""
