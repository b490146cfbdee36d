"""A campus's OpenID provider on loopback.

The protocol is pyop's, which we did not write. It checks the client's secret, the return address
and PKCE, and uses each code once. This file gives it routes, and a page that asks who you are.
"""

import json
from urllib.parse import parse_qsl, urlencode

import httpx
from jwkest.jwk import RSAKey, import_rsa_key
from pyop.authz_state import AuthorizationState
from pyop.exceptions import InvalidAuthorizationCode, OAuthError
from pyop.provider import Provider
from pyop.subject_identifier import HashBasedSubjectIdentifierFactory
from pyop.userinfo import Userinfo

from tests.peer import Peer, key_pair

CLIENT_ID, SECRET = "netproof", "a-sample-secret"
PAGE = '<form method="post"><label>Username <input name="user"></label><button>Go</button></form>'


class Campus(Peer):
    """`with Campus(service_url) as campus:`. Claims are given by its userinfo endpoint alone."""

    def __init__(self, service, **options):
        super().__init__(**options)
        self.people, self.in_token = {}, {}
        names = {"authorization": "auth", "token": "token", "userinfo": "userinfo"}
        described = {f"{name}_endpoint": f"{self.url}/{path}" for name, path in names.items()} | {
            "issuer": "https://login.example.edu",
            "jwks_uri": f"{self.url}/jwks",
            "scopes_supported": ["openid", "email"],
            "response_types_supported": ["code"],
            "subject_types_supported": ["public"],
        }
        client = {
            "client_secret": SECRET,
            "redirect_uris": [f"{service}/campus/return/"],
            "response_types": ["code"],
        }
        self.provider = Provider(
            RSAKey(key=import_rsa_key(key_pair("campus")[0]), alg="RS256", kid="1"),
            described,
            AuthorizationState(HashBasedSubjectIdentifierFactory("salt")),
            {CLIENT_ID: client},
            Userinfo(self.people),
            extra_scopes={"profile": ["name", "uid"]},
        )
        self.provider.configuration_information["issuer"] = self.url  # it insists on https at first

    @property
    def variables(self):
        given = {"ISSUER": self.url, "CLIENT_ID": CLIENT_ID, "CLIENT_SECRET": SECRET}
        return {f"NETPROOF_OIDC_{name}": value for name, value in given.items()}

    def sign_in(self, url, user):
        """Fill in its page. Returns where it sends the browser."""
        return httpx.post(url, data={"user": user}, trust_env=False).headers["Location"]

    def answer(self, method, path, query, body, headers):
        provider = self.provider
        match method, path:
            case "GET", "/.well-known/openid-configuration":
                return 200, json.loads(provider.provider_configuration.to_json())
            case "GET", "/jwks":
                return 200, provider.jwks
            case "GET", "/auth":
                return 200, PAGE
            case "POST", "/auth":
                asked = provider.parse_authentication_request(urlencode(query))
                granted = provider.authorize(asked, dict(parse_qsl(body))["user"])
                return 303, "", {"Location": granted.request(asked["redirect_uri"])}
            case "POST", "/token":
                try:
                    granted = provider.handle_token_request(body, headers, dict(self.in_token))
                    return 200, granted.to_dict()
                except OAuthError as error:
                    return 400, {"error": error.oauth_error}
                except InvalidAuthorizationCode:
                    return 400, {"error": "invalid_grant"}
            case "GET", "/userinfo":
                return 200, provider.handle_userinfo_request("", headers).to_dict()
        return 404, {}
