"""A new Chinese Windows computer under Wine, and the workarounds that only Wine needs."""

import os
import pty
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

Result = TypeVar("Result")

USER = "王小明"
PATIENCE_SECONDS = 600
COMPILER = "x86_64-w64-mingw32-gcc"
PACKAGES = "wine wine64 gcc-mingw-w64-x86-64-win32 locales"
# A new computer has none of these, so Wine's own must not stand in for one that the folder lacks.
CPP_RUNTIME = "msvcp140,msvcp140_1,msvcp140_2,msvcp140_atomic_wait,vcruntime140,vcruntime140_1,vcomp140,concrt140"
# Rust's standard library needs this function, which Wine 8 lacks.
PROCESS_PRNG = """
#include <windows.h>
BOOLEAN NTAPI SystemFunction036(PVOID, ULONG);
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) { return SystemFunction036(data, size); }
"""


def until(condition: Callable[[], Result | None]) -> Result:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.3)
    return result


class Window:
    """A running program, and what it has printed. Python under Wine needs pipes for all three streams."""

    def __init__(self, command: list[str], variables: dict[str, str], folder: Path, typed: str) -> None:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        self.process = subprocess.Popen(command, env=variables, cwd=folder, **pipes)
        self.process.stdin.write(typed.encode())
        self.process.stdin.close()
        self.text = ""
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self) -> None:
        for line in self.process.stdout:
            try:
                self.text += line.decode().replace("\r", "")
            except UnicodeDecodeError:  # cmd itself writes GBK.
                self.text += line.decode("gbk", "replace").replace("\r", "")

    def wait_for(self, text: str) -> str:
        until(lambda: text in self.text or not self._reader.is_alive())
        assert text in self.text, self.text
        return self.text

    def finish(self) -> str:
        self.process.wait(PATIENCE_SECONDS)
        self._reader.join(5)
        return self.text


class Computer:
    def __init__(self, folder: Path) -> None:
        if not all(map(shutil.which, ("wine", "wineserver", COMPILER))) or not Path("/usr/share/i18n/locales").exists():
            sys.exit(f"This needs Wine. On Debian: apt-get install --no-install-recommends {PACKAGES}")
        self.drive = folder / "wine" / "drive_c"
        self.home = self.drive / "users" / USER
        self.windows: list[Window] = []
        self.variables = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "USER": USER,
            # Wine takes its language, and so the GBK code page, from the locale.
            "LOCPATH": str(folder),
            "LC_ALL": "zh_CN.UTF-8",
            "TZ": "Asia/Shanghai",
            "WINEPREFIX": str(self.drive.parent),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": f"ucrtbase=n,b;{CPP_RUNTIME}=n;mscoree,mshtml,winemenubuilder.exe=",
            # Intel's OpenMP would call a function that Wine 8 lacks.
            "KMP_AFFINITY": "disabled",
        }

    def set_up(self, ucrt: Path) -> None:
        """`ucrt` is Microsoft's C library, which is part of Windows 10. It replaces Wine's own."""
        system = self.drive / "windows" / "system32"
        subprocess.run(["localedef", "-i", "zh_CN", "-f", "UTF-8", self.drive.parents[1] / "zh_CN.UTF-8"], check=True)
        self._wine("wineboot", "--init")
        self._wine("winecfg", "-v", "win10")
        # The "browser" only writes down what it is asked to open.
        self._wine("reg", "delete", r"HKCR\http\shell\open", "/f")
        recorder = r'C:\windows\system32\cmd.exe /c echo "%1" >> C:\opened.txt'
        self._wine("reg", "add", r"HKCR\http\shell\open\command", "/ve", "/d", recorder)
        (self.drive / "opened.txt").touch()
        compile_dll = [COMPILER, "-shared", "-xc", "-", "-ladvapi32", "-o", system / "bcryptprimitives.dll"]
        subprocess.run(compile_dll, input=PROCESS_PRNG.encode(), check=True)
        self.shut_down()
        shutil.copy(ucrt, system)

    def _wine(self, *command: str) -> None:
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        subprocess.run(["wine", *command], env=self.variables, check=True, **quiet)

    def path(self, file: Path) -> str:
        return "C:\\" + "\\".join(file.relative_to(self.drive).parts)

    def run(self, program: Path, *arguments: str | Path, typed: str = "") -> Window:
        """As a double click does, this starts the program in its own folder."""
        given = [self.path(each) if isinstance(each, Path) else each for each in arguments]
        start = ["cmd", "/c", "call", program.name] if program.suffix == ".bat" else [str(program)]
        self.windows.append(Window(["wine", *start, *given], self.variables, program.parent, typed))
        return self.windows[-1]

    def run_in_console(self, batch_file: Path) -> None:
        """Wine gives a program a real console when it runs in a terminal. What it prints there is dropped."""
        screen, terminal = pty.openpty()
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
        command = ["wine", "cmd", "/c", "call", batch_file.name]
        subprocess.Popen(command, env=self.variables, cwd=batch_file.parent, start_new_session=True, **streams)
        os.close(terminal)

        def drain() -> None:
            with suppress(OSError):
                while os.read(screen, 4096):
                    pass

        threading.Thread(target=drain, daemon=True).start()

    def opened(self) -> list[str]:
        """The addresses that the browser was given."""
        return (self.drive / "opened.txt").read_text("ascii").replace('"', "").split()

    def pythons(self) -> dict[int, str]:
        """The command line of each Python on this computer, by its Linux process id."""
        mine, found = f"WINEPREFIX={self.drive.parent}\0".encode(), {}
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                command = (process / "cmdline").read_bytes().decode(errors="replace")
                if "python.exe" in command and mine in (process / "environ").read_bytes():
                    found[int(process.name)] = command.replace("\0", " ")
        return found

    def shut_down(self) -> None:
        for option in ("--kill", "--wait"):
            subprocess.run(["wineserver", option], env=self.variables)
