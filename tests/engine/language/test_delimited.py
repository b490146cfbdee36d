import pytest

from engine.language import delimited


@pytest.mark.parametrize(
    ("text", "separator"),
    [
        ("1,5;2,5\n0,5;1,5", ";"),
        ("1,5\t2,5", "\t"),
        ("1,5|2,5", "|"),
        ("1,5,2,5", ","),
        ("Exämple, Zoë;z@example.edu", ";"),
        ("Zoë,z@example.edu,A;B", ","),
        ("name,Lab |4411\nZoë,9", ","),
        ("1.5 2.5", " "),
    ],
)
def test_the_separator_is_not_a_sign_inside_the_cells(text, separator):
    assert delimited.separator(text, default=" ") == separator
