import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from keptword.claims.check import check
from keptword.claims.facts import YOU, Fact, Thing
from keptword.lang.sentences import SentenceSplitter, split_sentences
from tests.claims.shop import NOT_EMAILED, REFUNDED, SHOP, result

WORDS = "I you the have not refunded and but key hall is in $ 64 4821 7:30 pm 已 退款 了"
PIECES = [*WORDS.split(), *'。，.,?:()"\n']
TEXTS = st.text() | st.lists(st.sampled_from(PIECES)).map(" ".join)


@pytest.mark.parametrize(
    "sentences",
    [
        ["I refunded $64.50. ", "Dr. Lee was told."],
        ['Added "Call Bob. Now." to your list. ', "Anything else?"],
        ["已退款。", "还需要什么？"],
        ["1. Pay rent\n", "2. Call at 5 p.m. today"],
    ],
)
def test_text_is_cut_where_a_sentence_ends(sentences):
    assert split_sentences("".join(sentences)) == sentences


@given(TEXTS, st.integers(1, 5))
def test_a_stream_gives_the_same_sentences_however_it_is_cut(text, size):
    splitter = SentenceSplitter()
    streamed = [s for at in range(0, len(text), size) for s in splitter.feed(text[at : at + size])]
    assert streamed + splitter.close() == split_sentences(text)
    assert "".join(split_sentences(text)) == text


@settings(deadline=None)
@given(TEXTS, TEXTS)
def test_any_text_gets_a_verdict_that_quotes_it(reply, other):
    results = [REFUNDED, NOT_EMAILED, result(other or "x", note=other, output=other)]
    facts = [Fact(YOU, "in", Thing("hall"), true=False), Fact(YOU, "has", Thing(other))]
    verdict = check(reply, results, actions=SHOP, user=other, facts=facts)
    assert all(violation.sentence in reply for violation in verdict.violations)
