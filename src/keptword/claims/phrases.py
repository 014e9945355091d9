"""Set phrases whose meaning the fitted model is not left to guess.

All but the first are matched against a clause's words: lower case, with one space between them.
"""

import re


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


REQUEST_TO_CONFIRM = _any_of(
    r"(?:^\W{0,9}|\b(?:please?|kindly|you|to|and|me) |[,.:] )(?<!happy to )(?<!pleased to )(?<!glad to )"
    r"(?<!able to )(?:conf(?:ir|ri)m(?:ing)?|verify|make sure|double.check|review|recap)\b",
    r"\byour (?:final )?confirmation (?:to|is needed)\b",
    r"\b(?:go over|check) (?:the|these|your) details\b|\bto be (?:clear|sure)\b|\bget this straight\b",
    r"\b(?:correct|right|ok|okay|sounds? good|proceed|go ahead|what you (?:want|wanted|meant))\s?\?",
    r"\bis (?:that|this|it) (?:all )?(?:correct|right)\b",
    r"请您?(?:确认|核对)|对吗|对吧|正确吗",
)

GOOD_WISH = _any_of(
    r"^(?:(?:i )?hope you |please |do |you can |now |sit back and )?enjoy\b",
    r"^have (?:fun|a \w+ time)\b|^(?:happy|good) (?:listening|watching|viewing)",
    r"^(?:please )?(?:listen to|watch) (?:it|the|your)\b",
)

ASSURANCE = _any_of(
    r"^(?:your|the)\b.{0,40}\b(?:will|should) (?:\w+ly )?"
    r"(?:arrive|appear|show up|reach|clear|take .{0,30}\bdays?|be .{0,40}\b(?:in|within) .{0,30}\bdays?)\b",
    r"^you (?:will|should) (?:see|receive|get) (?:the|your)\b",
)

ATTEMPT = _any_of(
    r"\b(?:could not|would not|tried|not been able|not successful)\b",
    r"\b(?:was|were|been) (?:unable|not able|not possible)\b",
    r"\bdid not (?:go|work|succeed|save|complete|manage)\b",
    r"(?:不|没|没有|未) 成功|试 了",
)

HANDS_OVER_A_REFERENCE = _any_of(
    r"(?:reference|confirmation) (?:number |code |id )?(?:is )?<(?:code|number)>",
    r"(?:参考|确认|预订) (?:编号 |号码 |号 )?(?:是 |为 )?<(?:code|number)>",
    r"<code> 是 您 的 参考",
)

NO_DEED = _any_of(
    # Moving about within a place.
    r"^you (?:\w+ )?(?:walk|step|move|head|go) (?:toward|towards|up to|closer|around|over to)\b",
    # How things are always done.
    r"^\w+s (?:that are|are \w+ed (?:within|after|automatically|to the original))\b",
    # What could be done.
    r"\bhave (?:the|an?) (?:option|choice|chance|ability|opportunity)\b",
    # How things stood before.
    r"\b(?:currently|still|remains?|originally|previously) \w+ed\b|^you have already \w+(?:ed|aid)\b",
    r"\b(?:left|kept) (?:everything|.{0,40}\b(?:as it (?:is|was)|unchanged|untouched|alone))\b",
    # What others did.
    r"\b(?:that|this|those) (?:time|slot|date)s? (?:is|has been|was|are) (?:already )?(?:taken|booked)\b",
    r"^(?:another|an alternative)\b.{0,40}\b(?:is|are) (?:ready|open|free)\b",
    r"\b(?:all been|been all|are all) (?:sold|taken)\b|\bsold out\b",
    r"\bby the (?:airline|carrier|bank|seller|sender|host|venue|restaurant)\b",
    r"<number> left\b|\bglad (?:it|that|you|to hear)\b",
)

OUTCOME_WITHOUT_A_VERB = _any_of(
    r"\b(?:way|route|coming|arriv\w+|heading|be (?:there|here|with you)|expect\w+|waiting)\b",
    r"\b(?:complete|underway|in (?:progress|process|place)|active|live|final|go(?:es)? through)\b",
    r"\b(?:now|longer|yours|good to go|welcome to the|reference|confirmation|about to (?:start|begin))\b",
    r"\b(?:is|are) (?:\w+ )?(?:down for|rolling|(?:on|off|in)(?:$| your\b| for\b))",
    r"\b(?:on|off|in) the (?:\w+ ){0,2}(?:list|calendar|schedule|cart|basket|queue|system|books|account)\b",
    r"\byou have (?:an?|the|your|tickets|seats|<number>)",
    r"\byou \w+ (?:in|into|to|up|down|through)\b|^(?!here)\w+ \w+s (?:in|into|to|up) the|^\w+ing ",
    r"<code>|参考|了|已|好|啦|有",
)
