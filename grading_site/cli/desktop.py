"""What the Windows folder's files run when double-clicked: `python -m grading_site.cli.desktop FOLDER ACTION`.

The window always speaks both languages, so its texts are here and not in the catalogues.
"""

import ctypes
import json
import sys
import webbrowser
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
from django.conf import settings
from django.db import DatabaseError

from grading_site.addresses import EVERYWHERE, network_addresses
from grading_site.cli import backup, password, serve
from grading_site.cli.prepare import setup_link
from grading_site.cli.site import use_site
from grading_site.jobs.backups import read_record
from termsim_engine.lexicons.fetching import fetch
from termsim_engine.lexicons.resources import NAMES, Resources

# Hyper-V reserves ports by the hundred.
PORTS = range(8000, 9000)
CARRIED_RESOURCES = "caifen-resources"
RECENT_BACKUPS = 9
DATED = "[0-9]*-*-*.zip"

RUNNING = """
采分正在运行。关闭这个窗口即可停止，已保存的内容不会丢失。
Caifen is running. Close this window to stop it; nothing that was saved is lost.

  本机地址 On this computer: {url}/
  数据位置 Data: {data}
"""
ALONE = """\
现在只有这台电脑能访问。要让学生访问，请关闭这个窗口，再双击“启动并让学生访问”。
Only this computer can open it. For students, close this window and double-click "Start for a class".
"""
NO_NETWORK = """\
这台电脑没有连上网络。连上教室的网络后，监考页面会显示学生访问的地址。
This computer is on no network. Once it is on the classroom's, an exam's live view shows the address for students.
"""
FIREWALL = """
如果 Windows 防火墙询问是否允许 Python，请勾选“专用网络”和“公用网络”并允许。学生打不开时，请看“使用说明”。
If Windows Firewall asks about Python, allow it on private and public networks. If students get no page, see "Read me".
"""
TOOLS = """
  1  备份 Back up
  2  从备份恢复 Restore a backup
  3  重置密码 Reset a password
  4  把语言资源装进这个文件夹，以便带到不能上网的电脑 Pack the language resources, for a computer with no internet
"""


@click.group()
@click.argument("folder", type=click.Path(path_type=Path, resolve_path=True))
@click.pass_context
def desktop(context: click.Context, folder: Path) -> None:
    context.obj = folder


@desktop.command()
@click.option("--host", default="127.0.0.1")
@click.option("--demo", is_flag=True)
@click.pass_obj
def start(folder: Path, host: str, demo: bool) -> None:
    """Run the site and open it in the browser, or open the one that is running."""
    try:
        lock = serve.lock_site(host, demo=demo)
    except serve.AlreadyRunning:
        _open_running(folder, host)
        return
    with lock:
        _prepare_window(keep_awake=host in EVERYWHERE)
        port = _free_port(host)
        _address_file().write_text(json.dumps({"host": host, "port": port, "folder": str(folder)}), "ascii")
        for carried in (folder / CARRIED_RESOURCES, folder.parent / CARRIED_RESOURCES):
            # Copied, not used in place, so that deleting this folder after an upgrade loses nothing.
            _copy_resources(carried, Resources.from_environment().folder)
        serve.run_site(host, port, _announce)


def _address_file() -> Path:
    return settings.DATA / "address.json"


def _last_start() -> dict[str, Any]:
    try:
        return json.loads(_address_file().read_bytes())
    except (OSError, ValueError):
        return {"host": "127.0.0.1", "port": PORTS[0]}


def _free_port(host: str) -> int:
    """The last one if it is free, since students' open pages and printed slips name it."""
    for port in (_last_start()["port"], *PORTS):
        with suppress(click.ClickException):
            serve.check_free(host, port)
            return port
    raise click.ClickException("没有可用的端口。No port is free.")


def _prepare_window(*, keep_awake: bool) -> None:
    if sys.platform == "win32":
        kernel, mode = ctypes.windll.kernel32, ctypes.c_ulong()
        standard_input, mouse_input, quick_edit, extended_flags = -10, 0x10, 0x40, 0x80
        console = ctypes.c_void_p(kernel.GetStdHandle(standard_input))
        # With QuickEdit, a click in the window blocks every process that prints, until a key is pressed.
        if kernel.GetConsoleMode(console, ctypes.byref(mode)):
            kernel.SetConsoleMode(console, mode.value & ~(mouse_input | quick_edit) | extended_flags)
        if keep_awake:
            continuous, system_required = 0x80000000, 0x1
            kernel.SetThreadExecutionState(ctypes.c_uint(continuous | system_required))


def _copy_resources(source: Path, target: Path) -> None:
    here = Resources.from_environment()
    there, wanted = replace(here, folder=source), replace(here, folder=target, source=str(source))
    for name in NAMES:
        if there.has_files(name) and not wanted.has(name):
            click.echo(f"正在复制 Copying: {wanted.path(name)}")
            if problem := fetch(wanted, name):
                click.echo(f"无法复制 Could not copy: {problem.reason}")


def _announce(host: str, port: int) -> None:
    _open_browser(port)
    click.echo(RUNNING.format(url=_site(port), data=settings.DATA))
    if link := setup_link(_site(port)):
        click.echo(f"  请先创建管理员 First create the admin: {link}\n")
    if host in EVERYWHERE:
        lines = [f"  学生访问地址 For students: http://{address}:{port}/" for address in network_addresses()]
        click.secho("\n".join(lines) or NO_NETWORK, bold=True)
        click.echo(FIREWALL)
    elif not settings.DEMO:
        click.echo(ALONE)


def _site(port: int) -> str:
    return settings.PUBLIC_URL or f"http://127.0.0.1:{port}"


def _open_browser(port: int) -> None:
    webbrowser.open(setup_link(_site(port)) or f"{_site(port)}/")


def _open_running(folder: Path, wanted_host: str) -> None:
    running = _last_start()
    host, port = running["host"], running["port"]
    # Or the old version would open, and pass for the new one.
    if running.get("folder", str(folder)) != str(folder):
        raise click.ClickException(
            "另一个文件夹里的采分正在运行。请先关闭它的窗口，再双击这个文件。\n"
            "Caifen is running from another folder. Close its window, then double-click this file again."
        )
    if not serve.responds(host, port):
        raise click.ClickException("采分已在另一个窗口中启动，请稍候。Caifen has been started in another window; wait.")
    if wanted_host in EVERYWHERE and host not in EVERYWHERE:
        raise click.ClickException(
            "采分正在运行，但只有这台电脑能访问。请先关闭它的窗口，再双击这个文件。\n"
            "Caifen is running for this computer only. Close its window, then double-click this file again."
        )
    _open_browser(port)


@desktop.command()
@click.pass_context
def tools(context: click.Context) -> None:
    """One choice for each run, since a restore changes the key that this process has read."""
    use_site()
    click.echo(TOOLS)
    choice = click.prompt("输入数字，再按回车 Type a number, then Enter", type=click.IntRange(1, 4))
    (_back_up, _restore, _reset_password, _pack_resources)[choice - 1](context)


def _back_up(context: click.Context) -> None:
    context.invoke(backup.backup)
    click.echo(
        "已备份。请把上面这个文件复制到 U 盘或别的电脑。Backed up. Copy this file to a USB stick or another computer."
    )
    webbrowser.open(str(settings.DATA / "backups"))


def _restore(context: click.Context) -> None:
    found = (file for folder in {settings.DATA / "backups", read_record().folder} for file in folder.glob(DATED))
    backups = sorted(found, key=lambda file: file.name, reverse=True)[:RECENT_BACKUPS]
    numbered = {str(number): file for number, file in enumerate(backups, 1)}
    for number, file in numbered.items():
        click.echo(f"  {number}  {file.name}")
    question = (
        "输入数字，或把备份文件拖进这个窗口，再按回车\nType a number or drag a backup into this window, then Enter"
    )
    # Windows puts quotes around a dragged path that has spaces.
    typed = click.prompt(question).strip().strip('"')
    file = numbered.get(typed) or Path(typed)
    if not file.is_file():
        raise click.ClickException(f"没有这个文件 No such file: {file}")
    click.echo(f"现有的数据会先另存，再换成 The present data will be saved, and replaced with: {file.name}")
    if click.confirm("继续请输入 y Type y to go on"):
        context.invoke(backup.restore, file=file)


def _reset_password(context: click.Context) -> None:
    with suppress(DatabaseError):
        click.echo(f"管理员 Admins: {password.admin_usernames()}")
    context.invoke(password.password, username=click.prompt("用户名 Username"))


def _pack_resources(context: click.Context) -> None:
    here = Resources.from_environment()
    packed = replace(here, folder=context.obj / CARRIED_RESOURCES)
    _copy_resources(here.folder, packed.folder)
    if missing := [status.name for status in packed.status() if status.required and not status.present]:
        raise click.ClickException(
            "请先联网启动采分，等语言资源下载完。Start Caifen with internet, and let its resources arrive first: "
            + ", ".join(missing)
        )
    click.echo(f"好了。请把整个文件夹复制过去。Done. Carry this whole folder over: {context.obj}")


if __name__ == "__main__":
    desktop()
