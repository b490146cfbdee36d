from decimal import Decimal

import pytest

from courses import spreadsheets
from courses.changes import previews
from courses.errors import Refused
from grader.outside import cells, entering, sheets

FILES = {
    "plain": "email,mark\nada@example.edu,31.5\nzoe@example.edu,EX",
    "no header": "ADA@example.edu,31.5\nzm,excused",
    "unknown header": "Wer;Punkte\n00124;31,5\n517;ex",
    "ids and names": 'Student ID,Name,Score\n00124,"Sample, Ada",31.50\n517,Zoe Muster,EX',
    "a title above": "Midterm 1,,\n,,\nEmail,Q1,Total\nada@example.edu,3,31.5/40\nzm,4,EX\n,,",
    "repeated": "email,mark\nada@example.edu,31.5\nemail,mark\nzm,EX\nada@example.edu,31.5",
    "canvas": "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),Midterm (8),Final Score\n"
    '"Sample, Ada",9,00124,,A,1,31.50,80\n"Muster, Zoë",8,517,zm,A,2,EX,70',
    "moodle": "First name,Last name,Email address,Quiz: Midterm (Real),Quiz: Midterm (Percentage)\n"
    "Ada,Sample,ada@example.edu,31.50,78.75 %\nZoë,Muster,zoe@example.edu,EX,-",
    "brightspace": "OrgDefinedId,Midterm Points Grade <Numeric MaxPoints:40>,End-of-Line\n"
    "#00124,31.5,#\n#517,EX,#",
    "a formula's digits": "email\tpoints\nada@example.edu\t31.499999999999996\nzm\tEX",
}


def stored(column):
    return {pk: entry.value for pk, entry in entering.entries(column).items()}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", FILES)
def test_a_file_as_people_save_it_gives_the_same_marks(
    instructor, midterm, ada, zoe, name, encoding
):
    data = FILES[name].replace("\n", "\r\n").encode(encoding)
    previews.apply(sheets.change(instructor, midterm, data))
    assert stored(midterm) == {ada.pk: Decimal("31.5"), zoe.pk: "EX"}


def test_a_workbook_is_read_and_a_zero_is_a_mark(instructor, midterm, ada, zoe):
    rows = [["Student ID", "Midterm"], ["00124", 0], [517, Decimal("7.25")]]
    previews.apply(sheets.change(instructor, midterm, spreadsheets.write(rows, spreadsheets.XLSX)))
    assert stored(midterm) == {ada.pk: 0, zoe.pk: Decimal("7.25")}


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ("zm,,,41", "more than the 40 points"),
        ("zm,,,-1", "not a mark"),
        ("zm,,,85%", "not a mark"),
        ("zm,,,absent", "not a mark"),
        ("zm,,,NaN", "not a mark"),
        ("zm,,,8/10", "not out of 40"),
        ("ada@example.edu,,,30", "Row 2 gives Ada Sample another mark"),
        ("zm,00124,,30", "fits both Ada Sample and Zoë Muster"),
        (",124,,30", "leading zeros"),
        (",517,Ben Other,30", "has the student ID of Zoë Muster"),
    ],
)
def test_a_faulty_cell_names_its_row(instructor, midterm, ada, zoe, row, said):
    data = f"login,student id,name,mark\nada@example.edu,,,31\n\n{row}".encode()
    with pytest.raises(Refused, match=f"^Row 4: .*{said}"):
        sheets.change(instructor, midterm, data)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("email,mark", "lists nobody below it"),
        ("name,mark\nAda Sample,3", "Names alone may fit two people"),
        ("email,name\nzm,Zoë", "no column of marks"),
        ("email,mark\nzm,", "holds no mark"),
        ("email,Q1,Q2\nzm,1,2", "Which column holds the marks"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(instructor, midterm, ada, zoe, text, said):
    with pytest.raises(Refused, match=said):
        sheets.change(instructor, midterm, text.encode())


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("email,mark\nzm,3\nben@example.edu,9", "Row 3: “ben@example.edu” is not a student"),
        ("ben@example.edu,9\nzm,3\nada@example.edu,4", "Row 1: “ben@example.edu” is not"),
        ("email,Midterm /20\nzm,3", "out of 20"),
        ("email,Midterm %\nzm,30", "percentages"),
        ("email,mark\nzm,0.85", "No mark is above 1"),
    ],
)
def test_a_doubt_has_to_be_agreed_to(instructor, midterm, ada, zoe, text, said):
    with pytest.raises(previews.Outdated, match=said):
        previews.apply(sheets.change(instructor, midterm, text.encode()))
    assert not stored(midterm)


def test_an_empty_cell_leaves_the_mark_that_is_there(instructor, midterm, ada, zoe):
    previews.apply(entering.change(instructor, midterm, {ada.pk: Decimal(9)}))
    previews.apply(
        sheets.change(instructor, midterm, b"email,Q1,Q2\nada@example.edu,1,\nzm,1,2", "q2")
    )
    assert stored(midterm) == {ada.pk: 9, zoe.pk: 2}


def test_three_digits_after_a_mark_are_not_guessed_at():
    assert cells.read("1,125", Decimal(40)) == Decimal("1.13")
    with pytest.raises(Refused, match="thousands"):
        cells.read("1,125", Decimal(2000))
