"""The sample class's votes, quiz attempts, written work and outside marks."""

import random
from decimal import Decimal

from courses.changes import previews
from courses.enrolment import Membership
from courses.polls import live, voting
from courses.questions.base import Answer, Question
from courses.questions.choices import Choices
from courses.questions.network import NetworkQuestion
from courses.quizzes import attempts, pools
from courses.writing import rubric
from grader.marking import pile
from grader.outside import entering
from grader.written import handing_in

IN_THE_HALL, ALONE = "bain", "brain-connections"
QUIZZES = ("1-association-to-perceptron", "3-practice-exam")
WRITTEN = {
    "collapse": "A sample answer. $W_2 (W_1 x + b_1) + b_2$ is a matrix times $x$, plus a bias.",
    "why-xor-needs-two": r"A sample answer. The rows need $w_1 + w_2 \ge 2T$ and $w_1 + w_2 < 2T$.",
}
LEFT_TO_MARK = 3


def generate(instructor: Membership, assistant: Membership, students: list[Membership]) -> None:
    if not students:
        return
    course, chance = instructor.course, random.Random(1958)
    polls = {poll.slug: poll for poll in course.polls.filter(slug__in=(IN_THE_HALL, ALONE))}
    live.open_round(actor=instructor, poll=polls[IN_THE_HALL])
    for student in students:
        for slug, poll in polls.items():
            if sent := _answer(poll.posed, chance):
                voting.answer(voter=voting.Voter.of(student), slug=slug, sent=sent)
    live.reveal(actor=instructor, poll=polls[IN_THE_HALL])
    live.end_lecture(actor=instructor)
    for student in students[::2]:
        _sit(student, chance)
        for part in course.written_parts.all():
            handing_in.hand_in(member=student, part=part, text=WRITTEN[part.slug])
    _mark(assistant, chance)
    for column in course.outside_columns.all():
        marks = {each.pk: Decimal(chance.randint(22, int(column.points))) for each in students}
        previews.apply(entering.change(instructor, column, marks))


def _answer(question: Question, chance: random.Random) -> Answer | None:
    """Mostly the right one. Networks are left out, since checking one starts a process."""
    if isinstance(question, NetworkQuestion):
        return None
    if chance.random() < 0.7:
        return question.solution
    return (
        {"choices": [chance.choice(question.offered).id]} if isinstance(question, Choices) else None
    )


def _sit(student: Membership, chance: random.Random) -> None:
    for quiz in student.course.quizzes.filter(slug__in=QUIZZES):
        attempt = attempts.start(member=student, quiz=quiz, code=quiz.access_code)
        for item in pools.in_order(attempt):
            posed = item.posed(attempt.seed)
            if sent := {"text": WRITTEN[item.slug]} if item.task_id else _answer(posed, chance):
                attempts.save(member=student, attempt=attempt, slug=item.slug, sent=sent)
        attempts.hand_in(member=student, attempt=attempt)


def _mark(marker: Membership, chance: random.Random) -> None:
    for task in pile.tasks(marker.course):
        items, ready = [item.pk for item in rubric.items(task)], list(pile.ready(task))
        for writing in ready[: max(1, len(ready) - LEFT_TO_MARK)]:
            pile.mark(
                marker=marker,
                writing=writing,
                revision=writing.revision,
                items=items[: chance.randint(1, len(items))],
                adjustment=Decimal(0),
                comment="A sample comment.",
            )
