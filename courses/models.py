"""Django looks for models here; each feature keeps its own beside its rules."""

import courses.accounts.models
import courses.audit
import courses.authoring.attachments
import courses.enrolment
import courses.federation.models
import courses.lectures.models
import courses.polls.models
import courses.questions.models
import courses.quizzes.models
import courses.writing.models  # noqa: F401
