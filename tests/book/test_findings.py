"""The front page's findings follow the recorded verdicts."""

import pytest

from haidbook.findings import FINDINGS, finding_html
from haidbook.shared.claims import Estimate, Verdict


def with_verdict(finding, verdict):
    claims = [claim._replace(rule=lambda run: verdict, seeds=lambda run: 3) for claim in finding.chapter.claims]
    return finding._replace(chapter=finding.chapter._replace(claims=claims))


@pytest.mark.parametrize("finding", FINDINGS, ids=lambda finding: finding.claim)
def test_a_finding_says_whatever_the_rule_finds(finding):
    estimates = [Estimate(measure, "", 12.34, 1, 20) for measure in finding.measures]
    said = {finding_html(with_verdict(finding, Verdict(one, estimates))) for one in ("holds", "fails", "inconclusive")}
    assert len(said) == 3 and all("12.3" in words for words in said)
    assert finding_html(finding) and not finding_html(with_verdict(finding, Verdict("not run")))
