"""What refining costs: beside the bare encoder, and over an ordinary channel's day."""

import time
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from pathlib import Path
from tempfile import mkdtemp

import numpy as np
import tokenizers
from threadpoolctl import threadpool_limits

from benchmarks.speed.live import CHANNEL, Row
from benchmarks.speed.material import Material
from benchmarks.speed.processes import NETWORK, run
from unbraid import encoder
from unbraid.archive import Archive, ChannelName
from unbraid.config import Settings
from unbraid.encoder.files import TOKENIZER, WEIGHTS, from_hub
from unbraid.ingest.edits.refine_all import refine_all
from unbraid.ingest.live.refining_thread import PERIOD
from unbraid.ingest.live.writer_thread import WriterThread
from unbraid.logs import read_lines
from unbraid.model import SPOKEN, Line

_BARE_PIECES, _BARE_BATCH = 64, 32
_PATIENCE = 60


def beside_bare_encoder(material: Material, folder: Path, count: int) -> Iterator[Row]:
    """All of `unbraid refine`: starting, encoding, threading, digesting and committing."""
    archive = Path(mkdtemp(dir=folder), "refined.db")
    log = archive.with_suffix(".log")
    material.write_log(log, count)
    run("import", log, "--archive", archive, "--channel", CHANNEL)
    cost = run("refine", "--archive", archive)
    bare = _bare_encoder_seconds([line.text for line in material.lines(count)])
    ours, theirs = (f"{cpu / count * 1000:.2f} ms" for cpu in (cost.cpu, bare))
    yield f"`refine` of {count:,}: CPU a line", f"{ours}; bare {theirs} ({cost.cpu / bare:.2f}×)"
    yield f"`refine` of {count:,}: lines a second", f"{count / cost.seconds:,.0f}"


def _bare_encoder_seconds(texts: Sequence[str]) -> float:
    """The CPU time of the encoder alone, as it is usually run: in batches sorted by length."""
    model, pieces = (from_hub(name, download=False) for name in (WEIGHTS, TOKENIZER))
    session = encoder.start_session(model.read_bytes())
    settings = tokenizers.Tokenizer.from_file(pieces)
    settings.padding, settings.truncation = None, tokenizers.Truncation(_BARE_PIECES)
    tokenizer = settings.compile()

    started = time.process_time()
    rows = sorted((tokenizer.encode(text).ids for text in texts), key=len)
    for start in range(0, len(rows), _BARE_BATCH):
        batch = rows[start : start + _BARE_BATCH]
        ids = np.array([[*row, *[0] * (len(batch[-1]) - len(row))] for row in batch], np.int64)
        mask = (ids > 0).astype(np.int64)
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        (session.run(None, inputs)[0] * mask[..., None].astype(np.float32)).sum(1)
    return time.process_time() - started


def ordinary_day(log: Path, folder: Path) -> Iterator[Row]:
    """The log's median day, with the waits left out.

    Each line is stored alone, and all that waits is refined whenever the bot would look.
    """
    before, day = _median_day(log)
    settings, name = Settings(), ChannelName(NETWORK, CHANNEL)
    loaded = encoder.load_encoder(download=False)
    storing = refining = 0.0
    path = Path(mkdtemp(dir=folder), "day.db")
    # One BLAS thread, as the `unbraid` command has.
    with threadpool_limits(1), Archive.open(path, create=True) as archive:
        writer = WriterThread(archive, settings)
        writer.start()
        for line in before:
            writer.hear(NETWORK, CHANNEL, line)
        writer.drain(_PATIENCE)
        refine_all(archive, settings, [name], loaded)
        looks = [list(lines) for _, lines in groupby(day, lambda line: line.at // PERIOD)]
        for lines in looks:
            started = time.process_time()
            for line in lines:
                writer.hear(NETWORK, CHANNEL, line)
                writer.drain(_PATIENCE)
            stored = time.process_time()
            refine_all(archive, settings, [name], loaded)
            storing += stored - started
            refining += time.process_time() - stored
        writer.close()
    bare = _bare_encoder_seconds([line.text for line in day if line.kind in SPOKEN])
    yield (
        f"A day of {log.name.partition('.')[0]}: {len(day):,} lines, {len(looks)} looks",
        f"{storing:.1f} s of CPU to store; {refining:.1f} s to refine; bare encoder {bare:.1f} s",
    )


def _median_day(log: Path) -> tuple[list[Line], list[Line]]:
    """The lines of the day before it, and its own. The first and last days may be partial."""
    days = [list(lines) for _, lines in groupby(read_lines(log), lambda line: line.at // 86_400)]
    pairs = sorted(pairwise(days[:-1]), key=lambda pair: len(pair[1]))
    return pairs[len(pairs) // 2]
