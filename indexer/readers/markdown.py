"""Markdown, with or without YAML front matter."""

import re
from collections.abc import Iterator
from itertools import pairwise

import yaml
from markdown_it import MarkdownIt
from markdown_it.token import Token

from indexer.errors import InputError
from indexer.readers.input import MAX_TEXT_BYTES, Item, Source
from indexer.readers.outline import ABSTRACT, Block, assemble
from indexer.readers.records import check_length, document_from_record
from indexer.readers.streams import decode

_FRONT_MATTER = re.compile(r"---[ \t]*\n(?=[\w#-]+ ?[: ])(.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)", re.S)
# The search for an end stops at the next opening, or many unclosed ones would take for ever.
_TAG = re.compile(r"<!--(?:(?!<!--).)*?-->|<(script|style)\b(?:(?!<\1).)*?</\1>|<[^<>]*>", re.S)
# Text that is typed on a Mac or copied from a page has these where the syntax needs a space.
_NO_BREAK_SPACE = re.compile(r"^(#{1,6}|[\w-]+:)\xa0", re.MULTILINE)
_PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def read(source: Source) -> Iterator[Item]:
    text = _NO_BREAK_SPACE.sub(r"\1 ", decode(source.read(MAX_TEXT_BYTES)).strip())
    check_length(len(text))
    front = _FRONT_MATTER.match(text)
    record = _metadata(front[1]) if front else {}
    tokens = _PARSER.parse(text[front.end() :] if front else text)
    blocks = [block for block in _blocks(tokens) if block.text]
    title = ""
    opens_with_title = blocks and blocks[0].is_heading and not ABSTRACT.fullmatch(blocks[0].text)
    if opens_with_title and record.get("title", blocks[0].text) == blocks[0].text:
        title = blocks.pop(0).text
    body = assemble(title, blocks, formalities=True)
    found = {"title": body.title, "abstract": body.abstract, "language": record.get("lang")}
    merged = found | record | {"text": body.text}
    yield document_from_record({name: value for name, value in merged.items() if value})


def _metadata(front_matter: str) -> dict[str, object]:
    try:
        # Every value stays text. An alias is refused, since a few can stand for gigabytes.
        if any(isinstance(token, yaml.AliasToken) for token in yaml.scan(front_matter)):
            raise yaml.YAMLError("it uses an alias")
        metadata = yaml.load(front_matter, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        cause = getattr(error, "problem", error)
        raise InputError(f"Its YAML front matter cannot be read ({cause}). Correct it.") from None
    return metadata if isinstance(metadata, dict) else {}


def _blocks(tokens: list[Token]) -> Iterator[Block]:
    for opening, token in pairwise([Token("", "", 0), *tokens]):
        if token.type == "inline":
            text = "".join(map(_text, token.children or ()))
            yield Block(text.strip(), is_heading=opening.type == "heading_open")
        elif token.type == "html_block":
            yield Block(" ".join(_TAG.sub(" ", token.content).split()))


def _text(token: Token) -> str:
    if token.type in ("softbreak", "hardbreak"):
        return "\n"
    return token.content if token.type in ("text", "code_inline") else ""
