"""A Windows of the tests' own under Wine, and a folder in it with a Chinese name and spaces."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from machine import ROOT, Windows, compile_c


@pytest.fixture(scope="session")
def windows(tmp_path_factory):
    windows = Windows(tmp_path_factory.mktemp("wine"))
    windows.call("wineboot", "--init")
    source = Path(__file__).with_name("stand_ins.c")
    system = windows.drive / "windows/system32"
    if not (system / "bcryptprimitives.dll").exists():
        compile_c(source, "-DBCRYPTPRIMITIVES", "-shared", "-ladvapi32", "-o", system / "bcryptprimitives.dll")
    for name in ["excel", "browser"]:
        compile_c(source, f"-D{name.upper()}", "-municode", "-o", windows.drive / f"{name}.exe")
    windows.call("reg", "add", r"HKCR\http\shell\open\command", "/ve", "/d", r'C:\browser.exe "%1"', "/f")
    windows.call("reg", "delete", r"HKCR\http\shell\open\ddeexec", "/f")

    # Wine links Documents to the home folder of whoever runs it.
    if windows.documents.is_symlink():
        windows.documents.unlink()
        windows.documents.mkdir()
    for family in ["Liberation Sans", "Noto Sans CJK SC"]:
        font = Path(subprocess.check_output(["fc-match", "--format=%{file}", family], text=True))
        shutil.copy(font, windows.drive / "windows/Fonts")
    windows.program.parent.mkdir()
    shutil.copy(os.environ["JOMINY_EXE"], windows.program)
    yield windows
    subprocess.run(["wineserver", "--kill"], env=windows.environment)


@pytest.fixture
def folder(windows, request):
    folder = windows.drive / "实验 数据" / request.node.name[:40]
    folder.mkdir(parents=True)
    shutil.copy(ROOT / "examples/data/steels.csv", folder)
    rows = [(150 + 7 * at % 60, 2 + at % 7, at % 3) for at in range(24)]
    lines = [f"{heat},{time},{heat / 3 + 2 * time + noise / 2:.1f}\r\n" for heat, time, noise in rows]
    # Simulated, and saved as a Chinese Excel saves a CSV file.
    (folder / "时效 试验.csv").write_bytes("".join(["时效温度 (℃),时效时间 (h),硬度 (HV)\r\n", *lines]).encode("gbk"))
    return folder
