"""A supervised language server: started when first needed, asked only when ready, restarted within bounds."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from contextvars import Context
from typing import Any, TypeVar

from deskmate.base.activity import before_server_use, caller_env, remark, waiting
from deskmate.base.errors import DeskmateError, Rejected, ServerFailed, Shifted
from deskmate.base.signal import Signal
from deskmate.base.tasks import Background
from deskmate.documents.changes import Changes
from deskmate.documents.document import Document
from deskmate.lsp.health import HangDetector, usage
from deskmate.lsp.launch import Launcher
from deskmate.lsp.launch_context import marked_folders
from deskmate.lsp.mentions import mentions
from deskmate.lsp.protocol import CONTENT_MODIFIED, REQUEST_CANCELLED, SERVER_CANCELLED
from deskmate.lsp.session import Session
from deskmate.lsp.set_aside import reason_for
from deskmate.lsp.spec import Spec
from deskmate.settings.source import Config
from deskmate.text.positions import Units
from deskmate.text.uris import uri_of

T = TypeVar("T")
AroundRequest = Callable[[Session], AbstractContextManager[object]]
_CRASH_LIMIT, _CRASH_WINDOW = 5, 30.0
_START_SECONDS = 120
_WATCH_SECONDS = 0.5
_STUCK_LIMIT = 16
_REOPEN_LIMIT = 500  # a new start is quicker than opening and closing more files than this
_TRY_AGAIN = (REQUEST_CANCELLED, CONTENT_MODIFIED, SERVER_CANCELLED)


class LanguageServer:
    """One server of the pool, across all its runs. Other packages ask it through `requests.py` and `actions.py`."""

    def __init__(self, spec: Spec, launcher: Launcher, config: Config) -> None:
        self.spec, self._launcher, self._config = spec, launcher, config
        self.session: Session | None = None
        self.last_error = ""
        self.state_changed: Signal[[]] = Signal()
        self._starting: asyncio.Task[Session] | None = None
        self._retired = self._failed = False
        self._missed: list[Changes] = []  # while it starts
        self._crashes: deque[float] = deque(maxlen=_CRASH_LIMIT)
        self._slots = asyncio.Semaphore(config.current.mcp.max_concurrent_requests or 1 << 16)
        self._questions, self._last_used = 0, 0.0
        self._tasks = Background()

    @property
    def state(self) -> str:
        if self._starting and not self._starting.done():
            return "starting"
        if self.session:
            return "indexing" if self.session.indexing else "running"
        return "failed" if self._failed else "stopped"

    @property
    def summary(self) -> str:
        return self._summary("")

    def describe(self) -> dict[str, Any]:
        """For `status`."""
        pid = self.session.connection.pid if self.session else None
        memory = usage(pid)[0] if pid else None
        return {
            "id": self.spec.id,
            "state": self.state,
            "languageIds": list(self.spec.languages),
            "command": self.session.spec.command if self.session else None,
            "pid": pid,
            "memoryBytes": memory,
            "lastError": self.last_error or None,
            "summary": self._summary(f", pid {pid}, {memory / 1e6:.0f} MB" if memory else ""),
        }

    @property
    def units(self) -> Units:
        return self.session.units if self.session else "utf-16"

    @property
    def set_aside(self) -> list[Document]:
        """The files that it is not shown, since they crash it."""
        return self._launcher.files.set_aside.documents(self.spec.id)

    def stand_ins(self) -> set[str]:
        """The files that it is kept from seeing."""
        opened, policy = self.session.mirror.opened if self.session else {}, self._launcher.files.policy
        return {path for path in opened if opened[path].text == self.spec.sync.stand_in and not policy.can_read(path)}

    async def ready(self) -> Session:
        """The running session, once it has stopped indexing."""
        await before_server_use()
        self._last_used = time.monotonic()
        if not self._retired and not self._starting:
            # It serves everyone, so it takes nothing from this call: not its rights, nor a dry run's text.
            self._starting = asyncio.create_task(self._start(caller_env()), context=Context())
            self._starting.add_done_callback(self._started)
        starting = self._starting
        if starting and not starting.done():
            with waiting(f"{self.spec.id} to start"):
                await asyncio.wait([starting])
        if self._retired or not starting:
            raise Shifted("the settings changed during the call")
        session = starting.result()
        while session.indexing and not session.connection.failure:
            with waiting(f"{self.spec.id}, which is still indexing"):
                await session.settled.wait()
        for caveat in session.spec.caveats:
            remark(caveat)
        for document in self.set_aside:
            remark(f"{document.name}: {reason_for(self.spec.id)}")
        if session.trouble:
            remark(f"{self.spec.id} may be incomplete: {session.trouble}")
        return session

    async def offers(self, capability: str) -> bool:
        return (await self.ready()).offers(capability)

    async def request(
        self,
        method: str,
        params: object,
        about: Document | None = None,
        *,
        shape: Any = Any,
        around: AroundRequest = nullcontext,
    ) -> Any:
        """A whole answer of the type `shape`, or an error. It asks again if the server was busy, or died.

        So the session that answers may be a later one. What the request needs of it has to be set up by `around`.
        """

        async def send(session: Session) -> Any:
            if len(session.connection.abandoned) >= _STUCK_LIMIT:
                raise _Stuck(f"{self.spec.id} is not answering; it will be restarted, so ask again shortly")
            shown = [about.path] if about and (session.spec.sync.needs_open or not about.plain) else []
            others = await mentions(session, self._launcher.files, method, params, about)
            if session.parsed_files and (others or method.startswith("workspace/")):
                await session.parsed_files.index(others)
                others = []
            with waiting(f"{self.spec.id}, which has not answered"):
                async with self._slots:
                    if session.parsed_files and about:
                        await session.parsed_files.parse(about.path)
                    with session.mirror.showing(shown + others), around(session):
                        return await session.connection.request(method, params, shape)

        command = params.get("command") if method == "workspace/executeCommand" and isinstance(params, dict) else None
        return await self.consult(send, repeatable=command in (None, *self.spec.commands.queries))

    async def consult(self, question: Callable[[Session], Awaitable[T]], *, repeatable: bool = True) -> T:
        """Put a question to the ready session, and again if that was disturbed."""
        died, earlier = False, set[str]()
        self._questions += 1
        try:
            while True:
                session, work = await self.ready(), set[str]()
                disconnect = session.work_began.connect(work.add)
                try:
                    await session.mirror.settle()
                    result = await question(session)
                except Rejected as error:
                    if error.code not in _TRY_AGAIN:
                        raise
                    await asyncio.sleep(0.005)
                except _Stuck:
                    raise
                except ServerFailed as error:
                    if died or not repeatable:
                        raise ServerFailed(f"{error} before it answered; the next call starts it again") from None
                    died = True
                else:
                    if work <= earlier or not repeatable:  # work that comes back each time is the question's own
                        return result
                    earlier |= work
                finally:
                    disconnect()
        finally:
            self._questions -= 1
            self._last_used = time.monotonic()

    async def ask(
        self, method: str, document: Document, offset: int | None = None, shape: Any = Any, **more: object
    ) -> Any:
        """A request about a document, or about a position in it."""
        params = {"textDocument": {"uri": uri_of(document.path)}, **more}
        if offset is not None:
            params["position"] = document.position(offset, (await self.ready()).units)
        return await self.request(method, params, document, shape=shape)

    async def sync(self, changes: Changes) -> None:
        if self._starting and not self._starting.done():
            self._missed.append(changes)
        elif self.session and self._outdated(self.session, changes):
            self.stop()
        elif self.session:
            await self.session.sync(changes)

    def review(self, trusted: bool) -> None:
        """Stop a run that began under other terms than hold now."""
        started = self._starting and self._starting.done()
        if started and self.session and (self.session.trusted != trusted or self.session.inputs_changed):
            self.stop()

    def stop(self) -> None:
        """End the process. A question in flight, or the next one, starts another."""
        session, self.session, self._starting = self.session, None, None
        if session:
            session.connection.close(f"{self.spec.id} was stopped")
            self.state_changed.emit()

    def retire(self) -> None:
        """Stop for good."""
        self._retired = True
        if self._starting:
            self._starting.cancel()
        self.stop()

    def _summary(self, more: str) -> str:
        error = f"; last error: {self.last_error}" if self.last_error else ""
        state = "starts when needed" if self.state == "stopped" else self.state
        return f"{self.spec.id} ({', '.join(self.spec.languages)}): {state}{more}{error}"

    def _outdated(self, session: Session, changes: Changes) -> bool:
        spec = session.spec
        if (changes.libraries and spec.restart.on_install) or (
            spec.restart.outdated_by and spec.restart.outdated_by(changes)
        ):
            return True
        if spec.sync.lags and sum(map(session.mirror.serves, changes.paths)) > session.mirror.capacity:
            return True
        unopenable = session.mirror.beyond_reach(changes)
        if unopenable and (spec.sync.lags or unopenable & session.mirror.doubtful(changes)):
            return True
        if len(changes.paths) > _REOPEN_LIMIT and len(session.mirror.doubtful(changes)) > _REOPEN_LIMIT:
            return True
        markers = not spec.startup.finds_projects and marked_folders(
            changes.created | changes.deleted, spec.root_patterns
        )
        return bool(markers) and self._launcher.projects(spec) != session.projects

    async def _start(self, env: Mapping[str, str]) -> Session:
        set_aside = self._launcher.files.set_aside
        if self._failed and await set_aside.blame(self.spec.id, self.spec.languages, self.last_error):
            self._crashes.clear()
        if len(self._crashes) == _CRASH_LIMIT and (wait := self._crashes[0] + _CRASH_WINDOW - time.monotonic()) > 0:
            raise _Resting(f"{self.last_error}. It keeps failing, and gets another try in {wait:.0f} s")
        self._missed.clear()
        self.session = session = await self._launcher.launch(self.spec, env)
        self._failed = False
        session.connection.ended.connect(lambda reason: self._ended(session, reason))
        self.state_changed.emit()
        try:
            async with asyncio.timeout(_START_SECONDS):
                await session.initialize()
            while self._missed and not self._outdated(session, self._missed[0]):
                await session.sync(self._missed.pop(0))
        except (DeskmateError, TimeoutError, KeyError, TypeError) as error:
            reason = f"{self.spec.id} failed to start: {str(error) or 'it did not answer'}"
            session.connection.close(reason)
            raise ServerFailed(reason) from None
        if self._missed:
            self.session = None
            session.connection.close(f"{self.spec.id} was stopped")
            return await self._start(env)
        self._tasks.spawn(self._watch(session))
        return session

    def _started(self, task: asyncio.Task[Session]) -> None:
        if not task.cancelled() and (error := task.exception()) and self._starting is task:
            self._starting, self._failed = None, True
            self.last_error = self.last_error if isinstance(error, _Resting) else str(error)
        self.state_changed.emit()

    def _ended(self, session: Session, reason: str) -> None:
        if self.session is session:
            self.session = self._starting = None
            self.last_error, self._failed = reason, True
            self._crashes.append(time.monotonic())
            self.state_changed.emit()

    async def _watch(self, session: Session) -> None:
        hang_detector = HangDetector(session)
        while self.session is session:
            idle = 0 if self._questions else time.monotonic() - self._last_used
            if hang_detector.hung():
                session.connection.close(f"{self.spec.id} stopped answering")
            elif idle > self._config.current.server.language_idle_minutes * 60 and not session.indexing:
                self.stop()
            elif session.trusted:
                self.review(self._launcher.trust.granted)
            await asyncio.sleep(_WATCH_SECONDS)


class _Stuck(ServerFailed):
    """Too many requests are unanswered to add another."""


class _Resting(ServerFailed):
    """It has crashed too often to be started just now."""
