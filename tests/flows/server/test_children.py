import subprocess
import sys

from support.servers import PATIENCE

CHILD = """
import os, sys, threading
from quakerate.flows.server.children import when_parent_ends
when_parent_ends(lambda: os._exit(7))
print(os.path.samestat(os.fstat(0), os.stat(os.devnull)), flush=True)
threading.Event().wait()
"""


def test_a_child_ends_with_its_pipe_which_is_no_longer_its_standard_input():
    piped = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", CHILD], **piped) as child:
        assert child.stdout.readline() == "True\n"
        child.stdin.close()
        assert child.wait(PATIENCE) == 7
