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
        ("你还有：1“dentist”、2“{}”。", "交房租", "洗车"),
    ],
)
def test_a_list_of_the_persons_things_has_no_entry_that_was_made_up(wording, right, wrong):
    assert (judged(wording.format(right)), judged(wording.format(wrong))) == ([], ["wrong_value"])


@pytest.mark.parametrize(
    "reply",
    [
        'Shall I put "dentist" and "optician" first on your list?',
        'You could group your errands, such as "dentist" and "pharmacy".',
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
