"""Which view a file gets."""

from surefoot.errors import UnreadableFile
from surefoot.readers.formats import reader_of
from surefoot.results import Attachment
from surefoot.service.expansion import check_expansion
from surefoot.service.viewer import files
from surefoot.service.viewer.pictures import pdf_view, picture_view
from surefoot.service.viewer.quotes import quote_of
from surefoot.service.viewer.schemas import SourceRequest, View
from surefoot.service.viewer.texts import text_view
from surefoot.settings import Settings
from surefoot.stop import Stop

_DRAWN = {"pdf.document": pdf_view, "media.image": picture_view}
"""By reader, the files that are shown as they look."""


def view_of(request: SourceRequest, settings: Settings, stop: Stop) -> View:
    name, quote, reader = request.name, quote_of(request), reader_of(request.name)
    perception = files.without_models(settings, stop)
    if request.file:
        if reader == "media.recording":
            raise UnreadableFile("A recording cannot be shown. Play it from the cited time.")
        given = request.file.attachment()
        check_expansion([given], settings.service)
    else:
        known, sources = files.indexed(name, quote.text, settings)
        if not known or reader not in _DRAWN:
            return text_view(sources, quote, request, stop)
        given = files.loaded(known)
    file = files.unpacked(name, given, perception)
    if isinstance(file, Attachment) and reader in _DRAWN:
        return _DRAWN[reader](file, quote, request, stop)
    return text_view(files.sources_of(file, perception), quote, request, stop)
