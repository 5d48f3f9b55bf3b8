"""`submit`: show, ask, send once, keep the reply."""

import json
import re
from datetime import UTC, datetime
from pathlib import Path

from surefoot.console import confirm, one_line, out, out_json, say
from surefoot.course.answers import offer_guesses, outgoing, say_what_is_left_out, stored_rows
from surefoot.course.scoring import Answer, Receipt, Refused, ScoringService, Submission
from surefoot.course.suites import COURSE
from surefoot.errors import ServiceUnavailable, SurefootError, UsageError
from surefoot.home import private_folder, write_atomically
from surefoot.results.table import Row
from surefoot.settings import Settings

FORMAT_VERSION = 1
PASS_MARK = 30
_TOKEN = re.compile(r"hf_[A-Za-z0-9]{30,}")


def submit(
    settings: Settings,
    *,
    yes: bool,
    include_guesses: bool,
    username: str | None,
    agent_code: str | None,
    as_json: bool,
) -> None:
    username, agent_code = identity(settings, username, agent_code)
    rows = stored_rows(settings, [COURSE], "run")
    include_guesses = include_guesses or (not yes and offer_guesses(rows))
    answers = [
        Answer(task_id=row.task_id, submitted_answer=text)
        for row in rows
        if (text := outgoing(row.result, include_guesses)) is not None
    ]
    submission = Submission(username=username, agent_code=agent_code, answers=answers)
    if answers:
        _preview(settings, submission, rows)
    say_what_is_left_out(rows, include_guesses)
    if not answers:
        raise SurefootError("There is no answer to submit. `status` says how each task went.")
    if not yes and not confirm("Send this submission?"):
        say("Nothing was sent.")
        return
    receipt, record = _send(settings, submission)
    if as_json:
        out_json(receipt.model_dump(exclude_unset=True))
    else:
        _show(receipt)
    say(f"The submission and the reply are kept in {record}")


def identity(settings: Settings, username: str | None, agent_code: str | None) -> tuple[str, str]:
    """The name and the link that the public leaderboard will show."""
    username = (username or settings.hf_username or "").strip()
    space = (settings.space_id or "").strip()
    link = (agent_code or "").strip()
    if _TOKEN.search(f"{username} {link or space}"):
        raise UsageError(
            "The user name or the code's address holds a Hugging Face token, and the leaderboard"
            " is public. Correct HF_USERNAME and SPACE_ID, or the flags."
        )
    if not username:
        raise UsageError("Set HF_USERNAME to your Hugging Face user name, or pass --username.")
    if not link:
        if not re.fullmatch(r"[\w.-]+/[\w.-]+", space):
            raise UsageError(
                "The course wants a public address for your code. Set SPACE_ID to your Space's"
                " id, as in NAME/surefoot, or pass --agent-code URL. `showcase` prepares a Space."
            )
        link = f"https://huggingface.co/spaces/{space}/tree/main"
    if not re.fullmatch(r"https?://[^\s@/]+(/\S*)?", link):
        raise UsageError("--agent-code must be a public http or https address, with no password.")
    return username, link


def _preview(settings: Settings, submission: Submission, rows: list[Row]) -> None:
    verified = {row.task_id for row in rows if row.result.answer is not None}
    say(f"To:          {settings.scoring_url}")
    say(f"username:    {submission.username}")
    say(f"agent_code:  {submission.agent_code}")
    say(f"answers:     {len(submission.answers)} of {len(rows)} tasks, by {settings.profile}")
    for answer in submission.answers:
        # The answer is quoted and never shortened, since the service compares exactly this text.
        text = json.dumps(answer.submitted_answer, ensure_ascii=False)
        note = "" if answer.task_id in verified else "  (unverified guess)"
        say(f"  {one_line(answer.task_id, 80)}  {text}{note}")


def _send(settings: Settings, submission: Submission) -> tuple[Receipt, Path]:
    now = datetime.now(UTC)
    path = private_folder(settings.home, "submissions") / f"{now:%Y%m%d-%H%M%S-%f}.json"

    def keep(**outcome: object) -> None:
        record = {
            "format_version": FORMAT_VERSION,
            "time": now.isoformat(timespec="seconds"),
            "service": settings.scoring_url,
            "model": settings.profile,
            "submission": submission.model_dump(),
        }
        write_atomically(path, json.dumps(record | outcome, indent=2).encode())

    keep(error="Interrupted before a reply came.")
    try:
        receipt = ScoringService(settings.scoring_url).submit(submission)
    except Refused as error:
        keep(error=str(error))
        raise Refused(
            f"{error} Nothing was scored, and your answers are kept. Check the user name, the"
            " code's address and SUREFOOT_SCORING_URL, then submit again."
        ) from error
    except ServiceUnavailable as error:
        keep(error=str(error))
        raise ServiceUnavailable(
            f"{error} The submission may or may not have been scored, and was not repeated."
            " Your answers are kept. Look at the leaderboard, or submit again in a few minutes."
        ) from error
    keep(reply=receipt.model_dump(exclude_unset=True))
    return receipt, path


def _show(receipt: Receipt) -> None:
    counts = ""
    if receipt.correct_count is not None and receipt.total_attempted is not None:
        counts = f" ({receipt.correct_count} right of {receipt.total_attempted} sent)"
    out(f"Score: {receipt.score:g}%{counts}. The pass mark is {PASS_MARK}%.")
    if receipt.message:
        out(one_line(receipt.message, 1000))
