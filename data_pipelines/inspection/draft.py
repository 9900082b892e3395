"""Settings with a note on some, and questions in place of others, written as commented YAML."""

import json
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml

from data_pipelines.inspection.presets import UNKNOWN

PLAIN = re.compile(r"[A-Za-z_][\w./ -]*")


@dataclass
class Draft:
    answers: dict[str, Any]  # the user's own settings, which go before ours
    settings: dict[str, Any] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)  # by dotted key

    def set(self, key: str, value: Any, note: str = "") -> Any:
        """Return what holds for `key`: the user's answer, or else `value`."""
        *parents, last = key.split(".")
        settings, answers = self.settings, self.answers
        for parent in parents:
            settings, answers = settings.setdefault(parent, {}), answers.get(parent) or {}
        settings[last] = answers.get(last, value)
        self.notes[key] = "" if last in answers else note
        return settings[last]

    def ask(self, key: str, question: str) -> Any:
        return self.set(key, UNKNOWN, question)

    def complete(self) -> dict[str, Any]:
        return _merged(self.settings, self.answers)

    def questions(self) -> dict[str, str]:
        return {key: self.notes.get(key, "") for key, value in _leaves(self.complete()) if value == UNKNOWN}

    def as_yaml(self) -> str:
        return "\n".join(self._lines(self.complete(), "")) + "\n"

    def _lines(self, settings: dict[str, Any], prefix: str) -> Iterator[str]:
        for key, value in settings.items():
            note = "".join(c if c.isprintable() else " " for c in self.notes.get(f"{prefix}{key}", ""))
            is_section = isinstance(value, dict) and bool(value)
            line = f"{'  ' * prefix.count('.')}{_text(key)}:" + ("" if is_section else f" {_text(value)}")
            yield f"{line}  # {note}" if note else line
            if is_section:
                yield from self._lines(value, f"{prefix}{key}.")


def _merged(ours: dict[str, Any], theirs: dict[str, Any]) -> dict[str, Any]:
    both = [key for key in ours if isinstance(ours[key], dict) and isinstance(theirs.get(key), dict)]
    return ours | theirs | {key: _merged(ours[key], theirs[key]) for key in both}


def _leaves(settings: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        yield from _leaves(value, f"{prefix}{key}.") if isinstance(value, dict) else [(f"{prefix}{key}", value)]


def _text(value: Any) -> str:
    """A value on one line. Names out of a user's files stay text, to YAML and to OmegaConf's interpolation."""
    if isinstance(value, list):
        return f"[{', '.join(map(_text, value))}]"
    if not isinstance(value, str):
        return json.dumps(value)
    if value == UNKNOWN or (PLAIN.fullmatch(value) and yaml.safe_load(value) == value):
        return value
    escaped = re.sub(r"(\\*)\$\{", r"\1\1\\${", value)
    return yaml.safe_dump(escaped, default_style='"', allow_unicode=True, width=sys.maxsize).strip()
