import gc
import subprocess
import sys

import pytest

from docshell.process import RUNNING, collect_less_at_first

PROGRAM = """
import atexit, sys, threading
from docshell.process import quick_exit

class Kept:
    def __del__(self, write=sys.stdout.write):
        write("taken apart")

def work():
    threading.main_thread().join()
    print("thread")

kept = Kept()
atexit.register(print, "handler")
threading.Thread(target=work).start()
with quick_exit():
    sys.exit({})
"""


@pytest.mark.parametrize(
    ("code", "status", "said"), [(None, 0, ""), (3, 3, ""), ("No docs.", 1, "No docs.\n")]
)
def test_a_quick_exit_keeps_threads_handlers_output_and_status(code, status, said):
    command = [sys.executable, "-c", PROGRAM.format(repr(code))]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stdout, result.stderr) == (status, "thread\nhandler\n", said)


def test_a_command_that_goes_on_collects_its_garbage_again():
    before = gc.get_threshold()
    try:
        collect_less_at_first(0).join()
        assert (gc.get_threshold()[0], gc.get_freeze_count()) == (RUNNING, 0)
    finally:
        gc.set_threshold(*before)
