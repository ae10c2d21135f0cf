"""Many sensors in one process, without video. A journal is made up as it is asked for."""

import random
import time
from dataclasses import dataclass
from typing import Any

import msgspec
import zmq

from camera_daemon import messages
from camera_daemon.forwarding.sensors import make_room
from camera_daemon.requests import Replay, ReplayRequest
from camera_daemon.stream.journal import BATCH_BYTES, BATCH_MESSAGES

TICKS_A_SECOND = 50
PATH_POINTS, EVENTS_A_PERSON = 40, 3  # eight seconds in view; a line, and a zone in and out


def _samples() -> dict[str, Any]:
    share = random.Random(0).random
    lines = {"door": messages.LineCount(1234, 1200)}
    path = [
        messages.PathPoint(share(), (share(), share(), share(), share()), (share(), share()))
        for _ in range(PATH_POINTS)
    ]
    return {
        "trajectory": messages.TrajectoryMessage(
            id=1, label="person", start_ns=time.time_ns(), path=path, reason="left", joined=[]
        ),
        "event": messages.LineEvent(line="door", direction="in", id=1),
        "count": messages.CountMessage(
            start_ns=time.time_ns(),
            end_ns=time.time_ns(),
            observed=1.0,
            lines=lines,
            zones={"till": messages.ZoneCount()},
            rooms={"shop": 34},
        ),
        "health": messages.HealthMessage(
            source_state="running",
            condition="ok",
            simulated=True,
            frame_rate=25.0,
            drops=0,
            hurried=0,
            latency_ms=5.0,
            config_revision="0" * 8,
            calibration="none",
            journal=messages.JournalStatus("", {}, True, ""),
            lines=lines,
            zones={"till": messages.ZoneNow(2, False, 30.0)},
            rooms={"shop": 34},
        ),
    }


SAMPLES = _samples()


def hourly(people: float) -> dict[str, float]:
    return {"trajectory": people, "event": EVENTS_A_PERSON * people, "count": 60}


def _bind(socket: "zmq.Socket[bytes]") -> str:
    """Below the ports that outgoing connections take."""
    return f"tcp://127.0.0.1:{socket.bind_to_random_port('tcp://127.0.0.1', 10_000, 30_000)}"


class SimulatedSensor:
    def __init__(self, number: int, backlog: dict[str, int]) -> None:
        self._name, self._last, self._beats = f"sensor-{number}", dict(backlog), 0
        self._due = {topic: random.random() for topic in backlog}
        self._stream: zmq.Socket[bytes] = zmq.Context.instance().socket(zmq.PUB)
        self.replay: zmq.Socket[bytes] = zmq.Context.instance().socket(zmq.ROUTER)
        self.endpoint, replay = _bind(self._stream), _bind(self.replay)
        self._status = messages.JournalStatus(f"{number:016x}", self._last, True, replay)

    def _body(self, topic: str, seq: int) -> bytes:
        message = SAMPLES[topic]
        message.sensor, message.run, message.seq = self._name, self._status.id, seq
        message.time_ns = time.time_ns()
        return msgspec.msgpack.encode(message)

    def pass_second(self, rates: dict[str, float]) -> int:
        """A second's messages go together, like the daemon's. Returns how many were journalled."""
        before = sum(self._last.values())
        for topic, rate in rates.items():
            new, self._due[topic] = divmod(self._due[topic] + rate / 3600, 1)
            for _ in range(int(new)):
                self._last[topic] += 1
                self._stream.send_multipart([topic.encode(), self._body(topic, self._last[topic])])
        SAMPLES["health"].journal, self._beats = self._status, self._beats + 1
        self._stream.send_multipart([b"health", self._body("health", self._beats)])
        return sum(self._last.values()) - before

    def close(self) -> None:
        self._stream.close(0)
        self.replay.close(0)

    def answer(self) -> None:
        asker, body = self.replay.recv_multipart()
        request = msgspec.msgpack.decode(body, type=ReplayRequest)
        topic, after, last = request.topic, request.after, self._last[request.topic]
        most = min(BATCH_MESSAGES, BATCH_BYTES // len(self._body(topic, last)) + 1)
        numbers = range(after + 1, min(after + most, last) + 1)
        found = [(seq, self._body(topic, seq)) for seq in numbers]
        reply = Replay(self._status.id, topic, after, last, found)
        self.replay.send_multipart([asker, msgspec.msgpack.encode(reply)])


@dataclass
class SimulatedFleet:
    sensors: list[SimulatedSensor]
    journalled: int

    @classmethod
    def with_backlogs(cls, hours: list[float], people: float) -> "SimulatedFleet":
        make_room(len(hours))
        logs = [{topic: int(each * n) for topic, n in hourly(people).items()} for each in hours]
        sensors = [SimulatedSensor(number, log) for number, log in enumerate(logs)]
        return cls(sensors, sum(sum(log.values()) for log in logs))

    def close(self) -> None:
        for sensor in self.sensors:
            sensor.close()

    def run(self, seconds: int, rates: dict[str, float]) -> None:
        poller, owners = zmq.Poller(), {sensor.replay: sensor for sensor in self.sensors}
        for socket in owners:
            poller.register(socket, zmq.POLLIN)
        began = time.monotonic()
        for tick in range(seconds * TICKS_A_SECOND):
            for sensor in self.sensors[tick % TICKS_A_SECOND :: TICKS_A_SECOND]:
                self.journalled += sensor.pass_second(rates)
            for socket, _ in poller.poll(0) if tick % 2 else ():
                owners[socket].answer()
            time.sleep(max(began + (tick + 1) / TICKS_A_SECOND - time.monotonic(), 0))
