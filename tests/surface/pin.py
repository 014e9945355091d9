"""The public surface, one fact a line. `python -m tests.surface.pin` writes it to pinned.txt."""

from pathlib import Path

from tests.surface import command_line, http_api, library, settings

PINNED = Path(__file__).with_name("pinned.txt")


def present() -> list[str]:
    parts = {"python": library, "cli": command_line, "setting": settings, "http": http_api}
    return [f"{name} {fact}" for name, part in parts.items() for fact in sorted(set(part.facts()))]


def pinned() -> list[str]:
    return PINNED.read_text(encoding="utf-8").splitlines()


if __name__ == "__main__":
    before, now = set(pinned() if PINNED.exists() else ()), present()
    PINNED.write_text("".join(f"{fact}\n" for fact in now), encoding="utf-8", newline="\n")
    gone = sorted(before - set(now))
    print(f"Pinned: {len(now)}. New: {len(set(now) - before)}. Gone: {len(gone)}.", *gone, sep="\n- ")
