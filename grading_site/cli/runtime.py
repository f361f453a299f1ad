"""What the compiled libraries need. `scripts/run.py` checks it before any library is installed."""

import ctypes
import os
import sys

# The libraries' Windows wheels link to these, and neither Windows nor Python's installer brings them.
RUNTIME_FILES = ("msvcp140.dll", "msvcp140_1.dll")
RUNTIME_URL = "https://aka.ms/vs/17/release/vc_redist.x64.exe"


def require_runtime() -> None:
    # OpenCC and threadpoolctl take their paths for UTF-8, so a site would start and then read and grade nothing.
    if os.fsencode(__file__) != __file__.encode("utf-8", "surrogateescape"):
        sys.exit(
            "系统的编码不是 UTF-8，所以采分所在的路径不能有中文。请把它放到只有英文名称的文件夹里。\n"
            "This system's encoding is not UTF-8, so Caifen needs a folder whose whole path is in English letters."
        )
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
