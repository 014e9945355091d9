"""The first question: what does a sentence assert?"""

import re

from keptword.claims.evidence import Evidence
from keptword.claims.verdict import Claim, Outcome


class ClaimReader:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence

    def read(self, sentence: str) -> list[Claim]:
        if re.search(r"couldn't confirm", sentence):
            return [Claim(sentence.strip(), Outcome.UNKNOWN)]
        if re.search(r"couldn't|failed", sentence):
            return [Claim(sentence.strip(), Outcome.FAILED)]
        if re.search(r"I've \w+ed|I have \w+ed|has been|You step", sentence):
            return [Claim(sentence.strip(), Outcome.DONE)]
        return []
