"""Follow a reply's Markdown a sentence at a time, and keep the prose that its writer asserts."""

import re
from dataclasses import dataclass

_FENCE = re.compile(r"```|~~~")
_MARKER = re.compile(r"(?:[-*+•]\s+|\d{1,3}[.)]\s+|\d{1,3}、)(?:\[[ xX]\]\s+)?")
_HEADING = re.compile(r"#{1,6}\s+")
_LINK = re.compile(r"!?\[([^\[\]\n]{0,200})\]\([^()\s]{0,2000}\)")
_EMPHASIS = re.compile(
    r"\*{2,3}|(?<![\w*])\*(?=\w)|(?<=[^\s*])\*(?![\w*])|(?<!\w)_{1,2}(?=[^\W_]+ )|__(?!\w)"
)
_QUOTATION = re.compile(r'"[^"]*"[.。]?|“[^”]*”[.。]?|「[^」]*」。?')
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")


@dataclass(frozen=True)
class Prose:
    """A sentence without its markup."""

    text: str
    lead_in: str = ""
    """The line that introduces the list, table or paragraph in which it stands."""
    is_item: bool = False


class MarkdownReader:
    """Takes a reply's sentences in order, each with the white space that follows it."""

    def __init__(self) -> None:
        self._in_fence = self._in_quote = self._in_item = self._in_paragraph = False
        self._starts_line = True
        self._last = self._lead_in = ""

    def read(self, sentence: str) -> Prose | None:
        """Return the sentence's prose, or None for code, a quotation or bare markup."""
        text = sentence.strip()
        starts_line, gap = self._starts_line, sentence[len(sentence.rstrip()) :]
        self._starts_line = "\n" in gap
        fences = len(_FENCE.findall(text))
        in_code = self._in_fence
        self._in_fence ^= fences % 2 == 1
        if in_code or _FENCE.match(text):
            self._last = ""
            return None
        if starts_line:
            text = self._open_line(text)
        lead_in, self._in_paragraph = self._lead_in, gap.count("\n") < 2
        text = " ".join(_EMPHASIS.sub("", _LINK.sub(r"\1", text)).split())
        if self._in_quote or _QUOTATION.fullmatch(text):
            self._last = ""
            return None
        if not _LETTER_OR_DIGIT.search(text):
            return None
        if not self._in_item:
            self._last = text
        return Prose(text, lead_in, self._in_item)

    def _open_line(self, text: str) -> str:
        """Note what kind of line this is, and return it without the marks that say so."""
        marker = _MARKER.match(text.removeprefix("**"))
        was_item, self._in_item = self._in_item, bool(marker) or text.startswith("|")
        self._in_quote = text.startswith(">")
        if self._in_item:
            self._lead_in = self._last
        elif self._last.endswith((":", "：")) and not was_item:
            self._lead_in = self._last
        elif was_item or not self._in_paragraph:
            self._lead_in = ""
        if text.startswith("|"):
            return " - ".join(cell.strip() for cell in text.strip("|").split("|"))
        if marker:
            return text.removeprefix("**")[marker.end() :]
        return text[heading.end() :] if (heading := _HEADING.match(text)) else text
