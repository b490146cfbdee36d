import pytest

from engine.language.text import decode

TYPESET = ["h = 2×x − y ≥ 1\nout = h ≥ 1", "W1 = [[1, −1]]", "out = x ≥ ½", "a,b\n0.5,1\n−2,7\n"]
WESTERN = ["", "out = x >= 1", "# café\nout = x – y >= 1", "José,Müller\n", "out = 2×x >= ½"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", TYPESET + WESTERN[1:])
def test_unicode_is_never_taken_for_a_code_page(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("text", WESTERN)
def test_what_windows_saves_is_read(text):
    assert decode(text.encode("cp1252")) == text


def test_other_bytes_are_refused():
    with pytest.raises(ValueError, match="not a text file"):
        decode(b"\x81\x8d\xff")
