"""From outcomes to patterns: runs the rules, and merges what rests on the same items."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from keptword.memory.days import WEEK
from keptword.memory.patterns import AvoidanceInsight, Dimension, surest_first
from keptword.store.tables import new_id
from keptword.todos.analysis import rules
from keptword.todos.analysis.confidence import confidence
from keptword.todos.analysis.outcomes import DIMENSIONS, Outcome, share_done
from keptword.todos.analysis.rules import Finding
from keptword.todos.person import Person

_LEAST, _MOST_FOR_A_STREAK = 0.01, 0.4


@dataclass(slots=True)
class _Pattern:
    lead: Finding
    """It gives the name and the sample."""
    alike: list[Finding] = field(default_factory=list)
    """Findings that rest on the same items."""

    def kinds(self, dimension: Dimension) -> tuple[str, ...]:
        findings = (self.lead, *self.alike)
        return tuple(sorted({kind for one in findings if one.dimension == dimension for kind in one.kinds}))


def window_start(person: Person) -> datetime:
    return person.now - timedelta(days=person.settings.avoidance.window_days)


def evidence_start(person: Person) -> datetime:
    """No rule looks further back."""
    return window_start(person) - person.settings.avoidance.context_weeks * WEEK


def find_patterns(outcomes: Sequence[Outcome], person: Person) -> list[AvoidanceInsight]:
    limits, start = person.settings.avoidance, window_start(person)
    recent = [outcome for outcome in outcomes if outcome.closed_at >= start]
    if absence := rules.absence(recent, limits):
        return [_insight(_Pattern(absence), [], person)]
    findings = [
        *rules.avoided_contexts(outcomes, recent, person.calendar.week_of(person.now), limits),
        *rules.avoided_areas(recent, limits),
        *rules.avoided_effort(recent, limits),
        *rules.slighted_sources(recent, limits),
        *rules.streaks(recent, limits),
    ]
    return surest_first(_insight(pattern, recent, person) for pattern in _merged(findings, limits.overlap))


def _merged(findings: Sequence[Finding], overlap: float) -> list[_Pattern]:
    """The findings come in the order in which their names apply, and the streaks last."""

    def explains(one: Finding, other: Finding) -> bool:
        return len(other.undone & one.undone) >= overlap * len(other.undone)

    patterns: dict[str, _Pattern] = {}
    for finding in findings:
        host = next((one for one in patterns.values() if explains(one.lead, finding)), None)
        namesake = patterns.get(finding.pattern)
        if host is not None and explains(finding, host.lead):
            is_first_name = DIMENSIONS.index(finding.dimension) < DIMENSIONS.index(host.lead.dimension)
            if is_first_name and namesake is None and finding.undone == host.lead.undone:
                del patterns[host.lead.pattern]
                patterns[finding.pattern] = _Pattern(
                    replace(finding, is_streak=False), [host.lead, *host.alike]
                )
            elif finding.dimension != host.lead.dimension:
                host.alike.append(finding)
        elif host is None and namesake is None:
            patterns[finding.pattern] = _Pattern(finding)
        elif host is None and namesake is not None and _are_peers(namesake.lead, finding):
            namesake.lead = _joined(namesake.lead, finding)
    return list(patterns.values())


def _are_peers(one: Finding, other: Finding) -> bool:
    """Such as two sources, which share the name `source_bias`."""
    return one.dimension == other.dimension and one.is_streak == other.is_streak


def _joined(one: Finding, other: Finding) -> Finding:
    sample = sorted((*one.sample, *other.sample), key=lambda outcome: outcome.closed_at)
    return replace(one, kinds=one.kinds + other.kinds, sample=sample)


def _insight(pattern: _Pattern, recent: Sequence[Outcome], person: Person) -> AvoidanceInsight:
    lead = pattern.lead
    return AvoidanceInsight(
        insight_id=new_id("ins"),
        user_id=person.id,
        pattern=lead.pattern,
        dimension=lead.dimension,
        streak_only=lead.is_streak,
        confidence=round(max(_confidence(lead, recent), _LEAST), 3),
        affected_contexts=pattern.kinds("context"),
        affected_areas=pattern.kinds("area"),
        affected_efforts=pattern.kinds("effort"),
        low_completion_sources=pattern.kinds("source"),
        sample_period_weeks=(lead.sample[-1].week - lead.sample[0].week) // WEEK + 1,
        sample_count=len(lead.sample),
        completion_rate=share_done(lead.sample),
        evidence_item_ids=tuple(outcome.item_id for outcome in lead.sample),
        detected_at=person.now,
    )


def _confidence(finding: Finding, recent: Sequence[Outcome]) -> float:
    """From all recent items of the kind: a rule picks its sample for looking bad, which would flatter it."""
    of_kind = {outcome.item_id: outcome for outcome in finding.sample}
    of_kind |= {o.item_id: o for o in recent if set(o.kinds[finding.dimension]) & set(finding.kinds)}
    sureness = confidence(list(of_kind.values()), [o for o in recent if o.item_id not in of_kind])
    return min(sureness, _MOST_FOR_A_STREAK) if finding.is_streak else sureness
