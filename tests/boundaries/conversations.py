"""Invented conversations, twenty lines each, among the same three people."""

from unbraid.model import Line

BACKUPS = """
ana the nightly backup failed again, the disk on the database host is full
ben how big is the backup now?
ana about 400 gigabytes, it doubled since march
cyd are we still keeping thirty snapshots?
ana yes, thirty daily snapshots and no compression
ben compress the dump with zstd, that should halve it
cyd and prune the snapshots, seven daily and four weekly is plenty
ana will zstd slow the restore down?
ben hardly, the disk is the bottleneck for a restore
cyd did anyone ever test a restore from those snapshots?
ana i restored the database in january, it took an hour
ben then prune first, so tonight's backup has room on the disk
ana pruning the snapshots now
cyd keep the one from before the migration
ana kept it. the disk is at 41 percent
ben good, now add zstd to the backup script
ana added, the dump is running
cyd the dump is down to 150 gigabytes
ana so the backup fits on the disk again
ben and the restore still works, i checked
"""

BREAD = """
cyd my sourdough loaf came out flat as a brick this weekend
ana how old is your starter?
cyd the starter is two weeks old, i feed it rye flour
ben two weeks is young, does the starter double after feeding?
cyd it rises a little, then collapses
ana then the yeast is too weak to lift a loaf
ben feed it twice a day and keep it near the oven
cyd does the kind of flour matter?
ana use strong white flour for the dough, rye has little gluten
cyd i used plain flour for the dough
ben that explains the flat loaf too
ana how long did the dough proof?
cyd three hours on the counter
ana proof it overnight in the fridge, the crust gets better too
ben and bake it in a dutch oven for the steam
cyd how hot should the oven be?
ben as hot as it goes, take the lid off to brown the crust
cyd i will feed the starter and bake another loaf on sunday
ana bring us a slice of that loaf
cyd only if the dough rises
"""

BICYCLE = """
ben my bicycle chain keeps slipping on the hills
cyd in every gear or only the small sprockets?
ben only the two smallest sprockets
ana how many kilometres has the chain done?
ben maybe five thousand, on the same cassette
ana then the chain is stretched and has worn the cassette
cyd measure the chain with a ruler, twelve links should be a foot
ben twelve links are well over a foot
cyd so you need a new chain and a new cassette
ben can i fit the cassette myself?
ana you need a chain whip and a lockring tool
cyd i have both tools, borrow them
ben does the derailleur need adjusting afterwards?
ana only if the gears click, turn the barrel on the derailleur
cyd check the cable too, a rusty cable ruins the gears
ben the cable looks fine
ana then order an eleven speed chain and cassette
ben ordered, the cassette arrives on friday
cyd i will bring the lockring tool on friday
ben and i will oil the chain this time
"""


def conversation(*scripts, pause=20.0):
    """The scripts in turn, at an even pace, with lines numbered from 1."""
    rows = [row.split(" ", 1) for script in scripts for row in script.strip().split("\n")]
    return [Line(n, 1e9 + n * pause, nick, text) for n, (nick, text) in enumerate(rows, 1)]
