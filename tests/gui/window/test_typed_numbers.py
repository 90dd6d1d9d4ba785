import pytest
from PySide6.QtCore import QLocale

from linearlens.engine import LensError
from linearlens.gui.widgets.controls import parse_number

NUMBERS = {
    "3/2": 1.5,
    " −1 / 4 ": -0.25,
    "1,5": 1.5,
    "0,125": 0.125,
    "1,5/0,5": 3,
    "2,5e-3": 0.0025,
}


@pytest.mark.parametrize(("text", "value"), NUMBERS.items())
def test_fractions_and_decimal_commas_are_read(text, value):
    assert parse_number(text) == value


@pytest.mark.parametrize("text", ["", "1/0", "1/", "/2", "1/2/3", "1 1/2", "1,2,3", "1,0.5", "inf"])
def test_anything_else_is_refused(text):
    with pytest.raises(LensError, match="not a number"):
        parse_number(text)


def test_a_comma_that_may_stand_between_thousands_is_settled_by_the_locale():
    with pytest.raises(LensError, match=r"could mean 1250 or 1\.250"):
        parse_number("1,250")
    usual = QLocale()
    QLocale.setDefault(QLocale("de_DE"))
    try:
        assert parse_number("1,250") == 1.25
    finally:
        QLocale.setDefault(usual)
