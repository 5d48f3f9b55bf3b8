"""Every tool, in the order that the model is told of them."""

from surefoot.tools import (
    ask_image,
    python_interpreter,
    query_table,
    read_more,
    search_documents,
    visit_webpage,
    watch_video,
    web_search,
)
from surefoot.tools.tool import AnyTool

TOOLS: tuple[AnyTool, ...] = (
    web_search.TOOL,
    visit_webpage.TOOL,
    watch_video.TOOL,
    search_documents.TOOL,
    read_more.TOOL,
    query_table.TOOL,
    python_interpreter.TOOL,
    ask_image.TOOL,
)
