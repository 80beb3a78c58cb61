"""A shell that finds the built program as `jominy`."""

import os
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shell(tmp_path_factory):
    program = Path(os.environ.get("JOMINY") or Path(__file__).parents[2] / "target/debug/jominy").resolve(strict=True)
    programs = tmp_path_factory.mktemp("bin")
    (programs / "jominy").symlink_to(program)
    environment = {**os.environ, "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}", "LC_ALL": "C"}

    def run(script, folder):
        command = ["bash", "-euxo", "pipefail", "-c", script]
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr[-3000:]
        return done.stdout

    return run
