"""Runs one Python step. Frames come on descriptor 3 and go on 4, so the code may do as it likes with stdout."""
import sys

if sys.version_info < (3, 8):
    sys.exit("inferloom needs Python 3.8 or later.")

import faulthandler
import os

from inferloom_guard import guard
from inferloom_program import Program
from inferloom_wire import read_frame, write_frame

REQUESTS, REPLIES = 3, 4


def main():
    guard(REQUESTS, REPLIES)
    faulthandler.enable()
    sys.dont_write_bytecode = bool(os.environ.get("PYTHONDONTWRITEBYTECODE"))
    sys.stdout.reconfigure(errors="backslashreplace")
    requests, replies = open(REQUESTS, "rb"), open(REPLIES, "wb")
    program = Program()
    answer = program.set_up
    for frame in iter(lambda: read_frame(requests), None):
        write_frame(replies, program.attempt(answer, frame))
        answer = program.run
        del frame


if __name__ == "__main__":
    main()
