"""A learning platform on loopback.

The protocol is lti1p3platform's, which we did not write: it makes the logins and launches, checks
our signatures, and grants and checks tokens. This file gives it pages and storage, with the habits
of real platforms: a query in a column's address, rosters in pages of 50, and timestamps compared
in whole seconds. `before` lets a test put a fault in front of any request.
"""

import json
from datetime import datetime
from html import escape
from urllib.parse import parse_qsl, urlencode

import jwt
from lti1p3platform import exceptions, service_connector
from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.membership import Context
from lti1p3platform.message_launch import LTIAdvantageMessageLaunchAbstract
from lti1p3platform.oidc_login import OIDCLoginAbstract
from lti1p3platform.registration import Registration
from lti1p3platform.request import Request
from lti1p3platform.response import generate_next_link
from lti1p3platform.score import UpdateScoreStatus

from tests.peer import Peer, key_pair

ROLE = "http://purl.imsglobal.org/vocab/lis/v2/membership"
PAGE = 50


class _Config(LTI1P3PlatformConfAbstract):
    def init_platform_config(self, lms):
        private, public = key_pair(lms.key)
        known = self._registration = Registration().set_iss(lms.issuer)
        known.set_client_id(lms.client_id).set_deployment_id(lms.deployment)
        known.set_platform_private_key(private).set_platform_public_key(public)
        known.set_oidc_login_url(f"{lms.tool}/lti/login/").set_launch_url(f"{lms.tool}/lti/launch/")
        known.set_deeplink_launch_url(f"{lms.tool}/lti/choose/")
        known.set_tool_key_set_url(f"{lms.tool}/lti/keys/").set_tool_key_set(lms.tool_keys)

    def get_registration_by_params(self):
        return self._registration


class _Request(Request):
    def build_metadata(self, request):
        return request


class _Login(OIDCLoginAbstract):
    def set_lti_message_hint(self, hint):
        self._lti_message_hint = hint

    def get_redirect(self, url):
        return url


class _Launch(LTIAdvantageMessageLaunchAbstract):
    def render_launch_form(self, launch_data):
        return launch_data


class _Grades(service_connector.AssignmentsGradesService):
    def __init__(self, lms, request):
        super().__init__(request, _Config(lms=lms), f"{lms.url}/items")
        self.lms = lms

    def find_lineitems(self, **_):
        return {"content": list(self.lms.items.values()), "has_next": False}

    def find_lineitem(self, line_item_id):
        if line_item_id not in self.lms.items:
            raise exceptions.LineItemNotFoundException
        return self.lms.items[line_item_id]

    def create_lineitem(self, creation_data):
        return self.lms.add_column(creation_data)

    def update_lineitem(self, update_data):
        item = self.find_lineitem(update_data.pop("id"))
        item.update(update_data)
        return item

    def update_score(self, line_item_id, score):
        cell = self.find_lineitem(line_item_id)["id"], score["userId"]
        if (last := self.lms.scores.get(cell)) and _second(last) >= _second(score):
            return UpdateScoreStatus.OLD_TIMESTAMP
        self.lms.scores[cell] = score
        self.lms.received.append(score)
        return UpdateScoreStatus.SUCCESS

    delete_lineitem = get_results = None  # netproof asks for neither


def _second(score):
    return int(datetime.fromisoformat(score["timestamp"]).timestamp())


class _Members(service_connector.NamesRoleProvisioningService):
    def __init__(self, lms, request):
        super().__init__(request, _Config(lms=lms), f"{lms.url}/members")
        self.people = list(lms.people.values())

    def get_context_by_id(self):
        return Context(id="course-1", label="NN 101", title="Neural networks 101")

    def get_member_data_page(self, page, limit):
        content = self.people[(page - 1) * limit : page * limit]
        return {"content": content, "has_next": page * limit < len(self.people)}


class Lms(Peer):
    """`with Lms(tool_url) as lms:`. Without `tool_keys`, it fetches them from the tool."""

    def __init__(self, tool, tool_keys=None, **options):
        super().__init__(**options)
        self.issuer, self.tool, self.tool_keys = self.url, tool, tool_keys
        self.client_id, self.deployment, self.key = "netproof-1", "deployment-1", "platform"
        self.people, self.items, self.scores = {}, {}, {}
        self.links, self.received, self.requests = [], [], []
        self.made = 0
        self.before = lambda method, path, body: None

    @property
    def settings(self):
        names = {"issuer": self.issuer, "client_id": self.client_id}
        urls = {f"{name}_url": f"{self.url}/{name}" for name in ("auth", "token", "jwks")}
        return names | urls | {"deployment_id": self.deployment}

    def enrol(self, subject, role="Learner", **details):
        named = {"name": subject.title(), "email": f"{subject}@example.edu", **details}
        self.people[subject] = {"user_id": subject, "roles": [f"{ROLE}#{role}"], **named}

    def add_column(self, item):
        self.made += 1
        self.items[str(self.made)] = item | {"id": f"{self.url}/items/{self.made}?type_id=7"}
        return self.items[str(self.made)]

    def gradebook(self, title):
        """Each student's points and maximum in the one column with this title."""
        [url] = [item["id"] for item in self.items.values() if item["label"] == title]
        return {
            who: (score["scoreGiven"], score["scoreMaximum"])
            for (column, who), score in list(self.scores.items())
            if column == url and "scoreGiven" in score
        }

    def login_url(self, subject, link=None, *, choose=False, context="course-1"):
        """Where a click sends the browser. `link` is the place of one in `links`."""
        login = _Login(None, _Config(lms=self))
        login.set_lti_message_hint(json.dumps([link, choose, context]))
        if choose:
            login.set_deeplinking_launch_url()
        return login.initiate_login(subject)

    def authorise(self, query):
        assert query["redirect_uri"] == f"{self.tool}/lti/launch/"
        link, choose, context = json.loads(query["lti_message_hint"])
        person = self.people[query["login_hint"]]
        launch = _Launch(_Request({"get_data": query}), _Config(lms=self))
        launch.set_user_data(person["user_id"], person["roles"], person["name"], person["email"])
        launch.set_launch_context_claim(context, None, "Neural networks 101", "NN 101")
        placed = {} if link is None else self.links[link]
        launch.set_ags(f"{self.url}/items", placed.get("column"))
        launch.set_nrps(f"{self.url}/members")
        if choose:
            launch.set_dl(f"{self.url}/placed", extra_data="opaque")
        else:
            launch.set_resource_link_claim(f"link-{link}")
            launch.set_custom_parameters_claim(placed.get("custom", {}))
        return launch.lti_launch()

    def place(self, form):
        assert jwt.decode(form["JWT"], options={"verify_signature": False})["aud"] == [self.issuer]
        for item in _Config(lms=self).validate_deeplinking_resp(form):
            column = self.add_column(item["lineItem"])["id"] if "lineItem" in item else None
            self.links.append(item | {"column": column})

    def answer(self, *request):
        try:
            return self._route(*request)
        except (exceptions.LtiException, jwt.PyJWTError) as error:
            return 401, {"error": str(error)}

    def _route(self, method, path, query, body, headers):
        form = dict(parse_qsl(body)) if "form" in headers.get("Content-Type", "") else {}
        data = json.loads(body) if body and not form else None
        self.requests.append((method, path))
        if fault := self.before(method, path, data or form):
            return fault
        paged = {"page": int(query.get("page", 1)), "limit": PAGE}
        request = _Request({"method": method, "headers": headers, "json": data, "get_data": paged})
        match method, path.strip("/").split("/"):
            case "GET", ["jwks"]:
                return 200, _Config(lms=self).get_jwks()
            case "GET", ["auth"]:
                return 200, _posting(**self.authorise(query))
            case "POST", ["token"]:
                return 200, _Config(lms=self).get_access_token(form)
            case "POST", ["placed"]:
                self.place(form)
                return 200, "<h1>Placed</h1>"
            case "GET", ["course"]:  # a frame, as platforms show tools in
                url = self.login_url(
                    query["user"], json.loads(query["link"]), choose="choose" in query
                )
                return 200, f'<iframe src="{escape(url)}" width="700" height="700"></iframe>'
            case "GET", ["members"]:
                members = _Members(self, request)
                return _reply(members.handle_resp(members.handle_get_members))
            case _, ["items", *rest]:
                grades = _Grades(self, request)
                name = {
                    ("GET", 0): "get_lineitems",
                    ("POST", 0): "create_lineitem",
                    ("GET", 1): "get_lineitem",
                    ("PUT", 1): "update_lineitem",
                    ("POST", 2): "update_score",
                }[method, len(rest)]
                assert not rest or (query == {"type_id": "7"} and rest[1:] in ([], ["scores"]))
                which = {"line_item_id": rest[0]} if rest else {}
                return _reply(grades.handle_resp(getattr(grades, f"handle_{name}"), **which))
        return 404, {}

    def page(self, subject, link=None, **flags):
        return f"{self.url}/course?" + urlencode(
            {"user": subject, "link": json.dumps(link), **flags}
        )


def _reply(response):
    result = response.result or {"message": response.message}
    link = {"Link": generate_next_link(result["next"])} if result.get("next") else {}
    return response.code, result.get("content", result), link


def _posting(launch_url, **fields):
    inputs = "".join(f'<input name="{n}" value="{escape(v)}" hidden>' for n, v in fields.items())
    form = f'<form method="post" action="{launch_url}">{inputs}</form>'
    return f"{form}<script>document.forms[0].submit()</script>"
