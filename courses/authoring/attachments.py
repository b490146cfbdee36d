"""Images and handouts that a course's Markdown names.

Loading replaces each path with a reference to the stored file, and a page gets the file itself in
place of the reference. So no address serves one, and it is as private as the text that holds it.
"""

import base64
import hashlib
import re
from collections.abc import Mapping
from functools import lru_cache
from pathlib import PurePath

from django.db import models

MAX_BYTES = 2**20
IMAGE_TYPES = {
    ".png": "png",
    ".jpg": "jpeg",
    ".jpeg": "jpeg",
    ".gif": "gif",
    ".webp": "webp",
    ".svg": "svg+xml",
}
HANDOUT_TYPES = (".ipynb", ".py", ".pdf", ".csv", ".txt", ".npz", ".zip")
REFERENCE = re.compile(r"/attached/([0-9a-f]{64})/([\w.-]+\.\w+)", re.ASCII)
_IN_HTML = re.compile(
    rf'(<(?:img|a) (?:[^<>"]|"[^"]*")*?(src|href))="{REFERENCE.pattern}"', re.ASCII
)


class Attachment(models.Model):
    """Named by its content, so that copies of a course share it."""

    digest = models.CharField(max_length=64, unique=True)
    data = models.BinaryField()


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def reference(name: str, data: bytes) -> str:
    spelled = re.sub(r"[^\w.-]", "_", PurePath(name).name, flags=re.ASCII)
    return f"/attached/{digest(data)}/{spelled}"


def store(files: Mapping[str, bytes]) -> None:
    """`files` are by digest."""
    known = set(Attachment.objects.filter(digest__in=files).values_list("digest", flat=True))
    new = (Attachment(digest=key, data=data) for key, data in files.items() if key not in known)
    Attachment.objects.bulk_create(new, batch_size=10, ignore_conflicts=True)


def data_url(name: str, data: bytes) -> str:
    kind = IMAGE_TYPES.get(PurePath(name).suffix.lower())
    media_type = f"image/{kind}" if kind else "application/octet-stream"
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"


def in_markdown(text: str) -> str:
    """`text` with a data URL for each reference."""
    return REFERENCE.sub(lambda found: _url(*found.groups()), text)


def in_html(html: str) -> str:
    def embedded(found: re.Match[str]) -> str:
        start, attribute, key, name = found.groups()
        download = f' download="{name}"' if attribute == "href" else ""
        return f'{start}="{_url(key, name)}"{download}'

    return _IN_HTML.sub(embedded, html) if "/attached/" in html else html


def _url(key: str, name: str) -> str:
    try:
        return _stored(key, name)
    except Attachment.DoesNotExist:  # a reference that someone typed
        return name


@lru_cache(maxsize=32)
def _stored(key: str, name: str) -> str:
    return data_url(name, bytes(Attachment.objects.get(digest=key).data))
