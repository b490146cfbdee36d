"""Polls as the API reads and writes them."""

from typing import Any

from rest_framework import serializers

from courses.enrolment import Membership
from courses.polls import live, models, results, voting
from courses.polls.models import Poll, State
from courses.polls.voting import Receipt, Voter
from courses.questions import serializers as questions


class TimerSerializer(serializers.Serializer[Any]):
    seconds = serializers.IntegerField(
        required=False, allow_null=True, min_value=1, max_value=live.LONGEST_TIMER
    )


class AskSerializer(TimerSerializer):
    question = serializers.DictField(help_text="The keys of a question, as in a poll's file.")
    lecture = serializers.SlugField(required=False, allow_blank=True, max_length=80)


class PollSettingsSerializer(serializers.Serializer[Any]):
    self_paced = serializers.BooleanField(required=False)
    points = serializers.DecimalField(7, 2, min_value=0, max_value=10_000, required=False)
    correct_points = serializers.DecimalField(7, 2, min_value=0, max_value=10_000, required=False)


class VoteSerializer(questions.GivenAnswerSerializer):
    round = serializers.IntegerField(
        required=False, min_value=1, help_text="Count this only as a vote in this round."
    )


class RemovalSerializer(serializers.Serializer[Any]):
    votes = serializers.IntegerField(
        default=0, min_value=0, help_text="How many votes may go with it. With more, it is kept."
    )


class TypedAnswerSerializer(serializers.Serializer[Any]):
    text = serializers.CharField(max_length=4000, trim_whitespace=False)
    count = serializers.IntegerField(read_only=True)
    hidden = serializers.BooleanField(help_text="Whether it is kept off the screen and the phones.")


class ReceiptSerializer(serializers.Serializer[Any]):
    answer = questions.GivenAnswerSerializer(help_text="As it was saved.")
    round = serializers.IntegerField(allow_null=True, help_text="Null for a self-paced answer.")
    result = questions.JudgementSerializer(allow_null=True, help_text="Always null for a vote.")


class PollSummarySerializer(serializers.Serializer[Any]):
    slug = serializers.CharField()
    title = serializers.CharField()
    lecture = serializers.CharField()
    self_paced = serializers.BooleanField()
    points = serializers.DecimalField(7, 2)
    state = serializers.ChoiceField(State.choices)
    round = serializers.IntegerField(allow_null=True, help_text="The latest live round.")
    closes_at = serializers.DateTimeField(allow_null=True)


class RoundSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField()
    opened_at = serializers.DateTimeField()
    voted = serializers.IntegerField()
    tally = serializers.DictField(child=serializers.IntegerField())


class PollSerializer(PollSummarySerializer, questions.QuestionSerializer):
    vote = questions.GivenAnswerSerializer(allow_null=True, help_text="Yours, in the latest round.")
    answer = questions.GivenAnswerSerializer(allow_null=True, help_text="Yours, given alone.")
    result = questions.JudgementSerializer(allow_null=True, help_text="Once you may know it.")
    tally = serializers.DictField(
        child=serializers.IntegerField(),
        required=False,
        help_text="Staff only: the latest round's counts, by choice id or by answer.",
    )
    voted = serializers.IntegerField(required=False, help_text="Staff only.")
    rounds = RoundSerializer(many=True, required=False, help_text="Staff only.")
    key = serializers.DictField(required=False, help_text="Staff only.")
    revision = serializers.IntegerField(required=False, help_text="Staff only.")
    correct_points = serializers.DecimalField(7, 2, required=False, help_text="Staff only.")


def summary(poll: Poll, latest: models.Round | None) -> dict[str, Any]:
    return {
        "slug": poll.slug,
        "title": poll.title,
        "lecture": poll.lecture,
        "self_paced": poll.self_paced,
        "points": poll.points,
        "state": models.state(latest),
        "round": latest.number if latest else None,
        "closes_at": latest.closes_at if latest else None,
    }


def detail(member: Membership, poll: Poll) -> dict[str, Any]:
    latest = poll.latest_round()
    vote = Voter.of(member).vote_in(latest)
    alone = poll.self_paced_answers.filter(member=member).first()
    shown = {
        **summary(poll, latest),
        **questions.public(poll.posed),
        "vote": vote.answer if vote else None,
        "answer": alone.answer if alone else None,
        "result": None,
    }
    if voting.shows_key(latest, alone):
        last = Voter.of(member).last_vote(poll) if latest and latest.revealed else None
        given = last or alone
        answer, judgement = given.judged if given else (None, None)
        shown["result"] = questions.result(poll.posed, judgement, key=True, answer=answer)
    return shown | _for_staff(poll) if member.is_staff else shown


def _for_staff(poll: Poll) -> dict[str, Any]:
    tallies = {each: results.tally(poll, each) for each in poll.rounds.all()}
    latest = list(tallies.values())[-1] if tallies else results.tally(poll, None)
    return {
        "tally": latest.counts,
        "voted": latest.voted,
        "rounds": [
            {"number": r.number, "opened_at": r.opened_at, "voted": t.voted, "tally": t.counts}
            for r, t in tallies.items()
        ],
        "key": poll.question.key(),
        "revision": poll.revision,
        "correct_points": poll.correct_points,
    }


def receipt(saved: Receipt) -> dict[str, Any]:
    result = None
    if saved.round is None and not voting.in_play(saved.poll.latest_round()):
        result = questions.result(saved.poll.posed, saved.judgement, key=True, answer=saved.answer)
    return {"answer": saved.answer, "round": saved.round, "result": result}
