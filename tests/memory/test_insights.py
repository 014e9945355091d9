from datetime import UTC, datetime
from pathlib import Path

import pytest

from keptword.errors import InputError
from tests.todos.life import Life

NAMES = ("text", "source", "horizon", "areas")
EXPECTED = [
    ("I dreamt of falling, twice", "dream", "short", ("sleep", "work")),
    ("想多运动", "manual", "long", ()),
]
DREAM = '{"text": "I dreamt of falling, twice", "source": "dream", "areas": ["Sleep", "work"], "mood": 3}'
EXERCISE = '{"content": "想多运动", "horizon": "Long", "source": null}'
CSV = 'text,source,horizon,areas\n"I dreamt of falling, twice",dream,,sleep; work\n想多运动,,long,\n'


@pytest.fixture
def life():
    return Life()


def load(life, name, content, encoding="utf-8", **options):
    Path(name).write_bytes(content.encode(encoding))
    return life.todos.insights.import_file(name, **options)


@pytest.mark.parametrize(
    ("name", "content", "encoding"),
    [
        ("a.json", f"[{DREAM},\n{EXERCISE}]", "utf-8-sig"),
        ("a.json", f'{{"insights": [{DREAM}, {EXERCISE}]}}', "utf-8"),
        ("a.jsonl", f"{DREAM}\r\n\r\n{EXERCISE}", "utf-16"),
        ("export", f"{DREAM}\n{EXERCISE}\n", "utf-8"),
        ("a.csv", CSV, "utf-8"),
        ("a.txt", CSV, "utf-8"),
        ("a.txt", f"```csv\n{CSV}```\n", "utf-8"),
        ("A.CSV", CSV.replace("\n", "\r\n"), "gb18030"),
        (
            "a.csv",
            "Notes;;\nsep=;\n\n Life Areas ;TEXT;Source;Horizon;\n"
            '"sleep, work";I dreamt of falling, twice;Dream\n;;;\n;想多运动;;long;',
            "utf-8-sig",
        ),
    ],
)
def test_every_form_of_a_file_gives_the_same_insights_once(life, name, content, encoding):
    assert len(load(life, name, content, encoding).added) == 2
    life.clock.advance(days=2)
    again = load(life, name, content, encoding)
    assert (again.added, again.skipped) == ((), 2)
    assert [tuple(getattr(one, field) for field in NAMES) for one in life.todos.insights.all()] == EXPECTED


def test_pasted_notes_are_one_insight_a_line_or_bullet(life):
    notes = (
        "# Monday\n\n- Slept badly,\n  and woke at 5\n* [ ] Call Bo\n"
        "2. 3.5 hours of meetings\n---\n-5 degrees today\n"
    )
    report = life.todos.insights.import_text(notes, source="health", areas=["Sleep"])
    assert [one.text for one in report.added] == [
        "Slept badly, and woke at 5",
        "Call Bo",
        "3.5 hours of meetings",
        "-5 degrees today",
    ]
    assert {(one.source, one.areas) for one in report.added} == {("health", ("sleep",))}


def test_dates_are_local_and_the_same_words_on_another_day_are_another_insight(life):
    life.todos.set_profile(timezone="Asia/Tokyo")
    rows = (
        "text,date,valid until\nTired,2027/1/2 9:30,2027-01-09\n"
        "Tired,2027-01-03T12:00Z,\ntired.,2027-01-03 23:00,\n"
    )
    report = load(life, "a.csv", rows)
    assert [(one.created_at, one.valid_until) for one in report.added] == [
        (datetime(2027, 1, 2, 0, 30, tzinfo=UTC), datetime(2027, 1, 9, 15, tzinfo=UTC)),
        (datetime(2027, 1, 3, 12, tzinfo=UTC), None),
    ]
    assert report.skipped == 1


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        ("a.csv", "text,source\nFine,dream\nBad,tarot\n", r"a.csv:3: row 3: source: .*'dream'"),
        (
            "a.csv",
            'text,date\n"Two\nlines",\nBad,01/02/2027\n',
            r'a.csv:4: row 3: created_at: "01/02/2027" is no date',
        ),
        ("a.csv", "text,source\nFine,dream\n,dream\n", 'row 3: it has no "text"'),
        ("a.csv", "text\nFine\nTired, again\n", "row 3 has more cells"),
        ("a.csv", 'text\nFine\n"Open\nNext\n', "a.csv:3: row 3 has a quote"),
        ("a.csv", "when,what\n1,2\n", 'no header names a column "text"'),
        (
            "a.json",
            '[{"text": "Fine"}, {"text": "Bad", "valid_until": "soonish"}]',
            "a.json:1: record 2: valid_until",
        ),
        ("a.json", '[{"text": "Fine"}, 7]', "record 2 is neither"),
        ("a.json", '[{"text": "Fine"}, {"text": ["a"]}]', "record 2: text"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.jsonl", '{"text": "Fine"}\n\n{"text": "Bad", "horizon": "soon"}', "a.jsonl:3: record 2: horizon"),
        ("a.jsonl", '{"text": "Fine"}\n{"text": "Cut', "a.jsonl:2:10: not valid JSON"),
        ("a.txt", "Fine\n" + "x" * 32_001, "a.txt:2: note 2: text"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_import_names_its_row_and_stores_nothing(life, name, content, complaint):
    with pytest.raises(InputError, match=complaint):
        load(life, name, content)
    assert life.todos.insights.all() == []


def test_an_import_over_the_limit_is_refused():
    Path("keptword.toml").write_text("[todos]\nimport_megabytes = 0.001\n")
    with pytest.raises(InputError, match="larger than the limit"):
        load(Life(), "a.txt", "A note\n" * 200)


def test_the_same_words_are_one_insight_today_and_a_new_one_next_week(life):
    first = life.todos.insights.add("I slept badly")
    assert life.todos.insights.add("i slept  badly.") == first
    life.clock.advance(days=7)
    assert life.todos.insights.add("I slept badly").id != first.id


def test_a_profile_keeps_what_is_left_out_and_clears_what_is_empty(life):
    life.todos.set_profile(
        goals=["Run"], focus_areas=["Health"], minutes_per_day=30, timezone="Europe/Madrid"
    )
    with pytest.raises(InputError, match="no time zone"):
        life.todos.set_profile(goals=[], timezone="Mars/Olympus")
    profile = life.todos.set_profile(focus_areas=[], minutes_per_day=0, timezone="")
    assert (profile.goals, profile.focus_areas, profile.constraints.minutes_per_day, profile.timezone) == (
        ("Run",),
        (),
        None,
        None,
    )
