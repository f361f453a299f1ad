"""Use the Windows zip under Wine as a teacher would, from a Chinese path, and assert each step.

Run it on Linux, in the checkout that built the zip. It uses no network.
"""

import argparse
import json
import os
import re
import shutil
import signal
import socket
import tempfile
import time
import urllib.request
import zipfile
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from base import ROOT, WORK
from wine import Computer, Window, until

SAVED = ROOT / "tests" / "files" / "saved"
PASSWORD = "chalk and blackboard"
PAPER = """\
七年级地理测验
一、单项选择题（每题2分）
1. 我国最长的河流是（  ）
A. 黄河  B. 长江  C. 珠江  D. 淮河
答案：B
二、简答题
2. 河流对人类有哪些益处？（6分）
参考答案：（1）提供灌溉水源；（2）便于航运；（3）可以发电。"""
# Traditional characters, so that OpenCC must open its dictionaries.
ANSWERS = ["B", "提供灌溉水源，便於航運，可以發電"]
IMPORT_EVERYTHING = """
import importlib, pkgutil, sys, grading_site, termsim_engine
from grading_site.cli.site import use_site
use_site()
for package in (grading_site, termsim_engine):
    for module in pkgutil.walk_packages(package.__path__, package.__name__ + '.'):
        importlib.import_module(module.name)
print('imported', all(path.startswith(sys.prefix) for path in sys.path))
"""
READ_CONSOLE_MODE = """
import ctypes, psutil, win32console, win32file
ctypes.windll.kernel32.FreeConsole()
assert any(map(ctypes.windll.kernel32.AttachConsole, psutil.pids()))
keyboard = win32file.CreateFile('CONIN$', win32file.GENERIC_READ | win32file.GENERIC_WRITE, 3, None, 3, 0, None)
print('QuickEdit:', win32console.PyConsoleScreenBufferType(keyboard).GetConsoleMode() & 0xC0 != 0x80)
"""
FILL_IN_SHEET = """
import sys, pypdfium2
from PIL import ImageDraw
from grading_site.sheets.drawing import font
sheet, scan, x, y, text = sys.argv[1:]
picture = pypdfium2.PdfDocument(sheet)[0].render(200 / 72).to_pil().convert('L')
ImageDraw.Draw(picture).text([(float(mm) + 3) * 200 / 25.4 for mm in (x, y)], text, 30, font(44), 'lt')
picture.save(scan)
"""


class Browser:
    def __init__(self, site: str) -> None:
        self.site, self.token = site, ""
        self._open = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor
        ).open

    def fetch(self, path: str, data: bytes | None = None, method: str | None = None, **headers: str) -> bytes:
        request = urllib.request.Request(self.site + path, data, headers, method=method)
        with self._open(request, timeout=120) as response:
            return response.read()

    def submit(self, path: str, **fields: str) -> str:
        token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', self.fetch(path).decode())[1]
        return self.fetch(path, urlencode({"csrfmiddlewaretoken": token, **fields}).encode()).decode()

    def sign_in(self, username: str, password: str) -> "Browser":
        self.submit("/sign-in/", username=username, password=password)
        self.token = re.search(r'value="(caifen_[\w-]+)"', self.submit("/account/tokens/", name="Wine"))[1]
        return self

    def send(self, path: str, data: bytes | None = None, method: str | None = None, kind: str = "") -> bytes:
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": kind or "application/json"}
        return self.fetch(f"/api/{path}", data, method, **headers)

    def api(self, path: str, body: object = None, method: str | None = None) -> Any:
        return json.loads(self.send(path, None if body is None else json.dumps(body).encode(), method) or "null")

    def send_file(self, path: str, name: str, data: bytes, method: str = "POST") -> dict[str, Any]:
        head = f'--boundary\r\nContent-Disposition: form-data; name="file"; filename="{name}"\r\n\r\n'
        body = head.encode() + data + b"\r\n--boundary--\r\n"
        return json.loads(self.send(path, body, method, "multipart/form-data; boundary=boundary"))

    def upload(self, path: str, file: Path) -> dict[str, Any]:
        address = f"uploads/{self.send_file(path, file.name, file.read_bytes())['id']}/"

        def reach(state: str) -> dict[str, Any]:
            until(lambda: self.api(address)["state"] in (state, "failed"))
            upload = self.api(address)
            assert upload["state"] == state, upload
            return upload

        reach("ready")
        self.api(f"{address}confirm/", {})
        return reach("done")

    def courses(self) -> list[str]:
        return sorted(course["name"] for course in self.api("courses/")["results"])


def write_paper(file: Path) -> None:
    body = "".join(f"<w:p><w:r><w:t>{line}</w:t></w:r></w:p>" for line in PAPER.splitlines())
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("word/document.xml", f'<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>')


class Check:
    """Each step goes on from the one before."""

    def __init__(self, computer: Computer, archive: Path, resources: Path | None) -> None:
        self.computer, self.archive, self.resources = computer, archive, resources
        self.downloads = computer.home / "下载 (1)"
        self.folder = self.downloads / "Caifen"
        self.paper = computer.home / "期中 试卷.docx"

    def click(self, name: str, typed: str = "") -> Window:
        (file,) = self.folder.glob(f"* {name}.bat")
        return self.computer.run(file, typed=typed)

    def start(self, name: str) -> tuple[Window, str]:
        """Returns the window, and the address at which the browser opens."""
        before, window = len(self.computer.opened()), self.click(name)
        until(lambda: self.computer.opened()[before:] or window.process.poll())
        assert not window.process.poll(), window.text
        return window, self.computer.opened()[before]

    def python(self, *arguments: str | Path) -> str:
        return self.computer.run(self.folder / "python" / "python.exe", *arguments).finish()

    def caifen(self, *arguments: str | Path) -> Any:
        printed = self.computer.run(self.folder / "caifen.bat", *arguments, "--json").finish()
        return json.loads(printed[re.search(r"^[\[{]", printed, re.MULTILINE).start() :])

    def stop(self) -> None:
        """Harsher than closing the window, which tells every process: only the first is killed."""
        (launcher,) = (pid for pid, command in self.computer.pythons().items() if "cli.desktop" in command)
        os.kill(launcher, signal.SIGKILL)
        until(lambda: not self.computer.pythons())

    def sit(self, number: str, answers: list[str]) -> list[float]:
        """Returns the scores, once the inference model has had its say."""
        self.teacher.api(f"courses/{self.course}/students/", {"students": [{"number": number, "name": "李𠮷"}]})
        slips = self.teacher.api(f"courses/{self.course}/slips/")["results"]
        (slip,) = (each for each in slips if each["username"] == number)
        student = Browser(self.site).sign_in(number, slip["password"])
        sitting = student.api(f"my/exams/{self.exam}/start/", {})
        questions = [question["id"] for question in sitting["questions"]]
        written = [{"question_id": pk, "text": text} for pk, text in zip(questions, answers, strict=True)]
        student.api(f"my/attempts/{sitting['attempt']['id']}/", {"answers": written, "submit": True}, "PATCH")

        def answer_to(question: int) -> dict[str, Any]:
            found = self.teacher.api(f"questions/{question}/answers/")["results"]
            return next(each for each in found if each["student"] == number)

        until(lambda: (answer_to(questions[-1])["grade"] or {}).get("careful_version"))
        return [answer_to(question)["score"] for question in questions]

    def step_a_click_inside_the_zip_says_to_unzip(self) -> None:
        with zipfile.ZipFile(self.archive) as archive:
            archive.extract("Caifen/启动 Start.bat", self.downloads)
            assert "请先解压" in self.click("Start").finish()
            archive.extractall(self.downloads)
        if self.resources:
            shutil.copytree(self.resources, self.downloads / "caifen-resources")
        assert list(self.downloads.rglob("caifen-resources/entailment*")), "Give --resources, here or to build.py"
        write_paper(self.paper)

    def step_every_module_imports_whatever_other_python_is_installed(self) -> None:
        for other in ("Other", "AppData/Roaming/Python/Python311/site-packages"):
            (self.computer.home / other).mkdir(parents=True)
            (self.computer.home / other / "click.py").write_text("raise SystemExit('the wrong Python')", "ascii")
        other = self.computer.path(self.computer.home / "Other")
        # With a folder as their source, missing resources are never downloaded.
        self.computer.variables |= {"PYTHONHOME": other, "PYTHONPATH": other, "CAIFEN_SOURCE": other}
        assert "imported True" in (printed := self.python("-c", IMPORT_EVERYTHING)), printed

    def step_the_first_start_avoids_a_busy_port_and_opens_the_page_that_creates_the_admin(self) -> None:
        with socket.create_server(("127.0.0.1", 0)) as taken:
            busy = taken.getsockname()[1]
            last = json.dumps({"host": "127.0.0.1", "port": busy})
            (self.computer.home / "AppData/Local/caifen/address.json").write_text(last, "ascii")
            window, link = self.start("Start")
        self.site, path = re.fullmatch(r"(http://127\.0\.0\.1:8\d{3})(/setup/\w+/)", link).groups()
        assert "关闭这个窗口" in window.wait_for('"Start for a class"')
        page = Browser(self.site).submit(path, username="wang", name="王小明", password=PASSWORD, again=PASSWORD)
        assert "课程" in page
        for asset in re.findall(r'"(/static/[^"]+)"', page):
            assert Browser(self.site).fetch(asset), asset
        self.teacher = Browser(self.site).sign_in("wang", PASSWORD)

    def step_a_second_click_opens_the_running_site(self) -> None:
        window, link = self.start("Start")
        window.finish()
        assert link == f"{self.site}/"
        assert "请先关闭它的窗口" in self.click("Start for a class").finish()

    def step_a_word_paper_and_an_excel_roster_are_imported(self) -> None:
        self.course = self.teacher.api("courses/", {"name": "地理"})["id"]
        self.teacher.upload(f"courses/{self.course}/files/roster/", SAVED / "roster.xls")
        assert self.teacher.api(f"courses/{self.course}/students/")["count"]
        self.exam = self.teacher.upload(f"courses/{self.course}/files/paper/", self.paper)["exam_id"]
        assert self.teacher.api(f"exams/{self.exam}/", {"published": True}, "PATCH")["title"] == "七年级地理测验"

    def step_a_student_sits_and_is_graded(self) -> None:
        assert (scores := self.sit("2026001", ANSWERS)) == [2, 6], scores

    def step_workbooks_a_word_form_and_the_marked_papers_are_exported(self) -> None:
        for report in ("files/grades", "files/analysis", "files/paper", "files/responses", "analysis/document"):
            assert self.teacher.send(f"exams/{self.exam}/{report}/").startswith(b"PK"), report
        job = f"marked-papers/{self.teacher.api(f'exams/{self.exam}/marked-papers/', {})['id']}/"
        until(lambda: self.teacher.api(job)["state"] in ("done", "failed"))
        assert b"NotoSerifSC" in self.teacher.send(f"{job}file/")

    def step_the_site_prints_an_answer_sheet_and_knows_its_scan(self) -> None:
        scans = f"exams/{self.exam}/scans/"
        sheet = self.teacher.send(f"sheets/{self.teacher.api(f'exams/{self.exam}/sheets/', {})['id']}/")
        (file,) = self.teacher.api(scans, {"files": [{"name": "扫描.pdf", "size": len(sheet), "modified": "1"}]})[
            "files"
        ]
        self.teacher.send_file(f"scan-files/{file['id']}/0/", "扫描.pdf", sheet, "PUT")
        (blank,) = until(lambda: (found := self.teacher.api(scans))["doubts"] + found["unused"])
        assert blank["pages"][0]["page"] == 1, blank

    def step_a_backup_is_restored_into_the_running_site(self) -> None:
        assert "已备份" in (printed := self.click("Tools", "1\n").finish()), printed
        (backup,) = (self.computer.home / "AppData/Local/caifen/backups").glob("*-backup.zip")
        carried = Path(shutil.move(backup, self.computer.home / "我的 备份.zip"))
        self.teacher.api("courses/", {"name": "历史"})
        assert self.teacher.courses() == ["历史", "地理"]
        printed = self.click("Tools", f'2\n"{self.computer.path(carried)}"\ny\n').finish()
        assert self.teacher.courses() == ["地理"], printed
        number = re.search(r"(\d)  \S+-before-restore", self.click("Tools", "2\n").finish())[1]
        printed = self.click("Tools", f"2\n{number}\ny\n").finish()
        assert self.teacher.courses() == ["历史", "地理"], printed

    def step_a_password_is_reset(self) -> None:
        printed = self.click("Tools", "3\nwang\n").finish()
        assert "Admins: wang" in printed, printed
        self.teacher = Browser(self.site).sign_in(
            "wang", re.search(r"^[\w-]{6,}$", printed, re.MULTILINE | re.ASCII)[0]
        )

    def step_the_resources_are_packed_for_another_computer(self) -> None:
        assert "Done." in (printed := self.click("Tools", "4\n").finish()), printed
        assert list(self.folder.glob("caifen-resources/entailment*/model.onnx"))

    def step_the_daily_backup_is_made(self) -> None:
        until(lambda: list(self.computer.home.glob("AppData/Local/caifen/backups/*-daily.zip")))

    def step_stopping_leaves_no_process(self) -> None:
        assert len(self.computer.pythons()) >= 3
        self.stop()

    def step_an_upgrade_keeps_the_data_and_resources_and_lets_a_class_in(self) -> None:
        self.folder = self.folder.rename(self.computer.home / "新版 采分")
        shutil.rmtree(self.folder / "caifen-resources")
        shutil.rmtree(self.downloads)
        window, link = self.start("Start for a class")
        assert link == f"{self.site}/"
        window.wait_for("防火墙")
        # A site for this computer alone would not answer at this other loopback address.
        assert Browser(self.site.replace("127.0.0.1", "127.0.0.2")).fetch("/sign-in/")
        assert self.teacher.courses() == ["历史", "地理"]
        assert (scores := self.sit("2026002", ["A", "可以发电"])) == [0, 2], scores
        self.stop()

    def step_the_demos_console_ignores_clicks_and_stops_at_ctrl_c(self) -> None:
        before = len(self.computer.opened())
        self.computer.run_in_console(self.folder / "演示 Demo.bat")
        (link,) = until(lambda: self.computer.opened()[before:])
        assert b"/sign-in/demo/" in Browser(link).fetch("")
        assert "QuickEdit: False" in (printed := self.python("-c", READ_CONSOLE_MODE)), printed
        # Wine turns this signal into Ctrl+C, which a console sends to all its processes.
        for pid in self.computer.pythons():
            os.kill(pid, signal.SIGINT)
        until(lambda: not self.computer.pythons())

    def step_old_word_files_and_pdfs_are_read(self) -> None:
        for name in ("automatic-numbers.doc", "two-columns.pdf"):
            file = Path(shutil.copy(SAVED / name, self.computer.home))
            assert self.caifen("inspect", "paper", file)["questions"], name

    def step_a_scanned_answer_sheet_is_read(self) -> None:
        sheet, scan = self.computer.home / "答题卡.pdf", self.computer.home / "扫描.jpg"
        x, y, *_ = self.caifen("sheet", self.paper, "-o", sheet)["pages"][0]["areas"][0]["box"]
        assert not (printed := self.python("-c", FILL_IN_SHEET, sheet, scan, str(x), str(y), "可以发电")), printed
        assert "可以发电" in str(read := self.caifen("inspect", "scans", scan, "--paper", self.paper)), read

    def step_a_missing_cpp_runtime_is_named(self) -> None:
        (self.folder / "python" / "msvcp140_1.dll").unlink()
        printed = self.computer.run(self.folder / "caifen.bat", "resources").finish()
        assert "Visual C++ 运行库" in printed, printed

    def step_no_window_showed_a_traceback(self) -> None:
        assert not [window for window in self.computer.windows if "Traceback" in window.text]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("zip", type=Path)
    parser.add_argument("--resources", type=Path, help="the language resources, if the zip has none")
    options, began = parser.parse_args(), time.monotonic()
    with tempfile.TemporaryDirectory(prefix="caifen-wine-") as folder:
        computer = Computer(Path(folder))
        check = Check(computer, options.zip, options.resources)
        try:
            computer.set_up(WORK / "python" / "ucrtbase.dll")
            for step in (name for name in vars(Check) if name.startswith("step_")):
                print(f"{time.monotonic() - began:4.0f} s  {step.removeprefix('step_').replace('_', ' ')}", flush=True)
                getattr(check, step)()
        except BaseException:
            print(*(window.text for window in computer.windows), sep="\n-----\n")
            raise
        finally:
            computer.shut_down()
    print(f"{time.monotonic() - began:4.0f} s  All passed.")


if __name__ == "__main__":
    main()
