"""WebSockets, against the `websockets` package's own server, and server-sent events."""

import contextlib
import itertools
import threading

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from tests.sources.hosts import Host, Reply, localhost_tls, redirect
from tests.support.desk import eventually

TOKEN = "tk-9fQz41-stream"
LONG = 100  # seconds, for a stream that ends by itself


@pytest.fixture(scope="module")
def agent(shared_desk):
    return shared_desk.agent("--allow", "fetch", env={"FEED_TOKEN": TOKEN})


@pytest.fixture
def listen(shared_desk):
    """Starts a WebSocket server and allows it. `url.opened` has its connections."""
    with contextlib.ExitStack() as stack:

        def listen(handler, entry=(), others=(), **options):
            def handle(connection):
                url.opened.append(connection)
                with contextlib.suppress(ConnectionClosed):
                    handler(connection)

            server = stack.enter_context(serve(handle, "127.0.0.1", 0, max_size=None, **options))
            threading.Thread(target=server.serve_forever, daemon=True).start()
            name = f"127.0.0.1:{server.socket.getsockname()[1]}"
            url = Address(f"ws://{name}/feed")
            url.opened = []
            hosts = {name: {"private": True, **dict(entry)}} | {other.name: {"private": True} for other in others}
            shared_desk.configure({"fetch.hosts": hosts, "fetch.timeout": LONG})
            return url

        yield listen


class Address(str):
    pass


@pytest.fixture
def host(shared_desk):
    with Host() as host:
        shared_desk.configure({"fetch.hosts": {host.name: {"private": True}}, "fetch.timeout": LONG})
        yield host


def test_a_message_is_sent_and_the_replies_are_numbered(agent, listen):
    def reply(connection):
        connection.send(f"got {connection.recv()}")
        connection.ping().wait(LONG)
        connection.send(["in ", "three ", "parts"])
        connection.send(b'{"a": 1}')
        connection.send(b"\xff\x00\x01")
        connection.close(4001, "done")

    url = listen(reply, {"methods": ["POST"]})
    head, body = agent.call("fetch", url=url, body="é 堆", seconds=LONG).split("\n\n")
    assert head == f"101 Switching Protocols {url} (4 messages; the host closed it with 4001 (private use) done)"
    assert body.split("\n")[:3] == ["[1] got é 堆", "[2] in three parts", '[3, binary] {"a": 1}']
    assert body.endswith("[4, binary] 3 bytes, not shown")


def test_a_quiet_socket_is_closed_properly_when_the_time_is_up(agent, listen):
    url = listen(lambda connection: connection.recv())
    assert agent.call("fetch", url=url, seconds=0.2).endswith("(0 messages; still open after 0.2 s)")
    eventually(lambda: url.opened and url.opened[0].close_code == 1000)


def test_sending_counts_as_a_post(agent, listen):
    url = listen(lambda connection: connection.send("hello"))
    assert "POST is not allowed" in agent.refusal("fetch", url=url, body="subscribe")
    assert not url.opened
    assert agent.call("fetch", url=url, seconds=LONG).endswith("\n[1] hello")


def test_the_address_rules_hold_for_a_socket_and_after_a_redirect(shared_desk, agent, listen):
    with Host() as front:
        url = listen(lambda connection: connection.send("hello"), others=[front])
        start = front.serve(redirect(url)).replace("http:", "ws:")
        assert agent.call("fetch", url=start, seconds=LONG).endswith("\n[1] hello")
        assert "redirected to the WebSocket" in agent.refusal("fetch", url=front.url + "/page")
        shared_desk.configure({"fetch.hosts": {front.name: {"private": True}}})
        assert "is not a public address" in agent.refusal("fetch", url=url)
        assert "redirected to ws://" in agent.refusal("fetch", url=start)
    assert len(url.opened) == 1


def test_tls_is_verified_for_a_socket(shared_desk, agent, listen, tmp_path):
    tls, certificate = localhost_tls(tmp_path)
    url = listen(lambda connection: connection.send(connection.recv() * 50_000), ssl=tls)
    address = url.split("/")[2]
    name = address.replace("127.0.0.1", "localhost")
    shared_desk.configure({"fetch.hosts": {host: {"private": True, "methods": ["POST"]} for host in (name, address)}})
    trusting = shared_desk.agent("--allow", "fetch", env={"SSL_CERT_FILE": certificate})
    answer = trusting.call("fetch", url=f"wss://{name}/feed", body="ab", seconds=LONG)
    assert "1 message; the host closed it with 1000" in answer and "\n[1] abab" in answer
    assert "CERTIFICATE" in trusting.refusal("fetch", url=f"wss://{address}/feed")
    assert "CERTIFICATE" in agent.refusal("fetch", url=f"wss://{name}/feed")
    assert len(url.opened) == 1


def test_credentials_are_sent_and_never_shown(agent, listen):
    def echo(connection):
        connection.send(["token ", *connection.request.headers["Authorization"]])
        connection.close(1008, TOKEN)

    url = listen(echo, {"headers": {"Authorization": "Bearer ${FEED_TOKEN}"}}, subprotocols=["feed.v2"])
    answer = agent.call("fetch", url=url, headers={"Sec-WebSocket-Protocol": "feed.v2"}, seconds=LONG)
    assert "[1] token Bearer [redacted]" in answer and TOKEN not in answer
    assert "\nsec-websocket-protocol: feed.v2\n" in answer


@pytest.mark.parametrize(
    ("message", "limit"),
    [("x" * 300_000, "4.0 MB"), ("x" * 5_000_000, "4.0 MB"), ("", "20000 messages")],
    ids=range(3),
)
def test_an_endless_socket_stops_at_a_limit(agent, listen, message, limit):
    def flood(connection):
        while True:
            connection.send(message)

    cut = agent.call("fetch", url=listen(flood, close_timeout=0), seconds=LONG).split("\n")[1]
    assert cut.startswith("cut short: ") and cut.endswith(limit)


def test_a_host_that_opens_no_socket_gives_its_reply(agent, host):
    url = host.serve(Reply("log in first", status=401)).replace("http:", "ws:")
    answer = agent.refusal("fetch", url=url)
    assert answer.startswith("401 ") and "log in first" in answer and "opened no WebSocket" in answer
    host.serve(Reply(status=101, headers={"Upgrade": "websocket", "Connection": "Upgrade"}))
    assert "does not open a WebSocket" in agent.refusal("fetch", url=url)


def test_cancelling_closes_the_socket(agent, listen):
    url = listen(lambda connection: connection.recv())
    call = agent.begin("tools/call", name="fetch", arguments={"url": url, "seconds": LONG})
    eventually(lambda: url.opened)
    agent.notify("notifications/cancelled", requestId=call.id)
    eventually(lambda: url.opened[0].close_code)


def test_events_are_given_as_they_were_sent(agent, host):
    text = ": hello\r\n\r\nevent: tick\r\ndata: 1\r\ndata: 2\r\n\r\ndata: é\n\n"
    answer = agent.call("fetch", url=host.serve(Reply(text, "text/event-stream; charset=utf-8")), seconds=LONG)
    assert answer.endswith(f"(text/event-stream; 2 events; the host ended the stream)\n\n{text}")


def test_seconds_bound_an_event_stream_and_half_an_event_is_left_out(agent, host):
    done = threading.Event()

    def events():
        yield b"data: one\n\ndata: tw"
        done.wait(LONG)

    url = host.serve(lambda _: Reply(events(), "text/event-stream"))
    try:
        answer = eventually(lambda: "1 event" in (text := agent.call("fetch", url=url, seconds=0.3)) and text)
    finally:
        done.set()
    assert answer.endswith("1 event; still open after 0.3 s; an unfinished event is left out)\n\ndata: one\n\n")


def test_an_endless_event_stream_stops_at_the_limit(agent, host):
    url = host.serve(Reply(itertools.repeat(b"data: " + b"x" * 50_000 + b"\n\n"), "text/event-stream"))
    assert "\ncut short: the stream is over the limit of 4.0 MB\n" in agent.call("fetch", url=url, seconds=LONG)
