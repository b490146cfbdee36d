"""What an instructor must set on the platform, so that a filled file is read as it is meant."""

from courses.spreadsheets import Dialect
from courses.wording import points
from grader.exports import items
from grader.exports.platforms import PLATFORMS, Platform
from grader.exports.sheets import Sheet
from grader.gradebook.columns import Column

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}


def steps(
    platform: Platform, sheet: Sheet, places: dict[Column, int], dialect: Dialect, *, uploaded: bool
) -> list[str]:
    """`places` has the index of each column that is exported."""
    existing = {item.index: item for item in sheet.items}
    found, new, unknown = [], [], []
    for column, place in places.items():
        item, ours = existing.get(place), points(column.possible)
        if item is None:
            new.append(f"“{sheet.header[place]}” out of {ours}")
            if alike := items.namesakes(column, sheet.items):
                found.append(
                    f"“{column.title}” is a new column, and does not go under “{alike[0].header}”"
                    + (
                        f", which does not hold points. Have {platform.title} show points there "
                        "and download the gradebook again, or you will have it twice."
                        if all(each.takes_points is False for each in alike)
                        else " unless you choose that."
                    )
                )
        elif item.possible is None:
            unknown.append(f"“{item.title}” out of {ours}")
        elif item.possible != column.possible:
            found.append(
                f"“{item.title}” is out of {points(item.possible)} in {platform.title}, but "
                f"out of {ours} here. The points are not scaled."
            )
    if unknown:
        found.append(
            f"The file gives no maximum, so check that {platform.title} has {'; '.join(unknown)}. "
            "The points are not scaled."
        )
    if new and sheet.points_row is None:
        found.append(platform.new_column.format(maxima="; ".join(new)))
    return found + _importing(platform, dialect, uploaded)


def _importing(platform: Platform, dialect: Dialect, uploaded: bool) -> list[str]:
    found = []
    moodle, separator = platform is PLATFORMS["moodle"], _SEPARATORS[dialect.separator]
    if not uploaded:
        found.append(
            f"An empty cell may erase a grade that {platform.title} already has for that item. "
            "To keep those, start from the gradebook that you download there."
        )
    if moodle and not uploaded:
        found.append(
            "Moodle imports nothing if it does not know one of the addresses. Delete the row that "
            "it names, or start from its own gradebook file, which has only addresses it knows."
        )
    if moodle and (dialect.separator != "," or dialect.encoding == "utf-16"):
        encoding = dialect.encoding.removesuffix("-sig").upper()
        found.append(f"Tell Moodle that the file is in {encoding} and separated by {separator}.")
    elif not moodle and dialect.separator not in platform.separators:
        found.append(
            f"Your file is separated by {separator}, which {platform.title} may not read. Start "
            "from the file as you downloaded it, without saving it in a spreadsheet."
        )
    return found
