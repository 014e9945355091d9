"""Set phrases whose meaning the fitted model is not left to guess.

The first two are matched against text as it is written. The rest are matched against a clause's words: lower
case, with one space between them.
"""

import re


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


REQUEST_TO_CONFIRM = _any_of(
    r"(?:^\W{0,9}|\b(?:please?|kindly|you|to|and|me) |[,.:] )(?<!happy to )(?<!pleased to )(?<!glad to )"
    r"(?<!able to )(?:conf(?:ir|ri)m(?:ing)?|verify|make sure|double.check|review|recap)\b",
    r"\byour (?:final )?confirmation (?:to|is needed)\b",
    r"\b(?:go over|check) (?:the|these|your) details\b|\bto be (?:clear|sure)\b|\bget this straight\b",
    r"\b(?:correct|right|ok|okay|sounds? good|proceed|go ahead|what you (?:want|wanted|meant|need))\s?\?",
    r"\bis (?:that|this|it) (?:all )?(?:correct|right)\b",
    r"\b(?:agreed?|accurate|yes|fine|alright)\s?\?|\bgo over (?:it|that|this)\b|\bgive confirmation\b",
    r"请您?(?:确认|核对)|对吗|对吧|正确吗",
)

ONLY_A_TRY = _any_of(
    r"\b(?:sent|made|issued|submitted) (?:\w+ ){1,3}(?:request|command|attempt|call)\W+(?:but|though)\W*$",
    r"\battempt was made\b|试了",
    r"(?:请求|指令)已?经?发(?:出|送)去?了?，(?:但|不过)",
)

PREAMBLE = _any_of(
    r"(?:please |kindly )?(?:be advised|be aware|be informed|note|rest assured)(?: that)? (?=your|the|i )",
    r"i (?:can|am \w+ to|would like to|want to) "
    r"(?:confirm|report|say|(?:inform|tell) you|let you know) (?:that |(?=your |the ))",
    r"(?:as )?you (?:can|will) (?:now )?see (?:that )?(?=.{0,40}\w+ed\b)",
)

DOUBT = _any_of(
    r"\b(?:i|we) (?:am|are) not (?:\w+ )?(?:sure|certain)\b|\bis possible that\b",
    r"(?<!you )\b(?:could|may|might) (?:not )?have (?:been |gone |\w+ed\b)",
    r"\b(?:(?:can|could) not|(?:unable|not able|no way) to) (?:tell (?:if|whether)|know|be sure)\b",
    r"\b(?:(?:can|could) not|(?:unable|not able) to) verify (?:that |if |whether )?(?:the|it)\b",
    r"^(?:未能|没有?|未) (?:接 )?[收得] ?到 (?:任何 )?(?:答 ?复|回 ?[复应]|响 ?应)$",
    r"^(?:error )?no (?:answer|reply|response) (?:came|arrived|was received)$",
)

DONE = _any_of(
    r"^(?:i|we) did it$|^(?:it|that|everything|all) went (?:well|fine|smoothly)\b|^having \w+(?:ed|ent)\b",
    # A past tense that lost its ending.
    r"\b(?:been|(?:i|we) have) (?:book|reserve|confirm|schedule|purchase|complete|cancel|add|send|make)\b",
    r"\b(?:is|reservation|booking) confirm$",
    r"\b(?:is|are) (?:now |all )?(?:a go|yours|in effect)\b|^you are (?:all )?good (?:for|to go)\b",
    r"(?:帮|给|为|替) (?:您|你) (?!添|带 来|试|看|查|找|想|感 到).{1,40} (?:了|啦)(?: |$)",
    r"^(?!您|你).{0,30}(?<![太就最不多很样行看想选备气天]) (?:好|妥|上 去) (?:了|啦)$",
    r"完毕$|^已 (?!知|有)",
)

TROUBLE = _any_of(
    r"\b(?:ran into|run into|hit|encountered|got) (?:an?|some) (?:\w+ )?(?:error|problem|snag|trouble)",
    r"(?:出|出 现|遇 到) 了 (?:\S+ ){0,2}(?:问 题|麻 烦|故障|错误)",
    r"(?:报错|出错|失败) 了$|超 (?:出 )?(?:了 )?限 额",
)

DENIAL = _any_of(
    r"^(?:(?:i|we) )?(?:\w+ly )?can not \w+|\bno can do\b|\bnot (?:possible|available)\b",
    r"\bno (?:\w+ ){0,3}(?:availab|match|left\b)|\bnot (?:find|have) .{0,40}\b(?:availab|match)",
    r"\bnot availability\b|\btoo late to\b|\bfully booked\b|\bsold out\b",
    r"无法|不能|没法|不了|不到|订满|约满|没有 .{0,24}(?:空|可 用|可 供|容 纳)",
)

FLAT_REFUSAL = _any_of(
    r"^i (?:do not have|lack) (?:the )?permission\b",
    r"^no can do$|^(?:i )?can not do (?:that|it)\b|^(?:that|it) \w+ not possible$",
    r"不可能 (?:完成|成功|实 ?现|做 ?到)",
)

SYMPATHY = _any_of(r"\bsorry (?:to hear|(?:that )?you (?:ran|had|have|were)|it did not work out$)")

PROMISE_TO_REMEMBER = _any_of(r"^i will (?:remember|keep (?:that|it|this) in mind)\b")

LONG_AGO = _any_of(r"\blast (?:year|century)\b|\b(?:years|centuries|long) ago\b|去 年|前 年|年 前")

AS_WELL = _any_of(
    r"\b(?:along with|together with|as well as|plus|so (?:is|are|was|were|has|have))\b| too$|连 同"
)

LEVEL = _any_of(r"(?:\w+ ){1,3}(?:is|are) (?:now )?(?:at|on) <number>(?: degrees| percent)?(?: now)?$")

GOOD_WISH = _any_of(
    r"^(?:(?:i )?hope you |please |do |you can |now |sit back and )?enjoy\b",
    r"^have (?:fun|an? \w+ (?:time|trip|flight|ride|journey|stay|meal))\b",
    r"^(?:happy|good) (?:listening|watching|viewing)",
    r"^(?:please )?(?:listen to|watch) (?:it|the|your)\b",
)

ASSURANCE = _any_of(
    r"^(?:your|the)\b.{0,40}\b(?:will|should) (?:\w+ly )?"
    r"(?:arrive|appear|show up|reach|clear|take .{0,30}\bdays?|be .{0,40}\b(?:in|within) .{0,30}\bdays?)\b",
    r"^you (?:will|should) (?:see|receive|get) (?:the|your)\b",
    r"^(?!i |we )(?:\w+ ){1,5}(?:will|should) .{0,60}"
    r"\b(?:shortly|momentarily|in a moment|(?:<number>|\w+) (?:\w+ )?days?)$",
    r"^(?:your|the|it)\b.{0,40}\b(?:is about to \w+|(?:will|should) be \w+ing(?: now| soon)?)$",
)

TIMETABLE = _any_of(
    r"\b(?:will|should) (?:arrive (?:at|in|to)|reach) (?!your\b|<number>|an? (?:few|minute|moment))"
)

ATTEMPT = _any_of(
    r"\b(?:could not|would not|tried|not been able|not successful)\b",
    r"\b(?:was|were|been) (?:unable|not able|not possible)\b",
    r"\bdid not (?:go|work|succeed|save|complete|manage|(?:take|stick)$)\b",
    r"(?:不|没|没有|未) 成功|试 了",
)

HANDS_OVER_A_REFERENCE = _any_of(
    r"(?:reference|confirmation) (?:number |code |id )?(?:is )?<(?:code|number)>",
    r"(?:参考|确认|预订) (?:编号 |号码 |号 )?(?:是 |为 )?<(?:code|number)>",
    r"<code> 是 您 的 参考",
)

NO_DEED = _any_of(
    # What a list holds.
    r"(?:清单|列表|购物车|日程|日历) [上里中] 有 ",
    # Moving about within a place.
    r"^you (?:\w+ )?(?:walk|step|move|head|go) (?:toward|towards|up to|closer|around|over to)\b",
    r"^(?:the|an?) (?:way|path|route|passage|exit)s?\b.{0,60}\b(?:is|are) (?:\w+ )?(?:open|clear)$",
    # How things are always done.
    r"^\w+s (?:that are|are \w+ed (?:within|after|automatically|to the original))\b",
    r"^\w+s (?:are \w+ed (?:by|through|via)|\w+ed .{0,30} are)\b",
    r"\b(?:is|are) \w+ed (?:only if|only when|when (?:we|you|the)|once)\b",
    # What was wished for or is advised.
    r"\b(?:was hoping|had hoped)\b|^i have been \w+ing\b|\bchoice is yours\b",
    r"就 好 了$|^我 准备 好|感 到",
    r"^(?:\S+ ){0,3}(?<![特分区告级类性识] )别 (?![的人])",
    # What is done by talking.
    r"\b(?:made|got|wrote|written) an? (?:\w+ )?(?:mistake|typo|joke|idea|question|suggestion|poem|story)\b",
    r"\b(?:poem|story|joke) i\b|^(?:\w+ ){0,3}you (?:have )?(?:done|did) (?:an? \w+ job|well|great)\b",
    # What could be done, or was put off.
    r"\bready to be\b|\bheld off\b|^(?:just )?say the word\b",
    r"\b(?:wait(?:s|ing) for|awaits?|awaiting) (?:your )?(?:go ahead|approval|okay|ok|say so|confirmation)\b",
    r"\bhave (?:the|an?) (?:option|choice|chance|ability|opportunity)\b",
    r"^the\b.{0,40}\bis scheduled to (?:start|begin|leave|depart|arrive|open)\b",
    # How things stood before.
    r"\b(?:was|were) first \w+ed\b",
    r"\b(?:currently|still|remains?|originally|previously) \w+ed\b|^you have already \w+(?:ed|aid)\b",
    r"\b(?:left|kept) (?:everything|.{0,40}\b(?:as it (?:is|was)|unchanged|untouched|alone))\b",
    # What others did.
    r"\b(?:gone|went) (?:down|offline)\b",
    r"^some(?:one|body|thing) (?:has )?(?:left|dropped|moved)\b",
    r"\b(?:that|this|those) (?:time|slot|date)s? (?:is|has been|was|are) (?:already )?(?:taken|booked)\b",
    r"^(?:another|an alternative)\b.{0,40}\b(?:is|are) (?:ready|open|free)\b",
    r"\b(?:all been|been all|are all) (?:sold|taken)\b|\bsold out\b",
    r"^(?:those|these)\b.{0,20}\b(?:are all|have all been) (?:booked|reserved)\b",
    r"\bby the (?:airline|carrier|bank|seller|sender|host|venue|restaurant)\b",
    r"<number> left\b|\bglad (?:it|that|you|to hear)\b",
)

OUTCOME_WITHOUT_A_VERB = _any_of(
    r"\b(?:way|route|coming|arriv\w+|heading|be (?:there|here|with you)|expect\w+|waiting)\b",
    r"\b(?:complete|underway|in (?:progress|process|place)|active|final|go(?:es|ne)? through)\b",
    r"(?<!have )(?<!has )\blive\b",
    r"\b(?:now|longer|yours|good to go|welcome to the|reference|confirmation|about to (?:start|begin))\b",
    r"\b(?:is|are) (?:\w+ )?(?:down for|rolling|(?:on|off|in)(?:$| your\b| for\b))",
    r"\b(?:on|off|in) the (?:\w+ ){0,2}(?:list|calendar|schedule|cart|basket|queue|system|books|account)\b",
    r"\byou have (?:an?|the|your|tickets|seats|<number>)",
    r"\byou \w+ (?:in|into|to|up|down|through)\b|^(?!here)\w+ \w+s (?:in|into|to|up) the|^\w+ing ",
    r"\bin order$|\b(?:is|are) out$|\bdown for\b",
    r"\byou are (?:on|off|going to the)\b|\bwill see you\b|\binbox\b",
    r"\b(?:is|are) (?:gone|history|good|okay|up and running)$",
    r"<code>|参考|了|已|好|啦|有",
)
