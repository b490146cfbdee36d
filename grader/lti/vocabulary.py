"""LTI's names for claims, scopes and roles."""

from courses.enrolment import Role

_SPEC = "https://purl.imsglobal.org/spec"
CLAIM = f"{_SPEC}/lti/claim/"
DEEP_LINKING = f"{_SPEC}/lti-dl/claim/"
GRADE_SERVICE = f"{_SPEC}/lti-ags/claim/endpoint"
ROSTER_SERVICE = f"{_SPEC}/lti-nrps/claim/namesroleservice"
TOOL_CONFIGURATION = f"{_SPEC}/lti-tool-configuration"
PLATFORM_CONFIGURATION = f"{_SPEC}/lti-platform-configuration"

RESOURCE_LINK, CHOICE = "LtiResourceLinkRequest", "LtiDeepLinkingRequest"

LINE_ITEMS = f"{_SPEC}/lti-ags/scope/lineitem"
READ_LINE_ITEMS = f"{LINE_ITEMS}.readonly"
SCORES = f"{_SPEC}/lti-ags/scope/score"
MEMBERS = f"{_SPEC}/lti-nrps/scope/contextmembership.readonly"
SCOPES = [LINE_ITEMS, SCORES, MEMBERS]

_VOCABULARY = "http://purl.imsglobal.org/vocab/lis/v2/membership"
TEST_USER = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"


def role(roles: object) -> str:
    """Ours, or empty for an observer. Only roles in the course count, not those at the school."""
    listed = roles if isinstance(roles, list) else []
    names = {
        name.removeprefix(_VOCABULARY).lstrip("#/") for name in listed if isinstance(name, str)
    }
    # An assistant is a kind of instructor in LTI, and Canvas sends both roles.
    assisting = ("Instructor#TeachingAssistant", "Instructor#Grader", "TeachingAssistant")
    if any(name.startswith(assisting) for name in names):
        return Role.ASSISTANT.value
    principal = {name.partition("#")[0] for name in names}
    if principal & {"Instructor", "Administrator"}:
        return Role.INSTRUCTOR.value
    return Role.STUDENT.value if "Learner" in principal else ""
