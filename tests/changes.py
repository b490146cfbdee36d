"""Reading the preview of a sweeping change, and pressing its buttons."""

import html
import re


def announced(preview):
    """For each student's name, each cell that a page or reply lists, as (before, after)."""
    if preview["Content-Type"].startswith("application/json"):
        return {
            each["name"]: {cell["key"]: (cell["before"], cell["after"]) for cell in each["changes"]}
            for each in preview.json()["effect"]["students"]
        }
    return {
        each.student.label: {cell.key: (cell.before, cell.after) for cell in each.all}
        for each in preview.context["effect"].affected
    }


def confirm(client, preview, **pressed):
    """Send the preview's form, as a browser would."""
    form = preview.text.partition('id="confirm"')[2].partition("</form>")[0]
    fields = {}
    for name, value in re.findall(r'type="hidden" name="([^"]*)" value="([^"]*)"', form):
        fields.setdefault(html.unescape(name), []).append(html.unescape(value))
    del fields["csrfmiddlewaretoken"]
    return client.post(preview.wsgi_request.get_full_path(), fields | pressed)
