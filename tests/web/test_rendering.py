"""A real Chromium. Every address here is a server of the test's own, on loopback."""

import datetime
import shutil
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

import psutil
import pytest

from surefoot.errors import Cancelled, ToolError
from surefoot.sources.source import Passage
from surefoot.web import chromium, rendering
from tests.standins.media import perception_of
from tests.standins.web import FakeWeb, Reply, as_json

needs_chromium = pytest.mark.skipif(
    not (find_spec("playwright") and shutil.which("chromium")), reason="no Playwright or Chromium"
)
SCRIPT = {"Content-Type": "text/javascript"}
FILLS = "document.body.innerHTML = '<p>Otters swim.</p>'"


@pytest.fixture(autouse=True)
def with_chromium(no_chromium, monkeypatch):
    monkeypatch.setattr(chromium, "installed", lambda: True)
    monkeypatch.setattr(rendering, "BARE_QUIET_SECONDS", 1.5)


def shell(web, script, path="/app", markup="", **options):
    return web.page(path, "Zoo", f"{markup}<script type=module>{script}</script>", **options)


def text_of(source):
    return " ".join(block.text for block in source.blocks if isinstance(block, Passage))


@needs_chromium
def test_a_shell_is_read_as_its_scripts_leave_it_and_then_kept(web, new_browser, visit):
    web.redirect("/lib.js", "/v2/lib.js")
    web.add("/v2/lib.js", "export {word} from './word.js'", headers=SCRIPT)
    web.add(
        "/v2/word.js", "export const word = 'Выдра'", headers=SCRIPT | {"Set-Cookie": "a=1; Path=/"}
    )
    web.add("/rows", lambda seen: as_json([[seen.headers["Cookie"], 4], ["heron", 2]]))
    web.add("/worker.js", "fetch('/n').then(r => r.text()).then(postMessage)", headers=SCRIPT)
    web.add("/n", "71")
    script = """import {word} from '/lib.js';
    const rows = await (await fetch('/rows', {method: 'POST', body: '{}'})).json();
    const n = await new Promise(done => new Worker('/worker.js').onmessage = e => done(e.data));
    t.innerHTML = '<tr><th>name<th>legs' + rows.map(r => `<tr><td>${r[0]}<td>${r[1]}`).join('');
    host.attachShadow({mode: 'open'}).innerHTML =
      `<p>${word} ${n} <slot></slot> ${location.hash}`"""
    markup = "<noscript>Enable JavaScript.</noscript><img src=/a.png><div id=host>at</div>"
    url = shell(web, script, markup=f"{markup}<table id=t></table>") + "#/otters"
    browser = new_browser(keep=True)
    source = visit(url, using=browser)
    assert (text_of(source), source.origin, source.notes) == ("Выдра 71 at #/otters", url, [])
    assert source.tables[0].rows == [["a=1", "4"], ["heron", "2"]]
    assert not web.seen("/a.png")
    requests = len(web.requests)
    assert (visit(url, using=browser), len(web.requests)) == (source, requests)


@needs_chromium
def test_nothing_that_a_page_starts_reaches_a_host_that_is_not_allowed(web, visit):
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(("127.0.0.1", 0))
        host, stun = (f"127.0.0.1:{it.getsockname()[1]}" for it in (tcp, udp))
        tries = f"""fetch('http://{host}/').catch(() => 0); fetch('/away').catch(() => 0);
        new WebSocket('ws://{host}/'); new EventSource('http://{host}/');
        new WebTransport('https://{stun}/').ready.catch(() => 0);"""
        web.redirect("/away", f"http://{host}/")
        for name in ("worker", "shared", "service"):
            web.add(f"/{name}.js", f"{tries} fetch('/ran-{name}')", headers=SCRIPT)
        markup = f"""<link rel=preconnect href=http://{host}><link rel=prefetch href=http://{host}/>
        <script src=http://{host}/a.js></script><iframe src=http://{host}/></iframe>
        <script type=speculationrules>{{"prefetch": [{{"urls": ["http://{host}/"]}}]}}</script>"""
        script = f"""{tries} new Worker('/worker.js'); new SharedWorker('/shared.js');
        ServiceWorkerContainer.prototype.register.call(navigator.serviceWorker, '/service.js');
        navigator.sendBeacon('http://{host}/'); open('http://{host}/');
        const relay = {{urls: 'turn:{host}?transport=tcp', username: 'a', credential: 'b'}};
        const peer = new RTCPeerConnection({{iceServers: [{{urls: 'stun:{stun}'}}, relay]}});
        peer.createDataChannel('a'); await peer.setLocalDescription();
        document.body.append('All tried.')"""
        source = visit(shell(web, script, markup=markup))
        assert text_of(source) == "All tried."
        assert web.seen("/ran-worker") and web.seen("/ran-shared")
        assert "requests failed" in source.notes[0]
        for listener, take in ((tcp, tcp.accept), (udp, lambda: udp.recv(1))):
            listener.setblocking(False)
            with pytest.raises(BlockingIOError):
                take()


@needs_chromium
def test_where_a_script_leads_is_guarded_and_checked_like_any_address(web, visit):
    with FakeWeb() as private:
        web.page("/gone", "Zoo", "<p>Otters swim.</p>", status=404)
        web.add("/a.csv", "name,legs\notter,4\n")

        def outcome(n, target):
            try:
                return visit(shell(web, f"location = {target!r}", f"/app{n}")).origin
            except ToolError as error:
                return str(error)

        targets = [private.page("/", "Router", "<p>Secret.</p>"), "/gone", "/a.csv"]
        with ThreadPoolExecutor(3) as pool:
            refused, gone, file = pool.map(outcome, range(3), targets)
    assert "private address" in refused and not private.requests
    assert "HTTP 404" in gone
    assert file == web.url("/a.csv")


@needs_chromium
def test_a_page_that_hangs_is_given_up_and_leaves_no_process(
    web, browser, visit, settings, monkeypatch
):
    before, url = set(psutil.Process().children(True)), shell(web, "await fetch('/go'); for (;;);")
    perception = perception_of(settings)
    web.add("/go", lambda _: threading.Timer(0.2, perception.stop.cancel).start() or Reply())
    with pytest.raises(Cancelled):
        browser.visit(url, perception, benchmark=False)
    monkeypatch.setattr(rendering, "MAX_SECONDS", 1)
    with pytest.raises(ToolError, match="did not end"):
        visit(shell(web, "for (;;);"))
    assert set(psutil.Process().children(True)) <= before


@needs_chromium
def test_a_page_that_never_stops_asking_is_cut_short(web, visit, monkeypatch):
    monkeypatch.setattr(rendering, "MAX_REQUESTS", 5)
    web.add("/more", "1")
    source = visit(shell(web, f"{FILLS}; for (;;) await fetch('/more')"))
    assert (text_of(source), len(web.seen("/more")) < 5) == ("Otters swim.", True)
    assert "a part may be missing" in source.notes[0]


@pytest.mark.skipif(not find_spec("playwright"), reason="no `browser` extra")
def test_with_no_browser_a_shell_is_an_error_and_a_short_page_has_a_note(
    web, new_browser, visit, tmp_path, monkeypatch
):
    with pytest.raises(ToolError, match="SUREFOOT_WEB__BROWSER"):
        visit(shell(web, FILLS), using=new_browser(browser=tmp_path / "none"))
    monkeypatch.setattr(chromium, "installed", lambda: False)
    source = visit(shell(web, FILLS, markup="<p>Loading</p>"))
    assert (text_of(source), "`browser` extra" in source.notes[0]) == ("Loading", True)


def test_only_a_live_shell_is_run(web, visit, monkeypatch):
    def render(url, *_):
        raise ToolError("It was run.")

    monkeypatch.setattr(rendering, "render", render)
    prose = "<p>Otters swim in rivers.</p>" * 20
    assert visit(shell(web, FILLS, markup=prose)).notes == []
    assert visit(web.page("/short", "Zoo", "<p>Shut.</p>")).notes == []
    web.capture(web.url("/old"), "2020-01-01", "<p>Shut.</p><script>load()</script>")
    assert text_of(visit(web.url("/old"), date=datetime.date(2020, 6, 1))) == "Shut."
    with pytest.raises(ToolError, match="visitors out"):
        visit(web.page("/wall", "Just a moment...", "<script>prove()</script>"))
    for markup in ("<p>Lädt…</p>", f"{prose}<table><tbody id=a> </tbody></table>"):
        with pytest.raises(ToolError, match="was run"):
            visit(shell(web, FILLS, markup=markup))
