"""What the lecture notes need in order to point to homework."""

from django import template

from grader.assignments import visibility

register = template.Library()
register.simple_tag(visibility.named, name="problem_named")
