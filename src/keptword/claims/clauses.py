"""Cut a sentence into clauses, so that good and bad news in one sentence are judged apart."""

from dataclasses import dataclass

from keptword.claims.words import CODE, NUMBER, Word, deeds_of, is_han, is_past, role

_ALWAYS = frozenset({";", "—", "but", "however", "although", "though", "whereas", "because", "except"})
_PAUSES = frozenset({",", ":", ".", "!", "?", "(", ")", "…"})
_JOINS = frozenset({"and", "so", "while", "since", "as", "yet", "then"})
_HAN_JOINS = frozenset({"但", "但是", "不过", "却", "并"})
_SUBJECTS = frozenset({"i", "you", "it", "the", "wh"})
_FINITE = frozenset({"be", "was", "have", "will", "can", "maybe", "fail", "i", "you", "succeed"})
_OPENERS = frozenset({"if", "sorry", "not", "unable", "i", "you", "wh", "will", "can", "be", "fail"})
_ADVERBS = frozenset({"also", "then", "successfully", "just", "now", "already"})
_QUESTIONS = frozenset({"is there", "would you", "do you", "can i", "shall i", "should i", "may i"}) | {
    "anything else",
    "what else",
    "will that",
    "will there",
    "how else",
    "need anything",
    "any other",
}
_BEFORE_A_QUESTION = frozenset({"wh", "be", "was", "have", "will", "can", "maybe", "if"})
_NEEDS_MORE = frozenset({"wh", "want", "be", "not", "have"})
_GOVERNING = frozenset({"want", "if", "doubt", "hearsay", "wh", "not", "unable", "sorry", "can"})
_LONGEST_RUN_ON = 20
_LOOK_AHEAD = 7
_LONGEST_LEAD = 12


@dataclass(frozen=True)
class Clause:
    words: list[Word]
    """With the subject that it shares with the clause before: "I have" (refunded it and) "emailed you"."""
    start: int
    opener: str = ""
    """The word or mark that joins it to the clause before."""
    supposed: bool = False
    """It is a condition, or hangs on one."""
    asked: bool = False


def split_clauses(words: list[Word]) -> list[Clause]:
    clauses: list[Clause] = []
    supposed = False
    for opener, part in _parts(_without_asides(words)):
        spoken = [word for word in part if word.text not in _PAUSES]
        if not spoken:
            continue
        supposed = _is_condition(spoken) or (supposed and opener in (",", "and", "then", "并"))
        asked = any(word.text in ("?", "吗") for word in part[-2:])
        continues = opener in ("and", "or", ",", "then", "并") or (opener == "but" and is_past(spoken[0]))
        shares_subject = clauses and continues and _starts_with_verb(spoken)
        lead = _lead(clauses[-1].words, spoken) if shares_subject else []
        clauses.append(Clause(lead + spoken, spoken[0].start, opener, supposed, asked))
    return clauses


def _without_asides(words: list[Word]) -> list[Word]:
    """What stands in brackets gives values, and its words must not sway the clause around it."""
    kept: list[Word] = []
    opened = None
    for word in words:
        if word.text == ")" and opened:
            del kept[opened:]
            opened = None
            continue
        opened = len(kept) if word.text == "(" and not opened else opened
        kept.append(word)
    return kept


def _lead(before: list[Word], clause: list[Word]) -> list[Word]:
    """What stands before the last clause's verb, and so governs this one's too."""
    for at, word in enumerate(before[:_LONGEST_LEAD]):
        is_noun = at > 0 and role(before[at - 1]) == "the"
        if (deeds_of(word) or is_past(word) or role(word) == "light") and not is_noun:
            if word.text in ("did", "do", "does"):
                continue
            # In "I couldn't refund it and emailed you", the past tense starts afresh.
            afresh = any(map(is_past, clause[:2])) and not is_past(word)
            return before[: min(at, 1)] if afresh else before[:at]
    return before[:1] if role(before[0]) in ("i", "you") and _is_plain(before) else []


def _is_plain(words: list[Word]) -> bool:
    return not any(role(word) in _GOVERNING | {"will", "maybe"} for word in words[:_LONGEST_LEAD])


def _parts(words: list[Word]) -> list[tuple[str, list[Word]]]:
    parts: list[tuple[str, list[Word]]] = [("", [])]
    for at, word in enumerate(words):
        opener, current = parts[-1]
        ahead = words[at + 1 : at + 1 + _LOOK_AHEAD]
        if (ahead and f"{word.text} {ahead[0].text}" in _QUESTIONS and _is_statement(current)) or _runs_on(
            current, word, ahead
        ):
            parts.append(("", [word]))
        elif not _divides(word, current, ahead):
            current.append(word)
        elif current:
            current += [word] if word.text == "?" else []
            parts.append((word.text, []))
        elif word.text != "and" or not opener:
            parts[-1] = (word.text, current)
    return parts


def _runs_on(before: list[Word], word: Word, ahead: list[Word]) -> bool:
    """A new sentence begins with no full stop: "It costs $20 your table is booked"."""
    if word.text not in ("i", "your") or not before or len(before) > _LONGEST_RUN_ON:
        return False
    if (
        role(before[-1])
        or deeds_of(before[-1])
        or (not before[-1].text[0].isalnum() and before[-1].text != NUMBER)
    ):
        return False
    # "I don't believe your table is booked" is one clause; "Pets are not allowed your table is..." is two.
    governing = _GOVERNING if role(before[0]) == "i" else _GOVERNING - {"not"}
    governs = any(
        role(w) in governing or w.text in ("hope", "sure", "think", "ensure", "mean") for w in before
    )
    has_verb = any(role(following) in ("be", "was", "have") for following in ahead[:2])
    return has_verb and not governs and _is_statement(before)


def _is_statement(words: list[Word]) -> bool:
    if not words or role(words[0]) in _BEFORE_A_QUESTION or words[0].text in ("do", "does", "did"):
        return False
    is_whole = role(words[-1]) not in _NEEDS_MORE
    return is_whole and any(
        _is_finite(word) or role(word) == "light" or word.text == "enjoy" for word in words[:12]
    )


def _divides(word: Word, before: list[Word], ahead: list[Word]) -> bool:
    if word.text in _ALWAYS or word.text in _HAN_JOINS:
        return True
    if word.text == "or" and any(role(earlier) in ("not", "unable") for earlier in before[:4]):
        return (
            before[0].text == "i"
            and not any(role(w) in ("if", "doubt") for w in before[:12])
            and _starts_with_verb(ahead)
        )
    if not ahead or (word.text not in _PAUSES and word.text not in _JOINS):
        return False
    if word.text == "and" and before and before[-1].text == "not":
        return True
    if _echoes([word, *ahead]) or (word.text, ahead[0].text) == ("as", "done"):
        return False
    if word.text in _JOINS:
        # "The refund and the email were sent" is one clause: its first half has no verb.
        has_verb = not before or any(map(_is_finite, before[:2] + before[-12:]))
        return has_verb and (_starts_clause(ahead) or (word.text != "as" and _starts_with_verb(ahead)))
    if word.text == ":" and before and _is_label(before, ahead[0]):
        return False
    if word.text in ":?!." or is_han(ahead[0].text) or (before and is_han(before[-1].text)):
        return True
    if word.text == "," and ahead[0].text in _JOINS:
        return _starts_clause(ahead[1:]) or _starts_with_verb(ahead[1:])
    return _starts_clause(ahead) or (bool(before) and (role(ahead[0]) == "want" or _starts_with_verb(ahead)))


def _echoes(words: list[Word]) -> bool:
    """ "And so are the tickets" has no verb of its own."""
    at = next((at for at, word in enumerate(words[:3]) if word.text not in (",", "and")), 0)
    return words[at].text == "so" and any(
        role(word) in ("be", "was", "have") for word in words[at + 1 : at + 2]
    )


def _is_label(before: list[Word], following: Word) -> bool:
    """As in "Done: refund", "Email: failed" and "Location: Hall", which are each one clause."""
    verdicts = ("light", "fail", "succeed")
    if len(before) == 1 and before[0].text != "confirm" and role(before[0]) in verdicts:
        return True
    is_outcome = role(following) in verdicts[1:] or is_past(following)
    is_place = before[-1].text in ("location", "position", "位置")
    return following.text in (CODE, NUMBER) or is_place or (len(before) <= 2 and is_outcome)


def _starts_with_verb(words: list[Word]) -> bool:
    """As "emailed the receipt" and "pick up the key" do, but not "email address" or "buy eggs"."""
    words = words[1:] if words and words[0].text in _ADVERBS else words
    if not words or role(words[0]) not in (None, "light") or words[0].text == "did":
        return False
    if is_past(words[0]) or is_han(words[0].text):
        return bool(deeds_of(words[0])) or not is_han(words[0].text)
    return bool(deeds_of(words[0])) and len(words) > 1 and role(words[1]) in ("the", "it", "link", "you")


def _starts_clause(words: list[Word]) -> bool:
    """A subject with its verb, a question, or a turn to bad news or to the future."""
    if not words:
        return False
    first = role(words[0])
    if first in _OPENERS or words[0].text in ("do", "does", "did", "anything", "enjoy", "please", "have"):
        return True
    for word in words[1:] if first in _SUBJECTS else words[1:4]:
        if word.text in _PAUSES or word.text in _ALWAYS or word.text in ("and", "that", "which", "you", "i"):
            return False
        if _is_finite(word):
            return True
    return False


def _is_finite(word: Word) -> bool:
    return role(word) in _FINITE or is_past(word) or word.stem == "do"


def _is_condition(words: list[Word]) -> bool:
    if role(words[0]) == "if" or [word.text for word in words[:2]] in (["in", "case"], ["soon", "as"]):
        return words[0].text not in ("when", "before") or not any(map(is_past, words[1:3]))
    if words[0].text == "等":
        return True
    return words[-1].text in ("后", "之后", "以后") and any(deeds_of(w) or role(w) == "light" for w in words)
