"""Django looks for models here; each feature keeps its own beside its rules."""

import grader.assignments.models
import grader.editions.models
import grader.grades.models
import grader.ledger
import grader.lti.models
import grader.outside.models
import grader.queue.models
import grader.regrades.models
import grader.review.models
import grader.setup.models
import grader.submissions.models
import grader.workbench.models
import grader.written.models  # noqa: F401
