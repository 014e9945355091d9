import json
from pathlib import Path

import pytest

from keptword.world import load_world
from tests.server.serving import problem, say

WALKTHROUGH = """go boathouse, take crowbar, go jetty, go cliff path, go courtyard, go kitchen, take lantern,
    take fish, go courtyard, go chapel, go crypt, go cave, take key, go jetty, go cliff path, go courtyard,
    go stairs, go watch room, go gallery, take matches, go watch room, go lamp room"""


def test_the_lighthouse_is_won_by_way_of_all_its_twelve_areas(serve, cli):
    client = serve(actions=load_world("lighthouse")).client()
    turns = [say(client, f"/{step.strip()}").json() for step in WALKTHROUGH.split(",")]
    assert {turn["tool_results"][0]["status"] for turn in turns} == {"success"}
    chart = client.get("/api/chat/map").json()
    assert (chart["won"], [area["visited"] for area in chart["areas"]]) == (True, [True] * 12)
    assert cli("lint", "lighthouse", "--json").out == "[]\n"


def test_the_map_shows_where_the_player_has_been_and_no_more_than_the_next_doors(serve):
    client = serve(actions=load_world("mill")).client()

    def seen(**headers):
        chart = client.get("/api/chat/map", headers=headers).json()
        areas = {area["name"]: (area["column"], area["row"], area["visited"]) for area in chart["areas"]}
        return areas, [way["end"] for way in chart["ways"] if way["locked"]]

    assert seen() == (
        {"Hall": (0, 0, True), "Side Room": (-0.5, 1, False), "Vault": (0.5, 1, False)},
        ["vault"],
    )
    say(client, "/go pantry")
    say(client, "/take key")
    chinese = {"大厅": (0, 0, True), "侧室": (-0.5, 1, True), "金库": (0.5, 1, False)}
    assert seen(**{"Accept-Language": "zh"}) == (chinese, [])


def test_an_assistant_without_a_world_has_no_map(serve):
    assert problem(serve().client().get("/api/chat/map"))[0] == 404


@pytest.mark.parametrize(
    ("at", "severity", "message"),
    [
        ("[1]", "error", "a column and a row"),
        ("[0, 0]", "warning", "same place"),
        ("null", "warning", 'no "at"'),
    ],
)
def test_lint_finds_a_mistake_in_the_places_on_the_map(cli, at, severity, message):
    areas = f"areas:\n  hall: {{at: [0, 0], exits: [yard]}}\n  yard: {{at: {at}}}"
    Path("world.yaml").write_text(f"actors: {{hero: {{position: hall}}}}\n{areas}")
    findings = json.loads(cli("lint", "world.yaml", "--json").out)
    assert (4, severity, True) in [
        (one["line"], one["severity"], message in one["message"]) for one in findings
    ]
