import time

import msgspec
import numpy as np
import pytest
from helpers import eventually
from sensors import crossing, outlet_in, say_health

from camera_daemon.client import Cursor, Gap, Subscriber, link
from camera_daemon.client.sequencer import Sequencer
from camera_daemon.messages import JournalStatus, OtherEvent
from camera_daemon.requests import Replay
from camera_daemon.stream.store import Store


class Health(msgspec.Struct):
    run: str
    journal: JournalStatus


@pytest.mark.parametrize("seed", range(50))
def test_whatever_is_dropped_repeated_or_restarted_each_number_comes_once(seed):
    random, sequencer = np.random.default_rng(seed), Sequencer(["event"], Cursor())
    journal, answers, found, run, expired = [], [], [], "a", 0

    def act(action):
        nonlocal sequencer, run, expired
        if action < 4:
            journal.append(msgspec.structs.replace(crossing(0), seq=len(journal) + 1, run=run))
            if random.random() < 0.7:
                sequencer.live(journal[-1])
        elif action == 4:
            sequencer.health(Health(run, JournalStatus("j", {"event": len(journal)}, True, "")))
        elif action == 5 and (request := sequencer.wanted()):
            batch = [
                (kept.seq, msgspec.msgpack.encode(kept))
                for kept in journal[max(request.after, expired) :][:3]
            ]
            answers.append(Replay("j", "event", request.after, len(journal), batch))
        elif action == 6 and answers:
            sequencer.replayed(answers.pop(random.integers(len(answers))), link.decode)
        elif action in (7, 8) and (item := sequencer.pop()):
            found.extend(range(item.first, item.last + 1) if isinstance(item, Gap) else [item.seq])
            assert not isinstance(item, Gap) or item.last <= expired
        elif action == 9 and random.random() < 0.1:
            sequencer, run = Sequencer(["event"], sequencer.cursor), run + "a" * random.integers(2)
            expired = max(expired, len(journal) - 40)

    for action in [*random.integers(10, size=400), *(4, 5, 6, 7, 7, 7) * 300]:
        act(action)
    assert found == list(range(1, len(journal) + 1))
    assert sequencer.caught_up


def test_a_health_that_is_behind_the_replay_is_no_lost_journal():
    sequencer = Sequencer(["event"], Cursor(journal="j", seq={"event": 5}))
    sequencer.health(Health("a", JournalStatus("j", {"event": 3}, True, "")))
    sequencer.replayed(Replay("j", "event", sequencer.wanted().after, 5, []), link.decode)
    assert (sequencer.pop(), sequencer.caught_up) == (None, True)


def test_without_a_cursor_a_hole_that_cannot_be_fetched_is_a_gap(state, monkeypatch):
    monkeypatch.setattr(link, "ANSWER_PATIENCE_S", 0.05)
    with outlet_in(state) as outlet, Subscriber(outlet.endpoint, ["event", "health"]) as subscriber:
        outlet.workers[1].stopping.set()
        outlet.workers[1].join()
        eventually(lambda: say_health(outlet) or subscriber.receive(0.01))
        outlet.publisher.send("event", outlet.publisher.seal(crossing(1), 3))
        items = [
            item for item in iter(lambda: subscriber.receive(1), None) if item.topic != "health"
        ]
    assert (items[0], items[1].seq) == (Gap("event", 1, 2, "unreachable"), 3)


def test_an_event_from_a_later_release_is_handed_over_in_its_place():
    body = msgspec.msgpack.encode({"v": 1, "seq": 7, "kind": "fall", "zone": "stairs"})
    assert link.decode("event", body) == OtherEvent(seq=7, kind="fall")
    with pytest.raises(link.ProtocolError):
        link.decode("event", body.replace(b"\xa4fall", b"\xa9zone_left"))


def test_a_replay_that_takes_longer_than_the_first_patience_still_arrives(state, monkeypatch):
    replay = Store.replay
    monkeypatch.setattr(link, "ANSWER_PATIENCE_S", 0.05)
    monkeypatch.setattr(Store, "replay", lambda *given: time.sleep(0.15) or replay(*given))
    with outlet_in(state) as outlet:
        outlet.recorder.add([crossing(1)])
        eventually(lambda: outlet.recorder.published["event"])
        with Subscriber(outlet.endpoint, ["event"], Cursor()) as subscriber:
            assert eventually(lambda: say_health(outlet) or subscriber.receive(0.02), 15).seq == 1
