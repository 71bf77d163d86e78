"""Starts and talks to an executor's Node processes.

This module travels with each task, so it keeps no state.
"""

import contextlib
import fcntl
import hashlib
import itertools
import json
import os
import socket
import struct
import subprocess
import sys
import threading
import zipimport

from pyspark import SparkFiles

LENGTHS = "<II"


class Connection:
    """One task's connection. It raises ConnectionError if Node dies, and the next call starts another."""

    def __init__(self, subcommand: str, settings: dict):
        self._settings = {**settings, "command": [*settings["command"], subcommand]}
        self._socket = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._hang_up()
        forget_zip_importers()

    def exchange(self, request: dict, *parts) -> tuple:
        """Sends JSON and the bytes of `parts`, and gives the reply's JSON and bytes."""
        text = json.dumps(request).encode()
        try:
            self._socket = self._socket or connect(self._settings)
            self._socket.sendall(struct.pack(LENGTHS, len(text), sum(map(len, parts))) + text)
            for part in parts:
                self._socket.sendall(part)
            reply, body = [self._receive(length) for length in struct.unpack(LENGTHS, self._receive(8))]
        except ConnectionError:
            self._hang_up()
            raise
        reply = json.loads(reply)
        if "error" in reply:
            raise ValueError(f"inferloom ({reply['error']['code']}): {reply['error']['message']}")
        return reply, body

    def keeps_stopping(self) -> RuntimeError:
        return RuntimeError(
            f"inferloom (worker-failed): {self._settings['command']} keeps stopping. See the executor's stderr."
        )

    def _receive(self, length: int) -> bytearray:
        received = bytearray(length)
        rest = memoryview(received)
        while rest:
            count = self._socket.recv_into(rest)
            if count == 0:
                raise ConnectionError("Node hung up.")
            rest = rest[count:]
        return received

    def _hang_up(self):
        if self._socket:
            self._socket.close()
        self._socket = None


class Trainer(Connection):
    """A Node process trains on one thread, so each running task of an executor takes a process of its own."""

    def __init__(self, settings: dict):
        # A locked byte is a taken process. The lock ends with its holder.
        self._locks = os.open(os.path.join(private_folder(), "trainers"), os.O_RDWR | os.O_CREAT, 0o600)
        first = executor_process() << 16
        for slot in itertools.count():
            with contextlib.suppress(BlockingIOError, PermissionError):
                fcntl.lockf(self._locks, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, first + slot)
                break
        super().__init__("spark-trainer", {**settings, "slot": slot})

    def __exit__(self, *_):
        super().__exit__()
        os.close(self._locks)

    def ask(self, request: dict, *parts) -> tuple:
        """Node keeps nothing between requests, so a new process can answer for one that died."""
        for _ in range(3):
            with contextlib.suppress(ConnectionError):
                return self.exchange(request, *parts)
        raise self.keeps_stopping()


def forget_zip_importers():
    """Before each task, Spark has every cached importer read its archive again. That takes longer than a short round."""
    for path, importer in list(sys.path_importer_cache.items()):
        if isinstance(importer, zipimport.zipimporter):
            del sys.path_importer_cache[path]


def connect(settings: dict) -> socket.socket:
    """Connects to this executor's Node process for these settings, which it starts if there is none."""
    owner = executor_process()
    folder = private_folder()
    key = json.dumps([settings, SparkFiles.getRootDirectory()], sort_keys=True)
    path = os.path.join(folder, f"{owner}-{hashlib.sha256(key.encode()).hexdigest()[:20]}")
    lock = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        connection = socket.socket(socket.AF_UNIX)
        if connection.connect_ex(path) == 0:
            return connection
        connection.close()
        if os.path.exists(path):
            os.unlink(path)
        # Listening here lets tasks connect at once, and wait in the socket's queue while Node starts.
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(path)
            listener.listen(socket.SOMAXCONN)
            connection = socket.socket(socket.AF_UNIX)
            connection.connect(path)
            start_node({**settings, "path": path, "descriptor": listener.fileno(), "owner": owner})
        return connection
    finally:
        os.close(lock)


def start_node(settings: dict):
    command = [*settings.pop("command"), json.dumps(settings)]
    try:
        node = subprocess.Popen(
            command,
            cwd=SparkFiles.getRootDirectory(),
            stdin=subprocess.DEVNULL,
            # What a step prints goes to the executor's log.
            stdout=2,
            pass_fds=[settings["descriptor"]],
        )
    except OSError as error:
        os.unlink(settings["path"])
        raise RuntimeError(
            f"inferloom (worker-failed): {command[0]} did not start on {socket.gethostname()}: {error.strerror}. "
            'Install it on the executors, or set "command".'
        ) from None
    threading.Thread(target=node.wait, daemon=True).start()


def private_folder() -> str:
    # Spark's own folders have paths too long for a socket.
    folder = f"/tmp/inferloom-spark-{os.getuid()}"
    os.makedirs(folder, mode=0o700, exist_ok=True)
    status = os.lstat(folder)
    if status.st_uid != os.getuid() or status.st_mode & 0o077:
        raise RuntimeError(f"inferloom (file-error): {folder} is open to another user. Remove it.")
    return folder


def executor_process() -> int:
    """The JVM's process id. Spark's Python daemon usually stands between it and this worker."""
    process = os.getppid()
    while process > 1:
        if os.path.exists("/proc/self/stat"):
            with open(f"/proc/{process}/stat") as file:
                name, _, rest = file.read().partition("(")[2].rpartition(") ")
            parent = rest.split()[1]
        else:
            parent, name = subprocess.check_output(["ps", "-o", "ppid=,comm=", "-p", str(process)], text=True).split(None, 1)
        if os.path.basename(name.strip()) == "java":
            break
        process = int(parent)
    # In a container the JVM may be the first process.
    return max(process, 1)
