"""Comparing a class list with a course's roster, and applying it whole."""

from dataclasses import dataclass, field, replace

from django.db import transaction

from courses import versions
from courses.accounts import identity
from courses.audit import LogEntry
from courses.enrolment import Course, Membership, Role
from courses.errors import Conflict
from courses.roster import entries, matching
from courses.roster.people import Person, number
from courses.roster.reading import ClassList, Note

ACTIONS = ("add", "update", "restore", "keep")
_DETAILS = ("name", "login", "student_id", "section", "role")


@dataclass
class Step:
    """What one row does. Without a member, it adds one."""

    row: int
    person: Person
    member: Membership | None = None
    changes: dict[str, str] = field(default_factory=dict)
    held: bool = False  # the entry came by the enrolment code, and is not vouched for
    vouches: bool = False

    @property
    def action(self) -> str:
        if self.member is None:
            return "add"
        if self.held:
            return "keep"
        return "restore" if self.member.dropped else "update" if self.changes else "keep"


@dataclass
class Plan:
    source: ClassList
    steps: list[Step] = field(default_factory=list)
    absent: list[Membership] = field(default_factory=list)  # students whom the file leaves out
    warnings: list[Note] = field(default_factory=list)

    def count(self, action: str) -> int:
        return sum(step.action == action for step in self.steps)

    @property
    def version(self) -> str:
        """Changes whenever applying the file would do something else."""
        steps = [(s.person, s.member and s.member.pk, s.action, s.changes) for s in self.steps]
        return versions.of([*steps, *(member.pk for member in self.absent)])


def preview(course: Course, source: ClassList, *, vouch: bool = False) -> Plan:
    members = list(course.members.select_related("user").order_by("id"))
    roster, plan = matching.Roster(members, source), Plan(source, warnings=list(source.warnings))
    listed: dict[int, int] = {}  # entry to row
    mentioned = set()
    used: dict[str, int] = {}
    for row, person in source.people.items():
        member, doubts = roster.match(row, person)
        plan.warnings += [Note(row, text) for text in doubts]
        if member and doubts:
            mentioned.add(member.pk)
            continue
        names = [name for name in (person.email, person.login) if name]
        mentioned |= {roster.named[name].pk for name in names if name in roster.named}
        earlier = [used.get(name) for name in names] + [listed.get(member.pk) if member else None]
        if first := next(filter(None, earlier), None):
            plan.warnings.append(Note(row, f"This is the person of row {first}, which counts."))
            continue
        used.update(dict.fromkeys(names, row))
        plan.steps.append(step := Step(row, person, member))
        if member:
            listed[member.pk] = row
            plan.warnings += [Note(row, text) for text in _compare(step, member, roster, vouch)]
    plan.absent = [
        member
        for member in members
        if member.role == Role.STUDENT and not member.dropped
        if member.pk not in listed and member.pk not in mentioned
    ]
    return plan


def _compare(step: Step, member: Membership, roster: matching.Roster, vouch: bool) -> list[str]:
    """Fill in the step's changes, and say what the row cannot change."""
    person, label = step.person, step.person.label
    if member.unvouched and not vouch:
        step.held = True
        return [
            f"Someone joined by the enrolment code as {member.email or member.label}, which "
            "nothing confirms. Their entry stays as it is unless you vouch for them."
        ]
    step.vouches = member.self_enrolled
    step.changes = changes = {
        name: value
        for name in ("email", *_DETAILS)
        if (value := getattr(person, name)) and value != getattr(member, name)
    }
    warnings = []
    if "login" in changes and roster.named.get(person.login, member) != member:
        del changes["login"]
        warnings.append(f"{label} and {person.login} are two entries. If one person, merge them.")
    for name in ("email", "login") if member.login and not member.email else ("email",):
        if name in changes and member.user.signs_in:
            new = changes.pop(name)
            warnings.append(f"{member.label} already signs in. Give them {new} on their own page.")
    if "email" in changes and member.email:
        warnings.append(f"{member.email} has this student ID or login, and becomes {label}.")
    if "student_id" in changes and number(person.student_id) == number(member.student_id):
        whole = max(member.student_id, person.student_id, key=len)
        if whole == member.student_id:
            del changes["student_id"]
        if whole.isdecimal() and member.student_id:
            warnings.append(f"{matching.zeros(person, member)} It is stored as {whole}.")
    if "role" in changes and member.role == Role.INSTRUCTOR and not member.dropped:
        del changes["role"]
        warnings.append(f"{label} stays an instructor. Change that on their own page.")
    if member.dropped and member.role != Role.STUDENT and not person.role:
        changes["role"] = Role.STUDENT.value  # a class list alone gives no powers back
    return warnings


@transaction.atomic
def apply(
    actor: Membership,
    source: ClassList,
    *,
    drop_absent: bool = False,
    vouch: bool = False,
    version: str = "",
) -> Plan:
    """`version` is that of the preview which the instructor saw. Returns what was done."""
    course = entries.lock(actor)
    list(course.members.select_for_update(no_key=True).values_list("pk"))
    plan = preview(course, source, vouch=vouch)
    # The instructor may have decided to vouch only after seeing the preview.
    if version not in ("", plan.version) and version != preview(course, source).version:
        raise Conflict("Nothing was applied: the roster or the columns have changed. Look again.")

    addressed = [step for step in plan.steps if not step.member or "email" in step.changes]
    users = identity.accounts_for([step.person.email for step in addressed])
    accounts = {step.row: user.pk for step, user in zip(addressed, users, strict=True)}
    added, changed, log = [], [], []
    for step in plan.steps:
        if step.member is None:
            person = replace(step.person, role=step.person.role or Role.STUDENT)
            details = {name: getattr(person, name) for name in _DETAILS}
            added.append(Membership(course=course, user_id=accounts[step.row], **details))
        elif step.action != "keep" or step.vouches:
            details = {
                name: step.changes.get(name, getattr(step.member, name)) for name in _DETAILS
            }
            user = accounts.get(step.row, step.member.user_id)
            changed.append(Membership(pk=step.member.pk, course=course, user_id=user, **details))
            back = ["restored"] * step.member.dropped + ["vouched for"] * step.vouches
            what = ", ".join([*step.changes, *back]).replace("_", " ")
            log.append((step.member, f"Changed by a class list: {what}."))
    Membership.objects.bulk_create(added)
    # An upsert, since bulk_update takes seconds to build its statement for a large class.
    fields = [*_DETAILS, "user", "dropped", "self_enrolled"]
    Membership.objects.bulk_create(
        changed, update_conflicts=True, unique_fields=["id"], update_fields=fields
    )
    identity.discard_unused([step.member.user_id for step in addressed if step.member])
    if drop_absent:
        course.members.filter(pk__in=[member.pk for member in plan.absent]).update(dropped=True)
        log += [(member, "Dropped, as absent from a class list.") for member in plan.absent]
    log += [(m, f"Added as {m.role}, by a class list.") for m in added if m.role != Role.STUDENT]
    total = f"Applied a class list of {len(plan.steps):,}, of whom {len(added):,} were new."
    LogEntry.objects.bulk_create(
        LogEntry(course=course, actor=actor, student=member, action="roster", summary=summary)
        for member, summary in [*log, (None, total)]
    )
    return plan
