"""The check for the Visual C++ runtime. `scripts/run.py` runs it before any library is installed."""

import ctypes
import sys

# The libraries' Windows wheels link to these, and neither Windows nor Python's installer brings them.
RUNTIME_FILES = ("msvcp140.dll", "msvcp140_1.dll")
RUNTIME_URL = "https://aka.ms/vs/17/release/vc_redist.x64.exe"


def require_runtime() -> None:
    if sys.platform == "win32":
        try:
            for name in RUNTIME_FILES:
                ctypes.WinDLL(name)
        except OSError:
            sys.exit(
                "采分需要 Microsoft Visual C++ 运行库。请从下面的地址下载并安装，然后重试。\n"
                "Caifen needs the Microsoft Visual C++ runtime. Install it from this address, and try again.\n"
                f"  {RUNTIME_URL}"
            )
