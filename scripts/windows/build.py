"""Build the self-contained Windows folder and its zip in dist/, on Linux or Windows. It needs micromamba."""

import argparse
import shutil
import sys
import zipfile
from pathlib import Path

from base import ROOT, WORK, compile_bytecode, python_with_libraries, remove, run, tool

# Windows limits a path to 259 characters. This leaves the rest for wherever the folder is put.
LONGEST_PATH = 130

# cmd reads a batch file in the console's code page. An `if (…)` block would break on a folder such as `Caifen (1)`.
LAUNCHER = """\
@echo off
chcp 936 >nul
title 采分 Caifen
if not exist "%~dp0python\\python.exe" goto zipped
echo 正在启动，请稍候。Starting...
"%~dp0python\\python.exe" -X utf8 -m grading_site.cli.desktop "%~dp0." {arguments}
{ending}
exit /b
:zipped
echo 请先解压：右键单击压缩包，选择“全部解压缩”，再到解压出的文件夹里双击这个文件。
echo Unzip first: right-click the zip, choose "Extract All", and double-click this file in the new folder.
pause
"""
# PowerShell finds a file in the present folder only by its path.
COMMAND = """\
@"%~dp0python\\python.exe" -c "from grading_site.cli import main; main(r'.\\caifen.bat')" %*
"""
ON_FAILURE = "if not %errorlevel%==0 (pause & exit /b 1)"
BATCH_FILES = {
    "启动 Start.bat": LAUNCHER.format(arguments="start", ending=ON_FAILURE),
    "启动并让学生访问 Start for a class.bat": LAUNCHER.format(arguments="start --host 0.0.0.0", ending=ON_FAILURE),
    "演示 Demo.bat": LAUNCHER.format(arguments="start --demo", ending=ON_FAILURE),
    "备份、恢复、密码 Tools.bat": LAUNCHER.format(arguments="tools", ending="pause"),
    "caifen.bat": COMMAND,
}


def add_caifen(folder: Path) -> str:
    """Returns its version."""
    unpacked = WORK / "caifen"
    remove(unpacked)
    run(tool("uv"), "build", "--quiet", "--wheel", "--python", tool("python"), "--out-dir", WORK, ROOT)
    (wheel,) = WORK.glob("caifen-*.whl")
    shutil.unpack_archive(wheel, unpacked, "zip")
    wheel.unlink()
    compile_bytecode(unpacked)
    shutil.copytree(unpacked, folder / "python" / "lib", dirs_exist_ok=True)
    for name, text in BATCH_FILES.items():
        (folder / name).write_text(text, "gbk", newline="\r\n")
    read_me = Path(__file__).with_name("read-me.txt").read_text("utf-8")
    (folder / "使用说明 Read me.txt").write_text(read_me, "utf-8-sig", newline="\r\n")
    shutil.copy(ROOT / "LICENSE", folder / "licences" / "caifen.txt")
    shutil.copy(ROOT / "docs" / "resources.md", folder / "licences" / "language-resources.txt")
    return wheel.name.split("-")[1]


def add_resources(folder: Path, resources: Path) -> None:
    """Each resource is a folder. The loose files beside them are one computer's caches and locks."""
    found = [each for each in resources.glob("[!.]*") if each.is_dir()]
    if not found:
        sys.exit(f"{resources} holds no language resources. `caifen resources` fetches them, and names the folder.")
    for resource in found:
        shutil.copytree(resource, folder / "caifen-resources" / resource.name)


def write_zip(folder: Path, target: Path) -> None:
    files = sorted(path.relative_to(folder.parent) for path in folder.rglob("*") if path.is_file())
    if too_long := [str(file) for file in files if len(str(file)) > LONGEST_PATH]:
        sys.exit(f"These paths have more than {LONGEST_PATH} characters:\n" + "\n".join(too_long))
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for file in files:
            archive.write(folder.parent / file, file)
    unpacked = sum(member.file_size for member in archive.infolist())
    print(f"{target}: {target.stat().st_size / 1e6:.0f} MB; {unpacked / 1e6:.0f} MB in {len(files):,} files")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--resources", type=Path, help="a folder that `caifen resources` filled, to put inside")
    resources = parser.parse_args().resources
    if not shutil.which("micromamba"):
        sys.exit("This needs micromamba on the PATH: https://mamba.readthedocs.io/")
    folder = ROOT / "dist" / "Caifen"
    remove(folder)
    if resources:
        add_resources(folder, resources)
    shutil.copytree(python_with_libraries(), folder, dirs_exist_ok=True)
    version = add_caifen(folder)
    write_zip(folder, folder.with_name(f"Caifen-{version}-windows{'-offline' if resources else ''}.zip"))


if __name__ == "__main__":
    main()
