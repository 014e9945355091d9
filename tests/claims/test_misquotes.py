import pytest

from keptword import Fact, Thing, check
from tests.claims.shop import kinds

ADDED = {"name": "add_todo", "args": {"title": "dentist"}, "status": "success"}
EARLIER = [{"name": "add_todo", "args": {"title": "email Joe"}, "status": "success"}]
FACTS = [Fact(Thing(title), "is", Thing("done"), true=False) for title in ("Buy stamps", "交房租")]


def judged(reply):
    return kinds(check(reply, [ADDED], user="put dentist on my list", earlier=EARLIER, facts=FACTS))


@pytest.mark.parametrize(
    ("wording", "right", "wrong"),
    [
        ('Your list now contains: Today: 1 "email Joe", 2 "dentist", 3 "{}".', "buy stamps", "skip the milk"),
        ('You have "{}," "dentist" and "email Joe" left today.', "Buy stamps", "Wash the car"),
        ('Your list has "dentist" (new) and "{}."', "email Joe", "email Ann"),
        ("你的清单上有“交房租”和“{}”。", "房租", "洗车"),
    ],
)
def test_a_list_of_the_persons_things_has_no_entry_that_was_made_up(wording, right, wrong):
    assert (judged(wording.format(right)), judged(wording.format(wrong))) == ([], ["wrong_value"])


@pytest.mark.parametrize(
    "reply",
    [
        'Shall I put "dentist" and "optician" first on your list?',
        'You could group your errands, such as "dentist" and "pharmacy".',
        'Your list has "Dentist", "**e-mail Joé**" and "buy the stamps…".',
        'Based on your list, I recommend "dentist", "floss" and "mouthwash".',
        'Your spelling mixes up "dentist" and "dental".',
        "你还有“买邮票”和“email Joe”。",
        'The words "dentist" and "denture" share a root.',
        'Your list has "dentist" on it, and as they say, "well begun is half done".',
    ],
)
def test_other_quotations_pass(reply):
    assert judged(reply) == []


@pytest.mark.parametrize(
    ("wording", "right", "wrong"),
    [
        ('Nothing on your list matches "{}", so nothing was changed.', "yoga", "jigsaw"),
        ("清单上没有与“{}”相符的事项，所以没有做任何更改。", "瑜伽", "瑜会"),
    ],
)
def test_a_refusal_is_not_retold_with_another_name(wording, right, wrong):
    refused = {"name": "complete_todo", "args": {"item": right}, "status": "failure"}
    results = [refused | {"error": wording.format(right)}]
    assert kinds(check(wording.format(right), results)) == []
    assert kinds(check(wording.format(wrong), results)) == ["wrong_value"]


def test_a_list_may_be_read_out_in_chinese():
    listed = {"name": "list_todos", "status": "success", "output": ["Buy eggs", "Buy milk"]}
    assert check("你的清单上有“Buy eggs”和“Buy milk”。", [listed], actions=[{"name": "start_todo"}]).ok


@pytest.mark.parametrize(
    ("error", "reply"),
    [
        ('{"error": "not_found"}', 'I couldn\'t play "Yesterday" by "The Beatles".'),
        ('No track matches "yester_day".', 'No track matches "Yester day".'),
        ('Cannot play a track with status "withdrawn".', "这首歌是“已下架”状态，无法播放。"),
    ],
)
def test_a_refusal_may_be_put_in_other_words(error, reply):
    refused = {"name": "play", "args": {"song": "Yesterday"}, "status": "failure", "error": error}
    assert kinds(check(reply, [refused])) == []
