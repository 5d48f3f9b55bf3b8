"""Printing what `check` finds, a line at a time."""

from collections.abc import Iterable
from dataclasses import asdict

from surefoot.console import out, out_json, say
from surefoot.course.checks.findings import Finding


def show_findings(findings: Iterable[Finding], *, as_json: bool) -> bool:
    """Returns False if a probe failed. With `as_json`, the lines go to stderr as progress."""
    shown = []
    for finding in findings:
        shown.append(finding)
        (say if as_json else out)(f"{finding.status:<8} {finding.name:<13} {finding.detail}")
    failed = [finding.name for finding in shown if finding.status == "failed"]
    warned = [finding.name for finding in shown if finding.status == "warning"]
    if as_json:
        out_json({"ok": not failed, "checks": [asdict(finding) for finding in shown]})
    elif failed:
        out(f"\nNot ready. Fix {', '.join(failed)}, then run `check` again.")
    else:
        warnings = f" First read the warnings for: {', '.join(warned)}." if warned else ""
        out(f"\nReady.{warnings} `test` tries one task, and `--all` runs them all.")
    return not failed
