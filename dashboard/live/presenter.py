"""Joins an app to its instrument: the user's messages in, frames out."""

import asyncio
from functools import partial
from typing import TYPE_CHECKING, Any

import panel as pn

from interplay.dashboard.components.chart import catch_up, stale_charts
from interplay.dashboard.live import settings
from interplay.dashboard.live.instrument import Instrument
from interplay.dashboard.live.pacer import Pacer
from interplay.dashboard.live.replay import replay_html
from interplay.dashboard.live.run import describe
from interplay.engines.core import compiling
from interplay.engines.core.runs import Snapshot

if TYPE_CHECKING:
    from interplay.dashboard.live.base import LiveApp

REPLAY = "Replay of this run (HTML)"
# A quick run ends within this, so a moving slider shows results and not a flicker of starting states.
_GRACE_SECONDS = 0.008
_PREVIEW_SECONDS = 2


class Presenter:
    def __init__(self, app: "LiveApp") -> None:
        self._app, self._player = app, app.player
        self.view = app.make_view()
        self.pacer = Pacer(self.paint, self._nudge)
        self.instrument = Instrument(
            self.view,
            extras=list(app.extras()),
            lessons=[[lesson.slug, lesson.title] for lesson in app.lessons],
            sizing_mode="stretch_both",
            margin=0,
        )
        self.instrument.on_message = self.receive
        self.instrument.on_removed = self._player.stop
        self.refusal = ""
        self._paint_error = ""
        self._shown: Snapshot | None = None
        self._stale = True
        self._n_frames = 0
        self._last_request = 0
        self._show_controls()

    def repaint(self) -> None:
        self._stale = True
        self.pacer.hurry()

    def await_new_run(self) -> None:
        self._stale = True
        self.pacer.hurry(within=_GRACE_SECONDS)

    def preview(self) -> None:
        """Paint what the run reaches in a moment. That is all that a saved or exported notebook shows."""
        run = self._player.run
        assert run is not None
        run.wait(_PREVIEW_SECONDS)
        while not run.ended and (not run.history or compiling.is_compiling()):
            run.wait(_PREVIEW_SECONDS)
        if self._player.playing:
            self._player.position = len(run.history) - 1
        self.paint()
        for chart in stale_charts(self.instrument.on_show):
            chart.draw()

    def notify(self) -> None:
        """The run has news. Neither its first picture nor its result is kept waiting."""
        run = self._player.run
        is_first = self._shown is None and not self._stale
        self.pacer.request(urgent=is_first or (run is not None and run.finished and not self._player.paced))

    def receive(self, message: dict[str, Any]) -> None:
        if message["type"] == "painted":
            self.pacer.acknowledge()
            return
        if message["type"] == "leave":
            self._player.stop()
            self.pacer.suspend()
            pn.state.curdoc.session_context.session.request_expiration()
            return
        if message["type"] != "hello":
            self.refusal = ""
        self._last_request = message.get("serial", 0)
        if message["type"] == "stop":  # say so at once; the last picture, which takes longer, follows
            self._player.stop()
            self.pacer.suspend()
            self._show_status()
            self.pacer.request(urgent=True)
            return
        self.pacer.hurry()
        try:
            self._obey(message)
        except Exception as error:
            self.refusal = describe(error)

    def _obey(self, message: dict[str, Any]) -> None:
        app, player = self._app, self._player
        match message:
            case {"type": "set", "values": values}:
                self._stale = True
                known = (*app.setting_names(), *app.common, *app.folded)
                settings.assign(app, {name: str(values[name]) for name in values if name in known})
            case {"type": "play" | "pause" | "step" | "back" as command}:
                getattr(player, command)()
            case {"type": "seek", "position": int(position)}:
                player.seek(position)
            case {"type": "tab", "title": title}:
                self.instrument.show_tabs([title])
            case {"type": "lesson", "slug": slug}:
                lesson = next(lesson for lesson in app.lessons if lesson.slug == slug)
                app.set_up(lesson)
                self.instrument.show_tabs(lesson.tabs)
                player.start(paced=True)
            case {"type": "download", "label": label}:
                pn.state.execute(partial(self._download, label))
            case {"type": "hello"}:
                self.repaint()

    async def _download(self, label: str) -> None:
        app, run = self._app, self._player.run
        try:
            if label == REPLAY and run:
                content = await replay_html(
                    app.title, app.make_view(), run.history, self.instrument.active_tabs
                )
                self.instrument.send_file("interplay-replay.html", content)
            else:
                name, write = app.files()[label]
                self.instrument.send_file(name, await asyncio.to_thread(write, self._shown, name))
        except Exception as error:
            self.refusal = describe(error)
        self.pacer.hurry()

    def _nudge(self) -> None:
        self.instrument.nudges += 1

    def _show_controls(self) -> None:
        app = self._app
        left_out = {*app.irrelevant(), *app.hide.split(",")}
        groups = {
            group: [
                settings.control(app, name, name in app.logarithmic) for name in names if name not in left_out
            ]
            for group, names in {"common": app.common, "folded": app.folded}.items()
        }
        self.instrument.settings = groups | {
            "lesson": next((lesson.card for lesson in app.lessons if lesson.slug == app.lesson), None),
            "present": app.present,
            "hidden": "all" in left_out,
            "query": settings.query(app, app.setting_names()),
        }

    def paint(self) -> None:
        player = self._player
        snapshot = player.advance()
        is_answer = self._stale or self._shown is None  # the user waits for it, so the charts follow later
        if self._stale:
            self._show_controls()
        if snapshot is not None and (self._stale or snapshot is not self._shown):
            try:
                self.instrument.show_reading(self.view.paint(snapshot))
                self._paint_error = ""
            except Exception as error:
                self._paint_error = describe(error)
        if snapshot and stale_charts(self.instrument.on_show):
            self.pacer.request_later(0.0 if is_answer else self._draw_charts())
        if player.playing and snapshot is self._shown:
            self.pacer.request_later()  # the run may be waiting for the compiler, which sends no news
        self._shown, self._stale = snapshot, False
        self.instrument.downloads = [*self._app.files(), REPLAY] if snapshot else []
        self._show_status()
        if player.playing and player.behind:
            self.pacer.request()

    def _draw_charts(self) -> float:
        try:
            return catch_up(self.instrument.on_show)
        except Exception as error:
            self._paint_error = describe(error)
            return 0.0

    def _show_status(self) -> None:
        player, run, snapshot = self._player, self._player.run, self._shown
        self._n_frames += 1
        self.instrument.status = {
            "frame": self._n_frames,
            "answers": self._last_request,
            "state": player.state,
            "drawn": not stale_charts(self.instrument.on_show),
            "position": max(player.position, 0),
            "count": len(run.history) if run else 0,
            "progress": snapshot.progress if snapshot else 0.0,
            "step": snapshot.step if snapshot else "",
            "reason": str(snapshot.stop_reason or "") if snapshot else "",
            "error": self.refusal or (run.message if run else "") or self._paint_error,
            "notice": compiling.NOTICE if compiling.is_compiling() and run and not run.ended else "",
        }
