def list_fixes(engine, text, name="new.md"):
    """Return each finding's text, with its first fix if it has one."""
    findings = engine.check(engine.open(text, name))
    return [(finding.text, *(fix.text for fix in finding.fixes[:1])) for finding in findings]


def list_completions(engine, text):
    return [suggestion.text for suggestion in engine.complete(engine.open(text, "new.md"))]
