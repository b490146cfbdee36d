from django.urls import path

from courses.quizzes import api as endpoints
from courses.quizzes import staff_views, views

QUIZZES = "courses/<slug:course>/quizzes"
QUIZ = f"{QUIZZES}/<slug:quiz>"
ATTEMPT = f"{QUIZ}/attempts/<int:attempt>"
ANSWER = f"{ATTEMPT}/answers/<slug:question>"
ITEM = f"{QUIZ}/questions/<slug:question>"

pages = [
    path(f"{QUIZZES}/", views.quizzes, name="quizzes"),
    path(f"{QUIZ}/", views.quiz, name="quiz"),
    path(f"{ATTEMPT}/", views.attempt, name="quiz-attempt"),
    path(f"{QUIZ}/questions/", staff_views.statistics, name="quiz-statistics"),
    path(f"{QUIZ}/students/", staff_views.students, name="quiz-students"),
    path(f"{QUIZ}/sitting/", staff_views.room, name="quiz-sitting"),
    path(f"{QUIZ}/settings/", staff_views.settings, name="quiz-settings"),
    path(f"{QUIZ}/release/", staff_views.release, name="quiz-release"),
    path(f"{ITEM}/", staff_views.item, name="quiz-item"),
]
api = [
    path(f"{QUIZZES}/", endpoints.QuizList.as_view(), name="quizzes"),
    path(f"{QUIZ}/", endpoints.QuizDetail.as_view(), name="quiz"),
    path(f"{QUIZ}/release/", endpoints.Release.as_view(), name="quiz-release"),
    path(f"{QUIZ}/attempts/", endpoints.Attempts.as_view(), name="quiz-attempts"),
    path(f"{ATTEMPT}/", endpoints.AttemptDetail.as_view(), name="quiz-attempt"),
    path(f"{QUIZ}/sitting/", endpoints.Sitting.as_view(), name="quiz-sitting"),
    path(f"{ATTEMPT}/clock/", endpoints.Clock.as_view(), name="quiz-clock"),
    path(f"{ATTEMPT}/hand-in/", endpoints.HandIn.as_view(), name="quiz-hand-in"),
    path(f"{ANSWER}/", endpoints.SavedAnswer.as_view(), name="quiz-answer"),
    path(f"{ANSWER}/files/", endpoints.Files.as_view(), name="quiz-files"),
    path(f"{ANSWER}/files/<int:scan>/", endpoints.File.as_view(), name="quiz-file"),
    path(f"{QUIZ}/questions/", endpoints.Items.as_view(), name="quiz-items"),
    path(f"{ITEM}/", endpoints.ItemWeight.as_view(), name="quiz-item"),
    path(f"{ITEM}/key/", endpoints.ItemKey.as_view(), name="quiz-item-key"),
]
