import re
import shutil
import string
import subprocess
import sys
from pathlib import Path

import pytest

import keptword
from keptword import Assistant
from keptword.lang import languages
from keptword.lang.folders import read_part
from keptword.lang.words import any_of, word_list
from keptword.world import load_world

PARTS = ("turns", "scripts", "todos", "memory", "world")


def blanks(text):
    return {part[1] for part in string.Formatter().parse(text)} - {None}


@pytest.mark.parametrize("language", languages())
@pytest.mark.parametrize("part", PARTS)
def test_a_translation_has_the_blanks_of_its_english_phrase(language, part):
    english = read_part("en", part)
    for key, text in read_part(language, part).items():
        assert blanks(text) == blanks(english[key]), key


def test_a_rule_listens_for_the_words_of_every_language():
    assert {"yes", "sí", "是"} <= set(word_list("approval.yes"))
    assert re.search(any_of("no.such_key"), "anything") is None


def test_a_product_with_no_spanish_wording_speaks_english():
    bot = Assistant("none", actions=load_world("mill"), language="es")
    assert bot.ask("/go side room").reply == "You moved from the Hall to the Side Room."
    assert bot.ask("/fly").reply.startswith("El comando /fly no existe.")
    assert bot.scripts.load("check-in").language == "en"


def test_a_spanish_script_asks_again_in_spanish_and_takes_a_spanish_yes(tmp_path):
    script = tmp_path / "club.yaml"
    steps = "- ai_ask: ¿Quieres venir con nosotros?\n  output:\n    - get: viene\n      type: boolean\n"
    script.write_text(steps, encoding="utf-8")
    scripts = Assistant("none").scripts
    session = scripts.answer(scripts.start(script), "quizá")
    assert "Responde sí o no" in " ".join(session.messages)
    session = scripts.answer(session, "Sí, gracias")
    assert session.variables["viene"] is True


def test_a_new_folder_is_a_new_language(tmp_path):
    shutil.copytree(Path(keptword.__file__).parent, tmp_path / "keptword")
    folder = tmp_path / "keptword" / "lang" / "de"
    folder.mkdir()
    (folder / "language.toml").write_text('name = "German"\nscript = "Latin"\ncommon = "ich bin da"')
    (folder / "turns.toml").write_text('nothing_asked = "Nichts getan."')
    code = """
from keptword import Assistant
from keptword.testing import ScriptedModel
print(Assistant(ScriptedModel(plan=[{"tool_calls": []}]), mode="strict").ask("ich bin da").reply)
"""
    ran = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert ran.stdout == "Nichts getan.\n", ran.stderr
