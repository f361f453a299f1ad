"""The Windows folder's Python, C++ runtime and libraries, kept in build/windows until they would differ.

The first two come from conda-forge, and the libraries are the Windows wheels of requirements.txt.
"""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import zipfile
from importlib.metadata import Distribution, distributions
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WORK = ROOT / "build" / "windows"
PYTHON = "3.11"
STEM = "python" + PYTHON.replace(".", "")
BINARIES = ("python.exe", "*.dll", "*.pyd")

# Windows 10 has its own ucrt; the others serve only pip and tkinter.
UNUSED_PACKAGES = ("ucrt", "tk", "vcomp14", "tzdata", "ca-certificates", "pip", "setuptools", "wheel", "packaging")
UNUSED_PYTHON = "test idlelib tkinter turtledemo lib2to3 ensurepip venv pydoc_data distutils msilib site-packages"
UNUSED_BINARIES = ("*test*", "xxlimited*", "_tkinter*", "_msi*", "vcamp*", "vccorlib*")
# Other libraries require these for commands and downloads that Caifen never runs.
UNUSED_LIBRARIES = ("hf-xet", "huggingface-hub", "fsspec", "setuptools")
# Chinese, and those that spaCy imports as it starts.
SPACY_LANGUAGES = ("zh", "en", "xx", "ja", "ko", "th", "vi")
UNUSED_FILES = """
    bin Scripts share include build example src *.whl *.pth *.chm .lock **/tests
    **/*.pyi **/*.pyx **/*.pxd **/*.pxi **/*.h **/*.hpp **/*.c **/*.cc **/*.cpp **/*.lib **/*.a **/*.po
    adodbapi isapi pythonwin win32com win32comext win32/Demos win32/test
    cv2/opencv_videoio_ffmpeg* ctranslate2/cudnn* onnxruntime/capi/onnxruntime.dll opencc/clib/bin opencc/clib/lib
    onnxruntime/quantization onnxruntime/tools onnxruntime/transformers onnx/backend onnx/reference
    jieba/analyse jieba/lac_small jieba/posseg fontawesome olefile/olefile2.py
    django/contrib/gis django/contrib/admin/static drf_spectacular_sidecar/static/*/redoc
"""


def run(*command: str | Path) -> None:
    if subprocess.run(command).returncode:
        sys.exit(f"This failed: {' '.join(map(str, command))}")


def environment(name: str, *arguments: str) -> Path:
    folder = WORK / name
    if not (folder / "complete").exists():
        shutil.rmtree(folder, ignore_errors=True)
        run("micromamba", "create", "-qy", "-p", folder, "-c", "conda-forge", f"python={PYTHON}", *arguments)
        (folder / "complete").touch()
    return folder


def tool(name: str) -> str:
    """uv, or a Python for this computer whose bytecode suits the one that is bundled."""
    folder = environment("tools", "uv")
    found = shutil.which(name, path=os.pathsep.join(str(folder / each) for each in ("bin", "Library/bin", ".")))
    return found or sys.exit(f"{folder} has no {name}. Delete it, and build again.")


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def compile_bytecode(folder: Path, *options: str) -> None:
    """Unzipping changes files' times, which would make ordinary bytecode stale."""
    arguments = ["-q", "-j0", "--invalidation-mode=unchecked-hash", "-s", str(folder), *options]
    run(tool("python"), "-I", "-Wignore", "-m", "compileall", *arguments, folder)


def add_python(folder: Path) -> None:
    """Laid out like python.org's embeddable build: the binaries in one folder, and the standard library zipped."""
    source, python = environment("python", "--platform", "win-64"), folder / "python"
    python.mkdir(parents=True)
    for record in source.glob("conda-meta/*.json"):
        package = json.loads(record.read_bytes())
        if package["name"] in UNUSED_PACKAGES:
            continue
        for file in (source / name for name in package["files"]):
            if any(map(file.match, BINARIES)) and not any(map(file.match, UNUSED_BINARIES)):
                shutil.copy(file, python)
        if (licences := Path(package["extracted_package_dir"], "info/licenses")).is_dir():
            shutil.copytree(licences, folder / "licences" / f"{package['name']}-{package['version']}")
    shutil.copy(source / "LICENSE_PYTHON.txt", folder / "licences")

    standard = folder / "standard"
    shutil.copytree(source / "Lib", standard, ignore=shutil.ignore_patterns("__pycache__", *UNUSED_PYTHON.split()))
    compile_bytecode(standard, "-b")
    with zipfile.ZipFile(python / f"{STEM}.zip", "w") as archive:
        for file in sorted(standard.rglob("*.pyc")):
            archive.write(file, file.relative_to(standard))
    shutil.rmtree(standard)
    # With this file, Python ignores its environment variables, the registry and the user's own packages.
    (python / f"{STEM}._pth").write_text(f"{STEM}.zip\n.\nlib\nlib/win32\nlib/win32/lib\n", "ascii")


def add_libraries(folder: Path) -> None:
    lib = folder / "python" / "lib"
    uv = [tool("uv"), "pip", "--quiet"]
    target = ["--python", tool("python"), "--target", str(lib)]
    # jieba has no wheel, and is pure Python. Anything else built here would be built for this computer.
    wheels = ["--python-platform=x86_64-pc-windows-msvc", "--only-binary=:all:", "--no-binary=jieba"]
    run(*uv, "install", *target, *wheels, "--link-mode=copy", "-r", ROOT / "requirements.txt")
    run(*uv, "uninstall", *target, *UNUSED_LIBRARIES)
    # pywin32 would find this through its .pth file, which is not read.
    for file in lib.glob("pywin32_system32/pywintypes*.dll"):
        shutil.move(file, lib.parent)
    remove(lib / "pywin32_system32")
    unused = [path for pattern in UNUSED_FILES.split() for path in lib.glob(pattern)]
    unused += [path.parent for path in lib.glob("**/LC_MESSAGES") if path.parent.name not in ("zh_Hans", "en")]
    unused += [path.parent for path in lib.glob("spacy/lang/*/__init__.py") if path.parent.name not in SPACY_LANGUAGES]
    for path in unused:
        remove(path)
    compile_bytecode(lib)
    listed = sorted(map(describe, distributions(path=[str(lib)])), key=str.lower)
    heading = "The libraries in python\\lib. Licence texts are in their own folders, or at the address given."
    (folder / "licences" / "libraries.txt").write_text("\n".join([heading, "", *listed, ""]), "utf-8", newline="\r\n")


def describe(library: Distribution) -> str:
    facts = library.metadata.json
    classified = [each.split(" :: ")[-1] for each in facts.get("classifier", []) if each.startswith("License ::")]
    licence = facts.get("license_expression") or ", ".join(classified) or str(facts.get("license", "")).strip()
    address = facts.get("home_page") or next(iter(facts.get("project_url", [])), "").split(", ")[-1]
    return f"{library.name} {library.version}: {(licence or 'see its files').splitlines()[0]}  {address}"


def python_with_libraries() -> Path:
    digest = hashlib.sha256((ROOT / "requirements.txt").read_bytes() + Path(__file__).read_bytes()).hexdigest()
    finished, draft = WORK / f"base-{digest[:12]}", WORK / "base-partial"
    if not finished.exists():
        print("Gathering Python and the libraries", flush=True)
        for old in WORK.glob("base-*"):
            remove(old)
        add_python(draft)
        add_libraries(draft)
        draft.rename(finished)
    return finished
