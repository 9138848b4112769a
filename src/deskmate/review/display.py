"""Keeping the attached editors' displays current."""

import asyncio
import contextlib
from collections.abc import Iterator

from deskmate.base.tasks import Background
from deskmate.documents.commit import Committer
from deskmate.documents.overlays import Buffer, Overlays
from deskmate.review.proposals import Proposals
from deskmate.review.review import Review
from deskmate.review.views import ReviewView
from deskmate.settings.source import Config

_PAUSE_SECONDS = 0.15  # in the user's typing
_POLL_SECONDS = 2  # for commits, and for changes to files that are not open


class ReviewDisplay:
    """It works only while an editor is attached."""

    def __init__(
        self, review: Review, proposals: Proposals, committer: Committer, overlays: Overlays, config: Config
    ) -> None:
        self._review, self._proposals = review, proposals
        self._views: list[ReviewView] = []
        self._due = asyncio.Event()
        self._timer: asyncio.TimerHandle | None = None
        self._tasks = Background()
        self._tasks.spawn(self._keep_current())
        committer.committed.connect(lambda _: self._due.set())
        config.changed.connect(self._due.set)
        review.decided.connect(self._draw)
        overlays.changed.connect(self._after_typing)

    @contextlib.contextmanager
    def including(self, view: ReviewView) -> Iterator[None]:
        with contextlib.ExitStack() as attached:
            attached.enter_context(self._proposals.viewing())
            attached.callback(self._proposals.opened.connect(view.open))
            attached.callback(self._proposals.closed.connect(view.close))
            attached.callback(self._views.remove, view)
            attached.callback(view.leave)
            self._views.append(view)
            for proposal in self._proposals.open.values():
                view.open(proposal)
            self._after_typing(None, None)  # its buffers are on their way
            yield

    async def aclose(self) -> None:
        await self._tasks.aclose()

    def _after_typing(self, old: Buffer | None, new: Buffer | None) -> None:
        if new and old and not self._review.follows(new.path):
            return
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(_PAUSE_SECONDS, self._due.set)

    async def _keep_current(self) -> None:
        while True:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(
                    self._due.wait(), _POLL_SECONDS if self._views and self._review.entries else None
                )
            self._due.clear()
            if self._views:
                await asyncio.wait([self._tasks.spawn(self._review.refresh())])  # which logs a failure
                self._draw()

    def _draw(self) -> None:
        for view in self._views:
            view.draw()
