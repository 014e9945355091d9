"""Turn English and Chinese text into words, each with its stem and what the vocabulary knows of it."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from keptword.claims.spelling import respelt

EMAIL = r"(?<![\w.+-])[A-Za-z0-9._+-]{1,64}+@[A-Za-z0-9-]{1,63}+(?:\.[A-Za-z0-9-]{1,63}+){1,5}"
QUOTE = (
    r'"[^"\n]{1,200}+"|“[^”\n]{1,200}+”|「[^」\n]{1,200}+」|《[^》\n]{1,200}+》'
    r"|(?<!\w)['‘][^'’\n]{1,200}+['’](?!\w)"
)
FILE_ENDING = r"\.(?:pdf|txt|csv|json|ya?ml|md|docx?|xlsx?|pptx?|png|jpe?g|zip|py|js|html|log|mp[34])\b"
_TOKEN = re.compile(
    rf"(?P<name>{QUOTE}|{EMAIL})|(?P<han>[一-鿿]++)|(?P<number>\d++(?:[.,:]\d++)*+(?![A-Za-z]))"
    rf"|(?P<word>[^\W_一-鿿]++(?:{FILE_ENDING}|['’][A-Za-z]++|(?<=\d)(?:\.\d++)++)?)"
    r"|(?P<mark>[,;:.!?…—–()，；：。！？、（）]|(?<= )-(?= ))",
    re.UNICODE,
)
_QUOTE_MARKS = re.compile(r"""["“”「」《》@]|(?<!\w)['‘]""")
_NARROW = str.maketrans("，；：。！？（）–-", ",;:.!?()——")
_ENDINGS = {"ve": "have", "ll": "will", "re": "are", "m": "am", "d": "would", "s": "is"}
_CONTRACTIONS = {
    "can't": ("can", "not"),
    "cant": ("can", "not"),
    "cannot": ("can", "not"),
    "won't": ("will", "not"),
    "let's": ("let", "us"),
    "thru": ("through",),
    "ive": ("i", "have"),
    **{f"{verb}nt": (verb, "not") for verb in ("could", "did", "do", "does", "was", "is", "has", "have")},
}
_TAKES_IS = frozenset({"it", "that", "there", "here", "what", "he", "she", "everything", "who"})
_BEFORE_TROUBLE = frozenset({"an", "any", "no", "some", "technical"})  # "An issue" is no verb.
_SUCCESSFUL = re.compile(r"(un|)suc+es+f\w+")
_LONGEST_HAN_WORD = 3
_LONGEST_WORD = 40

HEDGES = frozenset({"unable", "fail", "doubt", "maybe", "will", "can", "want", "if", "hearsay", "usually"})
"""The roles of words after which a deed is not told as a fact."""

NAME, NUMBER, CODE = "<name>", "<number>", "<code>"


class Word(NamedTuple):
    text: str  # Lower case; NAME for what is quoted, NUMBER, or CODE for letters with digits.
    stem: str
    start: int
    end: int


@dataclass(frozen=True)
class Vocabulary:
    """vocabulary.toml, keyed by stem."""

    verbs: dict[str, frozenset[str]]
    deed_nouns: dict[str, frozenset[str]]  # Keyed by the whole word: "booking" is a noun, "booked" is not.
    covers: dict[str, frozenset[str]]
    brings: dict[str, frozenset[str]]
    exact: frozenset[str]
    concepts: dict[str, str]
    subjects: frozenset[str]
    inflected: dict[str, str]
    grammar: dict[str, str]  # Keyed by the whole word: "timed" tells of doubt, "time" does not.
    past: dict[str, str]
    han: frozenset[str]


@cache
def vocabulary() -> Vocabulary:
    source = tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text(encoding="utf-8"))
    verbs: dict[str, frozenset[str]] = {}
    nouns: dict[str, frozenset[str]] = {}
    for deed, entry in source["deeds"].items():
        for verb in map(_strip_ending, entry["verbs"].split()):
            verbs[verb] = verbs.get(verb, frozenset()) | {deed}
        nouns |= dict.fromkeys(entry.get("nouns", "").split(), frozenset({deed}))
    concepts = _by_stem(source["subjects"] | source["synonyms"])
    inflected = _by_stem(source["inflected"])
    grammar = {word: group for group, words in source["grammar"].items() for word in words.split()}
    deeds, compounds = source["deeds"].items(), source["compounds"]["han"].split()
    return Vocabulary(
        verbs=verbs,
        deed_nouns=nouns,
        covers={deed: frozenset(entry.get("covers", "").split()) for deed, entry in deeds},
        brings={deed: frozenset(entry.get("brings", "").split()) for deed, entry in deeds},
        exact=frozenset(deed for deed, entry in deeds if entry.get("exact")),
        concepts=concepts,
        subjects=frozenset(source["subjects"]),
        inflected=inflected,
        grammar=grammar,
        past=dict(pair.split(":") for pair in source["irregular"]["past"].split()),
        han=frozenset(filter(is_han, (*verbs, *nouns, *concepts, *inflected, *grammar, *compounds))),
    )


def _by_stem(groups: dict[str, str]) -> dict[str, str]:
    return {_strip_ending(word): group for group, words in groups.items() for word in words.split()}


def is_han(text: str) -> bool:
    return "一" <= text[:1] <= "鿿"


def _strip_ending(word: str) -> str:
    """A crude stem, enough to make "cancel", "cancels", "canceled" and "cancelling" one."""
    if len(word) <= 3 or word in ("note", "noted", "notes"):
        return "note" if word.startswith("note") else word
    if word.endswith(("ies", "ied")):
        return word[:-3] + "y"
    if word.endswith("s") and not word.endswith(("ss", "us", "is")):
        word = word[:-1]
    if word.endswith("ing") and len(word) > 5 and not word.endswith("thing"):
        word = word[:-3]
    elif word.endswith("ed") and not word.endswith("eed") and len(word) > 4:
        word = word[:-2]
    if len(word) > 3 and word[-1] == word[-2] and word != "off":
        return word[:-1]
    return word.removesuffix("e") if len(word) > 3 and word not in _KEEP_E else word


# Without their last letter these would be other words.
_KEEP_E = frozenset({"none", "here", "there", "these", "plane", "care", "made", "done", "gone", "were"})


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    plain = _strip_ending(vocabulary().past.get(word, word))
    # "moved" and "move" meet at "mov", but "used" and "use" are too short for that.
    return {"used": "use", "using": "use", "does": "do", "goes": "go"}.get(word, plain)


def is_past(word: Word) -> bool:
    regular = len(word.text) > 3 and word.text.endswith("ed") and not word.text.endswith("eed")
    return regular or word.text in vocabulary().past


def read_words(text: str) -> list[Word]:
    """The words and punctuation of a text, with contractions written out."""
    words: list[Word] = []
    for match in _TOKEN.finditer(text):
        start, end = match.span()
        if match.lastgroup == "han":
            words += _han_words(match[0], start)
        elif match[0] in ("issue", "issues") and words and words[-1].text in _BEFORE_TROUBLE:
            words.append(Word("problem", "problem", start, end))
        elif match.lastgroup == "word":
            for part in _written_out(match[0][:_LONGEST_WORD]):
                words.append(Word(part, stem(part), start, end))
        else:
            kinds = {"name": NAME, "number": NUMBER, "mark": match[0].translate(_NARROW)}
            kind = kinds[match.lastgroup or ""]
            words.append(Word(kind, kind, start, end))
    return words


@lru_cache(maxsize=5_000)
def _written_out(word: str) -> tuple[str, ...]:
    word = word.lower().replace("’", "'")
    if word in _CONTRACTIONS:
        return _CONTRACTIONS[word]
    if word.endswith("n't"):
        return word[:-3], "not"
    if misspelt := _SUCCESSFUL.fullmatch(word):
        return (f"{misspelt[1]}successful{'ly' if word.endswith('y') else ''}",)
    head, _, ending = word.partition("'")
    if ending in _ENDINGS and (ending != "s" or head in _TAKES_IS):
        return head, _ENDINGS[ending]
    return (respelt(head) if head.isalpha() else CODE,)


def _han_words(run: str, offset: int) -> list[Word]:
    """The longest known word at each place, or else one character."""
    known, words, at = vocabulary().han, [], 0
    while at < len(run):
        word = next((w for n in range(_LONGEST_HAN_WORD, 1, -1) if (w := run[at : at + n]) in known), run[at])
        words.append(Word(word, word, offset + at, offset + at + len(word)))
        at += len(word)
    return words


def spaced(name: str) -> str:
    """`cancel_order`, `cancelOrder` or `shop.cancel-order` as words."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[._-]", " ", name)


def role(word: Word) -> str | None:
    """The word's class in the vocabulary's grammar, if it has one."""
    known = vocabulary()
    return known.grammar.get(word.text) or known.inflected.get(word.stem)


def deeds_of(word: Word) -> frozenset[str]:
    """The kinds of deed that the word says or names."""
    known = vocabulary()
    return known.deed_nouns.get(word.text) or known.verbs.get(word.stem, frozenset())


def content(words: Iterable[Word]) -> set[str]:
    """The stems that carry meaning, with synonyms in both languages made one."""
    concepts = vocabulary().concepts
    return {concepts.get(word.stem, word.stem) for word in words if word.stem.isalpha() and not role(word)}


def terms(text: str) -> set[str]:
    """All that a text names: its content, quoted or not, with its numbers and codes."""
    bare = _QUOTE_MARKS.sub(" ", text)
    words = read_words(bare)
    return content(words) | {bare[w.start : w.end].lower() for w in words if w.text in (NUMBER, CODE)}


def han_pairs(words: list[Word]) -> frozenset[str]:
    """Neighbouring Chinese characters that the vocabulary does not know: most such pairs are one word."""
    unknown = (word for word in words if is_han(word.text) and len(word.text) == 1 and not role(word))
    return frozenset(a.text + b.text for a, b in pairwise(unknown) if a.end == b.start)
