"""An answer as a request carries it: typed `text`, a `file`, or the name of one already sent."""

import json
from dataclasses import replace
from typing import Any

from rest_framework import serializers

from courses import rates
from courses.enrolment import Membership
from courses.errors import Refused
from engine.preview import open_layers
from grader.assignments import variants
from grader.assignments.models import Problem
from grader.ledger import Answer, Submission
from grader.submissions import submissions, uploads

MAX_SEED = 2**63 - 1
MAX_ACTIVATIONS_LENGTH = 4_000
MOST_SAMPLE_BYTES = 500_000
MOST_READ_PER_MINUTE = 60  # answers that the web process reads, to see if it must ask


class VariantSerializer(serializers.Serializer[Any]):
    variant = serializers.IntegerField(
        required=False, min_value=0, max_value=MAX_SEED, help_text="Staff only: a seed to try."
    )


class AnswerSerializer(VariantSerializer):
    text = serializers.CharField(required=False, allow_blank=True, trim_whitespace=False)
    file = serializers.FileField(required=False, allow_empty_file=True)
    stored = serializers.CharField(
        required=False, help_text="The SHA-256 of your chosen file, or of an earlier answer."
    )
    activations = serializers.CharField(
        required=False,
        allow_blank=True,
        allow_null=True,
        max_length=MAX_ACTIVATIONS_LENGTH,
        help_text='For weights that name none, one for each layer: "tanh, linear".',
    )


class SamplesField(serializers.JSONField):
    """Only its shape is checked here. Whether it fits the network is the engine's to say."""

    def to_internal_value(self, data: Any) -> Any:
        try:
            samples = super().to_internal_value(data)
        except RecursionError:
            samples = None
        if not (
            isinstance(samples, dict)
            and samples.keys() == {"inputs", "outputs"}
            and all(map(_is_table, samples.values()))
        ):
            raise serializers.ValidationError("Give `inputs` and `outputs`, each rows of numbers.")
        if len(json.dumps(samples)) > MOST_SAMPLE_BYTES:
            raise serializers.ValidationError("Send only a few samples.")
        return samples


def _is_table(rows: Any) -> bool:
    return isinstance(rows, list) and all(
        isinstance(row, list) and all(type(x) in (int, float) and abs(x) < 1e308 for x in row)
        for row in rows
    )


def given(member: Membership, problem: Problem, sent: dict[str, Any]) -> Answer:
    """The answer in a validated request."""
    if ("file" in sent) + ("stored" in sent) + bool(sent.get("text")) > 1:
        raise Refused("Send one of `text`, a `file` and `stored`, not several.")
    if "file" in sent:
        answer = from_file(sent["file"])
    elif "stored" in sent:
        answer = uploads.find(member, problem, sent["stored"])
    elif "text" in sent:
        answer = Answer(sent["text"].encode())
        submissions.refuse_oversize(len(answer.content))
    else:
        raise Refused("Send the answer as `text` or as a `file`.")
    return replace(answer, activations=sent.get("activations") or "", samples=sent.get("samples"))


def from_file(file: Any) -> Answer:
    submissions.refuse_oversize(file.size)
    return Answer(file.read(), submissions.kept_name(file.name))


def hand_in(member: Membership, problem: Problem, sent: dict[str, Any], key: str) -> Submission:
    answer = given(member, problem, sent)
    if sent.get("must_state") and not answer.stated:
        _refuse_unstated(member, problem, answer, sent.get("variant"))
    return submissions.submit(
        member=member,
        problem=problem,
        content=answer.content,
        filename=answer.filename,
        activations=answer.activations,
        samples=answer.samples,
        key=key,
        unless_repeated=sent.get("unless_repeated", False),
        variant=sent.get("variant"),
    )


def _refuse_unstated(
    member: Membership, problem: Problem, answer: Answer, variant: int | None
) -> None:
    wait = "You are handing in too fast. Wait a little, then try again."
    rates.spend(f"unstated:{member.pk}", limit=MOST_READ_PER_MINUTE, seconds=60, message=wait)
    posed = variants.draw(problem.current_version(), variants.seed(member, problem, variant))
    if layers := open_layers(posed, answer.content):
        example = ", ".join(layer.activation for layer in layers)
        raise Refused(
            "These weights do not say which activation follows each layer, so they were not "
            f'handed in. State the activations, one for each layer, as in "{example}".',
            field="activations",
            layers=[layer._asdict() for layer in layers],  # previews may be giving way
        )
