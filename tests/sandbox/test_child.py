from contextlib import closing

from surefoot.sandbox.child import Child
from surefoot.stop import Stop

READS_ITS_INPUT = """
import os
from surefoot.sandbox.child import serve
serve(lambda request: {"read": os.read(0, 100).decode(), "echo": request})
"""


def test_the_childs_standard_input_is_not_the_pipe_of_requests(tmp_path, monkeypatch):
    (tmp_path / "reads_its_input.py").write_text(READS_ITS_INPUT)
    monkeypatch.syspath_prepend(tmp_path)
    with closing(Child("reads_its_input")) as child:
        for number in (1, 2):
            assert child.ask({"n": number}, Stop(), 20, 1000) == {"read": "", "echo": {"n": number}}
