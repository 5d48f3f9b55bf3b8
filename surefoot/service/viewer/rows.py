"""The rows behind a number, found again by the query that gave it."""

from contextlib import closing

from surefoot.corpus.index import Corpus
from surefoot.corpus.tables import tables_in
from surefoot.errors import ToolError, UsageError
from surefoot.readers.formats import reader_of
from surefoot.research.attachments import read_all
from surefoot.service.expansion import check_expansion
from surefoot.service.viewer.files import check_corpus_is_shown, without_models
from surefoot.service.viewer.schemas import MAX_ROWS, Rows, RowsRequest
from surefoot.settings import Settings
from surefoot.stop import Stop
from surefoot.tables.database import Database, Limits
from surefoot.tables.gathering import gathered
from surefoot.tables.requery import add_again
from surefoot.tables.typed import member_of

_LIMITS = Limits(characters=20 * MAX_ROWS)
"""The rows' numbers come from DuckDB as one text."""


def rows_of(request: RowsRequest, settings: Settings, stop: Stop) -> Rows:
    perception, query = without_models(settings, stop), request.row_query
    if request.files:
        files = [it.attachment() for it in request.files]
        check_expansion(files, settings.service)
        # A picture or a recording gives no table, and is slow to read.
        files = [it for it in files if not reader_of(it.name).startswith("media.")]
        sources, _ = read_all(files, perception)
        members = [member_of(table, it.origin or it.title) for it in sources for table in it.tables]
    else:
        check_corpus_is_shown(settings)
        members = list(tables_in(Corpus(settings), perception).members)
    with closing(Database(_LIMITS, request.locale or settings.locale)) as database:
        add_again(query.tables, gathered(members), database)
        try:
            rows, others = database.rows_behind(query.sql, stop, request.limit, request.skip)
        except ToolError as error:
            raise UsageError(f"The query no longer runs on these files. {error}") from error
    return Rows(rows=rows, total=len(rows) + others)
