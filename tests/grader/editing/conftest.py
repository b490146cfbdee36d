import pytest

from grader import loading
from tests.grader.setup.folders import FOLDER
from tests.people import make_member, with_token


@pytest.fixture
def course(db, tmp_path):
    for name, text in FOLDER.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    return loading.store(loading.read(tmp_path))[0]


class Editor:
    """An instructor's script."""

    def __init__(self, member):
        self.member, self.client = member, with_token(member)
        self.course = f"/api/v1/courses/{member.course.slug}"
        self.folder = f"{self.course}/folder"

    def open(self, name, **query):
        return self.client.get(f"{self.folder}/files/{name}", query).json()

    def publish(self, name, text, **given):
        given.setdefault("base", self.open(name).get("base", ""))
        return self.client.put(f"{self.folder}/files/{name}", {"text": text, **given})

    def replace(self, name, old, new, **given):
        text = self.open(name)["text"]
        assert old in text
        return self.publish(name, text.replace(old, new), **given)

    def look(self, name, text, **given):
        return self.client.post(
            f"{self.folder}/look/", {"name": name, "text": text, **given}
        ).json()

    def try_answer(self, name, text, question=0, /, **answer):
        sent = {"name": name, "text": text, "question": question, "answer": answer}
        return self.client.post(f"{self.folder}/try/", sent).json()

    def download(self):
        return self.client.get(f"{self.folder}/zip/").getvalue()


@pytest.fixture
def editor(instructor):
    return Editor(instructor)


@pytest.fixture
def colleague(course):
    return Editor(make_member(course, "instructor", name="Sample colleague"))


@pytest.fixture
def editor_of(db):
    return lambda course: Editor(make_member(course, "instructor"))
