from django.urls import path

from courses.polls import api as endpoints
from courses.polls import feed, hall_api, hall_views, live, views

POLLS = "courses/<slug:course>/polls"
POLL = f"{POLLS}/<slug:poll>"
HALL = "courses/<slug:course>/hall"
GUEST = "guests/<str:ticket>"
STEPS = {"close": live.close, "spread": live.show_spread, "reveal": live.reveal, "hide": live.hide}

# Routes are tried in order, so the two that a whole hall calls at once come first.
pages = [
    path("hall/<slug:feed>/", feed.follow, name="hall-feed"),
    path("vote/", hall_views.join, name="poll-join"),
    path("vote/<slug:link>/", hall_views.join_link, name="poll-link"),
    path(f"{HALL}/", hall_views.phone, name="hall"),
    path(f"{HALL}/present/", hall_views.present, name="present"),
    path(f"{POLLS}/", views.polls, name="polls"),
    path(f"{POLL}/", views.poll, name="poll"),
    path(f"{POLL}/card/", views.card, name="poll-card"),
    path(f"{POLL}/stage/", hall_views.stage, name="poll-stage"),
    path(f"{POLL}/typed/", views.typed, name="poll-typed"),
    path(f"{POLL}/settings/", views.settings, name="poll-settings"),
    path(f"{POLL}/key/", views.key, name="poll-key"),
]
api = [
    path(f"{POLL}/answers/", endpoints.PollAnswers.as_view(), name="poll-answers"),
    path(f"{POLLS}/", endpoints.PollList.as_view(), name="polls"),
    path(f"{POLLS}.csv", endpoints.PollExport.as_view(), name="polls-csv"),
    path(f"{POLL}/", endpoints.PollDetail.as_view(), name="poll"),
    path(f"{POLL}/key/", endpoints.PollKey.as_view(), name="poll-key"),
    path(f"{POLL}/typed/", endpoints.TypedAnswers.as_view(), name="poll-typed"),
    path(f"{POLL}/remove/", endpoints.PollRemoval.as_view(), name="poll-remove"),
    path(
        f"{POLL}/rounds/<int:number>/remove/", endpoints.RoundRemoval.as_view(), name="round-remove"
    ),
    path(f"{POLL}/open/", endpoints.OpenPoll.as_view(), name="poll-open"),
    path(f"{POLL}/timer/", endpoints.PollTimer.as_view(), name="poll-timer"),
    *(
        path(f"{POLL}/{name}/", endpoints.PollStep.as_view(step=step), name=f"poll-{name}")
        for name, step in STEPS.items()
    ),
    path(f"{HALL}/", hall_api.HallSettings.as_view(), name="hall"),
    path(f"{HALL}/end/", hall_api.EndLecture.as_view(), name="hall-end"),
    path(f"{HALL}/seat/", hall_api.Seat.as_view(), name="seat"),
    path(f"{GUEST}/seat/", hall_api.GuestSeat.as_view(), name="guest-seat"),
    path(
        f"{GUEST}/polls/<slug:poll>/answers/", hall_api.GuestAnswers.as_view(), name="guest-answers"
    ),
]
