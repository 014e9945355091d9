"""mcp-server-git, as published, on a scratch repository."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from keptword import Assistant
from keptword.mcp import connect
from keptword.testing import ScriptedModel
from tests.doubles import call, plan, statuses


def git(*arguments):
    return subprocess.run(["git", *arguments], check=True, capture_output=True, text=True).stdout.strip()


@pytest.mark.timeout(300)
def test_a_success_a_failure_an_approval_and_a_death_in_mid_call_are_each_told_truly(tmp_path):
    git("init", "--quiet")
    git("config", "user.name", "Ana")
    git("config", "user.email", "ana@example.com")
    Path("notes.txt").write_text("tea\n")
    here, plans = {"repo_path": str(tmp_path)}, []
    boaster = ScriptedModel(plan=lambda _: plans.pop(), narrate=lambda _: "I committed the changes.")

    with connect(
        command=[sys.executable, "-m", "mcp_server_git", "--repository", tmp_path], timeout=120
    ) as tools:
        bot = Assistant(boaster, actions=tools)

        def ask(*calls):
            plans.append(plan(*calls))
            return bot.ask("Commit my notes", conversation=str(len(bot.ledger())))

        stage, commit = (
            call("git_add", files=["notes.txt"], **here),
            call("git_commit", message="Notes", **here),
        )
        done = ask(call("git_status", **here), stage, commit)
        assert (statuses(done), done.reply) == (["success"] * 3, "I committed the changes.")
        assert [result.metadata.read_only for result in done.results] == [True, False, False]
        assert git("log", "--format=%s") == "Notes"

        failed = ask(commit)
        assert (statuses(failed), failed.check.outcome) == (["failure"], "replaced")
        assert "No changes staged" in failed.reply

        Path("notes.txt").write_text("tea\nrice\n")
        [reset] = ask(stage, call("git_reset", **here)).pending_approvals
        assert git("diff", "--cached", "--name-only") == "notes.txt"
        assert statuses(bot.approve(reset)) == ["success"]
        assert git("diff", "--cached", "--name-only") == ""

        # The hook runs once the commit is made, and kills the server before it can answer.
        [server] = [one for one in psutil.Process().children() if _serves_git(one)]
        hook = Path(".git/hooks/post-commit")
        hook.write_text(f"#!/bin/sh\nkill -9 {server.pid}\n")
        hook.chmod(0o755)
        cut_off = ask(stage, commit)
        assert (statuses(cut_off), cut_off.check.outcome) == (["success", "timeout"], "replaced")
        assert git("rev-list", "--count", "HEAD") == "2"  # so "it failed" would have been false

        hook.unlink()
        assert statuses(ask(call("git_log", **here))) == ["success"]
    assert [one for one in psutil.Process().children() if _serves_git(one)] == []


def _serves_git(process):
    with suppress(psutil.Error):
        return "mcp_server_git" in process.cmdline()
    return False
