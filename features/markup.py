"""Tags and entities, which records from Crossref, PubMed or a web editor hold in their text."""

import html
import re

_TAG = re.compile(r"""</?(?:\w+:)?([a-zA-Z][\w-]*)(?:\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'))*\s*/?>""")
_ENTITY = re.compile(r"&#?\w{1,32};")
_INLINE = re.compile("[abiu]|em|strong|span|sub|sup|inf|scp?|italic|bold|underline", re.IGNORECASE)


def without_markup(text: str) -> str:
    if "<" in text and ("</" in text or "<br" in text):
        text = _TAG.sub(lambda tag: "" if _INLINE.fullmatch(tag[1]) else "\n\n", text)
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text
