"""The sample bots, from weakest to strongest: random, greedy and search."""
