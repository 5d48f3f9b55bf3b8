"""A small request cannot make the service do a large amount of work."""

import io
import sys
import zipfile

import httpx
import psutil
import pytest

from surefoot.errors import Cancelled, UnreadableFile
from surefoot.readers.formats import read
from surefoot.results import Attachment
from surefoot.service.expansion import check_expansion
from surefoot.service.schemas import AnswerRequest
from surefoot.settings import ServiceSettings
from surefoot.sources.library import Library
from surefoot.sources.source import Passage, Source
from surefoot.stop import Stop
from tests.readers.samples import mail
from tests.service.process import serving
from tests.standins.brains import faithful
from tests.standins.media import perception_of
from tests.standins.ollama import FakeOllama

LIMITS = ServiceSettings(max_body_bytes=10_000, max_unpacked_bytes=50_000)


def packed(name, **members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for member, data in members.items():
            archive.writestr(member.replace("_", "."), data)
    return Attachment(name, buffer.getvalue())


@pytest.mark.parametrize(
    "files",
    [
        [packed("a.zip", a_txt="x" * 10_001)],
        [packed("a.zip", a_txt="x" * 6000), packed("b.zip", a_txt="x" * 6000)],
        [packed("a.zip", b_zip=packed("", a_txt="x" * 10_001).data)],
        [packed("a.docx", a_xml="x" * 50_001)],
        [Attachment("a.eml", bytes(mail(a_zip=packed("", a_txt="x" * 10_001).data)))],
        [packed("a.zip", b_eml=bytes(mail(a_odt=packed("", a_xml="x" * 50_001).data)))],
        [packed("a.zip", b_docx=packed("", a_xml="x" * 50_001).data)],
    ],
)
def test_limits_count_what_all_of_a_requests_files_unpack_to(files):
    with pytest.raises(UnreadableFile, match="unpacks to over"):
        check_expansion(files, LIMITS)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can cap another process")
def test_a_zip_that_unpacks_to_200_mb_is_refused_under_a_memory_cap(settings):
    bomb = packed("a.zip", a_txt="Herons nest here.\n" * 11_000_000)
    fine = packed("b.zip", a_txt="Lima is the capital of Peru.")
    with (
        FakeOllama(faithful) as model,
        serving(settings.home, model.url) as served,
        httpx.Client(base_url=served.url, timeout=120, trust_env=False) as client,
    ):

        def ask(file):
            question = {"question": "What is the capital of Peru?"}
            return client.post(
                "/v1/answer/files", data=question, files={"files": (file.name, file.data)}
            )

        assert ask(fine).json()["answer"] == "Lima"
        process = psutil.Process(served.process.pid)
        cap = process.memory_info().data + 150_000_000
        process.rlimit(psutil.RLIMIT_DATA, (cap, cap))
        refused = ask(bomb)
        assert refused.status_code == 422 and "unpacks to over" in refused.json()["reason"]
        assert ask(fine).json()["answer"] == "Lima"


def test_reading_and_indexing_end_when_the_request_does(settings):
    perception = perception_of(settings)
    perception.stop.cancel()
    with pytest.raises(Cancelled):
        read(Attachment("a.txt", b"Herons nest here."), perception)
    library = Library(type("Store", (dict,), {"put": dict.update})(), stop := Stop())
    [key] = library.add([Source(title="a", blocks=[Passage(text="Herons nest here.")])])
    stop.cancel()
    with pytest.raises(Cancelled):
        library.index(key)


@pytest.mark.parametrize("field", ["documents", "web_documents", "files"])
def test_an_empty_list_of_sources_does_not_turn_the_web_on(field):
    limits = ServiceSettings(web=True)

    def web(**fields):
        request = AnswerRequest.model_validate({"question": "Q?", **fields}, context=limits)
        return request.task("Q?", limits).web

    assert web() and not web(**{field: []})
