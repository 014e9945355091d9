"""Insights as other systems export them, and as people paste them."""

from datetime import UTC, datetime

import pytest

from keptword.errors import InputError
from tests.todos.life import Life


@pytest.fixture
def insights():
    return Life().todos.insights


@pytest.mark.parametrize(
    "text",
    [
        '{"count": 1, "data": [{"text": "Fell", "kind": "Dream", "tags": ["sleep", null, "work"], '
        '"horizon": "long_term", "id": 12.0}]}',
        '{"text": "Fell", "source": "dream", "type": "note", "areas": "sleep, work", "horizon": "long", '
        '"id": 12, "links": [{"text": "Another"}]}',
        "My export\n\ntext,source,horizon,areas,id\nFell,dream,Long term,\"['sleep', 'work']\",12",
        '内容,来源,时效,领域,id\nFell,梦境,长期,"[""sleep"", ""work""]",12',
    ],
    ids=["wrapped", "nested", "pandas", "chinese"],
)
def test_each_export_gives_the_same_insight(insights, text):
    (one,) = insights.import_text(text).added
    assert (one.text, one.source, one.horizon, one.areas, one.origin_id) == (
        "Fell",
        "dream",
        "long",
        ("sleep", "work"),
        "12",
    )


@pytest.mark.parametrize(
    "written",
    [
        "1799053200",
        "1799053200000",
        "2027-01-04 09:00 UTC",
        "4 Jan 2027 9:00",
        "January 4, 2027, 09:00",
        "04-JAN-2027 17:00+08:00",
    ],
)
def test_a_time_that_can_mean_only_one_thing_is_read(insights, written):
    (one,) = insights.import_text(f"text;timestamp\nTired;{written}").added
    assert one.created_at == datetime(2027, 1, 4, 9, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[ ] Call Bo\n[x] Rest", ["Call Bo", "Rest"]),
        ("---\ntitle: Diary\ntags:\n- me\n---\nMonday\n======\n2027-01-04\nTired", ["Tired"]),
        ("---\nTired\n---\nCold", ["Tired", "Cold"]),
        ("1.睡不好\n（2）很累\n3、头疼\n3、4点才睡", ["睡不好", "很累", "头疼", "3、4点才睡"]),
        ("> - Slept\xa0badly\n>\n> 8 hours awake", ["Slept badly", "> 8 hours awake"]),
        ("\x1b[32m- Tired\x1b[0m", ["Tired"]),
    ],
)
def test_what_surrounds_a_note_is_no_part_of_it(insights, text, expected):
    assert [one.text for one in insights.import_text(text).added] == expected


@pytest.mark.parametrize(
    ("text", "options", "complaint"),
    [
        ("text,date,Date\nTired,,", {"name": "a.csv"}, 'a.csv:1: 2 columns are called "date"'),
        ("- text: Tired", {"name": "a.yaml"}, "a.yaml: a .yaml file cannot be imported"),
        ("text,date\nTired,4 Foo 2027", {}, 'row 2: created_at: "4 Foo 2027" is no date'),
        ("Tired", {"areas": ["x" * 41]}, "^areas: the name of an area"),
    ],
)
def test_what_cannot_be_read_for_sure_is_refused_with_its_cause(insights, text, options, complaint):
    with pytest.raises(InputError, match=complaint):
        insights.import_text(text, **options)


@pytest.mark.parametrize("name", ["a.csv", "a.json", "a.txt"])
def test_an_empty_file_adds_nothing(insights, name):
    assert insights.import_text("\n", name=name).added == ()
