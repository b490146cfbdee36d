"""The table of what can be graded. A new kind of work is one package and one row here."""

from courses.activity import Activity
from courses.polls.activity import POLLS
from courses.quizzes.activity import QUIZZES
from grader.assignments.activity import HOMEWORK
from grader.outside.activity import OUTSIDE
from grader.written.activity import WRITTEN

# In the order of the gradebook's columns, and of loading.
ACTIVITIES: tuple[Activity, ...] = (
    HOMEWORK,
    WRITTEN,
    QUIZZES,
    POLLS,
    OUTSIDE,
)
