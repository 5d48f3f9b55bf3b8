import socket
import ssl
import threading
from contextlib import ExitStack, closing, nullcontext

import httpx
import pytest
from playwright.sync_api import sync_playwright

from surefoot.cli import corpus as commands
from surefoot.cli.perception import lazy_perception
from surefoot.service.access import Access
from surefoot.service.lazy import LazyAgent
from surefoot.service.server import Server
from surefoot.service.workers import Workers
from surefoot.settings import Settings
from tests.service.browsing import CHROMIUM, ready
from tests.service.echo import Echo


@pytest.fixture
def echo():
    return Echo()


@pytest.fixture
def serve(echo):
    """Starts the real server on loopback with these settings, and gives a client for it."""
    with ExitStack() as stack:

        def serve(open_agent=lambda: nullcontext(echo), *, keys=(), public=False, **limits):
            settings = Settings(service=limits, api_keys=list(keys))
            agent = stack.enter_context(closing(LazyAgent(open_agent)))
            workers = stack.enter_context(closing(Workers(settings.service)))
            listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            server = Server(settings, agent, workers, Access(settings, public=public))
            thread = threading.Thread(target=server.run, args=([listener],))
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            stack.callback(echo.go.set)
            # Loading the system's certificates would take longer than the test.
            no_certificates = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            client = httpx.Client(base_url=url, timeout=60, trust_env=False, verify=no_certificates)
            return stack.enter_context(client)

        yield serve


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=[only_loopback])


@pytest.fixture
def visit(browser, serve):
    """Opens a page, which must raise no error and ask for nothing from elsewhere."""
    errors, requests = [], []
    with browser.new_context() as context:
        context.on("weberror", lambda failure: errors.append(failure.error.message))
        context.on("console", lambda note: "Policy" in note.text and errors.append(note.text))
        context.on("request", lambda request: requests.append(request.url))

        context.set_default_timeout(60_000)

        def visit(path="/", *, first="", **options):
            page = context.new_page()
            page.add_init_script(first)
            page.goto(f"{serve(**options).base_url}{path}")
            if path == "/" and "keys" not in options:
                ready(page)
            return page

        yield visit
    assert errors == []
    assert all(url.startswith("http://127.0.0.1:") for url in requests)


@pytest.fixture
def index(settings):
    def index(*paths, name=None):
        with lazy_perception(settings, yes=False) as perception:
            commands.index(settings, name, paths, perception, yes=False, as_json=True)

    return index
