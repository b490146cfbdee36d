from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_GET

from courses.questions import formula


@require_GET
@cache_control(private=True, max_age=3600)
def typeset(request: HttpRequest) -> HttpResponse:
    """How a formula is read, while it is typed. It looks nothing up, so a guest may ask too."""
    try:
        variables = formula.variables_named(request.GET.get("variables", "").split(","))
        context: dict[str, str] = {
            "typeset": formula.typeset(request.GET.get("text", ""), variables)
        }
    except ValueError as error:
        context = {"fault": str(error)}
    return HttpResponse(render_to_string("questions/_typeset.html", context))
