"""What learning platforms and people call the columns of a class list, and the roles in it."""

import unicodedata

from courses.enrolment import Role

FIELDS = {
    "email": "Email address",
    "login": "Login",
    "name": "Full name",
    "first_name": "First name",
    "last_name": "Last name",
    "student_id": "Student ID",
    "section": "Section",
    "role": "Role",
}

# For each field, its spellings from the surest to the least sure. A surer one wins outright;
# two that are equally sure are asked about.
_SPELLINGS = {
    "email": [
        """email, email address, emails, mail, mail address, primary email, student email,
        student email address, E-Mail-Adresse, Mailadresse, adresse de courriel, courriel,
        adresse email, adresse mail, dirección de correo, correo, correo electrónico,
        dirección de correo electrónico, dirección email, indirizzo email, endereço de email,
        e-mailadres, e-postadress, e-postadresse, sähköpostiosoite, adres email, e-posta adresi,
        адрес электронной почты, электронная почта, 电子邮件地址, 电子邮箱, 邮箱, 電子郵件信箱,
        メールアドレス, 이메일 주소, 이메일"""
    ],
    "login": [
        """sis login id, username, login, login id, login name, netid, andrew id, Anmeldename,
        Benutzername, nom d'utilisateur, nombre de usuario, nome utente, nome de utilizador,
        identificação de usuário, gebruikersnaam, användarnamn, nazwa użytkownika, логин, 用户名,
        ユーザ名""",
        "user, uid, account",
    ],
    "name": [
        """name, names, full name, student name, student's name, student full name,
        legal name, display name, vollständiger Name, nom complet,
        nombre completo, nome completo, volledige naam, naam, namn, navn, фио, 姓名, 氏名""",
        "student, learner, sortable name, last first, last name first name, first name last name",
    ],
    "first_name": [
        """first name, first, fname, student first name, legal first name, given,
        given name, given names, forename, forenames, Vorname, prénom,
        nombre, nombres, nome, voornaam, förnamn, fornavn, etunimi, imię, křestní jméno, ad, имя,
        名, 名字, 이름""",
        "preferred name, preferred first name",
    ],
    "last_name": [
        """last name, last, lname, student last name, legal last name, family,
        surname, family name, Nachname, Familienname, nom, nom de famille,
        apellido, apellidos, cognome, sobrenome, apelido, achternaam, efternamn, etternavn,
        efternavn, sukunimi, nazwisko, příjmení, soyad, фамилия, 姓, 姓氏, 성"""
    ],
    "student_id": [
        """sis user id, student sis id, sis id, org defined id""",
        """student id, sid, id number, student number, student no, matriculation number,
        ID-Nummer, Matrikelnummer, numéro d'identification, número de ID, codice identificativo,
        matricola, número de identificação, numer id, индивидуальный номер,
        学号, IDナンバー, 学籍番号""",
    ],
    "section": [
        "section, sections, section name, lab section, tutorial, recitation",
        """group, groups, child course id, Gruppe, Gruppen, groupe, groupes, grupo, grupos, gruppi,
        groepen, grupper, grupy, ryhmät, группы, 小组, グループ""",
    ],
    "role": ["role, roles, course role, Rolle, Rollen, rôle, rol, ruolo, ruoli"],
}

# None is a role that takes no part in the course.
_ROLES = {
    Role.STUDENT: """student, learner, student enrollment, auditor, Teilnehmer/in, étudiant,
        estudiante, studente, estudante""",
    Role.ASSISTANT: """assistant, ta, teaching assistant, course assistant, ta enrollment, tutor,
        grader, reader, marker, non-editing teacher""",
    Role.INSTRUCTOR: """instructor, teacher, teacher enrollment, lecturer, professor, Trainer/in,
        enseignant, profesor, docente""",
    None: "observer, guest, designer, course builder, manager, demo student, librarian",
}


def key(text: str) -> str:
    """`text` without case, accents, spaces or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold())))


_HEADERS = {
    key(spelling): (field, rank)
    for field, ranks in _SPELLINGS.items()
    for rank, spellings in enumerate(ranks)
    for spelling in spellings.split(",")
}
ROLES = {key(name): role for role, names in _ROLES.items() for name in names.split(",")}


def meaning(header: str) -> tuple[str, int] | None:
    """The field that a header names, and how surely: 0 is the surest."""
    if "@" in header or len(header) > 100:
        return None
    return _HEADERS.get(key(header)) or _HEADERS.get(key(header.partition("(")[0]))
