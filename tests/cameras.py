"""Cameras on loopback: RTSP through a real mediamtx, and MJPEG over HTTP."""

import base64
import contextlib
import hashlib
import http.server
import itertools
import socket
import subprocess
import threading
import time
from fractions import Fraction

import av
import cv2
from helpers import eventually, free_port, program, write_video

from camera_daemon.sources.video import Video
from camera_daemon.vision.still import image_of

PASSWORD = "p@ss/#%?w0rd"  # mediamtx cannot take a colon
SERVER = """
logLevel: error
rtspAddress: 127.0.0.1:{port}
rtpAddress: 127.0.0.1:{rtp}
rtcpAddress: 127.0.0.1:{rtcp}
rtspTransports: [tcp, udp]
readTimeout: 60s
{others}
authInternalUsers:
- {{user: any, permissions: [{{action: publish}}]}}
- {{user: viewer, pass: "sha256:{digest}", permissions: [{{action: read}}]}}
paths: {{cam: }}
"""


class RtspCamera:
    """Loops an H.264 file. While the server is away it keeps trying, as a camera would."""

    def __init__(self, video, folder):
        self._video, self._port, self._stopping = video, free_port(), threading.Event()
        self.url, self._settings = f"rtsp://127.0.0.1:{self._port}/cam", folder / "mediamtx.yml"
        self._program, rtp = program("mediamtx"), free_port() // 2 * 2
        self._settings.write_text(
            SERVER.format(
                port=self._port,
                rtp=rtp,
                rtcp=rtp + 1,
                others="\n".join(f"{kind}: false" for kind in ("rtmp", "hls", "webrtc", "srt")),
                digest=base64.b64encode(hashlib.sha256(PASSWORD.encode()).digest()).decode(),
            )
        )
        self.credentials = folder / "credentials"
        self.credentials.write_text(f"\ufeffviewer:{PASSWORD}\r\n\r\n")
        self._sender = threading.Thread(target=self._keep_sending, daemon=True)

    def start_server(self):
        self.server = subprocess.Popen([self._program, self._settings], cwd=self._settings.parent)
        eventually(self._listens)

    def _listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self._port)) == 0

    def kill_server(self):
        self.server.kill()
        self.server.wait()

    def _keep_sending(self):
        while not self._stopping.wait(0.2):
            with contextlib.suppress(av.FFmpegError):
                self._send()

    def _send(self):
        with av.open(self.url, "w", "rtsp", container_options={"rtsp_transport": "tcp"}) as out:
            stream, start, numbers = None, time.monotonic(), itertools.count()
            while True:
                with av.open(self._video) as source:
                    original = source.streams.video[0]
                    stream = stream or out.add_stream_from_template(original)
                    step = 1 / Fraction(original.average_rate)
                    for packet in filter(lambda packet: packet.size, source.demux(original)):
                        number = next(numbers)
                        if self._stopping.wait(start + number * step - time.monotonic()):
                            return
                        packet.stream, packet.time_base = stream, step
                        packet.pts = packet.dts = number
                        out.mux(packet)

    def __enter__(self):
        self.start_server()
        self._sender.start()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        self.kill_server()
        self._sender.join()


class MjpegCamera(http.server.ThreadingHTTPServer):
    """`limit` ends each connection after so many frames; `redirect` sends callers elsewhere."""

    def __init__(self, frames, rate, limit=None, redirect=None, login=None):
        super().__init__(("127.0.0.1", 0), _MjpegHandler)
        self.jpegs = [cv2.imencode(".jpg", image_of(frame))[1].tobytes() for frame in frames]
        self.rate, self.limit, self.redirect, self.logins = rate, limit, redirect, []
        self.login = login and "Basic " + base64.b64encode(login.encode()).decode()
        self.url = f"http://127.0.0.1:{self.server_port}/video"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _MjpegHandler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        camera, start = self.server, time.monotonic()
        camera.logins.append(self.headers["Authorization"])
        if camera.logins[-1] != camera.login:
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="camera"')
            self.end_headers()
            return
        self.send_response(302 if camera.redirect else 200)
        self.send_header("Location", camera.redirect or "")
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.end_headers()
        jpegs = itertools.islice(itertools.cycle(camera.jpegs), camera.limit)
        with contextlib.suppress(OSError):
            for number, jpeg in enumerate(jpegs):
                time.sleep(max(start + number / camera.rate - time.monotonic(), 0))
                head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
                self.wfile.write(head.encode() + jpeg + b"\r\n")

    def log_message(self, *_):
        pass


def reencoded(video, out):
    """As a camera sends it: a key frame every two seconds, and no frames out of order."""
    source = Video(video)
    return write_video(
        out,
        source.frames(),
        round(source.rate),
        prepare=lambda stream: setattr(stream, "gop_size", round(2 * source.rate)),
    )
