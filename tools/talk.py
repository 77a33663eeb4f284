"""Holds a conversation with a solver over pipes, as a verification tool does."""

from __future__ import annotations

import subprocess
from collections.abc import Sequence

END = "end of replies"


class Talk:
    def __init__(self, command: Sequence[str]) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.process.stdin and self.process.stdout
        self.input, self.output = self.process.stdin, self.process.stdout

    def send(self, text: str | bytes) -> None:
        self.input.write((text.encode() if isinstance(text, str) else text) + b"\n")
        self.input.flush()

    def line(self) -> str:
        return self.output.readline().decode(errors="replace")

    def say(self, text: str | bytes) -> str:
        """Every reply to these commands, which must leave the solver running."""
        self.send(text)
        self.send(f'(echo "{END}")')
        replies = ""
        while END not in (line := self.line()):
            if not line:
                raise EOFError(f"the solver ended after {replies!r}")
            replies += line
        return replies.rstrip("\n")

    def __enter__(self) -> Talk:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.communicate()
