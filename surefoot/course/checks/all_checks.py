"""All of `check`'s probes, in the order in which their findings are shown."""

from collections.abc import Iterator

from surefoot.course.checks.findings import Finding
from surefoot.course.checks.installation import installation_findings
from surefoot.course.checks.model import model_findings
from surefoot.course.checks.submission import submission_findings
from surefoot.course.checks.suitability import SUMMARY, suitability_findings
from surefoot.course.checks.web import web_findings
from surefoot.settings import Settings


def findings(settings: Settings, *, yes: bool, quick: bool) -> Iterator[Finding]:
    """`yes` agrees to downloading the model. `quick` leaves out the sample tasks."""
    yield from installation_findings(settings)
    model_works = False
    for finding in model_findings(settings, yes):
        model_works |= (finding.name, finding.status) == ("json", "ok")
        yield finding
    yield from web_findings(settings)
    yield from submission_findings(settings)
    # The sample tasks take minutes, so every other problem is shown before them.
    if quick:
        yield Finding(SUMMARY, "skipped", "Without --quick, sample tasks test the model.")
    elif not model_works:
        yield Finding(SUMMARY, "skipped", "It needs a model that follows a schema.")
    else:
        yield from suitability_findings(settings, yes)
