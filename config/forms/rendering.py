from django.forms.renderers import DjangoTemplates


class Renderer(DjangoTemplates):
    """Lays out every `{{ form }}` the same way."""

    form_template_name = "form.html"
