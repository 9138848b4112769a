"""A VS Code window: code-server on loopback, in headless Chromium, worked by keyboard and mouse."""

import contextlib
import json
import re
import subprocess

import psutil
from playwright.sync_api import Error as PlaywrightError
from playwright.sync_api import expect, sync_playwright

from deskmate.plugins import vsix
from tests.support.agent import Agent, text_of
from tests.support.desk import DESKMATE, eventually
from tests.support.programs import need

PATIENCE_MS = 60_000
RETRY_MS = 5000
QUIET = {
    "chat.mcp.gallery.enabled": False,
    "editor.autoClosingBrackets": "never",
    "editor.autoClosingQuotes": "never",
    "editor.cursorBlinking": "solid",
    "editor.minimap.enabled": False,
    "editor.quickSuggestions": {"other": "off"},
    "extensions.autoCheckUpdates": False,
    "extensions.autoUpdate": False,
    "files.autoSave": "off",
    "git.enabled": False,
    "json.schemaDownload.enable": False,
    "telemetry.telemetryLevel": "off",
    "terminal.integrated.gpuAcceleration": "off",
    "workbench.editor.enablePreview": False,
    "workbench.enableExperiments": False,
    "workbench.reduceMotion": "on",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}
CHROMIUM_FLAGS = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


def code_server(desk):
    """The command and its environment. There is no gallery, and `deskmate` is not on its PATH."""
    folders = ["--user-data-dir", desk.home / "code", "--extensions-dir", desk.home / "extensions"]
    argv = [need("code-server"), *folders, "--disable-telemetry", "--disable-update-check"]
    return argv, desk.env | {"EXTENSIONS_GALLERY": "{}", "PATH": desk.env["PATH"].split(":", 1)[1], "SHELL": "/bin/sh"}


def install(desk):
    vsix.build(desk.base / "deskmate.vsix", DESKMATE)
    argv, env = code_server(desk)
    subprocess.run([*argv, "--install-extension", desk.base / "deskmate.vsix"], env=env, check=True)


@contextlib.contextmanager
def open_window(desk, workspace, settings):
    chromium = need("chromium")
    install(desk)
    user = desk.home / "code/User/settings.json"
    user.parent.mkdir(parents=True, exist_ok=True)
    user.write_text(json.dumps(QUIET | settings))
    argv, env = code_server(desk)
    argv += ["--auth", "none", "--bind-addr", "127.0.0.1:0", "--disable-workspace-trust"]
    log = desk.base / "code-server.log"
    with log.open("wb") as output:
        server = psutil.Popen(argv, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    try:
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS, env=desk.env)
            context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
            context.set_default_timeout(PATIENCE_MS)
            expect.set_options(timeout=PATIENCE_MS)
            url = eventually(lambda: re.search(r"http://127\.0\.0\.1:\d+", log.read_text()), 60)[0]
            page = context.new_page()
            page.goto(f"{url}/?workspace={workspace}")
            window = Window(desk, page, server)
            window.item.wait_for()
            yield window
    finally:
        for process in [*server.children(recursive=True), server]:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        server.wait()


class PatientAgent:
    """On a busy machine the browser can miss a flush or a deadline. The answer then says so, and this asks again."""

    def __init__(self, agent):
        self.agent = agent

    def result(self, tool, /, **arguments):
        def attempt():
            result = self.agent.result(tool, **arguments)
            repeatable = tool != "edit" or result.get("isError")
            return (
                None if repeatable and re.search("not answering|too late|too long|in time", text_of(result)) else result
            )

        return eventually(attempt, PATIENCE_MS / 1000)

    call, refusal = Agent.call, Agent.refusal

    def read(self, name):
        return self.call("read", targets=[name])

    def replace(self, name, old, new, **options):
        return self.call("edit", edits=[{"target": name, "old": old, "new": new}], **options)


class Window:
    def __init__(self, desk, page, server):
        self.desk, self.page, self.server, self.keyboard = desk, page, server, page.keyboard
        self.item = page.locator('[id="deskmate.deskmate.status"]')
        self.tab = page.locator(".editor-group-container.active .tab.active")
        self.lines = page.locator(".editor-group-container.active .view-lines")
        self.cursor = page.locator('[id="status.editor.selection"]')
        self.toasts = page.locator(".notification-toast")
        self.review = page.locator('[id="deskmate.deskmate.review"]')
        self.lenses = page.locator(".editor-group-container.active .codelens-decoration")
        self.quick = page.locator(".quick-input-widget")

    def press(self, *keys):
        for key in keys:
            self.keyboard.press(key)

    def type(self, text):
        self.keyboard.type(text)

    def until(self, condition):
        return eventually(condition, PATIENCE_MS / 1000)

    def command(self, title):
        self._quick_open(f">{title}", title)

    def _quick_open(self, typed, label):
        """The palette closes when a view that was asked for earlier takes the focus."""

        def is_offered():
            with contextlib.suppress(PlaywrightError):
                self.press("F1")
                self.quick.locator("input").first.fill(typed, timeout=RETRY_MS)
                self._row(label).wait_for(timeout=RETRY_MS)
                return True
            return False

        self.until(is_offered)
        self.pick(label)

    def _row(self, label):
        exact = re.compile(f"^ ?{re.escape(label)}$")
        return self.quick.locator(".monaco-list-row .label-name", has_text=exact).first

    def pick(self, label):
        self._row(label).click()

    def open(self, name, content, root=None):
        """Make a file, and open it with the cursor at its start."""
        path = (root or self.desk.root) / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return self.visit(path)

    def visit(self, path):
        self._quick_open(str(path), path.name)
        expect(self.tab).to_contain_text(path.name)
        expect(self.page.locator(".editor-group-container.active .monaco-editor.focused")).to_be_visible()
        return path

    def menu(self, label):
        entry = self.page.get_by_role("menuitem", name=label)
        entry.hover()
        self.press("Enter")

    def click_until(self, button, count):
        """VS Code drops a click on a button that it is replacing, and a busy window can miss a rejection's deadline."""

        def counted():
            with contextlib.suppress(PlaywrightError, AssertionError):
                button.click(timeout=RETRY_MS)
                expect(self.review).to_contain_text(count, timeout=RETRY_MS)
            return count in self.review.inner_text()

        self.until(counted)

    def listed(self, view):
        """The rows of one of the Explorer's lists."""
        return self.page.locator(".pane", has=self.page.get_by_role("heading", name=view)).get_by_role("treeitem")

    def shows(self, text):
        expect(self.lines).to_contain_text(text)

    def unsaved(self):
        return "dirty" in self.tab.get_attribute("class").split()

    def is_in_state(self, state, detail=""):
        expect(self.item).to_have_attribute("aria-label", re.compile(f"^deskmate {state}: .*{detail}", re.DOTALL))

    def complains(self, text):
        expect(self.toasts.first).to_contain_text(text)
        self.command("Notifications: Clear All Notifications")

    def clipboard(self):
        return self.page.evaluate("navigator.clipboard.readText()")

    def bundle(self, title):
        """The text that a command has shown and copied."""
        expect(self.tab).to_contain_text(title)
        expect(self.page.locator(".statusbar")).to_contain_text(f"{title}: copied")
        return self.clipboard()

    def links(self):
        """The processes of `deskmate lsp`."""
        found = []
        for process in self.server.children(recursive=True):
            with contextlib.suppress(psutil.Error):
                found += [process] * ("lsp" in process.cmdline())
        return found

    def configure(self, settings):
        """Replace the user's settings for this machine."""
        path = self.desk.home / "code/Machine/settings.json"
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(settings))
