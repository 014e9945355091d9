import re
import sys
from pathlib import Path
from types import ModuleType

import pytest

import keptword
from keptword.models.roster import Roster
from keptword.settings import load_settings
from keptword.testing import ScriptedModel
from tests.doubles import EMAIL, REFUND, plan

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def blocks(language, *names):
    texts = {name: (ROOT / name).read_text(encoding="utf-8") for name in names}
    return [
        pytest.param(code, id=f"{name}-{index}")
        for name, text in texts.items()
        for index, code in enumerate(
            re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
        )
    ]


@pytest.fixture
def run(monkeypatch):
    monkeypatch.setitem(sys.modules, "example", ModuleType("example"))
    return lambda code: exec(code, vars(sys.modules["example"]))


@pytest.mark.parametrize("code", blocks("python", "README.md")[:1])
def test_the_readme_example_says_what_happened(code, run, monkeypatch, capsys):
    model = ScriptedModel(
        plan=[plan(REFUND, EMAIL)], narrate=lambda _: "I refunded $64 and emailed the receipt."
    )
    monkeypatch.setattr("keptword.wiring.Roster", lambda _, **rest: Roster(model, **rest))
    run(code)
    reply, statuses = capsys.readouterr().out.splitlines()
    assert reply.startswith("Refunded $64 on order 4821. I couldn't")
    assert statuses == "['success', 'failure']"


@pytest.mark.parametrize(
    "code", blocks("python", *(f"docs/{name}.md" for name in ("actions", "turns", "models", "worlds")))
)
def test_an_example_does_what_it_asserts(code, run):
    assert "assert " in code
    run(code)


@pytest.mark.parametrize("text", blocks("toml", "docs/models.md", "docs/command-line.md"))
def test_example_settings_load(text):
    Path("keptword.toml").write_text(text)
    assert set(re.findall(r"^\[(\w+)", text, re.MULTILINE)) <= load_settings().model_fields_set


@pytest.mark.parametrize("text", blocks("yaml", "docs/worlds.md"))
def test_the_example_world_is_clean(text, cli):
    Path("world.yaml").write_text(text)
    assert cli("lint", "world.yaml", "--json").out == "[]\n"


def test_every_export_is_documented():
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert [name for name in keptword.__all__ if not re.search(rf"\b{name}\b", manual)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
