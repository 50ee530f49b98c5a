"""A report as plain data, the same from the terminal and from the web."""

from unbraid.archive.as_json import JsonObject, iso, line_json, meeting_json
from unbraid.model import thread_name
from unbraid.permalinks import thread_url
from unbraid.reports.bullets import Bullet
from unbraid.reports.report import Report


def report_json(report: Report, base_url: str | None) -> JsonObject:
    return {
        "network": report.network,
        "channel": report.channel,
        "since": iso(report.start),
        "until": iso(report.end),
        "totals": report.totals,
        **{
            section.name: [bullet_json(bullet, base_url) for bullet in section.bullets]
            for section in report.sections
        },
        "meetings": list(map(meeting_json, report.meetings)),
    }


def bullet_json(bullet: Bullet, base_url: str | None) -> JsonObject:
    thread = bullet.thread
    return {
        "title": bullet.title,
        "thread": thread_name(thread) if thread else None,
        "url": thread_url(thread, base_url) if thread and base_url else None,
        "status": bullet.status,
        "at": None if bullet.at is None else iso(bullet.at),
        "people": bullet.people,
        "counts": bullet.counts,
        "note": bullet.note,
        "quotes": [line_json(quote.line) | {"role": quote.role} for quote in bullet.best()],
    }
