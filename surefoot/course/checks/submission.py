"""`check`'s probes of the scoring service, the GAIA dataset and the student's identity."""

from collections.abc import Iterator

from surefoot.course.checks.findings import Finding, Shortfall, examine
from surefoot.errors import ServiceUnavailable, SurefootError, UsageError
from surefoot.settings import Settings


def submission_findings(settings: Settings) -> Iterator[Finding]:
    yield examine("scoring", lambda: _scoring(settings))
    yield examine("dataset", lambda: _dataset(settings))
    yield examine("identity", lambda: _identity(settings))


def _scoring(settings: Settings) -> str:
    from surefoot.course.questions import fetch_questions, saved_questions

    try:
        questions = fetch_questions(settings, tries=3)
    except ServiceUnavailable as error:
        fix = f"Open {settings.scoring_url} in a browser to wake it, and try again in a minute."
        if saved_questions(settings):
            raise Shortfall(f"{error} A run can use the saved questions. {fix}") from error
        raise ServiceUnavailable(f"{error} {fix}") from error
    attached = sum(bool(question.file_name) for question in questions)
    return f"{len(questions)} questions, {attached} with an attachment."


def _dataset(settings: Settings) -> str:
    from surefoot.course.gaia import confirm_access

    try:
        confirm_access(settings)
    except SurefootError as error:
        raise Shortfall(
            f"{error} Until then, a task whose attachment the scoring service lacks will fail."
        ) from error
    return "Your token can read the GAIA dataset."


def _identity(settings: Settings) -> str:
    from surefoot.course.submit import identity

    try:
        username, link = identity(settings, None, None)
    except UsageError as error:
        raise Shortfall(f"Only `submit` needs this. {error}") from error
    return f"Submissions go as {username}, with {link}"
