from django.urls import path

from grader.lti import api as rest
from grader.lti import course_views, launch_views, operator_views

COURSE = "courses/<slug:course>/"
pages = [
    path("lti/login/", launch_views.login, name="lti-login"),
    path("lti/launch/", launch_views.launch, name="lti-launch"),
    path("lti/keys/", launch_views.key_set, name="lti-keys"),
    path("lti/choose/", launch_views.choose, name="lti-choose"),
    path("lti/start/<slug:secret>/", launch_views.start, name="lti-start"),
    path("lti/register/<slug:secret>/", operator_views.register, name="lti-register"),
    path("platforms/", operator_views.listing, name="platforms"),
    path("platforms/<int:id>/", operator_views.one, name="one-platform"),
    path(f"{COURSE}settings/platform/", course_views.platform, name="platform"),
    path(f"{COURSE}roster/platform/", course_views.class_list, name="platform-roster"),
]
api = [
    path("platforms/", rest.Platforms.as_view(), name="platforms"),
    path("platforms/<int:id>/", rest.OnePlatform.as_view(), name="one-platform"),
    path("platforms/invitations/", rest.Invitations.as_view(), name="platform-invitations"),
    path("platforms/keys/", rest.Keys.as_view(), name="platform-keys"),
    path(f"{COURSE}platform/", rest.Link.as_view(), name="platform"),
    path(f"{COURSE}platform/roster/", rest.Roster.as_view(), name="platform-roster"),
]
