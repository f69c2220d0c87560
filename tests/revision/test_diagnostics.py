import pytest

from ngram_ls import Engine


@pytest.mark.parametrize(("severity", "expected"), [({}, []), ({"repetition": "hint"}, [("repetition", 55)])])
def test_echoes_are_findings_only_if_a_setting_asks_for_them(severity, expected):
    engine = Engine(None, settings={"severity": severity})
    document = engine.open("She gingerly lifted the lid. The box was empty, so she gingerly put it down.")
    assert [(finding.code, finding.start) for finding in engine.check(document)] == expected
