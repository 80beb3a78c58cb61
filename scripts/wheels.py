"""Reads data files out of PyPI wheels, without installing them."""

import subprocess
import sys
import tempfile
import zipfile
from io import BytesIO
from pathlib import Path


def wheel(requirement: str) -> zipfile.Path:
    """The root folder of a pinned package's wheel."""
    with tempfile.TemporaryDirectory() as folder:
        options = ["--quiet", "--no-deps", "--only-binary=:all:", "--ignore-requires-python", "--dest", folder]
        subprocess.run([sys.executable, "-m", "pip", "download", *options, requirement], check=True)
        return zipfile.Path(BytesIO(next(Path(folder).iterdir()).read_bytes()))
