"""The archive's values as plain data, the same from the terminal and from the web."""

from datetime import UTC, datetime
from typing import Any

from unbraid.archive.read.faq.values import FaqEntry
from unbraid.archive.read.minutes import Meeting, Note
from unbraid.archive.values import Entry, Hit, Stretch, Thread
from unbraid.model import Line, thread_name

JsonObject = dict[str, Any]


def iso(seconds: float) -> str:
    moment = datetime.fromtimestamp(seconds, UTC)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def line_json(line: Line) -> JsonObject:
    return {
        "id": line.id,
        "at": iso(line.at),
        "kind": line.kind.value,
        "nick": line.nick,
        "text": line.text,
        "target": line.target,
    }


def entry_json(entry: Entry) -> JsonObject:
    tag = entry.tag
    return line_json(entry.line) | {
        "thread": tag and thread_name(tag.thread),
        "parent": tag and tag.parent,
        "confidence": tag and tag.confidence,
    }


def thread_json(thread: Thread) -> JsonObject:
    return {
        "thread": thread.name,
        "at": iso(thread.at),
        "last_at": iso(thread.last_at),
        "size": thread.size,
        "status": thread.status.value,
        "title": thread.title,
        "question": thread.question and line_json(thread.question),
        "answer": thread.answer and line_json(thread.answer),
    }


def hit_json(hit: Hit) -> JsonObject:
    return thread_json(hit.thread) | {"score": round(hit.score, 3), "match": line_json(hit.line)}


def faq_json(entry: FaqEntry) -> JsonObject:
    return {
        "thread": entry.thread.name,
        "times": entry.times,
        "last_at": iso(entry.last_at),
        "question": line_json(entry.question),
        "answer": entry.answer and line_json(entry.answer),
        "fixed": entry.is_fixed,
        "threads": [thread_name(thread) for thread in entry.threads],
    }


def topic_json(topic: Stretch) -> JsonObject:
    return {
        "topic": topic.name,
        "at": iso(topic.at),
        "last_at": iso(topic.last_at),
        "size": topic.size,
        "title": topic.title,
        "people": list(topic.people),
        "threads": [thread_name(thread) for thread in topic.threads],
    }


def note_json(note: Note) -> JsonObject:
    return {
        "kind": note.verb.value,
        "text": note.text,
        "thread": note.thread and thread_name(note.thread),
        "line": line_json(note.line),
    }


def meeting_json(meeting: Meeting) -> JsonObject:
    return {
        "meeting": meeting.name,
        "title": meeting.title,
        "at": iso(meeting.at),
        "last_at": iso(meeting.last_at),
        "ended": meeting.ended,
        "chairs": list(meeting.chairs),
        "attendees": meeting.attendees,
        "items": [
            {"topic": topic and topic.text, "notes": list(map(note_json, notes))}
            for topic, notes in meeting.items
        ],
        "decisions": list(map(note_json, meeting.decisions)),
        "actions": [
            note_json(note) | {"for": list(filter(note.falls_to, meeting.attendees))}
            for note in meeting.actions
        ],
    }
