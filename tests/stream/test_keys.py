"""Who may listen."""

import json
import stat
import time

import msgpack
import pytest
import zmq
import zmq.auth
from helpers import eventually
from sensors import crossing, outlet_in, say_health

from camera_daemon.client import Cursor, Keys, Subscriber, link
from camera_daemon.types import InputError

REQUEST = msgpack.packb({"topic": "event", "after": 0})


@pytest.fixture
def keys(state, ctl):
    """`office` and `laptop` are listed; `stranger` is not."""
    ctl("keys", "create", "--state-dir", state)
    for name in ("office", "laptop", "stranger"):
        ctl("keys", "create", "--client", state.with_name(name))
        if name != "stranger":
            ctl("keys", "add", state.with_name(f"{name}.key"), "--state-dir", state)
    return lambda name: (
        name and Keys(state.with_name(f"{name}.key_secret"), state / "keys/sensor.key")
    )


@pytest.fixture
def outlet(keys, state, tcp):
    with outlet_in(state, f"publish={tcp}", "encrypt=true") as outlet:
        outlet.recorder.add([crossing(1)])
        yield outlet


@pytest.fixture
def connect():
    """A bare socket, with its keys read by pyzmq."""
    with zmq.Context() as context:
        sockets = []

        def make(kind, endpoint, keys):
            sockets.append(socket := context.socket(kind))
            if keys:
                socket.curve_publickey, socket.curve_secretkey = zmq.auth.load_certificate(keys.own)
                socket.curve_serverkey = zmq.auth.load_certificate(keys.sensor)[0]
            if kind == zmq.SUB:
                socket.subscribe("")
            socket.connect(endpoint)
            return socket

        yield make
        context.destroy(linger=0)


def reach(outlet, stream, replay, seconds):
    """Whether the stream gives anything, and whether the replay does."""
    for socket in (stream, replay):
        while socket.poll(0):
            socket.recv_multipart()
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline and not (stream.poll(0) and replay.poll(0)):
        say_health(outlet)
        if replay.poll(0, zmq.POLLOUT):
            replay.send(REQUEST)
        time.sleep(0.05)
    return bool(stream.poll(0)), bool(replay.poll(0))


def both(outlet, connect, keys):
    stream = connect(zmq.SUB, outlet.endpoint, keys)
    return stream, connect(zmq.DEALER, outlet.replay_endpoint, keys)


def test_only_a_listed_key_gets_anything(outlet, connect, keys):
    assert reach(outlet, *both(outlet, connect, keys("office")), 20) == (True, True)
    for name in ("stranger", None):
        assert reach(outlet, *both(outlet, connect, keys(name)), 1) == (False, False)


def test_nobody_gets_in_while_the_authenticator_is_stopped(outlet, connect, keys):
    outlet.workers[-1].stopping.set()
    outlet.workers[-1].join()
    for name in ("stranger", None, "office"):
        assert reach(outlet, *both(outlet, connect, keys(name)), 0.7) == (False, False)


def test_a_revoked_client_is_cut_off_and_the_others_miss_nothing(outlet, connect, keys, ctl, state):
    laptop, numbers = both(outlet, connect, keys("laptop")), []
    assert reach(outlet, *laptop, 20) == (True, True)
    with Subscriber(outlet.endpoint, ["event"], Cursor(), keys("office")) as office:
        left = json.loads(ctl("keys", "revoke", "laptop", "--state-dir", state, "--json"))
        assert list(left) == ["office"]
        for number in range(20):
            outlet.recorder.add([crossing(number)])
            time.sleep(0.1)
        assert reach(outlet, *laptop, 1.5) == (False, False)

        def has_all():
            say_health(outlet)
            numbers.extend(message.seq for message in iter(lambda: office.receive(0.02), None))
            return len(numbers) >= 21

        eventually(has_all)
    assert numbers == list(range(1, 22))


def test_a_client_that_was_refused_gets_in_once_it_is_listed(outlet, keys, ctl, state, monkeypatch):
    monkeypatch.setattr(link, "SILENCE_S", 0.5)
    with Subscriber(outlet.endpoint, ["health"], keys=keys("stranger")) as subscriber:
        assert not subscriber.receive(0.3)
        ctl("keys", "add", state.with_name("stranger.key"), "--state-dir", state)
        eventually(lambda: say_health(outlet) or subscriber.receive(0.05))


def test_the_daemon_does_not_start_without_a_list_of_clients(state, ctl, tcp):
    for cause in ("keys create", "list of clients"):
        with (
            pytest.raises(InputError, match=cause),
            outlet_in(state, f"publish={tcp}", "encrypt=true"),
        ):
            pass
        if cause == "keys create":
            ctl("keys", "create", "--state-dir", state)


def test_keys_are_private_and_never_overwritten(keys, state, ctl_refusal):
    assert stat.S_IMODE((state / "keys/sensor.key_secret").stat().st_mode) == 0o600
    office, options = state.with_name("office.key"), ("--state-dir", state)
    assert "exists already" in ctl_refusal("keys", "create", *options)
    assert "listed as 'office'" in ctl_refusal("keys", "add", office, "--name", "twin", *options)
    assert "a client's name" in ctl_refusal("keys", "add", office, "--name", "../sensor", *options)
    assert "no public key" in ctl_refusal("keys", "add", __file__, *options)
    assert "no client" in ctl_refusal("keys", "revoke", "nobody", *options)


def test_a_damaged_key_file_shuts_out_no_other_client_at_the_start(keys, state, tcp, connect):
    (state / "keys/clients/laptop.key").write_bytes(b"\0" * 99)
    with outlet_in(state, f"publish={tcp}", "encrypt=true") as outlet:
        assert reach(outlet, *both(outlet, connect, keys("office")), 10) == (True, True)
