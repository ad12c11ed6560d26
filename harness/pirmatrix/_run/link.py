"""The one connection to another machine. Its nodes are new processes there, which speak through it.

So a socket server, which takes one connection at a time, can have many nodes, and outlives each of them.
"""

from __future__ import annotations

import contextlib
import threading

import execnet

CONNECT_SECONDS = 20
BEAT_SECONDS = 5.0
MISSED_BEATS = 12
_BEAT = """
import gc, threading

# A thread for each node writes to the connection, and execnet would let long messages interleave.
def write_whole(data, write=channel.gateway._io.write, lock=threading.Lock()):
    with lock:
        write(data)

channel.gateway._io.write = write_whole
try:
    while True:
        channel.send(None)
        try:
            channel.waitclose({seconds})
            break
        except channel.TimeoutError:
            pass
finally:
    # If the scheduler dies, execnet tells the nodes nothing, and ends the server for their being busy. It keeps no
    # list of their pipes.
    for pipe in gc.get_objects():
        if type(pipe).__name__ == "Popen2IOMaster" and not pipe.outfile.closed:
            pipe.outfile.raw.close()
"""


class Link:
    def __init__(self, address: str) -> None:
        self._group = execnet.Group()
        spec = execnet.XSpec(f"{address}//id=link")
        if spec.ssh:
            spec.ssh = f"-o ConnectTimeout={CONNECT_SECONDS} {spec.ssh}"
        self._gateway = self._group.makegateway(spec)
        self._beats = self._gateway.remote_exec(_BEAT.format(seconds=BEAT_SECONDS))
        self._beats.receive()
        threading.Thread(target=self._listen, daemon=True).start()

    def open(self, spec: str) -> execnet.Gateway:
        return self._group.makegateway(f"{spec}//via=link")

    def close(self) -> None:
        # Not `Group.terminate`, which asks the machine how each node ended, and raises if it cannot answer.
        for gateway in reversed(list(self._group)):
            with contextlib.suppress(execnet.RemoteError):
                gateway.exit()
        self._gateway.join(BEAT_SECONDS)
        self._cut()

    def _listen(self) -> None:
        """A machine that loses power or its network closes nothing, so silence has to count as death."""
        missed = 0  # counted, not timed, so that it does no harm to suspend this process
        while missed < MISSED_BEATS:
            try:
                self._beats.receive(BEAT_SECONDS)
                missed = 0
            except execnet.TimeoutError:
                missed += 1
            except (EOFError, execnet.RemoteError):
                return
        self._cut()

    def _cut(self) -> None:
        stream = self._gateway._io
        stream.kill()
        for close in (stream.close_write, stream.close_read):
            with contextlib.suppress(OSError):
                close()
        stream.wait()
