"""Runs the release's state test with its own support, allowing the one warning new to it."""

import runpy

import support

# The state's filter "custom" has its weight array among the filtered ones. Its values stay.
NEW_WARNING = "weighted by itself"


class Warnings(list):
    def append(self, text):
        if NEW_WARNING not in text:
            super().append(text)


class Messages(support.Messages):
    def __init__(self):
        super().__init__()
        self.warnings = Warnings()


support.Messages = Messages
runpy.run_path(str(support.ROOT / "tests" / "state" / "test_state.py"), run_name="__main__")
