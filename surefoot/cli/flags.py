"""The flags that several verbs share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

MAX_BUDGET = 5000

Model = Annotated[
    str | None,
    Option("--model", help="An Ollama tag, hf:ORG/NAME, tiny or reader.", show_default=False),
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Yes = Annotated[bool, Option("--yes", "-y", help="Agree to a large download without being asked.")]
Web = Annotated[
    bool | None,
    Option(
        "--web/--no-web",
        help="Default: on for course and GAIA tasks, and for a question with no material.",
        show_default=False,
    ),
]
Budget = Annotated[
    int | None,
    Option(min=1, max=MAX_BUDGET, help="Default at normal effort: 30, or 200 with the web."),
]
Effort = Annotated[
    Literal["low", "normal", "high"], Option(help="How hard to try. High lets a model think.")
]
Locale = Annotated[
    str | None, Option(help="How tables write numbers and dates, such as de_DE or en_US.")
]
CorpusName = Annotated[str | None, Option("--name", help="A corpus other than the default.")]
Under = Annotated[
    list[Path] | None, Option(help="Only the corpus's files in this folder. Repeatable.")
]
Force = Annotated[
    bool, Option("--force", help="Start afresh; keep old answers until new ones pass.")
]
Workers = Annotated[int, Option(min=1, max=64, help="Tasks worked on at once.")]
Gaia = Annotated[Literal["validation", "test"] | None, Option(help="A split of GAIA.")]
TaskIds = Annotated[list[str] | None, Option(help="Only this task. Repeatable.")]
Level = Annotated[int | None, Option(min=1, max=3, help="Only this GAIA level.")]
Guesses = Annotated[
    bool,
    Option("--include-guesses", help="Use the unverified best guess where there is no answer."),
]
Tasks = Annotated[Path | None, Option("--tasks", help="A JSON Lines file of tasks.")]
Output = Annotated[Path | None, Option("--output", "-o", help="The file to write.")]
