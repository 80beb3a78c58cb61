"""Running programs under Wine."""

import getpass
import os
import pty
import subprocess
import termios
import time
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parents[2]


def compile_c(*arguments):
    subprocess.run(["x86_64-w64-mingw32-gcc", *arguments], check=True)


def wait_for(look):
    deadline = time.monotonic() + 120
    while not (found := look()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


class Windows:
    def __init__(self, prefix):
        self.drive = prefix / "drive_c"
        self.program = self.drive / "我的 工具/jominy.exe"
        self.documents = self.drive / "users" / getpass.getuser() / "Documents"
        self.environment = {
            **os.environ,
            "LC_ALL": "C.UTF-8",
            "WINEPREFIX": str(prefix),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",
        }

    def path(self, path):
        return "C:\\" + str(path.relative_to(self.drive)).replace("/", "\\")

    def start(self, *command, **options):
        return subprocess.Popen(["wine", *command], env=self.environment, **options)

    def call(self, *command):
        # What Wine starts in the background would keep a pipe open.
        self.start(*command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).wait(300)

    def run(self, folder, *command, status=0):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = self.start(*command, cwd=folder, encoding="utf-8", **pipes)
        output, errors = process.communicate(timeout=600)
        assert process.returncode == status, errors
        return subprocess.CompletedProcess(command, status, output, errors)

    def jominy(self, folder, *arguments, status=0):
        return self.run(folder, self.path(self.program), *arguments, status=status)

    @contextmanager
    def in_excel(self, path):
        with self.start(r"C:\excel.exe", self.path(path), stdin=subprocess.PIPE, stdout=subprocess.PIPE) as excel:
            assert excel.stdout.readline().strip() == b"held"
            yield

    @contextmanager
    def console(self, *command):
        """Runs it in a console of its own, as Explorer does."""
        ours, theirs = pty.openpty()
        termios.tcsetwinsize(theirs, (100, 400))
        os.set_blocking(ours, False)
        own = {"stdin": theirs, "stdout": theirs, "stderr": theirs, "preexec_fn": lambda: os.login_tty(0)}
        process = self.start(*command, cwd=self.drive, **own)
        try:
            with open(ours, "r+b", buffering=0) as screen:
                yield Console(process, screen)
        finally:
            process.kill()
            os.close(theirs)

    def address_opened(self):
        note = self.drive / "address.txt"
        wait_for(note.exists)
        address = note.read_text()
        note.unlink()
        return address


class Console:
    def __init__(self, process, screen):
        self.process = process
        self.screen = screen
        self.shown = b""

    def wait_for(self, text):
        def is_shown():
            self.shown += self.screen.read() or b""
            return text.encode() in self.shown

        wait_for(is_shown)

    def press(self, keys):
        """Gives the exit status that follows."""
        self.screen.write(keys.encode())
        return self.process.wait(60)
