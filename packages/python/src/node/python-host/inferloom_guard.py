"""Ends the interpreter when its standard input closes, which it does however the pipeline's thread or process ends."""
import os
import signal
import threading


def guard(*pipes):
    """Returns in the process that is to do the work."""
    parent_pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for pipe in pipes:
        os.set_inheritable(pipe, False)
    if not hasattr(os, "fork"):
        return when_closed(parent_pipe, lambda: os._exit(1))

    # A process, not a thread: native code that hangs may never release the interpreter's lock.
    worker = os.fork()
    if worker == 0:
        os.setpgid(0, 0)
        return os.close(parent_pipe)
    for pipe in pipes:
        os.close(pipe)
    signal.signal(signal.SIGTERM, lambda *_: kill(os.kill, worker))
    when_closed(parent_pipe, lambda: kill(os.kill, worker))
    _, status = os.waitpid(worker, 0)
    # This also ends any process that it started.
    kill(os.killpg, worker)
    os._exit(128 + os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status))


def when_closed(descriptor, act):
    def wait():
        try:
            os.read(descriptor, 1)
        finally:
            act()

    threading.Thread(target=wait, daemon=True).start()


def kill(send, target):
    try:
        send(target, signal.SIGKILL)
    except (ProcessLookupError, PermissionError):
        pass
