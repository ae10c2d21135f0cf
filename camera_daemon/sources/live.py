"""One connection to a live camera.

Packets are read in a thread of their own, so that their arrival is known even when decoding falls
behind. Otherwise the delay would grow unseen in the socket's buffers.
"""

import queue
import threading
import time
from collections.abc import Callable, Generator, Iterator
from typing import Any

import av

from camera_daemon.arrays import Frame
from camera_daemon.settings import VideoSettings
from camera_daemon.sources.address import TIMEOUT_S, Address
from camera_daemon.sources.decoded import check_size, packets, upright
from camera_daemon.sources.timing import FrameClock
from camera_daemon.types import InputError

KEY_FRAME_PATIENCE_S = 20.0
MOST_WAITING_PACKETS = 256
MOST_DECODING_LAG_S = 0.5
DEVICE_POLL_S = 0.004
Arrived = tuple[float, "av.Packet[av.VideoStream]"]


class CameraLostError(Exception):
    """The text never holds the URL, as PyAV's own errors do."""


class Connection:
    def __init__(self, address: Address, settings: VideoSettings) -> None:
        try:
            self._container = address.open()
        except av.FFmpegError as error:
            raise _explained(error) from None
        self._settings = settings
        self._packets: queue.SimpleQueue[Arrived | CameraLostError] = queue.SimpleQueue()
        self._closing = False

    def frames(
        self, clock: FrameClock, dropped: Callable[[], None]
    ) -> Generator[tuple[Frame, float]]:
        """Each with its arrival on the monotonic clock. Ends only by raising CameraLostError."""
        with self._container:
            stream = self._container.streams.best("video")
            if not isinstance(stream, av.VideoStream) or stream.codec_context is None:
                raise CameraLostError("it sends no video that can be decoded")
            stream.thread_count = 1  # more would hold frames back
            reader = threading.Thread(target=self._read, args=[stream], name="reader", daemon=True)
            reader.start()
            try:
                yield from self._decode(stream, clock, dropped)
            except InputError as error:
                raise CameraLostError(str(error)) from None
            finally:
                self._closing = True
                reader.join()

    def _incoming(self) -> Iterator["av.Packet[Any]"]:
        while not self._closing:
            try:
                yield from packets(self._container)
                return
            except BlockingIOError:  # a device with no frame yet
                time.sleep(DEVICE_POLL_S)

    def _read(self, stream: av.VideoStream) -> None:
        lost = CameraLostError("the stream ended")
        is_device = "v4l2" in self._container.format.name
        now = time.monotonic()
        try:
            for packet in self._incoming():
                before, now = now, time.monotonic()
                if self._closing:
                    break
                if now - before >= TIMEOUT_S:  # FFmpeg gives up, and lets go of an old frame
                    lost = CameraLostError("it has stopped sending")
                    break
                if self._packets.qsize() > MOST_WAITING_PACKETS:
                    lost = CameraLostError("it sends faster than can be decoded")
                    break
                if packet.stream is stream and packet.size:
                    self._packets.put((now, _copied(packet) if is_device else packet))
        except av.FFmpegError as error:
            lost = _explained(error)
        finally:
            self._packets.put(lost)

    def _decode(
        self, stream: av.VideoStream, clock: FrameClock, dropped: Callable[[], None]
    ) -> Generator[tuple[Frame, float]]:
        has_stamps = "jpeg" not in self._container.format.name  # FFmpeg makes up 25 a second
        clock.forget_stamps()
        last_picture, skipping = time.monotonic(), False
        while time.monotonic() - last_picture < KEY_FRAME_PATIENCE_S:
            try:
                item = self._packets.get(timeout=TIMEOUT_S)
            except queue.Empty:
                raise CameraLostError("it has stopped sending") from None
            if isinstance(item, CameraLostError):
                raise item
            arrival, packet = item
            lag = time.monotonic() - arrival
            if packet.is_keyframe:  # nothing that follows needs what came before
                is_overtaken = lag > MOST_DECODING_LAG_S / 5 and not self._packets.empty()
                skipping = is_overtaken and stream.codec.intra_only
            if skipping := skipping or lag > MOST_DECODING_LAG_S:
                dropped()
                continue
            try:
                pictures = stream.decode(packet)
            except av.FFmpegError:  # a lost datagram; the next key frame mends it
                dropped()
                continue
            for picture in pictures:
                check_size("the camera", picture.width, picture.height)
                last_picture = arrival
                moment = clock.time(arrival, picture.time if has_stamps else None)
                yield upright(picture, moment, stream, self._settings), arrival
        raise CameraLostError("what it sends cannot be decoded")


def _copied(packet: "av.Packet[av.VideoStream]") -> "av.Packet[av.VideoStream]":
    """V4L2's packets, and pictures made of them, lie in buffers that go when the device closes."""
    copy: av.Packet[Any] = av.Packet(packet.size)
    copy.update(bytes(packet))
    copy.stream, copy.is_keyframe = packet.stream, packet.is_keyframe
    copy.pts, copy.dts, copy.time_base = packet.pts, packet.dts, packet.time_base
    return copy


def _explained(error: av.FFmpegError) -> CameraLostError:
    timed_out = isinstance(error, av.ExitError)
    return CameraLostError("it does not answer" if timed_out else error.strerror)
