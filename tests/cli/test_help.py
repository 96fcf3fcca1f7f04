import subprocess
import sys

import pytest
from click.testing import CliRunner

from vectorark.cli import COMMANDS, main


def test_help_lists_every_command_and_imports_none():
    code = "import sys, vectorark.cli as c; c.main(['--help'], standalone_mode=False); print(*sys.modules)"
    words = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True).stdout.split()
    assert set(COMMANDS) <= set(words)
    assert [word for word in words if word.startswith(("vectorark.cli.", "numpy", "pyarrow"))] == []


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_its_own_help(name):
    result = CliRunner().invoke(main, [name, "--help"])
    assert (result.exit_code, f" {name} [OPTIONS]" in result.output) == (0, True)
