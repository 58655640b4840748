"""Make every way of stopping the scheduler act as Ctrl-C does."""

import os
import re
import signal
import time
from pathlib import Path
from threading import Thread

STOPS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def interrupt_when_stopped(make: int | None) -> None:
    """`make` is the process that started us, if one did. It passes on only SIGTERM."""
    for number in STOPS:
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, _interrupt)
    if make:
        Thread(target=_watch, args=[make], daemon=True).start()


def _interrupt(*_: object) -> None:
    for number in STOPS:  # A second signal must not cut short the writing of dvc.lock.
        signal.signal(number, lambda *_: None)
    raise KeyboardInterrupt


def _watch(make: int) -> None:
    while os.getppid() == make and not _was_interrupted(make):
        time.sleep(0.2)
    os.kill(os.getpid(), signal.SIGTERM)


def _was_interrupted(make: int) -> bool:
    """On SIGINT or SIGHUP, make only drops that signal's handler and waits. Linux shows this."""
    try:
        status = Path(f"/proc/{make}/status").read_text()
    except OSError:
        return False
    masks = [int(mask, 16) for mask in re.findall(r"Sig(?:Ign|Cgt):\s*(\w+)", status)]
    handled = {n for n in (signal.SIGINT, signal.SIGHUP) for mask in masks if mask >> (n - 1) & 1}
    return bool(masks) and len(handled) < 2
