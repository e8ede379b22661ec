"""Follow the tutorial in an empty folder."""

import os
import re
import subprocess
import sys
from pathlib import Path

from tests.support import ROOT


def test_each_command_prints_what_the_page_shows(tmp_path):
    page = (ROOT / "docs/first-bot.md").read_text()
    blocks = re.findall(r"^```(\w+)\n(.*?)^```$", page, re.MULTILINE | re.DOTALL)
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    commands = []
    for index, (language, code) in enumerate(blocks):
        if language == "python":
            (tmp_path / "bot.py").write_text(code)
        elif language == "sh":
            done = subprocess.run(
                code, shell=True, cwd=tmp_path, env=environment, capture_output=True, text=True
            )
            assert done.returncode == 0, done.stdout + done.stderr
            shown = blocks[index + 1][1]
            assert set(shown.splitlines()) <= set(done.stdout.splitlines()), done.stdout
            commands.append(code.split()[1])
    assert commands == ["check", "match", "match", "tune"]
