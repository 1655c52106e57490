import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from mdscale.cli import main

ROOT = Path(__file__).parents[2]


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a command in a scratch folder that holds ``inputs`` and ``examples``."""
    shutil.copytree(ROOT / "tests" / "inputs", tmp_path / "inputs")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)

    def invoke(command, status=0):
        result = CliRunner().invoke(main, command, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return invoke


@pytest.fixture
def run_json(run):
    return lambda command: json.loads(run(f"{command} --json").stdout)
