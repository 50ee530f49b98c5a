"""Recording what the bot hears: the queue, the writer thread, and its work between batches."""
