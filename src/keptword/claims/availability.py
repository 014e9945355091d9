"""Does a statement say that there was nothing to book or buy?"""

import re

from keptword.claims.profile import Profile
from keptword.claims.statement import Statement
from keptword.claims.words import content, deeds_of, terms

_SCARCE = frozenset(terms("available availability unavailable matching sold left free 空 满 可用"))
_SLOTS = frozenset(terms("time date slot seat day 时间"))
_AFTER_A_NOUN = frozenset(terms("meeting suit open 房 位 供"))
_NONE_FREE = re.compile(
    r"没有?[^，。]{0,12}(?:空(?![调气])|容纳|余票|名额|(?:可用|可供)[^的]{0,8}+(?:的(?P<what>.{1,3}))?)"
    r"|(?:时间|时段|日期|[天晚]).{0,4}不可用|[订约客爆]满|满了|(?:无法|不能)容纳|售罄|卖完"
)
_AT_A_TIME = re.compile(
    r"(?i)\b(?:that|those|these|requested) (?:time|date|day|slot|night)s?\b|\bat \d"
    r"|[那该这][个段一些几]{0,2}(?:时|天|晚)|(?:星期|周)[一二三四五六日天]|[该个的]日期|时间范围|\d:\d\d"
)


def says_none_was_free(statement: Statement, profile: Profile) -> bool:
    """As "There are no rooms" does of a hotel booking, but not "The hotel has no parking"."""
    bookable = profile.terms | _SLOTS
    if chinese := _NONE_FREE.search(statement.text):
        return not chinese["what"] or bool(terms(chinese["what"]) & bookable)
    for at, word in enumerate(statement.words):
        lacking = content(statement.words[at + 1 : at + 3])
        if word.text in ("no", "any", "没有") and lacking & (bookable | _SCARCE):
            return not lacking - bookable - _SCARCE - _AFTER_A_NOUN
    if statement.deeds == {"look"} and "find" in statement.texts and statement.own:
        return bool(content(statement.object) & profile.subjects)
    subject = content(w for w in statement.nouns if not deeds_of(w) & profile.deeds) - _SCARCE
    lacks = "lack" in statement.roles and not statement.texts & {"pending", "awaiting"}
    return bool(content(statement.words) & _SCARCE or lacks) and subject <= bookable


def refuses_a_time(statement: Statement, profile: Profile) -> bool:
    """ "I can't book that time" says that it is taken, where "I can't book that" only declines."""
    unable = "unable" in statement.roles or {"can", "not"} <= statement.roles
    its_deed = any(deeds_of(word) & profile.deeds for word in statement.words)
    conditional = "if" in statement.roles or bool(statement.texts & {"without", "yet", "没有"})
    return unable and its_deed and not conditional and _AT_A_TIME.search(statement.text) is not None
