"""Who may use each method of each route. A route that is not listed here fails the tests."""

INSTRUCTOR = {"instructor"}
STAFF = {"assistant", *INSTRUCTOR}
STUDENTS = {"student", "classmate"}
MEMBERS = STUDENTS | STAFF
OWNER = {"student"}  # whose submission, attempt or token the address names
SIGNED_IN = {"outsider", "dropped", *MEMBERS}
ANYONE = {"anonymous", "guest", *SIGNED_IN}
OPERATOR = set()  # a course's staff are not the service's operators

GRANTS = [
    (ANYONE, "GET", "healthz readyz schema home client typeset"),
    (ANYONE, "GET POST", "sign-in forgotten enrol poll-join"),
    (ANYONE, "POST", "sign-out"),
    # The address is itself the secret.
    (ANYONE, "GET", "hall-feed api:guest-seat"),
    (ANYONE, "GET POST", "link poll-link"),
    (ANYONE, "POST", "api:guest-answers"),
    (OPERATOR, "GET POST", "first-run new-course"),
    (OPERATOR, "POST", "adopt api:courses"),
    # Accounts
    (SIGNED_IN, "GET", "own-data api:own-data api:account"),
    (SIGNED_IN, "GET POST", "account api:tokens"),
    (SIGNED_IN, "POST", "api:password api:enrol"),
    (OWNER, "GET", "resume"),
    (OWNER, "POST", "revoke-token"),
    (OWNER, "DELETE", "api:token"),
    # Platforms and the campus
    (ANYONE, "GET", "lti-keys"),
    (ANYONE, "GET POST", "lti-login"),
    (ANYONE, "POST", "lti-launch"),
    (OPERATOR, "GET POST", "platforms one-platform api:platforms"),
    (OPERATOR, "POST", "api:platform-invitations api:platform-keys"),
    (OPERATOR, "PATCH DELETE", "api:one-platform"),
    (INSTRUCTOR, "GET POST", "platform platform-roster"),
    (INSTRUCTOR, "GET PUT POST DELETE", "api:platform"),
    (INSTRUCTOR, "POST", "api:platform-roster"),
    # No role opens these: they take a launch, an invitation, or a campus that is set up.
    (set(), "GET", "lti-start lti-choose lti-register campus campus-return campus-unlisted"),
    # Roster and settings
    (STAFF, "GET", "roster api:roster api:person"),
    (INSTRUCTOR, "GET", "person-data api:person-data"),
    (INSTRUCTOR, "GET POST", "upload-roster invite add-person person erase"),
    (INSTRUCTOR, "POST", "api:roster api:people api:merge api:link api:links api:invitations"),
    (INSTRUCTOR, "POST", "api:erase api:content api:copy api:categories"),
    (INSTRUCTOR, "PATCH", "api:person"),
    (INSTRUCTOR, "GET POST DELETE", "api:enrolment-code"),
    (INSTRUCTOR, "GET POST", "settings add-category category-settings assignment-settings"),
    (INSTRUCTOR, "GET POST", "content copy kept api:kept"),
    (INSTRUCTOR, "DELETE", "api:category-settings"),
    (INSTRUCTOR, "GET PATCH", "api:settings api:category-settings api:assignment-settings"),
    # Editing
    (INSTRUCTOR, "GET", "editing api:folder-zip api:editions"),
    (INSTRUCTOR, "GET POST", "editor editions archive-course api:folder"),
    (INSTRUCTOR, "GET PUT DELETE", "api:folder-file"),
    (INSTRUCTOR, "POST", "api:folder-look api:folder-try api:restore api:delete-course"),
    (INSTRUCTOR, "PUT", "api:archive-course"),
    (INSTRUCTOR, "GET POST", "import-bank"),
    (INSTRUCTOR, "POST", "api:import-bank"),
    # Lectures and labs
    (MEMBERS, "GET", "lectures lecture labs lab api:lectures api:lecture"),
    (MEMBERS, "POST", "api:lab-circuits api:lab-hebb api:lab-perceptron"),
    (MEMBERS, "POST", "api:lab-half-planes api:lab-curves"),
    (INSTRUCTOR, "GET POST", "lecture-opening"),
    (INSTRUCTOR, "PATCH", "api:lecture"),
    # Polls
    (MEMBERS, "GET", "hall polls poll poll-card api:polls api:poll api:seat"),
    (MEMBERS, "POST", "api:poll-answers"),
    (STAFF, "GET", "present poll-stage api:polls-csv api:hall"),
    (STAFF, "POST", "api:polls api:poll-open api:poll-close api:poll-spread api:poll-reveal"),
    (STAFF, "POST", "api:poll-hide api:hall-end api:poll-remove"),
    (INSTRUCTOR, "POST", "api:round-remove"),  # since a student has voted in it
    (STAFF, "GET POST", "poll-typed"),
    (STAFF, "GET PUT", "api:poll-typed"),
    (STAFF, "PUT", "api:poll-timer api:hall"),
    (INSTRUCTOR, "GET POST", "poll-settings poll-key"),
    (INSTRUCTOR, "PATCH", "api:poll"),
    (INSTRUCTOR, "PUT", "api:poll-key"),
    # Quizzes
    (MEMBERS, "GET", "quizzes api:quizzes api:quiz"),
    (MEMBERS, "GET POST", "quiz api:quiz-attempts"),
    (OWNER | STAFF, "GET", "quiz-attempt api:quiz-attempt api:quiz-clock"),
    (OWNER, "POST", "quiz-attempt api:quiz-hand-in"),
    (OWNER, "PUT DELETE", "api:quiz-answer"),
    (STAFF, "GET", "quiz-statistics quiz-students api:quiz-items quiz-sitting api:quiz-sitting"),
    (INSTRUCTOR, "GET POST", "quiz-settings quiz-item"),
    (INSTRUCTOR, "POST", "quiz-release quiz-sitting api:quiz-sitting"),
    (INSTRUCTOR, "PATCH", "api:quiz api:quiz-item"),
    (INSTRUCTOR, "PUT", "api:quiz-release api:quiz-item-key"),
    # Homework
    (MEMBERS, "GET", "course progress api:assignments api:problem api:points api:board"),
    (MEMBERS, "GET POST", "problem api:submissions"),
    (MEMBERS, "POST", "nickname api:preview"),
    (MEMBERS, "GET PUT", "api:draft"),
    (MEMBERS, "GET", "api:earlier-drafts api:arrays"),
    (MEMBERS, "PUT", "api:nickname api:upload"),
    (OWNER | STAFF, "GET", "submission api:submission api:answer api:equations api:picture"),
    (STAFF, "POST", "student-view"),
    # Written work
    (MEMBERS, "GET", "written api:written-parts"),
    (MEMBERS, "POST", "written api:written api:prose mark-request"),
    (MEMBERS, "GET POST", "api:mark-requests"),
    (OWNER | STAFF, "GET", "api:scan api:quiz-files"),
    (OWNER, "POST", "api:quiz-files"),
    (OWNER, "DELETE", "api:quiz-file"),
    (STAFF, "GET", "marking api:marking"),
    (STAFF, "GET POST", "marking-task marking-answer api:rubric"),
    (STAFF, "POST", "api:marking-next"),
    (STAFF, "PUT", "api:marking-task"),
    (STAFF, "GET PUT", "api:marking-answer"),
    (INSTRUCTOR, "GET POST", "rubric-item"),
    (INSTRUCTOR, "PATCH DELETE", "api:rubric-item"),
    # Grades
    (MEMBERS, "GET", "grades api:grades"),
    (MEMBERS, "GET POST", "api:grade-news api:regrade-requests"),
    (MEMBERS, "POST", "grades-seen regrade-request"),
    (STAFF, "GET", "gradebook insights insight log inbox queue regrades regrade export-csv"),
    (STAFF, "GET", "api:gradebook api:student-grades api:insight api:log api:inbox api:queue"),
    (STAFF, "GET", "insight-similar insight-pair api:similar"),
    (STAFF, "GET", "api:regrades api:regrade api:regrade-preview"),
    (STAFF, "GET", "api:gradebook-csv api:gradebook-xlsx api:archive"),
    (STAFF, "GET", "student-grades api:extension api:standing-extension"),
    (STAFF, "GET POST", "review review-mark export"),
    (STAFF, "POST", "retry retry-all reply api:retry api:reply api:exports"),
    (STAFF, "GET PATCH", "api:review"),
    (STAFF, "GET PUT", "api:review-mark"),
    (STAFF, "GET", "outside outside-csv api:outside api:outside-settings"),
    (STAFF, "GET POST", "outside-marks outside-upload api:outside-marks"),
    (STAFF, "POST", "api:outside-upload"),
    (INSTRUCTOR, "GET POST", "outside-add outside-settings"),
    (INSTRUCTOR, "POST", "api:outside"),
    (INSTRUCTOR, "PATCH DELETE", "api:outside-settings"),
    (INSTRUCTOR, "POST", "student-grades regrade-start regrade-finish"),
    (INSTRUCTOR, "POST", "api:regrades api:regrade-apply api:regrade-discard"),
    (STAFF, "GET", "api:quiz-extension api:time-factor"),
    (INSTRUCTOR, "PUT", "api:extension api:standing-extension api:quiz-extension api:time-factor"),
]
RULES = {
    (route, method): allowed
    for allowed, methods, routes in GRANTS
    for route in routes.split()
    for method in methods.split()
}
