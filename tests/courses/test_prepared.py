from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from zoneinfo import ZoneInfo

import pytest
from django.db import connection
from django.db.models import Count, Exists, OuterRef, Q
from django.http import Http404
from django.utils import timezone

from courses.enrolment import Course, Membership
from courses.prepared import prepared
from courses.users import User


def members(slug, user=None, *, dropped=False):
    whose = Q(user=user) if user else Q()
    found = Membership.objects.filter(whose, course__slug=slug, dropped=dropped)
    return found.select_related("course").order_by("pk")


def test_each_call_gives_what_the_queryset_gives_now(course, student, classmate, outsider):
    query = prepared(members)
    for dropped in (False, True):
        Membership.objects.filter(pk=student.pk).update(dropped=dropped, time_factor="1.25")
        for slug in (course.slug, "elsewhere", "' OR 1=1 --", "%s"):
            for user in (None, student.user_id, classmate.user_id, outsider.user_id):
                wanted = members(slug, user, dropped=dropped)
                found = query(slug, user, dropped=dropped)
                assert found == list(wanted)
                assert [(m.time_factor, m.course.slug) for m in found] == [
                    (m.time_factor, m.course.slug) for m in wanted
                ]
    assert query.or_404(course.slug, dropped=True) == student
    assert query.first("nowhere") is None
    with pytest.raises(Http404):
        query.or_404("nowhere")


def test_it_is_built_for_its_first_call_and_shares_no_row(student, django_assert_num_queries):
    built = []
    query = prepared(lambda slug: built.append(slug) or members(slug))
    query(student.course.slug)[0].name = "changed"
    built.clear()
    with django_assert_num_queries(1):
        assert query(student.course.slug)[0].name == student.name
    assert built == []


def test_times_subqueries_and_counts(course, student, outsider):
    now = timezone.now()
    User.objects.filter(pk=student.user_id).update(last_login=now)

    @prepared
    def active(since):
        came = Membership.objects.filter(course=OuterRef("pk"), user__last_login__gt=since)
        return Course.objects.filter(Exists(came)).values_list("slug").annotate(Count("members"))

    assert active(now.astimezone(ZoneInfo("America/Lima"))) == []
    assert active(now - timedelta(microseconds=1)) == [(course.slug, 1)]


def test_rows_lists_and_conditions_select_as_they_do_unprepared(course, student, classmate):
    def chosen(whose, among):
        return Membership.objects.filter(whose, pk__in=among).order_by("pk")

    query, ids = prepared(chosen), [student.pk, classmate.pk]
    conditions = [Q(), Q(course=course), Q(pk=2**70), Q(user__last_login=None)]
    conditions += [Q(pk__in=course.members.all()), Q(Q(pk=ids[0]) | Q(pk=0), dropped=False)]
    for member in student, classmate:
        conditions += [Q(user=member.user), ~Q(user=member.user), Q(pk=member.pk) | Q(name="x")]
    for whose in conditions:
        for among in [], ids[:1], ids[1:], ids, [0, ids[1]], [None, ids[0]], [*range(99), *ids]:
            assert query(whose, among) == list(chosen(whose, among))


def test_what_it_would_get_wrong_is_refused(course):
    with pytest.raises(TypeError, match="all that varies"):
        prepared(lambda: User.objects.filter(last_login__lt=timezone.now()))()
    with pytest.raises(TypeError, match="prefetch"):
        prepared(lambda: Course.objects.prefetch_related("members"))()


@pytest.mark.django_db(transaction=True)
def test_threads_get_their_own_rows(course, student, classmate):
    query = prepared(members)

    def own(member):
        try:
            return all(query(course.slug, member.user_id) == [member] for _ in range(200))
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as threads:
        assert all(threads.map(own, [student, classmate]))
