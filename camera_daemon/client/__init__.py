"""A typed subscriber. It needs only pyzmq and msgspec.

with Subscriber("tcp://127.0.0.1:5556", ["trajectory"], cursor="my.cursor") as subscriber:
    for message in subscriber:
        print(message)
"""

from camera_daemon.client.cursor import Cursor, CursorFile
from camera_daemon.client.link import Keys, Link, ProtocolError
from camera_daemon.client.sequencer import Gap
from camera_daemon.client.subscriber import Subscriber

__all__ = ["Cursor", "CursorFile", "Gap", "Keys", "Link", "ProtocolError", "Subscriber"]
