"""The platform's list of a course's people, as a class list for the roster's own preview."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction

from courses import versions
from courses.enrolment import Membership, Role
from courses.errors import Conflict, Refused
from courses.federation import calls, id_tokens
from courses.federation.id_tokens import text
from courses.roster import entries, imports, people
from courses.roster.columns import Layout
from courses.roster.reading import ClassList, Note
from grader.lti import admission, vocabulary
from grader.lti.launches import Person
from grader.lti.models import Context, Seat
from grader.lti.services import Service

MEDIA = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
MAX_PEOPLE = 20_000


@dataclass
class Listing:
    people: dict[int, Person] = field(default_factory=dict)  # by row
    skipped: list[Note] = field(default_factory=list)


def fetch(context: Context) -> Listing:
    """All of it or none, since whoever is missing may be dropped."""
    if not context.platform.enabled:
        raise Conflict("The operator has switched this platform off.")
    if not context.members_url:
        raise Conflict(
            "The platform has not offered its roster. Its administrator can allow that in the "
            "tool's settings; then open netproof from the course once."
        )
    found: dict[str, dict[str, Any]] = {}
    service = Service(context.platform, [vocabulary.MEMBERS])
    with service.session:
        for page in service.pages(context.members_url, MEDIA, dict):
            members = page.get("members")
            if not isinstance(members, list) or not all(map(_is_named, members)):
                raise calls.Fault("The platform's roster is malformed.")
            found |= {str(each["user_id"]): each for each in members}
            if len(found) > MAX_PEOPLE:
                raise Refused(f"The platform lists more than {MAX_PEOPLE:,} people.")
    listing = Listing()
    # In an order of our own, so that applying meets the rows that the preview showed.
    ordered = sorted(found.items(), key=lambda each: (text(each[1], "name"), each[0]))
    for row, (subject, given) in enumerate(ordered, 1):
        roles, number = given.get("roles"), text(given, "lis_person_sourcedid", 64)
        person = Person.of(given, subject=subject, roles=roles, student_id=number)
        if given.get("status", "Active") not in ("Active", None):
            listing.skipped.append(Note(row, f"{person.name or subject} is not active there."))
        elif not person.role or (isinstance(roles, list) and vocabulary.TEST_USER in roles):
            listing.skipped.append(Note(row, f"{person.name or subject} is no student or staff."))
        else:
            listing.people[row] = person
    if not listing.people:
        raise Refused("The platform lists nobody in this course.")
    return listing


def _is_named(member: object) -> bool:
    subject = member.get("user_id") if isinstance(member, dict) else None
    plain = type(subject) in (str, int) and str(subject).isprintable()
    return plain and 0 < len(str(subject)) <= id_tokens.MAX_SUBJECT


def class_list(context: Context, listing: Listing) -> ClassList:
    """Whoever is known by their subject is named as their entry is, so that the two match."""
    seats = {seat.subject: seat for seat in context.seats.select_related("member__user")}
    seated = [seat.member for seat in seats.values()]
    names = Counter(name for member in seated for name in {member.email, member.login})
    names.update(p.email for p in listing.people.values() if p.subject not in seats)
    numbers = {member.student_id for member in seated}
    source = ClassList(Layout(0, [], [], {}), skipped=list(listing.skipped))
    for row, person in listing.people.items():
        if seat := seats.get(person.subject):
            entry = seat.member
            email, login = entry.email, "" if entry.email else entry.login
            role = person.role if person.role != seat.role or entry.dropped else entry.role
            number = person.student_id
        else:
            # What another person has, or claims too, says nothing about this one.
            email = person.email if names[person.email] == 1 else ""
            login = "" if email else admission.stand_in_login(context.platform, person)
            role, number = person.role, "" if person.student_id in numbers else person.student_id
            if email != person.email:
                note = f"Someone else has the address {person.email}, so it is not used."
                source.warnings.append(Note(row, note))
        source.people[row] = people.Person(email, login, person.name, number, role=role)
    return source


def preview(context: Context, listing: Listing) -> imports.Plan:
    plan = imports.preview(context.course, class_list(context, listing))
    seated = set(context.seats.values_list("member", flat=True))
    for step in plan.steps:
        if step.member and step.member.pk not in seated and step.member.user.signs_in:
            name = listing.people[step.row].name or step.person.label
            note = f"{name} is taken to be {step.member.label}, whose grades will go to them."
            plan.warnings.append(Note(step.row, note))
    return plan


def version_of(listing: Listing, plan: imports.Plan) -> str:
    return versions.of([plan.version, *(person.subject for person in listing.people.values())])


@transaction.atomic
def apply(
    actor: Membership,
    context: Context,
    listing: Listing,
    *,
    drop_absent: bool = False,
    vouch: bool = False,
    version: str = "",
) -> imports.Plan:
    course = entries.lock(actor)
    if version and version != version_of(listing, preview(context, listing)):
        raise Conflict("Nothing was applied: a roster has changed, here or there. Look again.")
    source = class_list(context, listing)
    plan = imports.apply(actor, source, drop_absent=drop_absent, vouch=vouch)
    members = course.members.select_related("user")
    named = {name: member.pk for member in members for name in (member.login, member.email)}
    taken = dict(context.seats.values_list("member", "subject"))
    seats = []
    for step in plan.steps:
        person = listing.people[step.row]
        member = step.member.pk if step.member else named[step.person.label]
        if not step.held and taken.get(member, person.subject) == person.subject:
            role = person.role or Role.STUDENT
            seats.append(Seat(context=context, member_id=member, subject=person.subject, role=role))
    Seat.objects.bulk_create(
        seats, update_conflicts=True, unique_fields=["context", "subject"], update_fields=["role"]
    )
    return plan
